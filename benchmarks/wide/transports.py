"""Each way in and each way out."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import mkdtemp

import asyncssh

from benchmarks.as2 import make_keys
from benchmarks.stack import with_as2
from benchmarks.wide.bench import DISPATCHED, FEW, FILE, SOME, Bench, Config, command, post, trial
from console import new_site
from crossdock.simulation.as2_carrier import As2Carrier
from crossdock.simulation.plex import plex_stand_in
from crossdock.simulation.sftp_carrier import SftpCarrier

RUN_POLL = ("polls", "abcd/theirs", "--run")


async def ways_in(bench: Bench) -> None:
    keys = Path(mkdtemp(dir=bench.folder))
    ours, theirs = make_keys(keys)
    async with bench.site(with_as2(keys)) as site:
        password = (site.root / new_site.SFTP_PASSWORD).read_text().strip()
        sftp = SftpCarrier(site.config["listen"]["sftp"], "abcd", password, site.root)

        async def submit(data: bytes) -> None:
            (site.root / "file.edi").write_bytes(data)
            await command(site.root, "submit", site.root / "file.edi")

        ways = {
            "webhook": partial(post, site),
            "AS2": As2Carrier(site.http, f"{site.url}/as2", theirs, ours.certificate).send,
            "SFTP": partial(sftp.drop, "file.edi"),
            "`submit`": submit,
        }
        for way, send in ways.items():
            for count in (1, FILE):
                await trial(site, f"{count:,} by {way}", send(bench.invoices(count)), count, DISPATCHED)
        tiny = b"".join(bench.invoices(1) for _ in range(SOME))
        await trial(site, f"{SOME:,} interchanges in one file, each acknowledged", post(site, tiny), SOME, "outbound")
        uncollected = site.count("outbound")
        collected = "outbound WHERE collected_at IS NOT NULL"
        await trial(site, f"{uncollected:,} acknowledgements collected by SFTP", sftp.collect(), uncollected, collected)


@asynccontextmanager
async def sftp_server(home: Path) -> AsyncIterator[Config]:
    """Gives the settings of an account on it."""
    key = asyncssh.generate_private_key("ssh-ed25519")
    async with asyncssh.listen(
        "127.0.0.1",
        server_host_keys=[key],
        authorized_client_keys=asyncssh.import_authorized_keys(key.export_public_key().decode()),
        sftp_factory=partial(asyncssh.SFTPServer, chroot=bytes(home)),
    ) as server:
        account = {"username": "edi", "key": key.export_private_key().decode(), "host_key": key.get_fingerprint()}
        yield {"type": "sftp", "host": "127.0.0.1", "port": server.get_port(), **account}


async def ways_out(bench: Bench) -> None:
    async with sftp_server(Path(mkdtemp(dir=bench.folder))) as sftp, plex_stand_in() as plex:
        both = (("file", FILE), ("document", SOME))
        for settings, sizes in (
            ({"type": "webhook"}, both),
            ({"type": "folder", "path": "out"}, both),
            (sftp, both),
            ({"type": "script", "command": ["cat"]}, both[1:]),
            ({"type": "plex", **plex.settings}, both[1:]),
        ):
            for per, count in sizes:
                async with bench.site(partial(_dispatch_to, settings | {"per": per})) as site:
                    job = f"{count:,} to `{settings['type']}`, `per: {per}`"
                    await trial(site, job, post(site, bench.invoices(count)), count, DISPATCHED)


def _dispatch_to(settings: Config, config: Config) -> None:
    audit = config["destinations"]["audit"]
    config["destinations"]["audit"] = audit | settings if settings["type"] == "webhook" else settings


async def pick_ups(bench: Bench) -> None:
    """Each is run by `crossdock polls --run`, whose start-up is in the time."""
    theirs = Path(mkdtemp(dir=bench.folder))

    def drop(data: bytes) -> None:
        (theirs / f"{token_hex(8)}.edi").write_bytes(data)

    async with sftp_server(theirs) as sftp, plex_stand_in() as plex:
        move = {"type": "script", "command": ["sh", "-c", f'find {theirs} -type f -exec mv -t "$CROSSDOCK_DIR" {{}} +']}
        sftp |= {"ready": "renamed"}
        for settings, add in ((sftp | {"after": "delete"}, drop), (move, drop), (plex.settings, plex.add)):
            async with bench.site(partial(_pick_up_from, settings)) as site:
                for files, each in ((1, 1), (FEW, 1), (1, FILE)):
                    for _ in range(files):
                        add(bench.invoices(each))
                    job = f"{files * each:,} in {files:,} file(s) picked up by `{settings['type']}`"
                    await trial(site, job, command(site.root, *RUN_POLL), files * each, DISPATCHED)
        async with bench.site(partial(_pick_up_from, sftp)) as site:
            same = bench.invoices(1)
            for _ in range(SOME):
                drop(same)
            job = f"{SOME:,} copies of one file picked up by `sftp`, and left there"
            await trial(site, job, command(site.root, *RUN_POLL), 1, DISPATCHED)
            await trial(site, "The next run, which finds nothing new", command(site.root, *RUN_POLL), 0, DISPATCHED)


def _pick_up_from(settings: Config, config: Config) -> None:
    config["partners"]["abcd"]["inbound"]["polls"] = {"theirs": settings | {"every": "300d"}}

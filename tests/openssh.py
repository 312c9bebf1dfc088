"""OpenSSH's own server and client, on loopback, with nothing taken from this machine's SSH settings."""

import asyncio
import getpass
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import asyncssh

from crossdock.simulation.ports import free_listen
from tests.harness import eventually
from workers.programs import find_or_install

PASSPHRASE = "open sesame"
# As root, sshd needs a system account and folder of its own. So it runs as nobody, able to reach the tests' files.
AS_NOBODY = ("setpriv", "--reuid=nobody", "--inh-caps=+dac_override", "--ambient-caps=+dac_override")


def new_key(path, algorithm="ssh-ed25519"):
    key = asyncssh.generate_private_key(algorithm)
    path.touch(0o600)
    path.write_bytes(key.export_private_key())
    path.with_suffix(".pub").write_bytes(key.export_public_key())
    return key


class Server(NamedTuple):
    account: dict  # for crossdock.yaml
    folder: Path  # of its keys and its log

    def sign_ins(self):
        return (self.folder / "log").read_text().count("Accepted publickey")


@asynccontextmanager
async def sshd(folder):
    """It lets in the user that it runs as, by a key that has a passphrase."""
    host_key, key = new_key(folder / "host"), new_key(folder / "user")
    new_key(folder / "other_host", "ecdsa-sha2-nistp256")
    (folder / "locked").write_bytes(key.export_private_key(passphrase=PASSPHRASE, rounds=1, ignore_few_rounds=True))
    address = free_listen()["sftp"]
    settings = [
        *(f"ListenAddress {address}", f"HostKey {folder}/host", f"HostKey {folder}/other_host", "PidFile none"),
        *(f"AuthorizedKeysFile {folder}/user.pub", "StrictModes no", "PasswordAuthentication no"),
        *("KbdInteractiveAuthentication no", "Subsystem sftp internal-sftp", "ForceCommand internal-sftp"),
    ]
    (folder / "config").write_text("\n".join(settings))
    program, port = await find_or_install("sshd", "openssh"), int(address.partition(":")[2])
    wrapper, user = (AS_NOBODY, "nobody") if os.geteuid() == 0 else ((), getpass.getuser())
    process = await asyncio.create_subprocess_exec(
        *wrapper, program, "-D", "-f", folder / "config", "-E", folder / "log"
    )
    try:
        await eventually(lambda: process.returncode is not None or "listening" in _log(folder))
        assert process.returncode is None, _log(folder)
        account = {"type": "sftp", "host": "127.0.0.1", "port": port, "username": user}
        account |= {"key": {"file": str(folder / "locked")}, "passphrase": PASSPHRASE}
        yield Server(account | {"host_key": host_key.get_fingerprint()}, folder)
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


def _log(folder):
    return (folder / "log").read_text() if (folder / "log").exists() else ""


async def start_sftp(site, key, commands, *options, username="abcd"):
    """`sftp` in batch mode, checking the site's host key."""
    host, port = site.settings["listen"]["sftp"].split(":")
    known = key.with_name("known_hosts")
    known.write_text(f"[{host}]:{port} " + (site.root / "keys/sftp_host_ed25519_key.pub").read_text())
    program = await find_or_install("sftp", "openssh")
    settings = (f"UserKnownHostsFile={known}", "StrictHostKeyChecking=yes", "IdentitiesOnly=yes", "IdentityAgent=none")
    process = await asyncio.create_subprocess_exec(
        *(program, "-F", "none", "-b", "-", "-P", port, "-i", key, *(f"-o{one}" for one in settings), *options),
        f"{username}@{host}",
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        cwd=key.parent,
        start_new_session=True,
    )
    process.stdin.write("\n".join([*commands, ""]).encode())
    process.stdin.close()
    return process


async def run_sftp(site, key, *commands, options=(), username="abcd"):
    """Its exit status and its output."""
    process = await start_sftp(site, key, commands, *options, username=username)
    output = await process.stdout.read()
    sys.stdout.write(output.decode())  # shown if the test fails
    return await process.wait(), output.decode()

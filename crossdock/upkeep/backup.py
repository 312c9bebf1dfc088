"""A site copied to a folder while it runs, and a site made from such a folder.

A backup has the form of an embedded site whichever stores it came from, so it also moves a site between them.
Each of its payloads is a file of its own, which every release can read.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, MetaData, Table, func, select

from crossdock.errors import CrossdockError
from crossdock.files import durable
from crossdock.files.payload import Payload
from crossdock.files.site_folder import CONFIG_FILE, DATA, KEYS, LOOKUPS, RAW, RECORDS, SCHEMAS, SPECS, TRANSFORMS
from crossdock.raw import RawStore
from crossdock.raw.folder import RawFolder
from crossdock.records import engines, intents, migrations, pause, shared_drivers
from crossdock.records.bulk import insert_all
from crossdock.records.database import Database, paged
from crossdock.records.references import in_memos, raw_references
from crossdock.records.schema import alerts, deliveries, metadata, now, parked_lanes, releases, sends
from crossdock.site import Site, last_good
from crossdock.upkeep import going_back

# Written last, so a folder that has it holds a whole backup.
SEAL = "backup-taken-at"
LOST = "lost-raw-files"
SETTINGS = (CONFIG_FILE, SPECS, TRANSFORMS, LOOKUPS)
ROWS_AT_A_TIME = 200
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)

# Told what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], object]


def _unwatched(*_: object) -> None:
    pass


def back_up(site: Site, folder: Path, progress: Progress = _unwatched, records_format: int | None = None) -> int:
    """The records are copied as of one instant, and then the bytes that they refer to. Gives the deliveries.

    With an earlier `records_format`, the release that had that format can restore it.
    """
    revision = migrations.revision_of(records_format)
    if records_format:
        going_back.require_known_settings(site.loaded.config, records_format)
    if folder.exists() and any(folder.iterdir()):
        raise CrossdockError(f"{folder} is not empty: name a new folder")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with last_good.unpacked(site.root) if site.problem else nullcontext(site.root) as in_force:
        _copy_files(in_force, folder, SETTINGS)
    _copy_files(site.root, folder, (SCHEMAS, KEYS))
    (folder / DATA).mkdir()
    moment, lost = _copy_stores(site, folder / DATA, progress)
    with closing(Database(engines.sqlite(folder / DATA / RECORDS))) as copy:
        count = copy.read_now(_count, deliveries)
        if records_format == 1:
            copy.write_now(going_back.claim_by_current_specs, site.loaded)
            copy.write_now(shared_drivers.hand_over_all)
        copy.write_now(migrations.downgrade, revision)
    if lost:
        (folder / LOST).write_text("".join(f"{sha256}\n" for sha256 in sorted(lost)))
    os.sync()
    durable.create(folder / SEAL, BytesIO(f"{moment:%Y-%m-%d %H:%M:%S}Z\n".encode()))
    if lost:
        raise CrossdockError(
            f"{len(lost):,} of the site's raw files are missing or damaged, which {folder / LOST} lists. "
            "The backup has all the rest, and can be restored"
        )
    return count


def _copy_stores(site: Site, data: Path, progress: Progress) -> tuple[datetime, set[str]]:
    """Gives the instant of the records, and the hashes of the bytes that the site needs and does not have.

    Bytes that are missing may have been pruned since that instant. The records are then copied again, and say so.
    """
    raw, copied, missing = RawFolder(data / RAW), set[str](), set[str]()
    while True:
        moment = now()
        with closing(Database(engines.sqlite(data / RECORDS))) as copy:
            site.records.read_now(lambda source: copy.write_now(_copy_rows, source, progress))
            needed, optional = copy.read_now(raw_references), copy.read_now(in_memos)
        copied |= _copy_raw((needed | optional) - copied, site.raw, raw, progress)
        if needed - copied <= missing:
            break
        missing |= needed - copied
        (data / RECORDS).unlink()
    raw.delete(*copied - needed - optional)
    return moment, needed - copied


def restore(folder: Path, root: Path, progress: Progress = _unwatched) -> int:
    """Into a new folder, or into one whose own crossdock.yaml names empty stores. Gives the deliveries."""
    if not (folder / SEAL).exists():
        raise CrossdockError(f"{folder} is not a backup, or the backup did not finish")
    root.mkdir(parents=True, exist_ok=True)
    _copy_files(folder, root, (*SETTINGS, SCHEMAS, KEYS))
    with _records_in(folder, root) as copy, closing(Site(root)) as site:
        if site.records.read_now(_count, deliveries):
            raise CrossdockError(f"the records of {root} are not empty: a restore never overwrites any")
        needed, optional = copy.read_now(raw_references), copy.read_now(in_memos)
        copied = _copy_raw(needed | optional, RawFolder(folder / DATA / RAW), site.raw, progress)
        known_lost = set((folder / LOST).read_text().split() if (folder / LOST).exists() else ())
        if missing := needed - copied - known_lost:
            raise CrossdockError(
                f"{len(missing):,} raw files of the backup are missing or damaged, such as {min(missing)}"
            )
        reason = f"the site was restored from a backup of {(folder / SEAL).read_text().strip()}"
        copy.read_now(lambda source: site.records.write_now(_fill, source, reason, progress))
        return site.records.read_now(_count, deliveries)


@contextmanager
def _records_in(backup: Path, root: Path) -> Iterator[Database]:
    """Opening records migrates them. That is done to a copy, so an earlier release can still restore the backup."""
    with TemporaryDirectory(dir=root) as scratch:
        for file in (backup / DATA).glob(f"{RECORDS}*"):
            shutil.copyfile(file, Path(scratch, file.name))
        with closing(Database(engines.sqlite(Path(scratch, RECORDS)))) as records:
            yield records


def _fill(target: Connection, source: Connection, reason: str, progress: Progress) -> None:
    _copy_rows(target, source, progress)
    pause.pause(target, reason)
    intents.note_restore(target, reason)
    # Temporal's state is not in a backup. These make the sweeper start unfinished work, and reviews, afresh.
    target.execute(alerts.delete())
    target.execute(parked_lanes.delete())
    target.execute(deliveries.update().where(deliveries.c.status == "received").values(progressed_at=LONG_AGO))
    target.execute(
        sends.update().where(sends.c.state == "pending").values(due_at=None, queued_at=LONG_AGO, in_doubt=True)
    )
    target.execute(releases.update().where(releases.c.send.is_(None)).values(released_at=LONG_AGO))


def _copy_rows(target: Connection, source: Connection, progress: Progress) -> None:
    both_files = source.dialect.name == target.dialect.name == "sqlite"
    if both_files:  # the target's transaction then reads the source, and sees it as of one instant too
        target.exec_driver_sql("ATTACH ? AS source", (source.engine.url.database,))
    for done, table in enumerate(metadata.sorted_tables):
        target.execute(table.delete())
        if both_files:
            progress(f"Copying {table.name}", done, len(metadata.tables))
            theirs = table.to_metadata(MetaData(schema="source"))
            target.execute(table.insert().from_select(table.c.keys(), select(theirs)))
        else:
            _copy_table(target, source, table, progress)


def _copy_table(target: Connection, source: Connection, table: Table, progress: Progress) -> None:
    order, last, done, total = list(table.primary_key), None, 0, _count(source, table)
    while rows := source.execute(paged(select(table), order, last, ROWS_AT_A_TIME, backwards=False)).all():
        insert_all(target, table, [dict(row._mapping) for row in rows])
        last = [rows[-1]._mapping[column] for column in order]
        done += len(rows)
        progress(f"Copying {table.name}", done, total)
    if target.dialect.name == "postgresql" and (counted := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counted.name)
        target.execute(select(func.setval(sequence, func.coalesce(func.max(counted), 0) + 1, False)))


def _copy_raw(hashes: set[str], source: RawStore, target: RawStore, progress: Progress) -> set[str]:
    """Gives those that the source had, undamaged."""
    copied = set()
    for done, sha256 in enumerate(hashes, 1):
        with Payload(sys.maxsize) as payload:
            try:
                source.copy_to(sha256, payload)
            except FileNotFoundError:
                continue
            if payload.sha256 != sha256:
                continue
            target.put(payload)
        copied.add(sha256)
        progress("Copying raw bytes", done, len(hashes))
    return copied


def _copy_files(source: Path, target: Path, names: Iterable[str]) -> None:
    """Whatever the target has of its own is kept."""
    for name in names:
        if (source / name).exists() and not (target / name).exists():
            (shutil.copytree if (source / name).is_dir() else shutil.copy2)(source / name, target / name)


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0

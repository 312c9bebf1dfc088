"""A site in use: its stores, and its configuration and specs as they stand now."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import structlog
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from crossdock.assessment.plan import Plan, plan, recording_only
from crossdock.assessment.reading import read_options
from crossdock.config.cleartext import ADVICE, credentials_in_the_clear
from crossdock.config.loading import load_config, parse_config
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import CONFIG_FILE, DATA, RECORDS, SPECS
from crossdock.mapping.catalog import Catalog
from crossdock.raw import RawStore
from crossdock.raw.opening import raw_store
from crossdock.records import engines, expectations
from crossdock.records.database import Database
from crossdock.records.deliveries import Delivery
from crossdock.runtime.bursts import Bursts
from crossdock.site import earlier_bills, earlier_entries, earlier_ties, identities, last_good, spec_history
from crossdock.syntax.envelope import Document, ReadOptions
from crossdock.transforms.catalog import Transforms

log = structlog.get_logger()

READ_AT_START = ("listen", "stores", "temporal")
FEW_FILES = 10  # which are quick enough to look at for every step of every delivery


class RecordsError(CrossdockError):
    """The database cannot be opened."""


class Settings(NamedTuple):
    config: Config
    specs: Catalog
    transforms: Transforms

    @classmethod
    def of_site(cls, root: Path) -> Settings:
        return cls._with_files(load_config(root), root)

    @classmethod
    def last_applied(cls, root: Path) -> Settings:
        with last_good.unpacked(root) as folder:
            return cls._with_files(parse_config((folder / CONFIG_FILE).read_bytes(), root), folder)

    @classmethod
    def _with_files(cls, config: Config, folder: Path) -> Settings:
        specs = Catalog.of_site(folder / SPECS)
        return cls(config, specs, Transforms.of_site(folder, specs.lookups))

    def checked(self) -> Settings:
        """Shows the mistakes in specs, tables and transforms now, and not when each is first used."""
        self.specs.checked()
        self.specs.lookups.check()
        self.transforms.check((*self.config.destinations.values(), *self.config.outboxes.values()))
        for section in ("outboxes", "destinations"):
            for name, sender in getattr(self.config, section).items():
                if (spec := getattr(sender, "spec", None)) and not {spec, f"x12/{spec}"} & set(self.specs.names):
                    raise CrossdockError(f"{CONFIG_FILE}, {section}.{name}: spec {spec!r} not found")
        for key, partner in self.config.partners.items():
            for document, own in partner.envelope.documents.items():
                spec = own.spec and self.specs.find(own.spec, "x12" if document.isdigit() else "edifact")
                if own.spec and not (spec and spec.file.document == document):
                    problem = "is for another type" if spec else "not found, or disabled"
                    place = f"{CONFIG_FILE}, partners.{key}.envelope.documents.{document}"
                    raise CrossdockError(f"{place}: spec {own.spec!r} {problem}")
        return self

    def read_options(self, partner: str | None) -> ReadOptions:
        return read_options(self.config, self.specs, partner)

    def plan(self, delivery: Delivery, document: Document) -> Plan:
        made = plan(self.config, self.specs, delivery.partner, document)
        return recording_only(made) if delivery.record_only else made


class Site:
    loaded: Settings
    raw: RawStore
    records: Database

    def __init__(self, root: Path, *, or_last_good: bool = False) -> None:
        """With `or_last_good`, an edit that a running site would not apply is passed over, as it is there."""
        self.root = root.resolve()
        self.data = self.root / DATA
        self.problem: str | None = None  # with the files as they stand, which are then not in force
        self.warnings: list[str] = []  # of the stores and disks, from a worker in this process
        self.bursts = Bursts()
        self._stamp, self._looked_at = self._files(), time.monotonic()
        self._reloading, self._is_serving = asyncio.Lock(), False
        match last_good.is_current(self.root) if or_last_good else None:
            case None:
                self._open(Settings.of_site(self.root))
                self._adopt_now()
            case True:
                self._open(Settings.of_site(self.root))
                with suppress(RecordsError):  # they have been adopted before, and looking up needs no room on the disk
                    self._adopt_now()
            case False:
                self._open_after_an_edit()

    def begin_serving(self) -> None:
        """For a long-running process. It starts only on good files, and keeps a copy of each set that it applies."""
        if self.problem:
            raise CrossdockError(self.problem)
        self.loaded.checked()
        self._is_serving = True
        _warn_of_cleartext(self.loaded.config)
        self._keep_as_last_good()

    async def settings(self) -> Settings:
        """An edit applies from the next call, or with many specs within a second. A bad one does not apply."""
        if len(self._stamp) <= FEW_FILES or time.monotonic() > self._looked_at + 1:
            self._looked_at = time.monotonic()
            if self._files() != self._stamp:
                async with self._reloading:
                    await self._reload()
        return self.loaded

    async def reload(self) -> None:
        """For whoever has just edited the files, and must see the edit in force."""
        async with self._reloading:
            await self._reload()

    async def config(self) -> Config:
        return (await self.settings()).config

    def close(self) -> None:
        self.records.close()
        self.raw.close()

    async def _reload(self) -> None:
        stamp = self._files()
        if stamp == self._stamp:
            return
        try:
            settings = await asyncio.to_thread(Settings.of_site, self.root)
            await asyncio.to_thread(settings.checked)
            await self.records.write(_adopt, settings)
        except (CrossdockError, OSError) as error:
            self.problem = str(error)
            log.error("the edit is not applied, and the last good configuration stays", problem=self.problem)
        else:
            self.loaded, self.problem = settings, None
            log.info("configuration reloaded")
            _warn_of_cleartext(settings.config)
            for name in READ_AT_START:
                if getattr(settings.config, name) != getattr(self._at_start, name):
                    log.warning("this part of the edit takes a restart", section=name)
        self._stamp = stamp
        if self._is_serving and not self.problem:
            await asyncio.to_thread(self._keep_as_last_good)

    def _open_after_an_edit(self) -> None:
        try:
            self._open(Settings.of_site(self.root).checked())
            self._adopt_now()
        except RecordsError:
            raise  # an outage, and no fault of the edit
        except (CrossdockError, OSError) as error:
            if hasattr(self, "records"):
                self.close()
            self.problem = str(error)
            self._open(Settings.last_applied(self.root))

    def _open(self, settings: Settings) -> None:
        self.loaded, self._at_start = settings, settings.config
        stores = settings.config.stores
        if not (stores.records and stores.raw):
            self.data.mkdir(mode=0o700, exist_ok=True)
        self.raw = raw_store(self.root, stores)
        with _opening_records():
            self.records = Database(
                engines.postgres(stores.records) if stores.records else engines.sqlite(self.data / RECORDS)
            )

    def _adopt_now(self) -> None:
        with _opening_records():
            self.records.write_now(_adopt, self.loaded)

    def _keep_as_last_good(self) -> None:
        """The files are read again, so only if they have not changed since they were checked."""
        with suppress(OSError):  # a cluster's folder may be read-only
            contents = last_good.read_files(self.root)
            if self._files() == self._stamp:
                last_good.keep(self.root, contents)

    def _files(self) -> list[tuple[Path, int, int]]:
        try:
            found = [(path, path.stat()) for path in last_good.settings_files(self.root)]
        except OSError:
            return []
        return [(path, status.st_ctime_ns, status.st_size) for path, status in found]


@contextmanager
def _opening_records() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, OSError) as error:
        raise RecordsError(f"the records cannot be opened: {getattr(error, 'orig', error)}") from None


def _warn_of_cleartext(config: Config) -> None:
    for place, problem in credentials_in_the_clear(config):
        log.warning("credentials are sent unencrypted", place=place, problem=f"{problem}: {ADVICE}")


def _adopt(connection: Connection, settings: Settings) -> None:
    identities.adopt(connection, settings.config)
    expectations.adopt(connection, {key: partner.expects for key, partner in settings.config.partners.items()})
    spec_history.adopt(connection, settings.specs)
    earlier_bills.adopt(connection, settings.config, settings.specs)
    earlier_ties.adopt(connection, settings.config, settings.specs)
    earlier_entries.adopt(connection, settings.config, settings.specs)

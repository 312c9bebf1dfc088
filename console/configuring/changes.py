"""One change to a site's configuration: drafted in memory, checked as a whole, and then written or given as a file."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from secrets import token_hex
from typing import Any
from weakref import WeakKeyDictionary
from zipfile import ZipFile, ZipInfo

from sqlalchemy import Connection

from console.configuring.masking import LEFT_OUT, described, masked
from console.configuring.tree import Keys, put_at, value_at
from console.workbench.spec_editing import ChangedError
from crossdock.config.loading import parse_config
from crossdock.config.scripts import Program
from crossdock.config.site import Config
from crossdock.config.values import Secret, sections_of
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.files import durable, yaml_edit, yaml_file
from crossdock.files.site_folder import CONFIG_FILE, KEYS
from crossdock.records import events
from crossdock.records.events import Event
from crossdock.site import Site, identities

ACTION = "configure"
DRAFTS = 3  # of one change, while other processes write the files first

_OUR_SECRET_FILE = re.compile(r".+-[0-9a-f]{8}\.secret")
_turns = WeakKeyDictionary[Site, asyncio.Lock]()


class ReadOnlyError(CrossdockError):
    pass


class _OvertakenError(ChangedError):
    """Another process wrote a file between its being read and written here."""


class Change:
    """It begins as the file stands on disk, which may be newer than what is in force."""

    def __init__(self, root: Path) -> None:
        self.root, self._source = root, (root / CONFIG_FILE).read_bytes()
        self.before = self.after = parse_config(self._source, root)
        self.tree = yaml_edit.as_text(yaml_file.load(self._source, CONFIG_FILE))
        self.summary = ""
        self._shown = masked(self.tree, self.before)
        self._text = self._source.decode()
        self._files: dict[Path, bytes | None] = {}  # None: it is removed
        self._as_read: dict[Path, bytes | None] = {root / CONFIG_FILE: self._source}

    def at(self, keys: Keys) -> Any:
        return value_at(self.tree, keys)

    def put(self, keys: Keys, value: Any) -> None:
        """None removes it. A partner stays even if that was its last setting, and so does a main section."""
        depth = min(len(keys) - 1, 2 if keys[0] == "partners" else 1)
        holder = self.at(keys[:depth]) or {}
        put_at(holder, keys[depth:], value)
        if depth:
            put_at(self.tree, keys[:depth], holder)

    def version(self, keys: Keys) -> str:
        """Of one part alone, so that two admins can work on different parts. No secret goes into it."""
        return sha256(json.dumps(value_at(self._shown, keys), sort_keys=True).encode()).hexdigest()[:16]

    def require_version(self, keys: Keys, version: str) -> None:
        if version != self.version(keys):
            raise ChangedError("these settings have been changed since you opened them, so yours are not saved")

    def add_file(self, stem: str, suffix: str, content: bytes) -> str:
        """Under a new name, so that no form can replace a file that something else depends on."""
        name = f"{KEYS}/{re.sub(r'[^A-Za-z0-9]+', '-', stem)[:100]}-{token_hex(4)}{suffix}"
        self._files[self.root / name] = content
        return name

    def watch(self, paths: list[Path]) -> None:
        """Before they are read for the change, which then fails if somebody else writes one."""
        self._as_read |= {path: _content(path) for path in paths}

    def replace_file(self, path: Path, content: bytes | None) -> None:
        if not _is_inside(path, self.root):
            raise CrossdockError(f"{path.name} is outside the site's folder, so it is changed on the server")
        self._files[path] = content

    def check(self, site: Site) -> None:
        """As a reload would check it."""
        self._text = yaml_edit.rewritten(self._source.decode(), self.tree)
        self.after = parse_config(self._text.encode(), self.root)
        if _scripts(self.after) != _scripts(self.before):
            raise CrossdockError(f"a script is added, changed or removed only in {CONFIG_FILE} on the server")
        site.loaded._replace(config=self.after).checked()

    @property
    def is_empty(self) -> bool:
        return self._text.encode() == self._source and not self._files

    def event(self, actor: str, detail: str) -> Event:
        after = masked(yaml_edit.as_text(self.tree), self.after)
        return Event(actor=actor, action=ACTION, detail=detail, note="\n".join(described(self._shown, after)) or None)

    def write(self, connection: Connection, actor: str) -> None:
        """Within a transaction that runs alone: no other console writes meanwhile, and a failure leaves no event."""
        identities.adopt(connection, self.after)
        events.add(connection, [self.event(actor, self.summary)])
        if any(_content(path) != content for path, content in self._as_read.items()):
            raise _OvertakenError("the files were changed while this was being checked, so it is not saved: try again")
        if not (can_write(self.root) and all(_is_inside(path, self.root) for path in self._files)):
            raise ReadOnlyError("the site's folder is read-only here")
        try:
            for path, content in self._files.items():
                if content is not None:
                    durable.replace(path, content, 0o600)
            if self._text.encode() != self._source:
                durable.replace(self.root / CONFIG_FILE, self._text.encode())
        except OSError as error:
            for path in self._files.keys() - self._as_read.keys():
                if path.exists():
                    path.unlink()
            raise ReadOnlyError(f"the site's folder cannot be written to ({error.strerror})") from None
        for path in (*(path for path, content in self._files.items() if content is None), *self._unused_secrets()):
            path.unlink(missing_ok=True)

    def as_download(self) -> tuple[str, bytes]:
        """A name and its content. It gives away no secret or key that the site has already."""
        if any(self._files.get(path) for path in certificates.files_of(self.before, None)):
            raise CrossdockError("our private keys are never downloaded: use `crossdock certs` where they are kept")
        old: list[Any] = []
        masked(yaml_file.load(self._source, CONFIG_FILE), self.before, lambda written, _: old.append(written))
        safe = masked(self.tree, self.after, lambda written, _: LEFT_OUT if written in old else written)
        text = yaml_edit.rewritten(self._text, safe).encode()
        added = {path: content for path, content in self._files.items() if content is not None}
        if not added:
            return CONFIG_FILE, text
        with ZipFile(packed := BytesIO(), "w") as archive:
            for path, content in {self.root / CONFIG_FILE: text, **added}.items():
                member = ZipInfo(os.path.relpath(path, self.root))
                member.external_attr = (0o600 if path in added else 0o644) << 16
                archive.writestr(member, content)
        return "crossdock-change.zip", packed.getvalue()

    def _unused_secrets(self) -> Iterator[Path]:
        """Only files that a form made."""
        for path in _secret_files(self.before) - _secret_files(self.after):
            if path.parent == self.root / KEYS and _OUR_SECRET_FILE.fullmatch(path.name):
                yield path


async def opened(site: Site) -> Change:
    try:
        return await asyncio.to_thread(Change, site.root)
    except (CrossdockError, UnicodeError) as error:
        problem = error if isinstance(error, CrossdockError) else "save it as UTF-8"
        raise CrossdockError(f"{CONFIG_FILE} must be put right on the server first: {problem}") from None


async def save(site: Site, edit: Callable[[Change], None], actor: str) -> None:
    """`edit` is run again on the newer file if another process has written it meanwhile."""

    async def attempt() -> None:
        change = await _drafted(site, edit)
        if not change.is_empty:
            await site.records.write(partial(change.write, actor=actor))
            await site.reload()

    async with _turns.setdefault(site, asyncio.Lock()):
        for _ in range(DRAFTS - 1):
            with suppress(_OvertakenError):
                return await attempt()
        return await attempt()


async def download(site: Site, edit: Callable[[Change], None], actor: str) -> tuple[str, bytes]:
    change = await _drafted(site, edit)
    file = await asyncio.to_thread(change.as_download)
    await site.records.write(events.add, [change.event(actor, f"downloaded, and not applied: {change.summary}")])
    return file


def can_write(root: Path) -> bool:
    file = (root / CONFIG_FILE).resolve()
    return os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)


async def _drafted(site: Site, edit: Callable[[Change], None]) -> Change:
    change = await opened(site)
    await asyncio.to_thread(edit, change)
    await asyncio.to_thread(change.check, site)
    return change


def _scripts(config: Config) -> dict[str, Program]:
    return {place: section for place, section in sections_of("", config) if isinstance(section, Program)}


def _secret_files(config: Config) -> set[Path]:
    return {one.file for _, one in sections_of("", config) if isinstance(one, Secret) and one.file}


def _is_inside(path: Path, root: Path) -> bool:
    return path.resolve().is_relative_to(root)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None

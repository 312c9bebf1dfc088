"""A spec's text: reading it, trying a draft, and saving that to the site."""

import asyncio
import os
import re
import sys
from asyncio.subprocess import DEVNULL, PIPE
from difflib import unified_diff
from hashlib import sha256

from msgspec import Struct, json
from sqlalchemy import Connection

from console.workbench.results import TrialResult
from console.workbench.trial import Trial
from crossdock.errors import CrossdockError
from crossdock.files import durable
from crossdock.files.site_folder import SPECS
from crossdock.mapping.catalog import BUILT_IN, spec_files
from crossdock.records import events
from crossdock.records.events import Event
from crossdock.site import Site

MOST_PAYLOAD = 2_000_000  # characters
MOST_SPEC = 200_000
SECONDS = 15.0

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}(/[A-Za-z0-9][A-Za-z0-9_.-]{0,63}){0,3}")


class Source(Struct):
    name: str
    origin: str  # site, built-in or new
    text: str
    version: str


class ChangedError(CrossdockError):
    """Somebody else has saved the spec since it was read."""


def names(site: Site) -> list[str]:
    """Shared files too."""
    return sorted(spec_files(BUILT_IN) | spec_files(site.root / SPECS))


def source(site: Site, name: str) -> Source:
    own, built_in = spec_files(site.root / SPECS).get(name), spec_files(BUILT_IN).get(name)
    path = own or built_in
    text = path.read_text("utf-8-sig", "replace") if path else ""
    return Source(name, "site" if own else "built-in" if path else "new", text, sha256(text.encode()).hexdigest()[:16])


def can_save(site: Site) -> bool:
    folder = site.root / SPECS
    return os.access(folder if folder.exists() else site.root, os.W_OK)


async def attempt(trial: Trial) -> TrialResult:
    if not _NAME.fullmatch(trial.name):
        raise CrossdockError("name the spec with letters, digits, - _ . and /, such as x12/210-abcd")
    drafts = (("spec", trial.spec, MOST_SPEC), ("transform", trial.transform or "", MOST_SPEC))
    for what, text, most in (("payload", trial.payload, MOST_PAYLOAD), *drafts):
        if len(text) > most:
            raise CrossdockError(f"Test mapping takes a {what} of at most {most:,} characters: use `crossdock check`")
    command, environment = (sys.executable, "-P", "-m", Trial.__module__), {"PYTHONPATH": os.pathsep.join(sys.path)}
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
    try:
        output, _ = await asyncio.wait_for(child.communicate(json.encode(trial)), SECONDS)
    except TimeoutError:
        raise CrossdockError(f"the spec was stopped after {SECONDS:g} seconds, the limit of Test mapping") from None
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode:
        raise CrossdockError("the spec could not be run, or needs over 1 GB of memory: try it with `crossdock check`")
    return json.decode(output, type=TrialResult)


async def save(site: Site, name: str, text: str, version: str | None, actor: str) -> Source:
    """Only if every spec still compiles with it. `version` is that of the text which the draft began as."""
    outcome = await attempt(Trial(folder=str(site.root / SPECS), name=name, spec=text, whole_catalog=True))
    if outcome.spec_problem:
        raise CrossdockError(f"it is not saved: {outcome.spec_problem}")
    return await site.records.write(_replace, site, name, text, version, actor)


def _replace(connection: Connection, site: Site, name: str, text: str, version: str | None, actor: str) -> Source:
    """Within the transaction, so that a write which fails leaves no event."""
    folder, before = site.root / SPECS, source(site, name)
    if version != before.version and (version or before.origin == "site"):
        raise ChangedError(f"it is not saved: {name} is not as it was when this draft began. Load it again")
    path = spec_files(folder).get(name, folder / f"{name}.yaml")
    if not path.resolve().is_relative_to(folder.resolve()):
        raise CrossdockError(f"it is not saved: {name} is a link to a file outside {SPECS}/")
    change = "\n".join([*unified_diff(before.text.splitlines(), text.splitlines(), n=0, lineterm="")][2:])
    events.add(connection, [Event(actor=actor, action="save spec", detail=f"{name} is saved", note=change or None)])
    try:
        durable.replace(path, text.encode())
    except OSError as error:
        raise CrossdockError(f"{SPECS}/ cannot be written to ({error.strerror}): download the spec instead") from None
    return source(site, name)

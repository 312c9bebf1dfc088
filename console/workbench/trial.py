"""Test mapping: a draft spec tried on pasted text. It is a program of its own, so that it can be stopped."""

import resource
import sys
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from console.workbench.results import Finding, TrialResult, Tried
from crossdock.assessment.plan import Plan
from crossdock.assessment.reading import layouts_of
from crossdock.assessment.reports import NO_DATA
from crossdock.assessment.stages import assess
from crossdock.errors import CrossdockError
from crossdock.files import yaml_file
from crossdock.files.yaml_file import PlacedError
from crossdock.mapping.catalog import SHARED, Catalog, spec_files
from crossdock.mapping.lookups import Lookups
from crossdock.mapping.spec import Circumstances
from crossdock.mapping.unmapped import is_long, unmapped_in
from crossdock.syntax.display import lines_of
from crossdock.syntax.envelope import Document, ReadOptions, UnreadableError
from crossdock.syntax.reader import read
lazy from console.workbench import outbound
lazy from console.workbench.onward import ToDestination, routed_spec

MOST_DOCUMENTS = 20
MOST_MEMORY = 1_000_000_000


class Trial(Struct, kw_only=True):
    folder: str  # the site's specs
    name: str
    spec: str
    payload: str = ""
    options: ReadOptions = ReadOptions()
    currency: str | None = None
    whole_catalog: bool = False
    partner: str | None = None
    destination: str | None = None
    outbox: str | None = None  # whose file the payload is
    transform: str | None = None  # a draft, in the place of the site's file


def run(trial: Trial) -> TrialResult:
    outcome, file = TrialResult(), f"specs/{trial.name}.yaml"
    try:
        catalog = _catalog(trial, file)
        for name in catalog.names if trial.whole_catalog else ():
            catalog.get(name)
    except CrossdockError as error:
        here = isinstance(error, PlacedError) and error.args[0].file == file
        return TrialResult(str(error), error.args[0].line if here else None)
    root, onward = Path(trial.folder).parent, None
    try:
        if trial.outbox:
            written = outbound.written(root, catalog, trial.outbox, trial.transform, trial.payload)
            return TrialResult(written=written[:MOST_DOCUMENTS], more=len(written[MOST_DOCUMENTS:]))
        if trial.destination:
            onward = ToDestination(root, catalog, trial.destination, trial.partner, trial.transform)
    except CrossdockError as error:
        outcome.transform_problem = str(error)
        outcome.transform_line = error.args[0].line if isinstance(error, PlacedError) else None
        if trial.outbox:
            return outcome
    options = replace(trial.options, layouts=cache(partial(layouts_of, catalog, None, trial.name)))
    for received in read(trial.payload.encode(), options) if trial.payload.strip() else ():
        if isinstance(received, UnreadableError):
            outcome.unreadable.append(str(received))
            continue
        room = MOST_DOCUMENTS - len(outcome.documents)
        outcome.documents += [_tried(trial, catalog, document, onward) for document in received.documents[:room]]
        outcome.more += len(received.documents[room:])
    return outcome


def _catalog(trial: Trial, file: str) -> Catalog:
    others = {name: path for name, path in spec_files(Path(trial.folder)).items() if name != trial.name}
    tables = {name: yaml_file.load(path.read_bytes(), f"specs/{name}{path.suffix}") for name, path in others.items()}
    own = dict(sorted((tables | {trial.name: yaml_file.load(trial.spec, file)}).items()))
    return Catalog(own, Lookups.of_site(Path(trial.folder).parent)).checked()


def _tried(trial: Trial, catalog: Catalog, document: Document, onward: ToDestination | None) -> Tried:
    shared = SHARED in trial.name.split("/")
    spec = catalog.get(catalog.default_name(document.standard, document.type) if shared else trial.name)
    instead = None
    if not (spec and spec.fits(document)):
        spec = instead = routed_spec(Path(trial.folder).parent, catalog, trial.partner, document)
    found = assess(Plan(spec=spec, circumstances=Circumstances("", trial.currency, trial.options.nesting)), document)
    lines = dict(enumerate(lines_of(document), 1))
    return Tried(
        *(document.standard, document.type, document.control, found.mapped.number),
        fits=spec is not None,
        findings=[Finding(issue, lines.get(issue.position or 0, "")[:300] or None) for issue in found.issues],
        data=Raw(found.mapped.data) if found.mapped.data else NO_DATA,
        unmapped=None if is_long(document) else unmapped_in(document, spec, trial.options.nesting),
        body=onward.body(document, spec) if onward else None,
        instead=instead.name if instead else None,
    )


if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # in case whoever would stop it has died
    sys.stdout.buffer.write(json.encode(run(json.decode(sys.stdin.buffer.read(), type=Trial))))

"""Test mapping beyond the spec: on to a destination's body, with a draft of its transform."""

from pathlib import Path

from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from console.workbench.results import Body
from crossdock.assessment.plan import Hold, plan
from crossdock.config.loading import load_config
from crossdock.intake.previews import Previewer
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Spec
from crossdock.syntax.envelope import Document
from crossdock.transforms.catalog import Transforms


class ToDestination:
    def __init__(self, root: Path, specs: Catalog, name: str, partner: str | None, draft: str | None) -> None:
        self._config, self._specs, self._name, self._partner = load_config(root), specs, name, partner
        file = self._config.destinations[name].transform
        self._previewer = Previewer(self._config, specs, with_draft(root, specs, file, draft), name)

    def body(self, document: Document, spec: Spec | None) -> Body:
        planned = plan(self._config, self._specs, self._partner, document)
        if not (spec and planned.spec and planned.spec.name == spec.name):
            planned = replace(planned, spec=spec)
        _, given, part, caveat = self._previewer.of(None, planned, document)
        body = Body(self._name, Raw(encode(given)), caveat=caveat)
        if isinstance(part, Hold):
            return replace(body, problem=part.note)
        return replace(body, format=part.frame.format, text=part.frame.around([part.content]).decode())


def routed_spec(root: Path, specs: Catalog, partner: str | None, document: Document) -> Spec | None:
    """The one by which the site would read it."""
    spec = plan(load_config(root), specs, partner, document).spec
    return spec if spec and spec.fits(document) else None


def with_draft(root: Path, specs: Catalog, file: str | None, draft: str | None) -> Transforms:
    saved = Transforms.of_site(root, specs.lookups)
    return Transforms(saved.sources | {file: draft.encode()}, specs.lookups) if file and draft is not None else saved

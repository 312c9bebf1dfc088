"""`--spec`: every document of a file goes by one spec, whatever its route says."""

from pathlib import Path

from msgspec.structs import replace

from console.cli.reading import config_at
from crossdock.assessment.plan import Plan
from crossdock.assessment.reading import read_options
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import SPECS
from crossdock.intake.offline import Examiner
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Spec
from crossdock.syntax.envelope import Document
from crossdock.syntax.issues import quoted


def spec_at(site: Path, name: str) -> Spec:
    spec = Catalog.of_site(site / SPECS).get(name)
    if spec is None:
        raise CrossdockError(f"spec {name!r} not found, or disabled: `crossdock specs` lists them")
    return spec


class _OneSpec(Catalog):
    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self._spec = spec

    def get(self, name: str) -> Spec:
        return self._spec


class NamedSpecExaminer(Examiner):
    def __init__(self, site: Path, partner: str | None, name: str) -> None:
        config = config_at(site, partner)
        self._spec = spec_at(site, name)
        super().__init__(_OneSpec(self._spec), config, partner)
        self.read_options = read_options(config, self.specs, partner, name)

    def plan(self, document: Document) -> Plan:
        """A document of another type would pass unchecked, so it ends the command."""
        if not self._spec.fits(document):
            wanted = f"spec {self._spec.name} is for {self._spec.file.standard} {self._spec.file.document}"
            raise CrossdockError(f"{wanted}, and this file has {document.standard} {quoted(document.type)}")
        return replace(super().plan(document), check_conformance=True)

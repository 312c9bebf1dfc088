"""A document mapped and checked by its plan."""

from msgspec import Struct

from crossdock.assessment.plan import Plan
from crossdock.mapping.spec import Mapped
from crossdock.syntax.envelope import Document
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.issues import Fault, Issue, errors

Findings = list[Issue] | None  # None: conformance was not checked


class Assessment(Struct):
    document: Document
    plan: Plan
    fingerprint: str
    mapped: Mapped
    findings: Findings
    earlier_keys: tuple[str, ...] = ()  # its business key by earlier versions of its partner's specs

    @property
    def valid(self) -> bool:
        """Whether the counts and control numbers add up, at every level."""
        return not errors(self.document.envelope_issues)

    @property
    def conformant(self) -> bool:
        return self.findings is not None and not errors(self.findings)

    @property
    def sound(self) -> bool:
        return is_sound(self.document, self.findings)

    @property
    def issues(self) -> list[Issue]:
        return self.document.envelope_issues + (self.findings or []) + self.mapped.issues


def is_sound(document: Document, findings: Findings) -> bool:
    """Whether there is nothing to reject it for. A failure of ours is no reason."""
    issues = document.envelope_issues + (findings or [])
    return not issues or all(issue.level == "mapping" for issue in errors(issues))


def map_document(plan: Plan, document: Document) -> Mapped:
    return _examine(plan, document, mapping=True, checking=False)[0]


def check_document(plan: Plan, document: Document) -> Findings:
    return _examine(plan, document, mapping=False, checking=True)[1]


def assess(plan: Plan, document: Document) -> Assessment:
    return Assessment(document, plan, fingerprint(document), *_examine(plan, document, mapping=True, checking=True))


def _examine(plan: Plan, document: Document, *, mapping: bool, checking: bool) -> tuple[Mapped, Findings]:
    spec, checking = plan.spec, checking and plan.check_conformance
    if spec is None or not (mapping or checking):
        return Mapped(), None
    try:
        opened = spec.open(document, plan.circumstances)
        return spec.map(opened, plan.circumstances) if mapping else Mapped(), spec.check(opened) if checking else None
    except Exception as error:  # it would come again on every retry, and hold up the document's neighbours
        message = f"Crossdock failed on it with {type(error).__name__}: please report this"
        ours = [Issue("error", "mapping", Fault.INTERNAL, message)]
        return (Mapped(issues=ours), None) if mapping else (Mapped(), ours)

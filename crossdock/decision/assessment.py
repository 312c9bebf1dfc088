"""A document mapped and checked by its plan."""

from msgspec import Struct

from crossdock.decision.plan import Plan
from crossdock.fingerprint import fingerprint
from crossdock.issues import Issue, errors
from crossdock.mapping.spec import Mapped
from crossdock.syntax.envelope import Document

Findings = list[Issue] | None  # None: conformance was not checked


class Assessment(Struct):
    document: Document
    plan: Plan
    fingerprint: str
    mapped: Mapped
    findings: Findings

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
    """Whether there is nothing to reject it for."""
    issues = document.envelope_issues + (findings or [])
    return not (issues and errors(issues))


def map_document(plan: Plan, document: Document) -> Mapped:
    spec = plan.spec
    return spec.map(spec.open(document, plan.circumstances), plan.circumstances) if spec else Mapped()


def check_document(plan: Plan, document: Document) -> Findings:
    spec = plan.spec
    return spec.check(spec.open(document, plan.circumstances)) if spec and plan.check_conformance else None


def assess(plan: Plan, document: Document) -> Assessment:
    """Both stages, on one opening of the document."""
    spec, mapped, findings = plan.spec, Mapped(), None
    if spec:
        opened = spec.open(document, plan.circumstances)
        mapped, findings = spec.map(opened, plan.circumstances), spec.check(opened) if plan.check_conformance else None
    return Assessment(document, plan, fingerprint(document), mapped, findings)

"""No edit to a spec weakens a claim: a new document is checked under every version that its partner has claimed by."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from msgspec.json import encode
from sqlalchemy import Connection

from crossdock.assessment.stages import Assessment
from crossdock.errors import CrossdockError
from crossdock.files import yaml_file
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Spec, compiled
from crossdock.records import claim_specs
from crossdock.records.claim_specs import ClaimSpec

_compiled: dict[str, Spec] = {}  # by signature


class SpecHistory:
    """For one batch, within its transaction."""

    def __init__(self, connection: Connection, assessments: Iterable[Assessment]) -> None:
        self._connection = connection
        self._alike: defaultdict[ClaimSpec, list[Assessment]] = defaultdict(list)
        plan, used = None, None
        for assessment in assessments:
            if assessment.plan is not plan:  # neighbours of one type in one group share theirs
                plan, used = assessment.plan, _used_by(assessment)
            if used:
                self._alike[used].append(assessment)
        partners = {used.partner for used in self._alike}
        self._known = claim_specs.of_partners(connection, partners) if partners else set()

    def add_earlier_keys(self) -> None:
        """To each of the batch's assessments."""
        for used, some in self._alike.items():
            self._add_earlier_keys(used, some)

    def keep(self, claimed: set[str]) -> None:
        """Remember the specs that gave any of these business keys."""
        for used, some in self._alike.items():
            spec = some[0].plan.spec
            if spec and used not in self._known and any(one.mapped.business_key in claimed for one in some):
                claim_specs.add(self._connection, used, encode(spec.table))

    def _add_earlier_keys(self, used: ClaimSpec, assessments: list[Assessment]) -> None:
        versions = {
            (other.signature, used.receiver and (other.receiver or used.receiver))
            for other in self._known
            if other.signature
            and (other.partner, other.standard, other.type) == (used.partner, used.standard, used.type)
        }
        for signature, receiver in sorted(versions - {(used.signature, used.receiver)}):
            if signature not in _compiled:
                source = claim_specs.source(self._connection, signature)
                _compiled[signature] = compiled(signature, yaml_file.load(source, "a former spec"))
            spec = _compiled[signature]
            for one in (one for one in assessments if one.mapped.data is not None):
                circumstances = one.plan.circumstances
                key = spec.business_key(spec.open(one.document, circumstances), receiver or circumstances.receiver)
                if key and key != one.mapped.business_key and key not in one.earlier_keys:
                    one.earlier_keys += (key,)


def adopt(connection: Connection, specs: Catalog) -> None:
    """A site of format 1 kept no specs. Its claims are taken to be by those that it has when it is first opened."""
    for used in claim_specs.unsigned(connection):
        with suppress(CrossdockError):  # a broken spec is reported where it is used, and adopted once it is mended
            if spec := specs.get(used.spec):
                claim_specs.add(connection, used._replace(signature=spec.key_signature), encode(spec.table))
                claim_specs.remove(connection, used)


def _used_by(assessment: Assessment) -> ClaimSpec | None:
    plan, document = assessment.plan, assessment.document
    if not (plan.partner and plan.action and plan.spec):
        return None
    receiver = "" if document.group.interchange.receiver else plan.circumstances.receiver
    return ClaimSpec(plan.partner, document.standard, document.type, plan.spec.name, plan.spec.key_signature, receiver)

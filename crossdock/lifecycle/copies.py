"""A document as the ledgers know it."""

from msgspec import Struct
from msgspec.structs import replace

from crossdock.assessment.plan import Cause
from crossdock.assessment.stages import Assessment
from crossdock.bills.facts import Bill
from crossdock.lifecycle.states import RELEASED, Answer, State, Status

# Claims and rivals are apart for each partner, and for test traffic.
Scope = tuple[str, bool]

# Nothing in such a document could be paid, so it is no rival of a copy that can be read.
UNMAPPED = (Cause.SPEC_MISSING, Cause.MAPPING_FAILED)


class Copy(Struct, kw_only=True, gc=False):
    id: str
    delivery: str
    serial: int  # its place in the order of arrival
    partner: str | None
    sender: str
    test: bool
    fingerprint: str
    business_key: str | None
    other_claims: str | None = None  # keys that it holds beside those two, with spaces between
    state: State
    bill: Bill | None = None

    @property
    def scope(self) -> Scope:
        return self.partner or "", self.test

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.fingerprint, self.business_key) if self.business_key else (self.fingerprint,)

    @property
    def all_keys(self) -> tuple[str, ...]:
        return (*self.keys, *(self.other_claims or "").split())

    @property
    def facts(self) -> Bill:
        assert self.bill, "only a bill is asked"
        return self.bill

    @property
    def facts_for_later_bills(self) -> Bill:
        """A partner that was told of a rejection may send the bill again, with its shipment named otherwise."""
        is_overruled = self.state.answer is Answer.REJECT and self.is_released
        return replace(self.facts, untyped=True) if is_overruled else self.facts

    @property
    def chain(self) -> str:
        return self.state.chain or self.id

    @property
    def is_released(self) -> bool:
        return self.state.status in RELEASED

    @property
    def stands(self) -> bool:
        """Whether it is a bill that is released, or held and payable."""
        return self.bill is not None and self.state.has_claims and self.state.cause not in UNMAPPED

    @property
    def gives_way(self) -> bool:
        """Whether it is a held copy that a sound one supersedes: rejected, unattributed or unmapped."""
        state = self.state
        return state.status is Status.REVIEW and (not state.has_claims or state.cause in UNMAPPED)


def copy_of(name: str, delivery: str, serial: int, assessment: Assessment, state: State) -> Copy:
    interchange = assessment.document.group.interchange
    return Copy(
        id=name,
        delivery=delivery,
        serial=serial,
        partner=assessment.plan.partner,
        sender=str(interchange.sender or ""),
        test=interchange.test,
        fingerprint=assessment.fingerprint,
        business_key=assessment.mapped.business_key,
        state=state,
        bill=assessment.mapped.bill,
    )


def scope_of(assessment: Assessment) -> Scope:
    return assessment.plan.partner or "", assessment.document.group.interchange.test

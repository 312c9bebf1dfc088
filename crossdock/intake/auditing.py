"""Old bills, all taken to have been paid, compared by intake's own rules with no store or server."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from crossdock.assessment.plan import Plan
from crossdock.assessment.stages import map_document
from crossdock.bills import numbers, rules
from crossdock.bills.facts import NEVER_PAYABLE, Bill, Purpose
from crossdock.bills.tuning import Tuning
from crossdock.lifecycle import chains
from crossdock.lifecycle.bill_ledger import BillLedger
from crossdock.lifecycle.comparing import Comparer
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import Comparison, State, Status
from crossdock.lifecycle.transitions import posted
from crossdock.syntax.envelope import Document
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.issues import errors, summary

CORRECTION = "correction"
_SAYS = rules.SAYS | {CORRECTION: "a correction, paid in full beside the other"}
_SELLERS = ("seller", "invoiceIssuer", "carrier", "payee", "remitTo")
_PAID = State(status=Status.ACCEPTED, has_claims=True)


class OldBill(Struct, array_like=True, gc=False):
    file: str
    partner: str
    number: str | None
    date: str | None
    fingerprint: str
    transmission: str  # its control numbers
    facts: Bill
    tuning: Tuning


class PaidTwice(Struct):
    partner: str
    number: str | None
    date: str | None
    total: str
    currency: str | None
    paid_twice: str
    rule: str
    why: str
    file: str
    earlier_partner: str
    earlier_number: str | None
    earlier_date: str | None
    earlier_total: str
    earlier_file: str


class _Heading(Struct, rename="camel"):
    invoice_date: object = None
    parties: object = None


class _Found(NamedTuple):
    bill: str
    earlier: str
    rule: str


_HEADING = Decoder(_Heading)


def old_bill(file: str, plan: Plan, document: Document) -> OldBill | str | None:
    """Or why it cannot be compared, or None if nobody would pay it.

    Its partner is the site's, or else its sender, or else the seller that it names.
    """
    interchange = document.group.interchange
    sender = interchange.sender.id if interchange.sender else ""
    tuning = plan.circumstances.tuning or _usual_tuning(sender)
    mapped = map_document(replace(plan, circumstances=replace(plan.circumstances, tuning=tuning)), document)
    if faults := errors(document.envelope_issues + mapped.issues):
        return summary(faults)
    if mapped.kind in NEVER_PAYABLE and mapped.kind != "copy":
        return None
    assert mapped.bill
    assert mapped.data
    heading = _HEADING.decode(mapped.data)
    parties = [one for one in heading.parties if isinstance(one, dict)] if isinstance(heading.parties, list) else []
    sellers = {str(party.get("role")): party["name"] for party in parties if party.get("name")}
    seller = next((str(sellers[role]) for role in _SELLERS if role in sellers), mapped.bill.carrier or "")
    partner = plan.partner if plan.circumstances.tuning and plan.partner else sender or seller
    controls = f"{interchange.control} {document.control}" if interchange.control else file
    date = str(heading.invoice_date) if heading.invoice_date else None
    return OldBill(file, partner, mapped.number, date, fingerprint(document), controls, mapped.bill, tuning)


def without_copies(bills: Iterable[OldBill]) -> list[OldBill]:
    """An archive often holds one transmission twice, which is not to say that it came twice."""
    first: dict[tuple[str, str, str], OldBill] = {}
    for bill in bills:
        first.setdefault((bill.partner, bill.fingerprint, bill.transmission), bill)
    return list(first.values())


def paid_twice(bills: Iterable[OldBill]) -> list[PaidTwice]:
    """The bills are taken in the order of their dates. The largest amounts come first."""
    dated = sorted(bills, key=lambda bill: (bill.facts.day or 0, bill.facts.purpose is not Purpose.NEW))
    ledger, found = BillLedger(), []
    for one in list(_compare(dated, ledger)):
        bill, earlier = dated[int(one.bill)], dated[int(one.earlier)]
        if (amount := _amount(one, bill.facts, ledger)) > 0:
            found.append(
                PaidTwice(
                    partner=bill.partner,
                    number=bill.number,
                    date=bill.date,
                    total=bill.facts.total,
                    currency=bill.facts.currency,
                    paid_twice=f"{amount:f}",
                    rule=one.rule,
                    why=_SAYS[one.rule],
                    file=bill.file,
                    earlier_partner=earlier.partner,
                    earlier_number=earlier.number,
                    earlier_date=earlier.date,
                    earlier_total=earlier.facts.total,
                    earlier_file=earlier.file,
                )
            )
    return sorted(found, key=lambda one: (one.currency or "", -Decimal(one.paid_twice)))


def _compare(bills: Iterable[OldBill], ledger: BillLedger) -> Iterator[_Found]:
    """Each is known by its position."""
    twins: dict[tuple[str, str], str] = {}
    for serial, old in enumerate(bills):
        name, partner = str(serial), numbers.plain(old.partner) or "unknown"
        if (twin := twins.setdefault((partner, old.fingerprint), name)) != name:
            yield _Found(name, twin, rules.SAME_CONTENT)
            continue
        bill = Copy(
            id=name,
            delivery="",
            serial=serial,
            partner=partner,
            sender="",
            test=False,
            fingerprint=old.fingerprint,
            business_key=None,
            state=_PAID,
            bill=old.facts,
        )
        comparison = Comparer(ledger.index, bill, old.tuning).as_it_says()
        bill.state = posted(_PAID, comparison)
        ledger.enter(bill, comparison.adopts)
        if found := _doubled(name, comparison):
            yield found


def _doubled(name: str, comparison: Comparison) -> _Found | None:
    match, concern = comparison.look_alike, comparison.concern
    if match and match.pays_twice:
        return _Found(name, match.rival, match.rule.name)
    if concern and concern.rule and concern.rival:
        return _Found(name, concern.rival, concern.rule)
    return _Found(name, comparison.replaces_released, CORRECTION) if comparison.replaces_released else None


def _amount(found: _Found, facts: Bill, ledger: BillLedger) -> Decimal:
    """The smaller of the two, less what has since been credited or cancelled."""
    total, index = Decimal(facts.total), ledger.index
    bill, earlier = index.bills.get(found.bill), index.bills[found.earlier]
    if facts.purpose in rules.NOT_PAYABLE:
        return Decimal(0)
    if rules.different_currencies(facts, earlier.facts):
        return total
    if bill and bill.chain == earlier.chain:
        is_beside = bill.state.purpose is Purpose.ADDS
        return min(total, Decimal(earlier.facts.total)) if is_beside else total - Decimal(bill.state.net_change or 0)
    if bill is None:  # an exact duplicate, whose credit is linked to its twin
        return min(total, chains.owed(index.chain(earlier.chain)))
    return min(total, chains.owed(index.chain(bill.chain)), chains.owed(index.chain(earlier.chain)))


@lru_cache(maxsize=1024)
def _usual_tuning(sender: str) -> Tuning:
    return Tuning(scacs=numbers.scacs_among([sender]))

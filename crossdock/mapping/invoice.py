"""An invoice completed after mapping: its currency, its signs, what is due, and whether it adds up."""

from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from typing import NamedTuple

from crossdock.bills.facts import NEVER_PAYABLE
from crossdock.mapping.arithmetic import entries
from crossdock.mapping.arithmetic.balance import Target, balanced
from crossdock.mapping.arithmetic.currencies import Currencies, currency_of_invoice
from crossdock.mapping.arithmetic.entries import money, negated
from crossdock.mapping.arithmetic.figures import NONE, Figures
from crossdock.mapping.arithmetic.foot import Foot
from crossdock.mapping.arithmetic.terms import ADDED, CENT, WITHIN, added, number_in
from crossdock.mapping.arithmetic.usual_reading import MANY_TIMES, Terms
from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.line_amounts import priced
from crossdock.syntax.issues import Fault, quoted

_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


class Conventions(NamedTuple):
    """What a spec says of all its invoices."""

    blanks: dict[str, Data] = {}  # an empty item of each list
    discounts: Collection[str] = ()
    unsigned_credits: bool = False
    signed_allowances: bool = False
    needs_no_lines: bool = False  # charges by themselves are the whole bill, as in a table


class Imbalance(NamedTuple):
    says: str
    asks_for_less: bool = False  # than its parts come to, as a balance due does


USUAL = Conventions()


def complete(
    invoice: Data,
    currency: str | None,
    figures: Figures = NONE,
    conventions: Conventions = USUAL,
    *,
    as_written: bool = False,
) -> Imbalance | None:
    """In place. `currency` is the partner's. With `as_written`, what does not count stays in its list."""
    if conventions.unsigned_credits:
        _refuse_negative_credit(invoice)
    invoice["currency"] = currency_of_invoice(invoice, invoice.get("lines") or (), figures, currency)
    currencies, kind = Currencies(invoice["currency"], figures), invoice["kind"]
    is_credit = kind == "credit" or (kind in NEVER_PAYABLE and figures.credit is not None)
    with localcontext(_EXACT):
        terms, foot = Terms(invoice, figures, currencies), Foot(invoice, figures, currencies)
        target, imbalance = _settle(invoice, terms, foot, conventions, is_credit) if foot.totals else (None, None)
        if terms.inflated_lines and not as_written:  # what we write has the sending guide's stricter rule
            imbalance = _inflated_line(terms, imbalance)
        uncounted = entries.enter(invoice, terms, conventions.blanks)
        if target:
            _enter_foot(invoice, foot, target)
    if target and target.sign < 0:
        entries.negate_parts(invoice)
    invoice["kind"] = kind_of(invoice["kind"], invoice.get("total"))
    if is_credit and target and target.due >= 0:
        entries.negate(invoice)
    if uncounted and not as_written:
        entries.set_aside(invoice, uncounted)
    return imbalance


def sum_of_parts(invoice: Data) -> Decimal | None:
    """What is due on an invoice that states no total, if all its parts are known."""
    with localcontext(_EXACT):
        terms = Terms(invoice, NONE, Currencies(invoice["currency"], NONE))
        is_known = terms.is_complete or _has_only_charges(invoice)
        return terms.usual_total() - Decimal(invoice.get("prepaid") or 0) if is_known else None


def _has_only_charges(invoice: Data) -> bool:
    charges = invoice.get("charges")
    return bool(charges and not invoice.get("lines") and all(charge.get("amount") for charge in charges))


def kind_of(stated: str | None, total: str | None) -> str | None:
    return "credit" if stated == "invoice" and (total or "").startswith("-") else stated


def as_sent(invoice: Data, signed_by_kind: Callable[[str], bool]) -> Iterator[Data]:
    """The ways to state an invoice that `complete` reads as this one, the most usual first.

    `signed_by_kind` says whether the charges at a path can be marked as allowances, and so need no sign.
    """
    credit = invoice.get("kind") == "credit"
    # A code turns the amounts but not the quantities, so negative quantities need the negative total beside them.
    is_negative = credit and sum(filter(None, map(priced, invoice.get("lines") or ()))) < 0
    for by_code in (True, False) if credit and not is_negative else (False,):
        sent = deepcopy(invoice)
        lines = sent.get("lines") or []
        if by_code:
            entries.negate(sent)
        elif credit:
            sent["kind"] = None
        for path, holders in (("charges", [sent]), ("lines.charges", lines)):
            for charge in (charge for holder in holders for charge in holder.get("charges") or ()):
                stated = charge.get("amount") or ""
                if (stated.startswith("-") or (stated and charge.get("kind") == "allowance")) and signed_by_kind(path):
                    charge.update(kind="allowance", amount=negated(stated))
        for tax in (tax for holder in (sent, *lines) for tax in holder.get("taxes") or ()):
            if tax.get("role") == "withheld" and tax.get("amount"):
                tax["amount"] = negated(tax["amount"])
        yield sent


def _refuse_negative_credit(invoice: Data) -> None:
    """In a syntax whose credits have no sign, senders give one to mean either direction."""
    total = invoice["total"] or invoice.get("grossTotal") or ""
    if invoice["kind"] == "credit" and total.startswith("-"):
        message = f"total: a credit of {total} could be money that is credited, or money that is owed"
        raise MappingError(Fault.INVALID_NUMBER, message)


def _settle(
    invoice: Data, terms: Terms, foot: Foot, conventions: Conventions, is_credit: bool
) -> tuple[Target, Imbalance | None]:
    targets = foot.targets()
    usual = targets[0]
    if terms.other_currency:
        stated = invoice["currency"] or "no stated currency"
        return usual, Imbalance(
            f"the total is in {stated}, but some of its parts are in {quoted(terms.other_currency)}"
        )
    if foot.doubt:
        return usual, Imbalance(foot.doubt)
    if terms.usual_total() == usual.gross:
        may_be_doubled = terms.charges and not terms.taxes and any(line.charges for line in terms.lines)
        beyond = _beyond_gross(invoice, terms, usual) if may_be_doubled else None
        return usual, beyond or _unsure_sign(terms, conventions, is_balanced=True)
    # Where a code gives the direction, the total and its parts need not have the same sign.
    if is_credit or invoice["kind"] == "cancellation":
        targets += [Target(one.due, one.prepaid, -1) for one in targets]
    if (whole := terms.figures.before_payments) and not foot.has_prepayments and abs(Decimal(whole)) > abs(usual.due):
        targets.append(Target(usual.due, Decimal(whole) - usual.due))
    others = terms.other_charges()
    if found := balanced(terms, others, targets, invoice["currency"], conventions.discounts):
        terms.charges += [term for term in others if term.standing is ADDED]
        return found, _unsure_sign(terms, conventions, is_balanced=True)
    if len(foot.totals) > 1:
        return usual, Imbalance(f"it states two totals, {money(foot.totals[0])} and {money(foot.totals[1])}")
    if (
        not (terms.is_complete or (conventions.needs_no_lines and _has_only_charges(invoice)))
        or not any(term.standing is ADDED for term in terms.all())
        or _lacks_tax(invoice, terms, usual)
    ):
        return usual, _beyond_gross(invoice, terms, usual) or _unsure_sign(terms, conventions, is_balanced=False)
    parts = terms.usual_total() - usual.prepaid
    named = "lines, charges and taxes" + (", less what is prepaid," if usual.prepaid else "")
    says = f"the total is {money(usual.due)}, but the {named} come to {money(parts)}"
    return usual, Imbalance(says, asks_for_less=usual.due < parts)


def _inflated_line(terms: Terms, other: Imbalance | None) -> Imbalance | None:
    """One that no price basis, unit or charge could explain."""
    if other and not other.asks_for_less:
        return other
    for line in terms.inflated_lines:
        item, price = line.item, priced(line.item)
        if not price or item.get("role") or number_in(item, "pricePer") not in (None, 1):
            continue
        stated, charges = Decimal(item["amount"]), sum(abs(term.value) for term in line.charges)
        if len(line.charges) == len(item.get("charges") or ()) and abs(stated) - charges >= MANY_TIMES * abs(price):
            product = f"{item['quantity']} at {item['unitPrice']} is {money(price.quantize(CENT))}"
            return Imbalance(f"a line's amount is {money(stated)}, but {product}")
    return other


def _beyond_gross(invoice: Data, terms: Terms, target: Target) -> Imbalance | None:
    """Where its parts cannot tell, its own gross total still bounds what is due. A whole unit may be rounding."""
    stated = Currencies(invoice["currency"], terms.figures).own(terms.figures.gross_totals)
    gross = max((abs(Decimal(one["amount"])) for one in stated), default=None)
    if gross and invoice.get("total") and abs(target.gross) > gross + 1:
        prepaid = f", of which {money(abs(target.prepaid))} is prepaid" if target.prepaid else ""
        return Imbalance(f"{money(target.due)} is said to be due, but the gross total is {money(gross)}{prepaid}")
    return None


def _lacks_tax(invoice: Data, terms: Terms, target: Target) -> bool:
    """Whether what is missing could be a tax that is given by its rate alone."""
    taxes = [*(invoice.get("taxes") or ()), *(invoice.get("defaultTaxes") or ())]
    taxes += [tax for line in terms.lines for tax in line.item.get("taxes") or ()]
    stated = added(terms.taxes)
    has_total = any(term.item.get("role") == "total" or not term.is_listed for term in stated)
    if has_total or (stated and all(tax.get("amount") for tax in invoice["taxes"])):
        return False
    unknown = (tax for tax in taxes if isinstance(tax, dict) and not tax.get("amount"))
    rates = {(str(tax.get("code")), rate) for tax in unknown if (rate := number_in(tax, "percent"))}
    net = terms.usual_total()
    most = abs(net) * sum(abs(rate) for _, rate in rates) / 100
    return bool(rates) and 0 <= (target.gross - net) * (-1 if net < 0 else 1) <= most + CENT * len(taxes)


def _unsure_sign(terms: Terms, conventions: Conventions, *, is_balanced: bool) -> Imbalance | None:
    """Of an allowance whose direction no sum has shown, unless other lines show how its sender writes one."""
    if not terms.has_unsure_signs:
        return None
    for term in terms.charges + [term for line in terms.lines for term in line.charges]:
        if term.has_unsure_sign and (term.standing is WITHIN or (term.standing is ADDED and not is_balanced)):
            stated = Decimal(term.item["amount"])
            if conventions.signed_allowances:
                term.value = stated if stated < 0 or terms.of_lines < 0 else -stated
            elif len(terms.signs_shown) == 1:
                term.value = stated if True in terms.signs_shown else -stated
            elif stated < 0:
                return Imbalance(
                    f"an allowance of {money(stated)} could lower or raise the amount, and no sum shows which"
                )
    return None


def _enter_foot(invoice: Data, foot: Foot, target: Target) -> None:
    invoice["total"] = money(target.due)
    if foot.gross:
        invoice["grossTotal"] = money(target.gross * target.sign if len(foot.totals) > 1 else foot.gross[0])
    if foot.has_prepayments or "prepaid" in invoice:
        invoice["prepaid"] = money(target.prepaid) if foot.has_prepayments or target.prepaid else None

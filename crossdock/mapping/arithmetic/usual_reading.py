"""The terms of an invoice, each read as its standard means it."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import chain

from crossdock.mapping.arithmetic.currencies import Currencies
from crossdock.mapping.arithmetic.figures import Figures
from crossdock.mapping.arithmetic.terms import (
    ADDED,
    CENT,
    WITHIN,
    ZERO,
    Line,
    Standing,
    Term,
    added,
    amount_of,
    number_in,
    set_standing,
    stated_amounts,
    sum_of,
)
from crossdock.mapping.fields import Data

MANY_TIMES = 10  # as a misplaced decimal point gives, and no rounding does

_NONE: list[Term] = []


class Terms:
    def __init__(self, invoice: Data, figures: Figures, currencies: Currencies) -> None:
        self.figures, self._currencies = figures, currencies
        self.is_complete = True  # every part is known
        self.has_unsure_signs = self._has_roles = self._lacks_lines = False
        self.taxed_lines: list[Line] = []
        self.inflated_lines: list[Line] = []  # each states many times what its quantity and price come to
        self.other_currency = currencies.of_the_figures()  # of a part that cannot be added to the rest
        self.signs_shown: set[bool] = set()  # by lines that add up: whether a negative allowance is a discount
        self.lines = [self._line(line) for line in invoice.get("lines") or ()]
        self.of_lines = self._sum_of_lines()
        basis = self.of_lines if self.of_lines or any(line.own for line in self.lines) else None
        self.charges = self._charges(invoice, basis, None, is_within=False) if invoice.get("charges") else []
        self.taxes = self._taxes(invoice, is_reversed=self.of_lines < 0) if invoice.get("taxes") else []
        self.tax_totals: list[list[Decimal]] = []
        if self.taxes or figures.tax_totals:
            self._prefer_summary_taxes()

    def usual_total(self) -> Decimal:
        """Before any other reading is applied."""
        total = self.of_lines
        if self.charges or self.taxes or self.taxed_lines:
            total += sum_of(added(chain(self.charges, self.taxes, *(line.taxes for line in self.taxed_lines))))
        return total

    def all(self) -> list[Term]:
        terms = self.charges + self.taxes
        for line in self.lines:
            terms += line.charges
            terms += line.taxes
            if line.own:
                terms.append(line.own)
        return terms

    def other_charges(self) -> list[Term]:
        """Those among the figures that repeat no listed charge, and no sum of such charges."""
        on_lines = [term for line in self.lines for term in line.charges]
        seen = {ZERO, *(abs(term.value) for term in self.charges)}
        for some in (self.charges, on_lines, self.charges + on_lines):
            raised = sum_of(term for term in some if term.value > 0)
            seen |= {raised, raised - sum_of(some), abs(sum_of(some))}
        others = []
        kinds = {kind for term in self.charges for kind in (None, "allowance" if term.value < 0 else "charge")}
        for item in self._currencies.own(self.figures.other_charges):
            is_sum = item.get("role") == "total" and item.get("kind") in kinds
            if abs(value := Decimal(item["amount"])) not in seen and not is_sum:
                seen.add(abs(value))
                value = -abs(value).copy_sign(self.of_lines) if item.get("kind") == "allowance" else value
                others.append(Term(item, value, WITHIN, is_listed=False))
        return others

    def _line(self, item: Data) -> Line:
        stated, price, own = item.get("amount"), None, None
        if item.get("unitPrice"):
            price = _price(item)
        if stated or price is not None:
            own = Term(item, Decimal(stated) if stated else (price or ZERO).quantize(CENT))
        elif item.get("unitPrice") or ("pricePer" in item and number_in(item, "quantity")):
            self._lacks_lines |= not item.get("role")
        line = Line(item, own, _NONE, _NONE, price, bool(stated))
        if stated and price and own and abs(own.value) >= MANY_TIMES * abs(price):
            self.inflated_lines.append(line)
        if item.get("charges"):
            basis = price if price is not None or not own else own.value
            line.charges = self._charges(item, basis, item.get("quantity"), line.is_stated)
            if stated and price is not None:
                self._fit_to_line(line.charges, Decimal(stated) - price)
            elif own and item.get("priceType") == "net":
                set_standing(line.charges, WITHIN)
        if item.get("taxes"):
            line.taxes = self._taxes(item, is_reversed=bool(own and own.value < 0))
            self.taxed_lines.append(line)
        if "currency" in item:
            self.other_currency = self.other_currency or (item["currency"] and self._currencies.foreign(item))
        if not stated and item.get("priceCurrency"):
            self.other_currency = self.other_currency or self._currencies.foreign({"currency": item["priceCurrency"]})
        if item.get("role"):
            self._has_roles = True
        return line

    def _sum_of_lines(self) -> Decimal:
        lines = [line for line in self.lines if line.own or line.charges]
        if self._has_roles and any(line.own and line.item.get("role") != "subtotal" for line in lines):
            for line in lines:
                if line.own and (role := line.item.get("role")) in ("subtotal", "information"):
                    line.own.standing = Standing(role)
                    set_standing(line.charges, WITHIN)
        total = sum(map(amount_of, lines), ZERO)
        if lines and not self._lacks_lines:
            return total
        if stated := self.figures.line_total:
            rest = Term({}, Decimal(stated) - total, is_listed=False)
            self.lines.append(Line({}, rest, _NONE, _NONE, None, is_stated=True))
            return Decimal(stated)
        is_freight = bool(self.lines) and "pricePer" not in self.lines[0].item  # its charges may all be in the summary
        self.is_complete &= is_freight and not self._lacks_lines
        return total

    def _charges(self, holder: Data, basis: Decimal | None, quantity: str | None, is_within: bool) -> list[Term]:
        terms = []
        for item in holder["charges"]:
            is_allowance, stated = item.get("kind") == "allowance", item.get("amount")
            if stated:
                value = Decimal(stated)
                term = Term(item, value, ADDED, value)
                if is_allowance:
                    _sign_allowance(term, is_reversed=basis is not None and basis < 0)
                    self.has_unsure_signs |= term.has_unsure_sign
            elif (derived := _derived(item, basis, quantity)) is not None:
                term = Term(item, -derived if is_allowance else derived, is_derived=True)
            else:
                self.is_complete &= is_within or not (number_in(item, "percent") or number_in(item, "rate"))
                continue
            if item.get("settlement") == "apart":
                term.standing = Standing.SETTLED_APART
            elif is_within:
                term.standing = WITHIN
            elif item.get("currency"):
                self.other_currency = self.other_currency or self._currencies.foreign(item)
            terms.append(term)
        return terms

    def _fit_to_line(self, charges: list[Term], difference: Decimal) -> None:
        """A line that states both its price and its amount shows what its charges come to."""
        within = [term for term in charges if term.standing is WITHIN]
        unsure = [term for term in within if term.has_unsure_sign]
        as_read = sum_of(within)
        for turned, total in ((False, as_read), (True, as_read - 2 * sum_of(unsure))):
            if abs(total - difference) <= CENT * len(charges):
                for term in unsure:
                    term.value, term.has_unsure_sign = -term.value if turned else term.value, False
                    self.signs_shown.add(term.value == Decimal(term.item["amount"]))
                for term in within:
                    term.is_derived = False  # so it is as good as stated
                return

    def _taxes(self, holder: Data, *, is_reversed: bool) -> list[Term]:
        terms = [term for item in holder["taxes"] for term in self._tax(item, is_reversed)]
        totals = [term for term in terms if term.standing is ADDED and term.item.get("role") == "total"]
        parts = [term for term in terms if term.standing is ADDED and not term.item.get("role")]
        whole = sum_of(parts or totals[:1])
        for total in totals if parts else totals[1:]:
            if total.value == whole:
                total.standing = Standing.SUBTOTAL
        return terms

    def _tax(self, item: Data, is_reversed: bool) -> Iterable[Term]:
        """Many a seller must give it again in the currency that it accounts in. That one is not due."""
        stated = [one for one in item.get("amounts") or () if isinstance(one, dict) and number_in(one, "amount")]
        if any(one["amount"] == item.get("amount") for one in stated):
            first = next(iter(self._currencies.own(stated)), stated[0])
            item.update(amount=first["amount"], currency=self._currencies.foreign(first) or first.get("currency"))
            for other in stated:
                if other is not first and (currency := self._currencies.foreign(other)):
                    again: Data = item | {"amount": other["amount"], "currency": currency, "amounts": []}
                    yield Term(again, Decimal(other["amount"]), Standing.OTHER_CURRENCY, is_listed=False)
        if item.get("amount"):
            term, role = Term(item, Decimal(item["amount"])), item.get("role")
            if self._currencies.foreign(item):
                term.standing = Standing.OTHER_CURRENCY
            elif role == "information":
                term.standing = Standing.INFORMATION
            elif role == "withheld":
                term.value = abs(term.value) if is_reversed else -abs(term.value)
            yield term

    def _prefer_summary_taxes(self) -> None:
        """The summary has the lines' taxes too, unless it has only what is withheld."""
        summed = any(term.standing is ADDED and term.item.get("role") != "withheld" for term in self.taxes)
        self.tax_totals = [] if summed else stated_amounts(self._currencies.own(self.figures.tax_totals))
        if self.tax_totals and (total := sum(self.tax_totals[0], ZERO)):
            self.taxes.append(Term({}, total, is_listed=False))
            summed = True
        for line in self.taxed_lines if summed else ():
            set_standing(line.taxes, WITHIN)


def _price(line: Data) -> Decimal | None:
    """None too for a price on a basis that needs a conversion: no amount is better than a wrong one."""
    if line.get("quantity") and (per := Decimal(line.get("pricePer", 1) or 0)):
        return Decimal(line["quantity"]) * Decimal(line["unitPrice"]) / per
    return None


def _sign_allowance(term: Term, *, is_reversed: bool) -> None:
    """It lowers what it is given on. But one with a sign, or on a negative amount, could go either way."""
    term.has_unsure_sign = term.value < 0 or (is_reversed and term.value > 0)
    term.value = abs(term.value) if is_reversed and term.value < 0 else -abs(term.value)


def _derived(charge: Data, basis: Decimal | None, quantity: str | None) -> Decimal | None:
    size: Callable[[Decimal], Decimal] = abs if charge.get("kind") == "allowance" else Decimal
    basis = number_in(charge, "base") or basis
    if (percent := number_in(charge, "percent")) and basis is not None:
        return (size(percent) * basis / 100).quantize(CENT)
    # A freight bill's rate is on a basis of its own, such as by the hundredweight.
    is_by_unit = "quantity" in charge and "rateBasis" not in charge
    if is_by_unit and (rate := number_in(charge, "rate")) and (units := number_in(charge, "quantity") or quantity):
        return (size(rate) * Decimal(units)).quantize(CENT)
    return None

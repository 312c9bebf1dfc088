"""What else an invoice's amounts could mean. Each reading needs something in the file that speaks for it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal

from msgspec import Struct

from crossdock.mapping.arithmetic.terms import ADDED, CENT, WITHIN, ZERO, Line, Standing, Term, added, sum_of
from crossdock.mapping.arithmetic.usual_reading import Terms

MOST_OTHER_CHARGES = 6


class Reading(Struct):
    """How some terms differ from the usual reading."""

    values: dict[Term, Decimal] = {}
    standings: dict[Term, Standing] = {}

    def __or__(self, other: Reading) -> Reading:
        return Reading(self.values | other.values, self.standings | other.standings)

    def change(self) -> Decimal:
        """By how much the sum differs."""
        change = ZERO
        for term in self.values.keys() | self.standings.keys():
            if self.standings.get(term, term.standing) is ADDED:
                change += self.values.get(term, term.value)
            if term.standing is ADDED:
                change -= term.value
        return change

    def apply(self) -> None:
        for term, value in self.values.items():
            term.value = value
        for term, standing in self.standings.items():
            term.standing = standing


def other_readings(terms: Terms, other_charges: list[Term], discounts: Collection[str]) -> list[Reading]:
    """They can be combined. `discounts` are the codes of charges that some send without their sign."""
    found = (
        *_of_signs(terms, discounts),
        *_of_settlement(terms),
        *_of_lines(terms),
        *_of_percentages(terms),
        *_of_restated_charges(terms),
        *_of_taxes(terms),
        *_of_other_charges(other_charges),
    )
    return [reading for reading in found if reading.values or reading.standings]


def _as(standing: Standing, terms: Iterable[Term]) -> Reading:
    return Reading(standings=dict.fromkeys(terms, standing))


def _turned(terms: Iterable[Term]) -> Reading:
    return Reading(values={term: -term.value for term in terms})


def _on_lines(terms: Terms) -> list[Term]:
    return [term for line in terms.lines for term in line.charges]


def _of_signs(terms: Terms, discounts: Collection[str]) -> Iterator[Reading]:
    on_lines = added(_on_lines(terms))
    for some in (terms.charges, on_lines):
        yield _turned(term for term in some if term.has_unsure_sign)
    positive = [term for term in terms.charges + on_lines if term.value > 0]
    yield _turned(term for term in positive if term.item.get("code") in discounts)
    yield _turned(term for term in positive if term.item.get("kind", "charge") is None)
    if terms.of_lines < 0:  # the lines of a credit may be all that has a sign
        yield _turned(term for term in added(terms.charges) if term.value > 0 and term.item.get("kind") != "allowance")
        yield _turned(term for term in terms.taxes if term.value > 0)


def _of_settlement(terms: Terms) -> Iterator[Reading]:
    """What is marked to be settled apart may be billed all the same, and freight may be billed to two parties."""
    charges = terms.charges + [term for line in terms.lines if not line.is_stated for term in line.charges]
    yield _as(ADDED, (term for term in charges if term.standing is Standing.SETTLED_APART))
    for settlement in ("prepaid", "collect"):
        yield _as(Standing.SETTLED_APART, (term for term in charges if term.item.get("settlement") == settlement))


def _of_lines(terms: Terms) -> Iterator[Reading]:
    lines, in_summary = terms.lines, {term.value for term in added(terms.charges)}
    # A price that is called net, or a line's amount, may be before the line's charges after all.
    net = [line for line in lines if not line.is_stated]
    bare = [line for line in lines if line.is_stated and _may_be_bare(line)]
    for some in (net, bare):
        within = [term for line in some for term in line.charges if term.standing is WITHIN]
        yield _as(ADDED, (term for term in within if term.item.get("kind") == "allowance"))
        raising = [term for term in within if term.item.get("kind") != "allowance"]
        if sum_of(raising) not in in_summary:  # or they would be billed twice
            yield _as(ADDED, raising)
    parts = [line for line in lines if line.item.get("role") == "part"]
    yield _as(Standing.RESTATED, (line.own for line in parts if line.own)) | _as(
        WITHIN, added(term for line in parts for term in line.charges)
    )
    yield _as(ADDED, (line.own for line in lines if line.own and line.own.standing is Standing.SUBTOTAL))


def _may_be_bare(line: Line) -> bool:
    return line.own is not None and (line.price is None or abs(line.price - line.own.value) < CENT)


def _of_percentages(terms: Terms) -> Iterator[Reading]:
    """Each may be taken on what the one before it left. In the summary, it may only say how the lines were priced."""
    values: dict[Term, Decimal] = {}
    priced = [(line.price, line.charges) for line in terms.lines if line.price and not line.is_stated]
    for basis, charges in (*priced, (terms.of_lines, terms.charges)):
        left = basis
        for term in added(charges):
            if term.is_derived and term.item.get("percent") and not term.item.get("base") and basis and left != basis:
                values[term] = (term.value * left / basis).quantize(CENT)
            left += values.get(term, term.value)
    yield Reading(values)
    if all(line.is_stated or line.item.get("priceType") == "net" for line in terms.lines):
        yield _as(WITHIN, (term for term in added(terms.charges) if term.is_derived))


def _of_restated_charges(terms: Terms) -> Iterator[Reading]:
    """A summary may sum up the charges of the lines: by code, by kind, or as its total before taxes shows."""
    on_lines, summary = _on_lines(terms), added(terms.charges)
    for name in ("code", "kind") if on_lines and summary else ():
        grouped: defaultdict[str, list[Term]] = defaultdict(list)
        for term in on_lines:
            grouped[str(term.item.get(name))].append(term)
        sums = {key: sum_of(parts) for key, parts in grouped.items()}
        subtotals, overruled = [], set()
        for term in summary:
            parts = grouped.get(key := str(term.item.get(name)), [])
            codes = {str(one.item["code"]) for one in (term, *parts[:1]) if one.item.get("code")}
            if parts and sums[key] == term.value and (len(parts) > 1 or len(codes) < 2):
                subtotals.append(term)
            elif name == "code" and term.item.get("code"):
                overruled.add(key)
        restated = (term for key in overruled for term in added(grouped[key]))
        yield _as(Standing.SUBTOTAL, subtotals) | _as(Standing.RESTATED, restated)
    if len(counted := added(on_lines)) > 2:  # a carrier may end with a line for its total
        totals = (term for term in counted if 2 * term.value == terms.of_lines)
        yield _as(Standing.SUBTOTAL, list(totals)[-1:])
    if on_lines and terms.figures.net_total and Decimal(terms.figures.net_total) == terms.of_lines:
        yield _as(Standing.SUBTOTAL, summary)


def _of_taxes(terms: Terms) -> Iterator[Reading]:
    summary, on_lines = added(terms.taxes), [term for line in terms.lines for term in line.taxes]
    withheld = [term for term in summary if term.item.get("role") == "withheld"]
    yield _as(Standing.INFORMATION, withheld)
    yield _as(ADDED, (term for term in terms.taxes if term.standing is Standing.INFORMATION))
    due = [term for term in summary if term.item.get("role") != "withheld"]
    whole = sum_of(due)
    if len(due) > 2 or (len(due) == 2 and _are_alike(*due)):
        yield _as(Standing.SUBTOTAL, [term for term in due if 2 * term.value == whole][-1:])
    if any(term.item.get("role") == "total" for term in due):
        yield _as(Standing.RESTATED, (term for term in due if term.item.get("role") != "total"))
    for term in (term for term in due if not term.is_listed):
        yield from (Reading({term: sum(values, ZERO)}) for values in terms.tax_totals[1:])
    if sum_of(on_lines) != whole:  # the summary may have only the tax on its own charges
        yield _as(ADDED, (term for term in on_lines if term.standing is WITHIN))
    # A tax may be stated as a charge too.
    taxed = [(terms.charges, due or on_lines), *((line.charges, line.taxes) for line in terms.lines if line.taxes)]
    summed = [(charges, sum_of(taxes)) for charges, taxes in taxed]
    twins = (term for charges, tax in summed if tax for term in added(charges) if term.value == tax)
    yield _as(Standing.RESTATED, twins)


def _of_other_charges(others: list[Term]) -> Iterator[Reading]:
    for term in others[:MOST_OTHER_CHARGES]:
        yield _as(ADDED, [term])
        if term.item.get("kind") is None:
            yield _as(ADDED, [term]) | _turned([term])


def _are_alike(one: Term, other: Term) -> bool:
    """Two taxes at one rate may have one amount, so it takes the same code, or no rate, to be the same tax."""
    codes, rates = ({term.item.get(name) for term in (one, other)} for name in ("code", "percent"))
    return None in codes or (len(codes) == 1 and (None in rates or len(rates) == 1))

"""The terms written back into the invoice, so that what it lists adds up with no more thought."""

from collections.abc import Iterator
from decimal import Decimal

from crossdock.mapping.arithmetic.terms import ADDED, WITHIN, Term, added, amount_of, number_in
from crossdock.mapping.arithmetic.usual_reading import Terms
from crossdock.mapping.fields import Data
from crossdock.mapping.values import amount


def money(value: Decimal) -> str:
    text = f"{value:f}"
    return text if value and text[-3:-2] == "." else amount(text)


def negated(value: str) -> str:
    return amount(value[1:] if value.startswith("-") else "-" + value)


def enter(invoice: Data, terms: Terms, blanks: dict[str, Data]) -> list[tuple[Data, str, Term]]:
    """Gives the terms that do not count, each with the object and the list that it stands in.

    `blanks` has an empty item of each of the invoice's lists.
    """
    uncounted: list[tuple[Data, str, Term]] = []
    for line in terms.lines:
        item, own = line.item, line.own
        if line.charges:
            _enter_all(item, "charges", line.charges, line.price, uncounted)
        if line.taxes:
            _enter_all(item, "taxes", line.taxes, None, uncounted)
        if own and own.standing is not ADDED:
            item["amount"] = money(own.value)
            uncounted.append((invoice, "lines", own))
            if "charges" in invoice:  # they count, though their line does not
                invoice["charges"] += [blanks.get("charges", {}) | term.item for term in added(line.charges)]
        elif line.charges and (own or not item.get("unitPrice")):
            item["amount"] = money(amount_of(line))
        elif not line.is_stated:
            item["amount"] = money(own.value) if own else None
    if not (terms.charges or terms.taxes or uncounted):
        return uncounted
    for name, some in (("charges", terms.charges), ("taxes", terms.taxes)):
        for term in some:
            if term.standing is ADDED and not term.is_listed:
                term.item = _listed(invoice, name, term, blanks.get(name, {}))
        _enter_all(invoice, name, some, terms.of_lines, uncounted)
    # Where the invoice lists a tax, or a taxed line is set aside, the invoice's list must have them all.
    is_set_aside = any(line.own and line.own.standing is not ADDED for line in terms.taxed_lines)
    if terms.taxed_lines and (is_set_aside or added(terms.taxes)) and "taxes" in invoice:
        on_lines = added(term for line in terms.taxed_lines for term in line.taxes)
        invoice["taxes"] += [blanks.get("taxes", {}) | term.item for term in on_lines]
    return uncounted


def set_aside(invoice: Data, uncounted: list[tuple[Data, str, Term]]) -> None:
    gone = {id(term.item) for _, _, term in uncounted}
    for holder, name in {(id(holder), name): (holder, name) for holder, name, _ in uncounted}.values():
        holder[name] = [item for item in holder[name] if id(item) not in gone]
    invoice["uncounted"] = [
        {
            "reason": term.standing.value,
            "from": name,
            "line": None if holder is invoice else holder.get("number"),
            "item": term.item,
        }
        for holder, name, term in uncounted
    ]


def negate_parts(invoice: Data) -> None:
    for item in _parts(invoice):
        if item.get("amount"):
            item["amount"] = negated(item["amount"])


def negate(invoice: Data) -> None:
    """Everything changes sign with the total, so that a credit adds up as well."""
    negate_parts(invoice)
    for name in ("total", "grossTotal", "prepaid"):
        if invoice.get(name):
            invoice[name] = negated(invoice[name])


def _parts(holder: Data) -> Iterator[Data]:
    for name in ("lines", "charges", "taxes"):
        for item in holder.get(name) or ():
            yield item
            if name == "lines":
                yield from _parts(item)


def _enter_all(
    holder: Data, name: str, terms: list[Term], basis: Decimal | None, uncounted: list[tuple[Data, str, Term]]
) -> None:
    for term in terms:
        item, standing = term.item, term.standing
        if standing is not ADDED and standing is not WITHIN:
            uncounted.append((holder, name, term))
        elif term.is_derived and standing is WITHIN:
            continue  # nothing bears our figure out
        if term.value is not term.as_stated:
            item["amount"] = money(term.value)
        if name == "charges":
            if item.get("percent") and not term.is_derived:
                _restore_percent(item, basis)
            if term.value < 0:
                item["kind"] = "allowance"


def _restore_percent(charge: Data, basis: Decimal | None) -> None:
    """Some give 0.1 for ten percent, as UBL first meant it."""
    basis = number_in(charge, "base") or basis
    percent, stated = number_in(charge, "percent"), abs(Decimal(charge["amount"]))
    if basis and percent and stated >= 1 > abs(percent) and abs(abs(percent * basis) - stated) < Decimal("0.011"):
        charge["percent"] = f"{(percent * 100).normalize():f}"


def _listed(invoice: Data, name: str, term: Term, blank: Data) -> Data:
    """A total of taxes belongs to the one tax that is named, if there is just one."""
    items: list[Data] = invoice.setdefault(name, [])
    if name == "taxes" and len(items) == 1 and not items[0].get("amount"):
        return items[0]
    items.append(blank | {key: value for key, value in term.item.items() if key in blank or not blank})
    return items[-1]

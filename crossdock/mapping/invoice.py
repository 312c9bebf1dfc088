"""What holds for an invoice in any syntax: its signs, its line amounts, and that it adds up."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext

from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.values import amount
from crossdock.syntax.issues import Fault, Issue, quoted

_CURRENCY = re.compile("[A-Z]{3}")
_ZERO = Decimal(0)
_CENT = Decimal("0.01")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def complete(invoice: Data, currency: str | None) -> list[Issue]:
    """Complete a mapped invoice in place. `currency` is the partner's, for an invoice that states none."""
    invoice["currency"] = (invoice.get("currency") or currency or "").upper() or None
    if invoice["currency"] and not _CURRENCY.fullmatch(invoice["currency"]):
        raise MappingError(
            Fault.INVALID_CODE, f"currency: {quoted(invoice['currency'])} is not a code of three letters"
        )
    lines = invoice.get("lines") or []
    with localcontext(_EXACT):
        for charged in (invoice, *lines):
            for charge in charged.get("charges") or ():
                _sign_charge(charge)
        for line in lines:
            if line.get("amount") is None:
                line["amount"] = _line_amount(line)
        if invoice.get("total") is None and "grossTotal" in invoice:
            invoice["total"] = _still_due(invoice)
        if invoice.get("total") is None:
            return []
        issues = _check_total(invoice, lines)
    invoice["kind"] = kind_of(invoice["kind"], invoice["total"])
    if invoice["kind"] == "credit" and not invoice["total"].startswith("-"):
        for holder, name in _amounts(invoice, lines):
            holder[name] = _negated(holder[name])
    return issues


def kind_of(stated: str | None, total: str | None) -> str | None:
    return "credit" if stated == "invoice" and (total or "").startswith("-") else stated


def refuse_negative_credit(invoice: Data) -> None:
    """Before `complete`, in a syntax whose credits have no sign. Senders give one to mean either direction."""
    if invoice["kind"] == "credit" and (invoice["total"] or "").startswith("-"):
        message = f"total: a credit of {invoice['total']} could be money that is credited, or money that is owed"
        raise MappingError(Fault.INVALID_NUMBER, message)


def as_sent(invoice: Data, signed_by_kind: Callable[[str], bool]) -> Iterator[Data]:
    """The ways to state an invoice that `complete` reads as this one, the most usual first.

    `signed_by_kind` says whether the charges at a path can be marked as allowances, and so need no sign.
    """
    credit = invoice.get("kind") == "credit"
    for by_code in (True, False) if credit else (False,):
        sent = deepcopy(invoice)
        lines = sent.get("lines") or []
        if by_code:
            for holder, name in _amounts(sent, lines):
                holder[name] = _negated(holder[name])
        elif credit:
            sent["kind"] = None
        for path, holders in (("charges", [sent]), ("lines.charges", lines)):
            for charge in (charge for holder in holders for charge in holder.get("charges") or ()):
                if (charge.get("amount") or "").startswith("-") and signed_by_kind(path):
                    charge.update(kind="allowance", amount=_negated(charge["amount"]))
        yield sent


def _sign_charge(charge: Data) -> None:
    """An allowance lowers what is due, whichever sign it was sent with."""
    value = charge.get("amount")
    if value and value.startswith("-"):
        charge["kind"] = "allowance"
    elif value and charge.get("kind") == "allowance":
        charge["amount"] = _negated(value)


def _still_due(invoice: Data) -> str:
    """For a syntax that may state only the total before prepayments."""
    if invoice["grossTotal"] is None:
        raise MappingError(Fault.FIELD_MISSING, "total is required, and the invoice states no total at all")
    gross = Decimal(invoice["grossTotal"])
    return amount(f"{gross - Decimal(invoice.get('prepaid') or 0).copy_sign(gross):f}")


def _line_amount(line: Data) -> str | None:
    parts = [Decimal(charge["amount"]) for charge in line.get("charges") or () if charge.get("amount")]
    if line.get("quantity") and line.get("unitPrice"):
        per = Decimal(line.get("pricePer", 1) or 0)
        if not per:
            return None  # a price on a basis that we cannot work with: no amount is better than a wrong one
        parts.append((Decimal(line["quantity"]) * Decimal(line["unitPrice"]) / per).quantize(_CENT))
    return amount(f"{sum(parts):f}") if parts else None


def _check_total(invoice: Data, lines: list[Data]) -> list[Issue]:
    if not any(line["amount"] for line in lines):
        return []
    net = _sum(lines) + _sum(invoice.get("charges")) - Decimal(invoice.get("prepaid") or 0)
    taxes = _sum(invoice.get("taxes")) or _sum([tax for line in lines for tax in line.get("taxes") or ()])
    stated = abs(Decimal(invoice["total"]))
    if stated == abs(net + taxes):
        return []
    # A summary may restate the lines' charges under the same code, and a tax may be stated as a charge too.
    charges = invoice.get("charges") or []
    codes = {str(charge["code"]) for charge in charges if charge.get("code")}
    on_lines = (charge for line in lines for charge in line.get("charges") or ())
    restated = _sum([charge for charge in on_lines if str(charge.get("code")) in codes])
    charged_tax = taxes if any(_sum([charge]) == taxes for charge in charges) else 0
    if any(stated == abs(net + taxes - twice) for twice in (restated, charged_tax, restated + charged_tax)):
        return []
    message = f"the total is {invoice['total']}, but the lines, charges and taxes come to {net + taxes}"
    return [Issue("warning", "conformance", Fault.TOTAL_MISMATCH, message)]


def _sum(items: list[Data] | None) -> Decimal:
    return sum([Decimal(item["amount"]) for item in items if item.get("amount")], _ZERO) if items else _ZERO


def _amounts(invoice: Data, lines: list[Data]) -> Iterator[tuple[Data, str]]:
    """Everything that changes sign with the total, so that a credit adds up as well."""
    yield from ((invoice, name) for name in ("total", "grossTotal", "prepaid") if invoice.get(name))
    parts = [part for holder in (invoice, *lines) for name in ("charges", "taxes") for part in holder.get(name) or ()]
    yield from ((item, "amount") for item in (*lines, *parts) if item.get("amount"))


def _negated(value: str) -> str:
    return amount(value[1:] if value.startswith("-") else "-" + value)

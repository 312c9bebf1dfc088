import random
from decimal import Decimal

import pytest

from tests.mapping.arithmetic.syntaxes import WRITERS, Bill, Line, amounts


def any_bill(chance):
    def money(least, most):
        return Decimal(chance.randint(100 * least, 100 * most)).scaleb(-2)

    def some(make, most=2):
        return tuple(make() for _ in range(chance.randint(0, most)))

    def charge():
        return chance.choice((1, -1)) * money(1, 9)

    lines = tuple(Line(chance.randint(1, 9), money(90, 900), some(charge)) for _ in range(chance.randint(1, 4)))
    taxes, prepayments = some(lambda: money(1, 50), 3), some(lambda: money(1, 15), 3)
    return Bill(lines, some(charge), taxes, prepayments, chance.choice(("+", "-", "code")))


@pytest.mark.parametrize("syntax", WRITERS)
def test_a_bill_reads_back_with_the_same_amounts(syntax):
    for seed in range(120):
        bill = any_bill(random.Random(seed))
        found = WRITERS[syntax](bill)

        def signed(values, bill=bill):
            return [f"{value if bill.sign == '+' else -value:.2f}" for value in values]

        data = found.data
        assert (found.mapped.issues, found.errors, data["uncounted"]) == ([], [], []), bill
        assert (data["kind"], data["currency"]) == ("invoice" if bill.sign == "+" else "credit", "EUR")
        assert [data["total"]] == signed([bill.due])
        assert [data["prepaid"]] == (signed([sum(bill.prepayments)]) if bill.prepayments else [None]), bill
        assert amounts(data["lines"]) == signed(line.amount for line in bill.lines), bill
        assert [amounts(line["charges"]) for line in data["lines"]] == [signed(one.charges) for one in bill.lines], bill
        assert (amounts(data["charges"]), amounts(data["taxes"])) == (signed(bill.charges), signed(bill.taxes)), bill


@pytest.mark.parametrize("syntax", WRITERS)
def test_a_bill_that_asks_for_more_than_its_parts_does_not_add_up(syntax):
    class Padded(Bill):
        gross = property(lambda self: super().gross + Decimal("75.01"))

    for seed in range(40):
        assert WRITERS[syntax](Padded(*any_bill(random.Random(seed)))).mapped.imbalance, seed

import os
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.files.yaml_file import PlacedError
from crossdock.mapping.lookups import Lookups
from crossdock.transforms import running
from crossdock.transforms.failures import TooSlowError, TransformError, UnknownCodeError
from crossdock.transforms.transform import Transform

TABLES = Lookups({"accounts": b"Code,Account,Name\n400,5010,Freight\nFUE,5020,Fuel\n405,5020,Fuel\n50,5030,\n"})
BILL = {"total": "0.30", "charges": [{"code": "400", "amount": "0.10"}, {"code": "fue", "amount": "0.20"}]}


def run(source, value=BILL, seconds=2):
    program = Transform("transforms/t.jsonata", source, TABLES).program
    [answer] = running.run_all(program, [running.to_json(value)], running.Budget(seconds))
    if isinstance(answer, Exception):
        raise answer
    return running.from_json(answer)


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("0.1 + 0.2", Decimal("0.3")),
        ("0.1 + 0.2 = 0.3", True),
        ("1.1 * 3", Decimal("3.3")),
        ("1000000.1 - 1000000", Decimal("0.1")),
        ("$floor(4.35 * 100)", 435),
        ("5.5 % 2", Decimal("1.5")),
        ("2 / 3", Decimal("0.666666666666667")),
        ("$power(1.1, 2)", Decimal("1.21")),
        ("-total", Decimal("-0.3")),
        ("$sum(charges.amount) = $number(total)", True),
        ("charges.amount ~> $sum", Decimal("0.3")),
        ("charges.amount ~> $sum()", Decimal("0.3")),
        ("total ~> $number()", Decimal("0.3")),
        ("$map(charges.amount, $number)", [Decimal("0.1"), Decimal("0.2")]),
        ("charges.amount.$number()", [Decimal("0.1"), Decimal("0.2")]),
        ("$average(charges.amount)", Decimal("0.15")),
        ("2.675 ~> $round(2)", Decimal("2.68")),
        ("$round(2.665, 2)", Decimal("2.66")),
        ("($sum := function($x) { 7 }; $sum([1]))", 7),
        ("charges[0 + 1].code", "fue"),
        ("charges[-1].code", "fue"),
        ("($i := 1; charges[$i - 1].code)", "400"),
        ("charges#$i.($i + 1)", [1, 2]),
        ("charges.(%.total * 2)", [Decimal("0.6"), Decimal("0.6")]),
        ("nothing + 1", None),
        ("$money(100.01 / 6 * 3)", "50.01"),
        ("($share := 100 / 3; $floor($sum([$share, $share, $share])))", 100),
        ("1 / 3 + 1 / 3 - 2 / 3", 0),
        (
            "['1245.00' > '900.00', total = 0.3, total = '0.3', '0.00' != 0, '050' = '50']",
            [True, True, True, False, False],
        ),
        ("['2026-09-14' < '2026-10-01', total = charges[0].code, nothing = total]", [True, False, False]),
        ("charges[amount = 0.2].code", "fue"),
        ("charges[amount > 0.1].code", "fue"),
        ("[total.$money(), total ~> $money(), total ~> $money(1)]", ["0.30", "0.30", "0.3"]),
        ("{'a': $moneyOrBlank(nothing), 'b': $money($sum([nothing, 0]))}", {"b": "0.00"}),
        ("$table('accounts', nothing ?? '', 'account', '9999')", "9999"),
        ("$fromMillis($toMillis('2026-09-14T08:30:00'), '[[[Y01][M01]]] [MN,*-3] [H01]h')", "[2609] SEP 08h"),
        ("('2026-09-14').$toMillis().$fromMillis('[D01]')", "14"),
        ("'2026-09-14' ~> $toMillis() ~> $fromMillis('[D01]')", "14"),
        (
            "[$fromMillis(0), $length($now('[Y01]')), $fromMillis(0, '[H01]', '-0500')]",
            ["1970-01-01T00:00:00.000Z", 2, "19"],
        ),
        ("$money(2.665)", "2.67"),
        ("$money(-0.001)", "0.00"),
        ("$money('12345678901234567.895')", "12345678901234567.90"),
        ("$money(1200, 0)", "1200"),
        ("$allocate('100.00', [1, 1, 1])", ["33.33", "33.34", "33.33"]),
        ("$replace('a-b', /-/, '+') & $match('a1', /[0-9]/).match & $contains('a', /A/i)", "a+b1true"),
        ("charges[code ~> /^f/].amount", "0.20"),
        ("charges.$table('accounts', code)", ["5010", "5020"]),
        ("$table('accounts', 400, 'name')", "Freight"),
        ("$table('accounts', '050')", "5030"),
        ("$table('accounts', {'account': '5010'}, 'code')", "400"),
        ("$table('accounts', 'XXX', 'account', '9999')", "9999"),
    ],
)
def test_results_are_exact(source, result):
    assert run(source) == result


amounts = st.decimals(-999_999, 999_999, places=2)


@settings(derandomize=True, max_examples=100)
@given(st.lists(amounts, min_size=2, max_size=9))
def test_arithmetic_on_amounts_is_that_of_decimals(some):
    source = "[$sum(a.$number()), a[0] - a[1], a[0] * 1.075, $sum($allocate(a[0], [1, 2, 4]))]"
    expected = [sum(some), some[0] - some[1], some[0] * Decimal("1.075"), some[0]]
    assert run(source, {"a": list(map(str, some))}) == expected


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("1 / 0", "divided by zero"),
        ("$number('9400111899223197428490')", "keep it as text"),
        ("$sum(charges.code)", "'fue' is not a number"),
        ("$money('1e70')", "a number is too large"),
        ("1e90 % 7", "a number is too large"),
        ("$money(ammount)", "given no amount"),
        ("$money(total + $sum(taxes.amount))", "given no amount"),
        ("$table('accounts', cod, 'account', '9999')", "given no key"),
        ("$reduce([1..32], function($a, $b) { $a & $a }, 'x')", "more than 1 GB of memory"),
        ("$pad('', 40000000)", "too much for its input"),
        ("{'a': $sum}", "not JSON"),
        ("$error('no PRO')", "transforms/t.jsonata: no PRO"),
        ("$table('accounts', charges.code)", "one key at a time"),
    ],
)
def test_a_failure_says_why(source, says):
    with pytest.raises(TransformError, match=says):
        run(source, seconds=20)


def test_every_missing_row_is_named_with_its_table():
    with pytest.raises(UnknownCodeError) as raised:
        run("[['DET', 'LUM', 'DET'].$table('accounts', $), $table('accounts', {'account': '5020'}, 'code')]")
    assert raised.value.findings == [
        "lookups/accounts.csv has no row for Code 'DET'",
        "lookups/accounts.csv has no row for Code 'LUM'",
        "lookups/accounts.csv has more than one code for account '5020', in rows 3, 4",
    ]


@pytest.mark.parametrize(
    "source", ["{'a': $table('accounts', nothing)}", "$table('accounts', {'code': '400', 'name': nothing}, 'account')"]
)
def test_a_key_that_the_document_lacks_is_not_passed_over(source):
    with pytest.raises(TransformError):
        run(source)


@pytest.mark.parametrize(
    "source",
    [
        "[1..100000].[1..100000].($ + 1)",
        "($all := [1..20000].{'code': $string()}; $count($all[code in $all.code]))",
        '$eval(\'$contains($pad("", 60, "a") & "b", /^(a|aa)+$/)\')',
        "($pad('', 60, 'a') & 'b') ~> /^(a|aa)+$/",
        "$contains($pad('', 60, 'a') & 'b', /^(a|aa)+$/)",
    ],
)
def test_a_run_ends_at_its_time_limit(source):
    with pytest.raises(TooSlowError, match=r"more than 0\.05 s"):
        run(source, seconds=0.05)


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ('{\n"a": 1\n"b": 2}', "t.jsonata, line 3"),
        ('{\n"a": $mony(total)}', r"line 2: nothing defines \$mony: did you mean \$money"),
        ("(\n$a := 1;\n$b)", r"line 3: nothing defines \$b"),
        ('\n$table("acounts", code)', "line 2: there is no lookup table 'acounts': did you mean 'accounts'"),
        ('$table("accounts", a) &\n$table("accounts", a, "gl")', "line 2: lookups/accounts.csv has no column 'gl'"),
        ('{\n"a": 1,\n}', "line 3: Unexpected '}'"),
        ('\n\na.{\n"A": %.%.%.b}', "line 4"),
        ("", "line 1"),
    ],
)
def test_a_mistake_is_reported_with_its_line(source, says):
    with pytest.raises(PlacedError, match=says):
        Transform("transforms/t.jsonata", source, TABLES)


def ends_on_two(result):
    return os._exit(3) if result == 2 else running.to_json(result)


def test_a_document_that_ends_the_process_fails_alone():
    program = Transform("transforms/t.jsonata", "$", TABLES).program
    first, second, third = running.run_all(program, [b"1", b"2", b"3"], running.Budget(), ends_on_two)
    assert (first, str(second), third) == (b"1", "the process that ran transforms/t.jsonata ended with status 3", b"3")

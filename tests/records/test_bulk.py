from datetime import datetime, timedelta, timezone
from operator import itemgetter

import pytest
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.schema import attempts, now, quarantine, send_bodies

pytestmark = pytest.mark.both_stores

AWKWARD = ["", "'; --", '"\\', "\\u0000", "\\\\u0000", "é東😀", "\x1c\n%s :ids $1"]


def everything(table):
    return lambda connection: [dict(row) for row in connection.execute(select(table)).mappings()]


def bodies(connection):
    return sorted(everything(send_bodies)(connection), key=itemgetter("send"))


def test_rows_come_back_as_they_were_given(unattended):
    records, moment = unattended.site.records, datetime(2026, 3, 1, 23, 30, 0, 7, timezone(timedelta(hours=-5)))
    fixed = {"transport": "as2", "partner": None, "sha256": "", "size": 2**40, "repeats": 0, "received_at": moment}
    rows = [{"id": text, "reason": text, "headers": {text: [1, None]}, **fixed} for text in AWKWARD]

    records.write_now(insert_all, quarantine, rows)

    left_out = {"key": None, "resolved_at": None, "delivery": None}
    found = records.read_now(everything(quarantine))
    assert [{name: row[name] for name in (*rows[0], *left_out)} for row in found] == [row | left_out for row in rows]


def test_a_key_that_is_taken_is_an_error_unless_it_is_to_be_passed_over(unattended):
    records, first, second = unattended.site.records, {"send": "a", "body": b""}, {"send": "b", "body": b"new"}
    records.write_now(insert_all, send_bodies, [first])
    rows = [second, first | {"body": b"other"}]

    with pytest.raises(DBAPIError):
        records.write_now(insert_all, send_bodies, rows)
    assert records.read_now(bodies) == [first]
    records.write_now(insert_all, send_bodies, rows, unless_there=True)

    assert records.read_now(bodies) == [first, second]


def test_each_row_is_updated_with_its_own_values_however_many_there_are(unattended):
    records, rows = unattended.site.records, [{"send": f"{number:03}", "body": b""} for number in range(256)]
    records.write_now(insert_all, send_bodies, rows)
    changed = [{"body": bytes(range(number)), "send": f"{number:03}"} for number in range(1, 256)]

    records.write_now(update_all, send_bodies, [*changed, {"send": "none", "body": b""}], "send")

    assert records.read_now(bodies) == [rows[0], *changed]


def test_a_list_of_numbers_finds_just_those_rows(unattended):
    records, query = unattended.site.records, select(attempts.c.send).where(among(attempts.c.serial, "serials"))
    records.write_now(insert_all, attempts, [{"send": name, "at": now()} for name in "abc"])

    found = records.read_now(lambda connection: set(connection.scalars(query, {"serials": [1, 3, 2**40]})))

    assert found == {"a", "c"}


@pytest.mark.parametrize("keys", [[], ["\0"], AWKWARD[1:], ["", *map(str, range(100_000))]], ids=len)
def test_a_list_of_keys_finds_just_those_rows(unattended, keys):
    records, query = unattended.site.records, select(send_bodies.c.send).where(among(send_bodies.c.send, "keys"))
    records.write_now(insert_all, send_bodies, [{"send": text, "body": b""} for text in AWKWARD])

    found = records.read_now(lambda connection: set(connection.scalars(query, {"keys": keys})))

    assert found == set(keys) & set(AWKWARD)

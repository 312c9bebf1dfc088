from datetime import datetime, timedelta, timezone

import pytest
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import quarantine, send_bodies

AWKWARD = ["", "'; --", '"\\', "\\u0000", "\\\\u0000", "é東😀", "\x1c\n%s :ids $1"]


def everything(table):
    return lambda connection: [dict(row) for row in connection.execute(select(table)).mappings()]


def test_rows_come_back_as_they_were_given(unattended):
    records, moment = unattended.site.records, datetime(2026, 3, 1, 23, 30, 0, 7, timezone(timedelta(hours=-5)))
    fixed = {"transport": "as2", "partner": None, "sha256": "", "size": 2**40, "received_at": moment}
    rows = [{"id": text, "reason": text, "headers": {text: [1, None]}, **fixed} for text in AWKWARD]

    records.write_now(insert_all, quarantine, rows)

    left_out = {"key": None, "repeats": 0, "resolved_at": None, "delivery": None}
    found = records.read_now(everything(quarantine))
    assert [{name: row[name] for name in (*rows[0], *left_out)} for row in found] == [row | left_out for row in rows]


def test_a_key_that_is_taken_is_an_error_unless_columns_are_to_be_replaced(unattended):
    records, every_byte = unattended.site.records, [{"send": "a", "body": bytes(range(256))}]
    records.write_now(insert_all, send_bodies, [{"send": "a", "body": b""}])

    with pytest.raises(DBAPIError):
        records.write_now(insert_all, send_bodies, every_byte)
    records.write_now(insert_all, send_bodies, every_byte, replacing=("body",))

    assert records.read_now(everything(send_bodies)) == every_byte


@pytest.mark.parametrize("keys", [[], ["\0"], AWKWARD[1:], ["", *map(str, range(100_000))]], ids=len)
def test_a_list_of_keys_finds_just_those_rows(unattended, keys):
    records, query = unattended.site.records, select(send_bodies.c.send).where(among(send_bodies.c.send, "keys"))
    records.write_now(insert_all, send_bodies, [{"send": text, "body": b""} for text in AWKWARD])

    found = records.read_now(lambda connection: set(connection.scalars(query, {"keys": keys})))

    assert found == set(keys) & set(AWKWARD)

"""Fills a site's tables with very many documents. One block is made in Python, and the database copies it."""

import random
from collections import defaultdict
from datetime import timedelta
from hashlib import sha256
from math import ceil
from types import SimpleNamespace

from msgspec.json import encode
from msgspec.structs import asdict
from sqlalchemy import Column, MetaData, Table, Text, case, func, literal_column, select

from crossdock.assessment.plan import plan
from crossdock.assessment.stages import assess
from crossdock.lifecycle import transitions
from crossdock.lifecycle.states import Rivals
from crossdock.records import changes, schema, search_entries
from crossdock.records.bulk import insert_all
from crossdock.records.documents import search_form
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.syntax.reader import read
from crossdock.ties import Numbers, Particulars

PARTNERS = [f"p{index:02}" for index in range(40)]
SHARES = [1 / rank**1.3 for rank in range(1, len(PARTNERS) + 1)]  # the largest sends over a third
STATUSES = {"accepted": 97.5, "duplicate": 1.5, "approved": 0.75, "review": 0.2, "rejected": 0.05}
CURRENCIES = {"USD": 94.9, "CAD": 5, "MXN": 0.1}
CAUSES = ("not_conformant", "mapping_failed", "sent_again", "routed_to_review")
BLOCK = 10_000
MARK = "QQQ"  # in the model's numbers and ids. Each copy has its own digits there, counted from FIRST_COPY
FIRST_COPY = 100
DELIVERIES_TO_A_SENT_INVOICE = 10
LONGEST_DELAY = 20  # days from an invoice's date to its receipt
OLDEST = f"{FIRST_COPY}{sha256(b'0').hexdigest()[:17]}"  # of the deliveries


def fill(site, count, per_delivery, days):
    """The count is rounded up to whole blocks."""
    size = min(count, BLOCK)
    copies, start = ceil(count / size), schema.now() - timedelta(days)
    span = timedelta(seconds=days * 86_400 // copies)
    rows = model_rows(site, size, per_delivery, start, span)
    models = site.records.write_now(store_models, rows)
    for index in range(copies):
        site.records.write_now(copy, models, index, start, span * index)
    site.records.write_now(lambda connection: [model.drop(connection) for model in models.values()])


def model_rows(site, size, per_delivery, start, span):
    """Every document has the content of one real invoice, under numbers, an amount and a state of its own."""
    document = next(read(interchange([freight_invoice("INV-0")], sender="02/p00"))).documents[0]
    assessment = assess(plan(site.loaded.config, site.loaded.specs, "p00", document), document)
    model = changes.assessed_columns(assessment) | asdict(transitions.arrive(assessment, Rivals()).state)
    content = {"text": document.text.encode(), **changes.content_columns(assessment)}
    chance, rows = random.Random(1), defaultdict(list)
    for order, first in enumerate(range(0, size, per_delivery)):
        name, at = MARK + sha256(b"%d" % first).hexdigest()[:17], start + span * first / size
        partner, count = chance.choices(PARTNERS, SHARES)[0], min(per_delivery, size - first)
        rows[schema.deliveries].append(delivery_row(name, partner, at, count))
        rows[schema.envelopes].append(
            {"delivery": name, "interchange": 1, "group": 1, "headers": encode(document.group)}
        )
        answer = outbound_row(name, partner, at, first + 1) | {"serial": 2 * order + 1, "number": None}
        rows[schema.outbound].append(answer)
        if order % DELIVERIES_TO_A_SENT_INVOICE == 0:
            numbers = numbers_of(chance, f"OUT-{MARK}{first:04}", amount(chance))
            own = {"id": f"{name}-810", "serial": 2 * order + 2, "purpose": "document", "type": "810"}
            rows[schema.outbound].append(sent := answer | own | {"number": numbers.number})
            entry = search_entries.of_sent(SimpleNamespace(**sent, group_control=None), numbers, "")
            rows[schema.search_entries].append(dated(chance, entry, -sent["serial"]))
        for position in range(1, count + 1):
            row = model | document_row(chance, name, position, first + position)
            row |= {"partner": partner, "received_at": at}
            numbers, controls = numbers_of(chance, row["number"], row["total"]), (row["control"], f"9{first:08}")
            rows[schema.documents].append(row)
            rows[schema.contents].append({"document": row["id"], **content})
            rows[schema.identifiers] += [
                {"value": search_form(it), "document": row["id"]} for it in (*numbers.identifiers[:3], *controls)
            ]
            entry = search_entries.of_received(row, numbers, "", controls)
            rows[schema.search_entries].append(dated(chance, entry, row["serial"]))
    return rows


def numbers_of(chance, number, total):
    order, lading, pro = (f"{kind}{chance.randrange(10**5):05}{MARK}" for kind in ("PO-45", "BOL-", "77"))
    return Numbers(
        number, [number, order, lading, pro], particulars=Particulars(None, total, "USD", [], order, pro, lading)
    )


def dated(chance, entry, place):
    """In the model, an invoice's date is the number of days by which it precedes its block."""
    return entry | {"place": place, "invoice_date": entry["amount"] and chance.randrange(LONGEST_DELAY)}


def amount(chance):
    return f"{chance.randrange(50, 9000)}.{chance.randrange(100):02}"


def store_models(connection, rows):
    models = {}
    for table, some in rows.items():
        columns = (Column(name, table.c[name].type) for name in some[0])
        models[table] = Table(f"model_{table.name}", MetaData(), *columns)
        models[table].create(connection)
        insert_all(connection, models[table], some)
    return models


def copy(connection, models, index, start, later):
    digits, seconds = str(FIRST_COPY + index), int(later.total_seconds())
    serials = index * 2 * BLOCK

    def changed(table, column):
        if isinstance(column.type, schema.Moment):
            if connection.dialect.name == "sqlite":
                return func.strftime("%Y-%m-%d %H:%M:%f000", column, f"+{seconds} seconds")
            return column + literal_column(f"interval '{seconds} seconds'")
        match column.name:
            case "serial":
                return column + (index * BLOCK if table is schema.documents else serials)
            case "place":
                return case((column > 0, column + index * BLOCK), else_=column - serials)
            case "at":
                return column + seconds * 10**6
            case "invoice_date":
                days = {ago: int(f"{start + later - timedelta(ago):%Y%m%d}") for ago in range(LONGEST_DELAY)}
                return case(*((column == ago, literal_column(str(day))) for ago, day in days.items()))
            case "value":
                return func.replace(column, MARK.lower(), digits)
        return func.replace(column, MARK, digits) if isinstance(column.type, Text) else column

    for table, model in models.items():
        rows = select(*(changed(table, column) for column in model.c))
        if table is schema.search_entries:
            rows = rows.order_by(model.c.place)
        connection.execute(table.insert().from_select(model.c.keys(), rows, include_defaults=False))


def delivery_row(name, partner, at, size):
    names = {"id": name, "workflow_id": f"sftp/{partner}/{name}", "key": name * 3, "sha256": name * 3}
    times = {"received_at": at, "progressed_at": at}
    counts = {"size": 700, "repeats": 0, "status": "done", "documents": size}
    return names | times | {"transport": "sftp", "partner": partner} | counts


def outbound_row(name, partner, at, number):
    kind = {"purpose": "acknowledgement", "standard": "x12", "type": "997", "group_type": "FA", "test": False}
    names = {"id": f"{name}-997", "partner": partner, "delivery": name, "filename": name, "interchange_control": number}
    return kind | names | {"data": b"x" * 300, "state": "sent", "created_at": at}


def document_row(chance, delivery, position, serial):
    status = chance.choices(list(STATUSES), list(STATUSES.values()))[0]
    dispatch = "none" if status not in ("accepted", "approved") else "failed" if serial == 20 else "dispatched"
    kind = "990" if serial == 30 else chance.choices(("210", "214", "810"), (70, 25, 5))[0]
    is_bill = kind in ("210", "810")
    return {
        "serial": serial,
        "id": f"{delivery}-1-{position}",
        "delivery": delivery,
        "interchange": 1,
        "group": 1,
        "standard": "x12",
        "control": f"{position:04}",
        "version": "004010",
        "sender": "02/ABCD",
        "test": False,
        "reply": "none",
        "status": status,
        "dispatch": dispatch,
        "acknowledgement": "sent",
        "currency": chance.choices(list(CURRENCIES), list(CURRENCIES.values()))[0] if is_bill else None,
        "type": kind,
        "fingerprint": MARK + sha256(b"f%d" % serial).hexdigest()[3:],
        "business_key": MARK + sha256(b"k%d" % serial).hexdigest()[3:],
        "number": f"INV-{MARK}{serial - 1:04}",
        "total": amount(chance) if is_bill else None,
        "note": "held for the benchmark" if status == "review" else None,
        "cause": chance.choice(CAUSES) if status == "review" else None,
    }

import pytest
from sqlalchemy import select

from crossdock.errors import CrossdockError
from crossdock.records import latest, schema
from crossdock.site import Site
from crossdock.upkeep import retention
from tests.harness import json_lines
from tests.mapping.documents import BUILT_IN, catalog, own_spec

UNTIED = {"generic", "x12/864", "x12/997", "x12/999", "x12/TA1", "edifact/CONTRL"}


@pytest.mark.parametrize("name", sorted({*BUILT_IN.names} - UNTIED))
def test_a_built_in_spec_names_its_ties_and_has_those_fields(name):
    spec = BUILT_IN.get(name)
    stated = {section: names for section, names in spec.table["ties"].items() if isinstance(names, list)}

    assert stated
    again = "".join(f"  {section}: {names}\n" for section, names in stated.items())
    assert catalog({"own": f"extends: {name}\nties:\n{again}"}).get("own").key_signature == spec.key_signature


def test_a_sites_spec_inherits_ties_and_its_own_have_no_say_in_the_business_key():
    spec = own_spec("extends: x12/210\nties: {referenceTypes: {ZZ: load}}")

    found = spec.numbers({"invoiceNumber": "INV-1", "references": [{"code": "ZZ", "value": "L-07"}]})

    assert [(tie.kind, tie.number) for tie in found.ties] == [("invoice", "INV1"), ("load", "L7")]
    assert spec.key_signature == BUILT_IN.get("x12/210").key_signature


def test_a_sites_spec_may_remove_a_field_that_ties_but_not_name_one_that_it_lacks():
    assert own_spec("extends: x12/214\nfields: {proNumber: }\nidentifiers: [shipmentId]")

    with pytest.raises(CrossdockError, match=r"line 2, ties\.load: 'loadId' is not a value"):
        own_spec("extends: x12/214\nties: {load: [loadId]}")


@pytest.mark.parametrize(
    ("name", "data", "subject", "kind"),
    [
        ("x12/860", {"purchaseOrder": "po-01", "purpose": "01"}, "order:PO1", "cancellation"),
        ("x12/204", {"shipmentId": 77, "kind": "cancellation"}, "load:77", "cancellation"),
        ("x12/204", {"shipmentId": "NONE"}, None, "original"),
        ("x12/812", {"adjustmentNumber": "C1", "invoiceNumber": "I1", "kind": "credit"}, "invoice:I1", "credit"),
        ("edifact/DELJIT", {"scheduleNumber": "JIT1", "kind": "change"}, "schedule:DELJIT", "change"),
    ],
)
def test_a_document_has_one_subject(name, data, subject, kind):
    found = BUILT_IN.get(name).numbers(data)

    assert (found.subject, found.kind) == (subject, kind)


async def test_a_replay_by_an_edited_spec_ties_a_document_anew(traffic):
    tender, bill = await traffic.tender("77"), await traffic.bill("INV-1", "P1", "N9*ZZ*77")
    traffic.unattended.write_spec("ties: {referenceTypes: {ZZ: load}}")
    assert await traffic.traced("77") == [[tender]]

    await traffic.unattended.operate("replay", bill)

    assert await traffic.traced("77") == [[tender, bill]]


@pytest.mark.both_stores
async def test_what_we_sent_is_searched_by_its_identifiers_and_control_numbers(traffic):
    first, second = await traffic.tender("LD-77", BM="B-1"), await traffic.tender("LD-78", key="wxyz", BM="B-1")

    async def found(search, key=None):
        return [one.id for one in await traffic.site.records.read(latest.outbound, key, limit=9, search=search)]

    assert await found("ld-77") == [first]
    assert await found("B-1") == await found("000000001") == [second, first]
    assert await found("B-1", "wxyz") == [second]
    assert await found("9" * 30) == await found("²") == []


async def test_the_command_gives_a_line_for_each_document(traffic):
    tender = await traffic.tender("77")
    bill = await traffic.bill("INV-1", "77")

    lines = json_lines(await traffic.unattended.command("trace", "77", "--json"))

    assert [(line["id"], line["direction"], line["type"]) for line in lines] == [
        (tender, "sent", "204"),
        (bill, "received", "210"),
    ]


def forget_ties(connection):
    """As a site was before the migration that added them."""
    connection.execute(schema.ties.delete())
    for table in (schema.documents, schema.outbound):
        connection.execute(table.update().values(subject=None))
        last = max(connection.scalars(select(table.c.serial)))
        connection.execute(schema.untied.insert().values(records=table.name, through=last))


@pytest.mark.both_stores
@pytest.mark.parametrize("pruned", [False, True])
async def test_what_was_stored_without_ties_is_traced_once_the_site_is_opened(traffic, pruned):
    stories = [
        [
            await traffic.order(f"PO-{load}"),
            await traffic.tender(load, PO=f"PO-{load}"),
            await traffic.status(load, f"P{load}", "L11*ACCOUNT-5*11"),
            await traffic.bill(f"INV-{load}", f"P{load}", "N9*11*ACCOUNT-5"),
            await traffic.pay(f"INV-{load}"),
        ]
        for load in ("77", "78")
    ]
    records = traffic.site.records
    if pruned:
        await traffic.unattended.attempt_sends()
        await records.write(lambda connection: connection.execute(schema.outbound.update().values(mailbox=None)))
        deliveries = [one.id for one in await traffic.unattended.deliveries()]
        assert len(await records.write(retention.prune, schema.now(), deliveries, "ap")) == len(deliveries)
    await records.write(forget_ties)

    Site(traffic.site.root).close()

    for number in ("77", "PO-77", "INV-77"):
        assert (await traffic.traced(number))[0] == stories[0], number

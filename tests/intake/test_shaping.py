"""Transforms and lookup tables in the lifecycle, on real records."""

import json
from unittest.mock import patch

import pytest
from msgspec.json import decode, encode

from crossdock.records import sends
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.transforms import running
from tests.harness import ROUTE_210, Unattended, partner

ROWS = """data.lines.charges.{
  "Invoice": $$.number, "Due": $$.data.dueDate, "Account": $table("accounts", code), "Amount": $money(amount)
}"""
ACCOUNTS = "code,account\n400,5010\nFUE,5020\n"
TMS = {"type": "folder", "path": "tms", "transform": "transforms/tms.jsonata", "format": "csv"}
BY_THE_MAP = "fields: {lines: {fields: {charges: {fields: {code: {from: L108, lookup: accounts}}}}}}"


def put(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


@pytest.fixture
def desk(tmp_path):
    made = []

    def make(transform=ROWS, route=None, **tms):
        put(tmp_path, "transforms/tms.jsonata", transform)
        put(tmp_path, "lookups/accounts.csv", ACCOUNTS)
        destinations = {"tms": TMS | tms, "audit": {"type": "folder", "path": "audit"}}
        partners = {"abcd": partner(routes=[ROUTE_210 | (route or {"action": ["tms", "audit"]})])}
        made.append(Unattended(tmp_path, destinations=destinations, partners=partners))
        return made[0]

    yield make
    made[0].site.close()


def bill(number, code="FUE", **details):
    return [segment.replace("*FUE", f"*{code}") for segment in freight_invoice(number, **details)]


async def sent(site, to="tms"):
    tried = [send for send, _, _ in await site.attempt_sends() if send.endpoint == to]
    return {send.path: (await site.site.records.read(sends.body_of, send.id)).decode() for send in tried}


async def test_a_files_bills_become_one_csv_with_fixed_columns(desk):
    site = desk(filename="${partner.key}-${number}.csv")
    await site.deliver(interchange([bill("../A1"), bill("=B2", cents=1010)]))
    assert await sent(site) == {
        "tms/abcd-_._A1.csv": "Invoice,Due,Account,Amount\r\n../A1,,5010,1120.50\r\n../A1,,5020,124.50\r\n"
        "'=B2,,5010,9.09\r\n'=B2,,5020,1.01\r\n"
    }


async def test_the_input_is_the_document_as_the_records_give_it(desk):
    site = desk("$", format="json")
    [document] = await site.deliver(interchange([bill("A1")]))
    [body] = (await sent(site)).values()
    assert json.loads(body) == decode(encode(document)) | {"acknowledgement": "pending"}


@pytest.mark.parametrize(
    ("settings", "bodies"),
    [
        ({"format": "json"}, ['{"n":"A1"}', '{"n":"A2"}']),
        ({"format": "json", "per": "file"}, ['[{"n":"A1"},{"n":"A2"}]']),
        ({"format": "xml"}, ["<n>A1</n>", "<n>A2</n>"]),
        ({"format": "xml", "per": "file", "root": "Bills"}, ["<Bills><n>A1</n><n>A2</n></Bills>"]),
        ({"per": "document", "columns": ["x", "n"], "delimiter": ";", "header_row": False}, [";A1\r", ";A2\r"]),
    ],
)
async def test_a_body_holds_one_document_or_a_files(desk, settings, bodies):
    site = desk('{"n": number}', **settings)
    await site.deliver(interchange([bill("A1"), bill("A2")]))
    assert [body.split("?>")[-1].replace("\n", "") for body in (await sent(site)).values()] == bodies


@pytest.mark.parametrize("in_the_map", [False, True])
async def test_an_unknown_code_holds_its_document_until_one_act_releases_all(desk, in_the_map):
    site = desk('data.lines.charges.{"Account": code}' if in_the_map else ROWS)
    if in_the_map:
        site.write_spec(BY_THE_MAP)
    first, clean, last = await site.deliver(interchange([bill("A1", "DET"), bill("A2"), bill("A3", "DET")]))
    assert [first.cause, clean.cause, last.cause] == ["unknown_code", None, "unknown_code"]
    assert "lookups/accounts.csv has no row for code 'DET'" in first.note
    assert await site.released() == [clean.id] * 2
    assert "AK9*A*3*3*3" in (await site.mailbox())[0]
    await sent(site)

    [copy, rebill] = await site.deliver(interchange([bill("A1", "DET"), bill("A3", cents=9)], control=2))
    assert (copy.status, rebill.cause) == ("duplicate", "sent_again")
    for verb in ("approve", "replay"):
        line = await site.act(verb, first, force=True)
        assert "'DET'" in line.outcome
    assert (await site.document(first.id)).status == "review"

    put(site.root, "lookups/accounts.csv", ACCOUNTS + "det,5030\n")
    await site.operate("replay", first.id, last.id)
    await site.operate("replay", first.id, last.id)
    assert sorted(await site.released()) == sorted([first.id, clean.id, last.id] * 2)
    [body] = (await sent(site)).values()
    assert body.count("5030") == 2


async def test_an_edit_to_a_table_weakens_no_claim(desk):
    site = desk()
    site.write_spec("fields: {invoiceNumber: {lookup: numbers}, shipmentId: {lookup: numbers}}")
    put(site.root, "lookups/numbers.csv", "theirs,ours\nA1,1\nSA1,2\n")
    [first] = await site.deliver(interchange([bill("A1")]))
    put(site.root, "lookups/numbers.csv", "theirs,ours\nA1,77\nSA1,88\n")
    [second] = await site.deliver(interchange([bill("A1", cents=5000)], control=2))
    assert [json.loads(bytes(one.data))["invoiceNumber"] for one in (first, second)] == ["1", "77"]
    assert (first.status, second.cause) == ("accepted", "sent_again")


@pytest.mark.parametrize(
    ("otherwise", "says"),
    [
        ("$error('no PRO')", "transforms/tms.jsonata: no PRO"),
        ("nothing", "gives nothing"),
        ("[1..99999].[1..99999].($ + 1)", "ran for more than 0.2 s"),
        ("[{n: number}]", "a row has no cells"),
        ('{"n": [1, 2]}', "'n' is a list"),
    ],
)
async def test_a_transform_that_fails_holds_that_document_alone(desk, otherwise, says):
    site = desk(f'number = "A2" ? {{"n": number}} : {otherwise}', transform_time="0.2s")
    held, released = await site.deliver(interchange([bill("A1"), bill("A2")]))
    assert (held.cause, released.status) == ("transform_failed", "accepted")
    assert says in held.note
    assert list((await sent(site)).values()) == ["n\r\nA2\r\n"]


async def test_a_transform_that_keeps_running_too_long_gets_less_time(desk):
    site = desk("[1..99999].[1..99999].($ + 1)", transform_time="0.1s")
    held = await site.deliver(interchange([bill(f"A{number}") for number in range(4)]))
    assert [one.note.split("more than ")[1] for one in held] == ["0.1 s", "0.1 s", "0.001 s", "0.001 s"]


async def test_others_can_write_while_a_transform_runs(desk):
    site, run_all, runs = desk(), running.run_all, []

    def beside_a_write(program, inputs, *rest):
        site.site.records.write_now(lambda connection: runs.append(len(inputs)))
        return run_all(program, inputs, *rest)

    with patch.object(running, "run_all", beside_a_write):
        first, _ = await site.deliver(interchange([bill("A1"), bill("A2", cents=777)]))
        await site.act("replay", first, redispatch=True)
    assert runs == [2, 1]


async def test_a_body_is_fixed_when_its_document_is_released(desk):
    site = desk()
    [document] = await site.deliver(interchange([bill("A1")]))
    put(site.root, "lookups/accounts.csv", ACCOUNTS.replace("5010", "7777"))
    await site.act("replay", document)
    [body] = (await sent(site)).values()
    assert "5010" in body
    await site.act("replay", document, redispatch=True)
    [again] = (await sent(site)).values()
    assert "7777" in again


async def test_a_split_sends_the_same_rows_apart(desk):
    site = desk('{"n": number}', route={"action": "tms"})
    documents = await site.deliver(interchange([bill("A1"), bill("A2")]))
    await site.attempt_sends(lambda send, ids: "refused")
    put(site.root, "transforms/tms.jsonata", '{"other": 1}')
    await site.act("split", documents[0], all=True)
    assert list((await sent(site)).values()) == ["n\r\nA1\r\n", "n\r\nA2\r\n"]


async def test_an_approval_that_cannot_be_shaped_leaves_the_document_for_review(desk):
    site = desk(route={"action": "review", "on_approve": "tms"})
    [document] = await site.deliver(interchange([bill("A1", "DET")]))
    line = await site.act("approve", document)
    assert line.outcome.startswith("it is left as it was, since a lookup table lacks a row")
    assert (await site.document(document.id)).cause == "routed_to_review"
    assert await site.released() == []


async def test_a_mistake_in_an_edit_is_reported_and_not_applied(desk):
    site = desk()
    put(site.root, "transforms/tms.jsonata", '{\n"a": $tabel("accounts", 1)}')
    [document] = await site.deliver(interchange([bill("A1")]))
    assert site.site.problem == "transforms/tms.jsonata, line 2: nothing defines $tabel: did you mean $table?"
    assert document.status == "accepted"


async def test_a_shaped_file_has_its_sends_key_in_its_name(desk):
    site = desk()
    await site.deliver(interchange([bill("A1")]))
    [send] = [send for send, _, _ in await site.attempt_sends() if send.endpoint == "tms"]
    assert send.path.endswith(f"-{send.id}.csv")

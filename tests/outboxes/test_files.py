"""What a file in an outbox may hold, and when it is whole."""

import asyncio
import json
from datetime import date
from io import BytesIO

import pytest
from openpyxl import Workbook

from crossdock.errors import CrossdockError
from crossdock.sending.outboxes.preview import preview
from crossdock.simulation.documents import interchange
from crossdock.site import Settings
from tests.harness import partner
from tests.outboxes.dropping import tender
from tests.sending.documents import invoic, send

BODY = ["B2**ABCD**L-1**PP", "B2A*00", "S5*1*LD", "S5*2*UL"]
TENDERS = """{
  "partner": Carrier, "data": {
    "shipmentId": Load, "purpose": "00", "paymentMethod": "prepaid", "carrier": "ABCD", "weight": Weight,
    "stops": [rows#$i.{"number": $i + 1, "reason": Stop, "dates": [{"code": "10", "date": `Due on`}]}]
  }
}"""
CLEAN = "Load,Carrier,Weight,Stop,Due on\nL-1,abcd,1200.5,LD,2027-01-13\nL-1,abcd,,UL,2027-02-01\n"


async def previewed(box, content):
    settings = await box.site.site.settings()
    return preview(settings, settings.config.outboxes["erp"], content.encode())


def body_of(text):
    return text.split("~")[3:-4]


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        "\ufeffTenders for today\r\n\r\nLOAD;carrier;WEIGHT;stop;due_on\r\nL-1;abcd;1.200,5;LD;13.01.2027\r\n\r\n"
        "L-1;abcd;;UL;01.02.2027\r\nTotal;;1200,5;;\r\n",
        'Load,Carrier,Weight,Stop,Due on\nL-1,abcd,"1,200.5",LD,1/13/2027\nL-1,abcd,,UL,2/1/2027',
    ],
)
async def test_a_table_gives_the_same_tender_however_it_is_saved(box, table):
    box.transform(TENDERS, partner=None, group_by="Load", columns={"Weight": "number", "Due on": "date"})
    [one] = await previewed(box, table)
    assert (one.findings, one.partner, one.spec) == ([], "abcd", "x12/204")
    stops = ["S5*1*LD", "G62*10*20270113", "S5*2*UL", "G62*10*20270201"]
    assert body_of(one.text) == [*BODY[:2], *stops, "L3*1200.5*G"]


async def test_a_workbook_gives_what_its_csv_gave(box):
    box.transform(TENDERS, group_by="Load", columns={"Weight": "number", "Due on": "date"})
    await box.take("a.csv", CLEAN)
    book, saved = Workbook(), BytesIO()
    book.active.append(["Load", "Carrier", "Weight", "Stop", "Due on"])
    book.active.append(["L-1", "abcd", 1200.5, "LD", date(2027, 1, 13)])
    book.active.append(["L-1", "abcd", None, "UL", date(2027, 2, 1)])
    book.save(saved)
    assert await box.take("a.xlsx", saved.getvalue()) == "1 had gone before"


async def test_a_cell_with_two_meanings_refuses_its_document_until_a_setting_settles_it(box):
    box.transform(TENDERS, group_by="Load", columns={"Due on": "date"})
    table = CLEAN.replace("2027-02-01", "02/01/2027")
    assert await box.take("a.csv", table) == "1 refused"
    assert "'Due on' in row 3 is '02/01/2027'" in box.note("failed/a.csv")
    box.configure(date_format="MM/DD/YYYY")
    assert await box.take("a.csv", table) == "1 queued"


async def test_a_row_that_does_not_say_whose_it_is_refuses_the_file(box):
    box.transform(TENDERS, group_by="Load")
    assert await box.take("a.csv", CLEAN.replace("L-1,abcd,,", ",abcd,,")) == "1 refused"
    assert "row 3 has no Load" in box.note("failed/a.csv")


@pytest.mark.parametrize(
    "table",
    [
        "Shipment ID,Purpose,Carrier,Payment method,stops.number,stops.reason\nL-1,00,ABCD,prepaid,1,LD\nL-1,,,,2,UL\n",
        "shipmentId,purpose,carrier,paymentMethod,stops[0].reason,stops[1].reason\nL-1,00,ABCD,prepaid,LD,UL\n",
    ],
)
async def test_columns_that_are_named_like_fields_need_no_transform(box, table):
    box.configure(group_by="shipmentId")
    [one] = await previewed(box, table)
    assert (one.findings, body_of(one.text)) == ([], BODY)


async def test_a_field_says_how_its_column_is_read(box):
    box.configure(spec="x12/846")
    [one] = await previewed(box, 'reportNumber,date,lines.quantities.quantity\n007,1/13/27,"1,200.50"\n')
    assert one.data == {
        "reportNumber": "007",
        "date": "2027-01-13",
        "lines": [{"quantities": [{"quantity": "1200.5"}]}],
    }


async def test_a_transform_is_given_numbers_as_numbers(box):
    box.transform('weight > 10 ? $merge([$, {"weight": weight + 0.2}]) : []')
    [one] = await previewed(box, json.dumps([tender(weight=10.1), tender("L-2", weight=9.5)]))
    assert "L3*10.3*" in one.text


async def test_finished_edi_gets_our_envelope_and_keeps_its_release(box):
    edi = interchange([BODY, [row.replace("L-1", "L-2") for row in BODY]], kind="204", control=77)
    edi = edi.replace(b"004010", b"005010").replace(b"*", b"|")
    assert await box.take("a.edi", edi) == "2 queued"
    first = (await box.site.mailbox())[0]
    assert body_of(first) == BODY
    assert "*ZZ*SHIPPER        *02*ABCD           *" in first
    assert "*^*00501*000000001*" in first
    assert "*1*X*005010~ST*204*0001~" in first
    assert await box.take("b.json", tender()) == "1 had gone before"


async def test_finished_edifact_goes_to_the_partner_that_it_names(box):
    box.site.reconfigure(partners={"abcd": partner(), "efgh": partner("02/EFGH")})
    edi = (await send(box.site, invoic(), "edifact/INVOIC", to="efgh")).written.data
    assert await box.take("a.edi", edi) == "1 refused"
    assert "it is addressed to efgh, and this outbox is for abcd" in box.note("failed/a.edi")
    box.configure(partner=None, spec=None)
    assert await box.take("b.edi", edi) == "1 refused"
    assert "has gone to efgh before" in box.note("failed/b.edi")
    assert await box.take("c.edi", edi.replace(b"INV-1", b"INV-2")) == "1 queued"
    assert (await box.site.mailbox("efgh"))[1].split("UNH")[1].split("UNZ")[0] == (
        edi.decode().replace("INV-1", "INV-2").split("UNH")[1].split("UNZ")[0]
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (json.dumps([tender(), tender("L-2")])[:-20], "it cannot be read as JSON"),
        ("<Load/>", "it is XML"),
        (["L-1"], "is not a JSON object"),
        ({"partner": "efgh", "data": tender()}, "this outbox is for abcd"),
        ({"force": True, "data": tender()}, "beside `data` go only"),
        (tender("L~1"), "which is a delimiter"),
        ("shipmentId,colour\nL-1,red\n", "the column 'colour' is no field of x12/204"),
        ("Dear carrier,\nplease come.\n", "it is not JSON or EDI"),
        (interchange([BODY], kind="204")[:-30], "the file: "),
        (interchange([BODY], kind="204").replace(b"SE*6", b"SE*5"), "SE"),
        (interchange([BODY[:1]], kind="204"), "B2A"),
        (interchange([BODY], kind="214"), "this outbox is for x12/204"),
        (interchange([["AK1*IM*1", "AK9*A*1*1*1"]], kind="997"), "writes acknowledgements itself"),
        ([{}] * 10_001, "at most 10,000"),
    ],
    ids=range(14),
)
async def test_a_bad_file_sends_nothing_and_says_why(box, content, reason):
    assert await box.take("a", content) == "1 refused"
    assert reason in box.note("failed/a")
    assert not await box.written()


async def test_a_file_that_grows_or_is_open_for_writing_is_left(box):
    box.configure(ready="stable", stable_for="0.3s")
    box.drop("whole.json", tender())
    box.drop("next.json.tmp", tender("L-2"))
    box.drop("growing.csv", "x")
    with (box.folder / "stalled.csv").open("w") as stalled:
        print("shipmentId", file=stalled, flush=True)
        running = asyncio.create_task(box.run())
        while not running.done():
            box.drop("growing.csv", "x")
            await asyncio.sleep(0.02)
    assert box.files() == ["growing.csv", "next.json.tmp", "sent/whole.json", "stalled.csv"]


async def test_a_marker_says_that_a_file_is_whole(box):
    box.configure(ready="marker")
    assert await box.take("a.json", tender()) == "not ready yet"
    box.drop("a.done", "")
    await box.run()
    assert box.files() == ["sent/a.json"]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"partner": "nobody"}, "there is no partner 'nobody'"),
        ({"path": "."}, "a folder to itself"),
        ({"at": "17:00"}, "`at` and `time_zone` go together"),
        ({"transform": "transforms/none.jsonata"}, "no file transforms/none.jsonata"),
        ({"spec": "x12/2044"}, "'x12/2044' not found"),
    ],
)
def test_a_mistake_in_an_outbox_shows_when_the_site_is_loaded(box, settings, problem):
    box.configure(**settings)
    with pytest.raises(CrossdockError, match=problem):
        Settings.of_site(box.site.root).checked()

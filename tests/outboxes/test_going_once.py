"""A document in an outbox goes once, through second drops, corrections, crashes and two workers."""

import asyncio
import os
from unittest.mock import patch

import pytest

from crossdock.monitoring.conditions import Kind
from edge.outboxes.folders import LocalFolder
from tests.harness import partner
from tests.outboxes.dropping import stock, tender
from tests.sending.documents import invoice, send, verdict


@pytest.mark.both_stores
async def test_a_file_is_sent_once_under_any_name_or_spelling(box):
    assert await box.take("a.json", tender()) == "1 queued"
    assert box.files() == ["sent/a.json"]
    assert await box.take("a.json", tender()) == "1 had gone before"
    assert (
        await box.take("b.json", [tender(weight=None), tender("L-2"), tender("L-2")]) == "1 queued, 2 had gone before"
    )
    assert await box.loads() == ["L-1", "L-2"]
    assert f"document 1 ('L-1'): had gone before as {(await box.written())[0].id}" in box.note("sent/b.json")
    assert len([name for name in box.files() if name.endswith(".json")]) == 3


async def test_what_send_has_sent_does_not_go_again_from_an_outbox_nor_the_other_way(box):
    await send(box.site, tender("L-1"), "x12/204")
    assert await box.take("a.json", [tender("L-1"), tender("L-2")]) == "1 queued, 1 had gone before"
    assert not (await send(box.site, tender("L-2"), "x12/204")).new


@pytest.mark.both_stores
async def test_the_rest_of_a_list_goes_and_the_corrected_file_sends_only_what_was_refused(box):
    assert await box.take("a.json", [tender("L-1"), tender("L-2", weight="heavy")]) == "1 queued, 1 refused"
    assert box.files() == ["failed/a.json", "failed/a.json.reason.txt"]
    assert "document 2 ('L-2'): weight" in box.note("failed/a.json")
    [alert] = await box.site.alerts()
    assert (alert.kind, alert.partner) == (Kind.OUTBOX_FILE, "abcd")
    assert "'a.json' is in failed/ of the outbox erp: document 2" in alert.text

    assert await box.take("a.json", [tender("L-1"), tender("L-2")]) == "1 queued, 1 had gone before"
    assert await box.loads() == ["L-1", "L-2"]
    assert await box.site.alerts()  # the name may have been used for another file
    (box.folder / "failed/a.json").unlink()
    await box.run()
    assert not await box.site.alerts()


async def test_an_edit_to_a_transform_sends_nothing_twice(box):
    box.write("lookups/carriers.csv", "name,scac\nAcme,ABCD\n")
    box.transform('$merge([$, {"carrier": $table("carriers", carrier), "notes": [$string($millis())]}])')
    loads = [tender("L-1", carrier="Acme"), tender("L-2", carrier="Zenith")]
    assert await box.take("a.json", loads) == "1 queued, 1 refused"
    assert "lookups/carriers.csv has no row for name 'Zenith'" in box.note("failed/a.json")

    box.write("lookups/carriers.csv", "name,scac\nAcme,ACME\nZenith,ZNTH\n")
    assert await box.take("a.json", loads) == "1 queued, 1 had gone before"


async def test_a_document_that_a_transform_left_out_is_not_taken_for_its_neighbour(box):
    box.transform('loads[shipmentId != "L-1"]')
    await box.take("a.json", {"loads": [tender("L-1"), tender("L-2")]})
    box.transform("loads")
    await box.take("a.json", {"loads": [tender("L-1"), tender("L-2")]})
    assert await box.loads() == ["L-2", "L-1"]


@pytest.mark.parametrize("in_one_run", [False, True])
async def test_a_position_that_returns_to_an_earlier_one_goes_again(box, in_one_run):
    box.configure(spec="x12/846")
    for index, quantity in enumerate(["5", "5", "0", "5", "5", "0", "5"]):
        box.drop(f"{index}.json", stock(quantity))
        if not in_one_run:
            await box.run()
    await box.run()
    assert [one.data.split(b"QTY*33*")[1][:1] for one in await box.written()] == [b"5", b"0", b"5", b"0", b"5"]


async def test_an_old_position_does_not_return_by_a_list_a_correction_or_the_very_same_file(box):
    box.configure(spec="x12/846")
    await box.take("a.json", [stock("1"), stock("2")])
    assert await box.take("b.json", [stock("1"), stock("2")]) == "2 had gone before"
    await box.take("c.json", [stock("3"), stock("many")])
    await box.take("d.json", stock("4"))
    assert await box.take("c.json", [stock("3"), stock("5")]) == "1 queued, 1 had gone before"
    (box.folder / "sent/d.json").rename(box.folder / "e.json")
    assert (await box.run()).log == "e.json: 1 had gone before"


async def test_a_tender_that_comes_again_after_its_cancellation_waits_for_a_person(box):
    await box.take("a.json", tender())
    await box.take("b.json", tender(purpose="01"))
    assert await box.take("c.json", tender()) == "1 refused"
    assert "another has gone under its number since" in box.note("failed/c.json")
    keyed = {"key": "second offer", "data": tender()}
    assert await box.take("d.json", [keyed, keyed]) == "1 queued, 1 had gone before"
    assert await box.take("e.json", keyed | {"data": tender("L-9")}) == "1 refused"


async def test_an_outbox_can_be_told_to_send_repeats_but_never_an_invoice(box):
    box.configure(repeats="send")
    assert [await box.take("a.json", tender()) for _ in range(3)] == ["1 queued"] * 3
    box.configure(spec="x12/810")
    assert [await box.take("b.json", invoice()) for _ in range(2)] == ["1 queued", "1 had gone before"]


async def test_an_invoice_number_goes_once_within_a_file_and_across_files(box):
    box.configure(spec="x12/810")
    assert await box.take("a.json", [invoice(), invoice(price="99.00")]) == "1 queued, 1 refused"
    assert await box.take("b.json", invoice(price="98.00")) == "1 refused"
    assert "has gone to abcd before" in box.note("failed/b.json")

    await box.site.deliver(verdict(1, "R"))
    assert await box.take("c.json", invoice()) == "1 refused"
    assert "which the partner rejected" in box.note("failed/c.json")
    assert await box.take("d.json", invoice(price="98.00")) == "1 queued"


async def test_what_went_in_test_mode_goes_again_in_production(box):
    box.site.reconfigure(partners={"abcd": partner(test_mode=True)})
    await box.take("a.json", tender())
    box.site.reconfigure(partners={"abcd": partner()})
    await box.take("a.json", tender())
    assert [one.test for one in await box.written()] == [True, False]


@pytest.mark.parametrize("step", range(1, 7))
async def test_a_run_that_dies_at_any_change_to_the_folder_is_made_good(box, step):
    box.configure(repeats="send")
    box.drop("a.json", tender("L-1"))
    box.drop("b.json", [tender("L-2"), tender("L-3", weight="heavy")])
    steps = iter(range(1, 100))

    def dying(method):
        async def die_or_go_on(*arguments):
            if next(steps) == step:
                raise OSError("killed")
            await method(*arguments)

        return patch.object(LocalFolder, method.__name__, die_or_go_on)

    with dying(LocalFolder.move), dying(LocalFolder.write), dying(LocalFolder.remove_if_empty):
        assert (await box.run()).error == "killed"
    assert not (await box.run()).error
    assert sorted(await box.loads()) == ["L-1", "L-2"]
    assert [name for name in box.files() if name.endswith(".json")] == ["failed/b.json", "sent/a.json"]
    assert [alert.kind for alert in await box.site.alerts()] == [Kind.OUTBOX_FILE]


@pytest.mark.both_stores
async def test_two_workers_send_each_file_once(box):
    box.configure(repeats="send")
    for index in range(20):
        box.drop(f"{index:02}.json", tender(f"L-{index:02}"))
    runs = await asyncio.gather(box.run(), box.run(), box.run())
    assert not any(run.error for run in runs)
    assert sorted(await box.loads()) == [f"L-{index:02}" for index in range(20)]
    assert [name for name in box.files() if name.endswith(".json")] == [f"sent/{index:02}.json" for index in range(20)]


async def test_a_file_that_takes_the_name_of_one_being_sent_is_not_lost(box):
    box.drop("a.json", tender("L-1"))
    read = LocalFolder.read

    async def overwritten(*arguments):
        box.drop("a.json", tender("L-2"))
        return await read(*arguments)

    with patch.object(LocalFolder, "read", overwritten):
        await box.run()
    await box.run()
    assert await box.loads() == ["L-1", "L-2"]


async def test_two_failed_files_of_one_name_are_both_kept(box):
    (box.folder / "taking/1").mkdir(parents=True)
    box.drop("taking/1/a.json", tender("L-1", weight="heavy"))
    box.drop("a.json", tender("L-2", weight="heavy"))
    await box.run()
    assert len([name for name in box.files() if name.startswith("failed/")]) == 4


async def test_a_file_past_the_limit_fails_alone(box):
    box.site.reconfigure(limits={"delivery_bytes": "1kb"})
    box.drop("a.json", [tender()] * 20)
    box.drop("b.json", tender())
    assert (await box.run()).log == "a.json: 1 refused\nb.json: 1 queued"
    assert "larger than 1,000 bytes" in box.note("failed/a.json")


@pytest.mark.both_stores
@pytest.mark.parametrize("in_one_second", [False, True])
async def test_positions_that_return_do_not_go_again_after_a_kill(box, in_one_second):
    box.configure(spec="x12/846")
    for name, quantity in zip("abcde", (5, 5, 0, 5, 0), strict=True):
        box.drop(f"{name}.json", stock(quantity))
        if in_one_second:
            os.utime(box.folder / f"{name}.json", (1, 1))
    await box.killed_run()
    await box.run()
    assert await box.stocks() == [5, 0, 5, 0]


async def test_repeats_that_are_meant_do_not_go_again_after_a_kill(box):
    box.configure(repeats="send")
    box.drop("a.json", tender())
    box.drop("b.json", tender())
    await box.killed_run()
    await box.run()
    assert await box.loads() == ["L-1", "L-1"]


async def test_a_refusal_stands_after_a_kill(box):
    await box.take("a.json", [tender(), tender(purpose="01")])
    box.drop("b.json", [tender("L-2"), tender()])
    await box.killed_run()
    assert (await box.run()).log == "b.json: 1 had gone before, 1 refused"


@pytest.mark.parametrize("first_by", ["the same source", "another source", "send"])
async def test_an_invoice_is_not_billed_again_under_the_number_that_an_edited_transform_gives_it(box, first_by):
    box.transform("bill", spec="x12/810")
    if first_by == "send":
        await send(box.site, invoice(), "x12/810")
    elif first_by == "another source":
        await box.take("z.json", {"bill": invoice(), "exported": "yesterday"})
    await box.take("a.json", {"bill": invoice()})
    box.transform('$merge([bill, {"invoiceNumber": "X" & bill.invoiceNumber}])', repeats="send")
    assert await box.take("a.json", {"bill": invoice()}) == "1 refused"
    [only] = await box.written()
    assert f"the same JSON or rows have gone before as {only.id}" in box.note("failed/a.json")


async def test_a_result_for_a_misspelt_partner_goes_once_the_transform_is_corrected(box):
    box.site.reconfigure(partners={"abcd": partner(), "wxyz": partner("02/WXYZ")})
    box.transform('[{"partner": "wxy", "data": $}, {"partner": "abcd", "data": $}]', partner=None)
    assert await box.take("a.json", tender()) == "1 queued, 1 refused"
    box.transform('[{"partner": "wxyz", "data": $}, {"partner": "abcd", "data": $}]')
    (box.folder / "failed/a.json").rename(box.folder / "a.json")
    assert (await box.run()).log == "a.json: 1 queued, 1 had gone before"
    assert [one.partner for one in await box.written()] == ["abcd", "wxyz"]


@pytest.mark.parametrize(
    ("files", "sent"),
    [
        ([[5], [0, 5]], [5, 0, 5]),
        ([[5, 0, 5], [5, 0, 5]], [5, 0, 5]),
        ([[5, 0], [0, 5]], [5, 0, 5]),
        ([["many", 3], [2, 3]], [3, 2, 3]),
    ],
)
async def test_a_list_leaves_the_partner_with_its_last_position(box, files, sent):
    box.configure(spec="x12/846")
    for quantities in files:
        await box.take("a.json", list(map(stock, quantities)))
    assert await box.stocks() == sent


async def test_a_position_that_could_be_a_failed_file_or_a_new_one_waits_for_a_person(box):
    box.configure(spec="x12/846")
    await box.take("a.json", [stock(3), stock("many")])
    await box.take("b.json", stock(4))
    assert await box.take("c.json", stock(3)) == "1 refused"


async def test_a_list_may_offer_a_load_again_after_it_has_cancelled_it(box):
    loads = [tender(), tender(purpose="01"), tender()]
    assert [await box.take("a.json", loads) for _ in range(2)] == ["3 queued", "3 had gone before"]
    assert await box.take("b.json", [tender(purpose="01", weight=1), tender()]) == "1 queued, 1 refused"

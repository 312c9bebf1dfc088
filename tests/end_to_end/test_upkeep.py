"""Backup, restore and retention."""

import asyncio
from contextlib import closing

import pytest
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.service import RPCError

from crossdock.files.site_folder import DATA, RECORDS
from crossdock.records import counters, engines, pause
from crossdock.records.database import Database
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.upkeep import backup, retention
from tests.command import crossdock
from tests.harness import eventually, partner, running, write_config
from workers.sweeper import Sweeper


def invoice(number, **changes):
    return interchange([freight_invoice(f"INV-{number}", **changes)], control=number)


@pytest.mark.both_stores
async def test_a_backup_under_load_restores_to_a_site_that_resumes_once_its_numbers_are_confirmed(
    site, tmp_path, new_temporal, new_stores
):
    [held] = await site.deliver(invoice(1, date="20260931"))
    receipted = [await site.post(invoice(number)) for number in range(2, 12)]
    await site.command("users", "add", "ap")
    assert (await site.command("tokens", "add", "nightly", "--user", "ap")).returncode == 0
    backing_up = asyncio.create_task(site.command("backup", tmp_path / "backup"))
    for number in range(12, 400):
        await asyncio.wait([backing_up], timeout=0.03)
        if not backing_up.done():
            await site.post(invoice(number))
    assert (await backing_up).returncode == 0

    root, stores = tmp_path / "restored", new_stores()
    write_config(root, site.settings | {"stores": stores})
    assert (await asyncio.to_thread(crossdock, "restore", tmp_path / "backup", "--site", root)).returncode == 0
    async with running(root, await new_temporal(), stores=stores) as restored:
        await Sweeper(restored.site, restored.temporal, restored.http).sweep(now())
        assert "1 held" in await eventually(
            lambda: restored.temporal.get_workflow_handle(f"review/{held.delivery}").query("status")
        )
        before = await restored.site.records.read(counters.upcoming, "abcd")
        late = (await restored.carrier().post("late", invoice(2) + invoice(500))).body["delivery"]
        twin, fresh = await eventually(lambda: restored.documents(delivery=late))
        assert (twin.status, fresh.status) == ("duplicate", "accepted")
        assert (await restored.command("resume")).returncode == 1
        assert (restored.audit.calls, await restored.site.records.read(counters.upcoming, "abcd")) == ([], before)

        assert (await restored.command("resume", "--advance", "1000")).returncode == 0

        for delivery in await restored.deliveries():
            assert (await restored.finished(delivery.id, seconds=120)).status == "done"
            assert restored.site.raw.is_intact(delivery.sha256)
        assert set(receipted) <= {delivery.id for delivery in await restored.deliveries()}
        assert {document.dispatch for document in await restored.documents(status="accepted")} == {"dispatched"}
        numbers = [int(text.split("*")[13]) for text in await restored.mailbox()]
        assert [number for number in numbers if before["interchange"] <= number < before["interchange"] + 1000] == []
        # What both sites sent went under the same key, so the audit system can tell.
        keys = {
            (document["id"], call.json["key"])
            for call in site.audit.calls + restored.audit.calls
            for document in call.json["documents"]
        }
        assert len(keys) == len(dict(keys))
        assert b"never overwrites" in (await restored.command("restore", tmp_path / "backup")).stderr


@pytest.mark.both_stores
async def test_a_backup_has_the_records_as_of_one_instant(unattended, tmp_path):
    await unattended.deliver(invoice(1))
    written = []

    def write_meanwhile(what, *_):
        if what == "Copying documents" and not written:
            written.append(unattended.site.records.write_now(pause.pause, "after the instant"))

    assert backup.back_up(unattended.site, tmp_path / "backup", write_meanwhile) == 1

    with closing(Database(engines.sqlite(tmp_path / "backup" / DATA / RECORDS))) as copy:
        assert written
        assert copy.read_now(pause.reason) is None
        assert copy.read_now(counters.upcoming, "abcd") == {"interchange": 2, "group": 2}


@pytest.mark.both_stores
async def test_a_backup_does_not_depend_on_the_order_of_a_tables_columns(unattended, tmp_path):
    def reorder(connection):
        connection.exec_driver_sql("DROP TABLE counters")
        connection.exec_driver_sql("CREATE TABLE counters (last BIGINT, name TEXT, partner TEXT)")
        connection.exec_driver_sql("INSERT INTO counters VALUES (7, 'group', 'abcd')")

    await unattended.site.records.write(reorder)

    backup.back_up(unattended.site, tmp_path / "backup")

    with closing(Database(engines.sqlite(tmp_path / "backup" / DATA / RECORDS))) as copy:
        assert copy.read_now(counters.upcoming, "abcd") == {"interchange": 1, "group": 8}


def test_pruning_takes_a_large_delivery_alone_and_small_ones_together():
    small = {f"small-{number}": 1 for number in range(500)}

    turns = retention.in_turns({"first": 3, "large": 100_000} | small)

    assert [len(turn) for turn in turns] == [1, 1, 454, 46]
    assert [name for turn in turns for name in turn] == ["first", "large", *small]


@pytest.mark.both_stores
async def test_a_script_that_may_have_run_since_the_backup_waits_for_a_person(site, tmp_path, new_temporal):
    loader = {"audit": {"type": "script", "command": ["sh", "-c", f"echo >> {tmp_path}/runs"]}}
    site.reconfigure(destinations=loader)
    await site.site.records.write(pause.pause, "so that the backup finds it unsent")
    delivery = await site.post(invoice(1))
    [document] = await eventually(lambda: site.documents(delivery=delivery))
    await asyncio.to_thread(backup.back_up, site.site, tmp_path / "backup")
    write_config(tmp_path / "restored", site.settings | {"stores": {}})
    await asyncio.to_thread(backup.restore, tmp_path / "backup", tmp_path / "restored")

    async with running(tmp_path / "restored", await new_temporal(), destinations=loader) as restored:
        await restored.command("resume", "--confirm")
        await Sweeper(restored.site, restored.temporal, restored.http).sweep(now())
        await restored.becomes(document.id, dispatch="failed")
        assert not (tmp_path / "runs").exists()

        await restored.command("retry", document.id, "--force")
        await restored.becomes(document.id, dispatch="dispatched")


@pytest.mark.both_stores
async def test_pruning_removes_content_and_still_catches_duplicates(start_site):
    site = await start_site(partners=lambda url: {"abcd": partner(outbound={"type": "webhook", "url": f"{url}/acks"})})
    [old], [held] = await site.deliver(invoice(1)), await site.deliver(invoice(2, date="20260931"))
    assert b"would remove the content of 1 " in (await site.command("prune", "--older-than", "0")).stdout
    assert b"of 0 " in (await site.command("prune", "--older-than", "1", "--yes")).stdout

    await site.command("prune", "--older-than", "0", "--yes")

    assert b"pruned" in (await site.command("show", old.delivery, "--raw")).stderr
    assert b"pruned" in (await site.command("replay", old.id)).stdout
    assert bytes((await site.document(old.id)).data) == b"null"
    assert (await site.command("show", held.delivery, "--raw")).stdout == invoice(2, date="20260931")
    assert (await site.carrier().post("event-1", invoice(1))).body == {"delivery": old.delivery}
    [twin], [rebill] = await site.deliver(invoice(1)), await site.deliver(invoice(1, cents=5))
    assert (twin.duplicate_of, rebill.related_to) == (old.id, old.id)
    assert len(site.audit.documents()) == 1


async def test_a_repeat_is_still_dropped_after_temporal_has_forgotten_its_workflow(site):
    [first] = await site.deliver(invoice(1))
    execution = WorkflowExecution(workflow_id="webhook/abcd/event-1")
    request = DeleteWorkflowExecutionRequest(namespace=site.temporal.namespace, workflow_execution=execution)
    await site.temporal.get_workflow_handle(execution.workflow_id).result()
    await site.temporal.workflow_service.delete_workflow_execution(request)

    async def forgotten():
        try:
            await site.temporal.get_workflow_handle(execution.workflow_id).describe()
        except RPCError:
            return True

    await eventually(forgotten, 120)

    assert (await site.carrier().post("event-1", invoice(1))).body == {"delivery": first.delivery}
    assert await forgotten()
    assert len(site.audit.calls) == len(await site.mailbox()) == 1


@pytest.mark.both_stores
async def test_a_backup_beside_prune_shows_as_pruned_what_it_could_not_copy(unattended, tmp_path):
    for number in (1, 2, 3):
        await unattended.deliver(invoice(number))
    await unattended.attempt_sends()
    site, pruned = unattended.site, []
    site.records.write_now(lambda connection: connection.exec_driver_sql("UPDATE outbound SET mailbox = NULL"))

    def prune_meanwhile(what, *_):
        if what == "Copying raw bytes" and not pruned:
            pruned.extend(site.records.write_now(retention.prune, now(), ["d1", "d2", "d3"], "ap"))
            site.records.write_now(retention.delete_unneeded, pruned, site.raw)

    assert backup.back_up(site, tmp_path / "backup", prune_meanwhile) == 3

    assert len(pruned) == 3
    assert not [path for path in (tmp_path / "backup/data/raw").rglob("*") if path.is_file()]
    write_config(tmp_path / "new", unattended.settings | {"stores": {}})
    assert backup.restore(tmp_path / "backup", tmp_path / "new") == 3


async def test_a_raw_file_that_is_lost_is_named_and_the_rest_is_backed_up(unattended, tmp_path):
    for number in (1, 2):
        await unattended.deliver(invoice(number))
    lost, kept = await unattended.deliveries()
    unattended.site.raw.delete(lost.sha256)

    done = await unattended.command("backup", tmp_path / "backup")

    assert (done.returncode, b"1 of the site's raw files are missing" in done.stderr) == (1, True)
    assert (tmp_path / "backup/lost-raw-files").read_text().split() == [lost.sha256]
    assert backup.restore(tmp_path / "backup", tmp_path / "new") == 2
    next((tmp_path / "backup").rglob(kept.sha256)).write_bytes(b"damaged")
    assert kept.sha256.encode() in crossdock("restore", tmp_path / "backup", "--site", tmp_path / "other").stderr

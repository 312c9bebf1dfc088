"""Arrivals, acts, failed sends and edits in a seeded order, on real records, judged by what the destination took.

The judge knows no rule of the lifecycle. It knows which documents are one bill, what each operator asked for and was
told, and what the one system behind every destination name has been sent.
"""

import os
import random
from collections import Counter, defaultdict
from contextlib import closing

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from crossdock.acts import targets
from crossdock.bills.rules import RULES
from crossdock.lifecycle import releases, transitions
from crossdock.lifecycle.ledger import Ledger
from crossdock.lifecycle.states import Authority, Rivals, Status
from crossdock.records import events, schema
from crossdock.records.documents import Filter
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site.spec_history import SpecHistory
from tests.harness import ROUTE_210, Unattended, partner

STEPS = 150
SPECS = [
    "",
    "fields: {shipmentId: N902(01=BM)}",
    "business_key: [invoiceNumber]",
    "fields: {total: {from: LX/L104}}",
    "fields: {dueDate: {from: ITD06, required: true}}",  # nothing maps
    "rules: {require: [ITD06]}",  # our 997 rejects everything
]
STATE = ("id", "number", "delivery", "status", "cause", "dispatch", "revision", "total")


class Day:
    def __init__(self, site, seed):
        self.site, self.chance = site, random.Random(seed)
        self.bills = 0
        self.ignored = [rule.name for rule in RULES] if seed % 2 else []  # so that the claims alone must do
        self.documents, self.releases = {}, Counter()
        self.pages = []  # what operators have looked at, some of it long ago
        self.asked = {}  # by act id: the request, and the lines that it gave
        self.paid = defaultdict(set)  # by bill: the key and document of each send that was taken
        self.taken = defaultdict(list)  # by document: the totals that were
        self.allowed = Counter()  # by bill: the overrides that could pay it again
        self.counts = Counter()

    async def run(self):
        steps = {self.arrive: 5, self.act: 8, self.repeat: 1, self.send: 4, self.edit_spec: 1, self.edit_route: 1}
        for step in self.chance.choices(list(steps), list(steps.values()), k=STEPS):
            await step()
            await self.look()
            self.judge()

    async def look(self):
        def read(connection):
            rows = connection.execute(select(*schema.documents.c[STATE]).order_by("serial"))
            return {row.id: row for row in rows}, Counter(connection.scalars(select(schema.releases.c.document)))

        self.documents, self.releases = await self.site.site.records.read_inline(read)
        self.pages = [*self.pages[-20:], self.documents]

    def judge(self):
        for bill, payments in self.paid.items():
            assert len(payments) <= 1 + self.allowed[bill], f"{bill} is paid twice with no override"
        for name, row in self.documents.items():
            if row.dispatch == "dispatched":
                assert row.total in self.taken[name], f"{name} shows what was never sent"

    async def arrive(self):
        chance, bills = self.chance, []
        for _ in range(chance.choice([1, 2, 3])):
            self.bills += chance.random() < 0.45
            number = f"B{max(0, self.bills - chance.choice([0, 0, 1, 2]))}"
            bills.append(freight_invoice(number, cents=chance.choice([124_500, 124_500, 130_000])))
        data = interchange(bills, sender=chance.choice(["02/ABCD"] * 5 + ["02/LATE"]), control=len(self.documents) + 1)
        await self.site.deliver(data.replace(b"SE*25", b"SE*26", 1) if chance.random() < 0.1 else data)

    async def edit_spec(self):
        self.site.write_spec(self.chance.choices(SPECS, [3, 3, 3, 3, 1, 1])[0])
        await self.try_the_edit()

    async def try_the_edit(self):
        if sent := [row.id for row in self.documents.values() if row.dispatch == "dispatched"]:
            await self.act({"verb": "replay", "ids": sent[-3:]})

    async def edit_route(self):
        name = self.chance.choice(["audit", "erp", "ledger"])
        route = {"action": name} if self.chance.random() < 0.7 else {"action": "review", "on_approve": name}
        ids = [{"qualifier": "02", "id": one} for one in ("ABCD", "LATE")[: self.chance.choice([1, 2])]]
        self.site.reconfigure(
            destinations={name: {"type": "webhook", "url": "http://127.0.0.1:9"}},
            partners={"abcd": partner(ids=ids, routes=[ROUTE_210 | route], look_alikes={"ignore": self.ignored})},
        )
        await self.try_the_edit()

    async def send(self):
        mood = self.chance.choices(["takes", "refuses", "takes, and its answer is lost"], [4, 2, 2])[0]
        error = None if mood == "takes" else mood
        for send, carried, _ in await self.site.attempt_sends(lambda *_: error, refused=mood == "refuses"):
            for document in carried if mood != "refuses" else ():
                self.paid[document["number"]].add((send.id, document["id"]))
                self.taken[document["id"]].append(document["data"]["total"])
        for name, (request, lines) in self.asked.items():
            if any(line.pending for line in lines):
                after = await self.site.operate(**request, id=name)
                ended = [line.done for before, line in zip(lines, after, strict=True) if before.pending]
                assert set(ended) == {error is None}, "a result differs from what came of the send"
                self.asked[name] = request, after

    async def repeat(self):
        if self.asked:
            name, before = self.chance.choice(list(self.asked)), (self.documents, self.releases)
            request, lines = self.asked[name]
            assert await self.site.operate(**request, id=name) == lines, "the same id gives another result"
            await self.look()
            assert (self.documents, self.releases) == before, "the same id has done something"

    async def act(self, request=None):
        if not self.documents:
            return
        request, name, before, released = (
            request or self.choose(),
            f"act{len(self.asked)}",
            self.documents,
            self.releases,
        )
        lines = await self.site.operate(**request, id=name)
        self.asked[name] = request, lines
        await self.look()
        by_id = {line.id: line for line in lines}
        assert set(request.get("ids", ())) <= by_id.keys(), "a document that was named has no line"
        for document, old in before.items():
            new, is_released = self.documents[document], self.releases[document] > released[document]
            if line := by_id.get(document):
                self.check(request, line, old, new, is_released)
            elif request["verb"] != "retry":  # which is on a whole send, and revises all that is in it
                assert not is_released, "an act has released what it has no line for"
                assert (new.status, new.total) in ((old.status, old.total), ("superseded", old.total))
        for event in await self.site.site.records.read_inline(events.of_command, name):
            is_deliberate = request.get("ids") and request.get("named", True) and event.document in before
            is_alone = event.override != "duplicate" or len(lines) == 1
            if event.done and event.override and is_deliberate and is_alone:
                self.allowed[before[event.document].number] += 1

    def check(self, request, line, old, new, is_released):
        verb = request["verb"]
        self.counts[verb, line.done or line.pending] += 1
        if verb in ("retry", "split", "answer"):
            assert (new.status, new.total) == (old.status, old.total)
            return
        assert ("and released to" in line.outcome.partition(" (")[0]) == is_released, "a result is untrue of a release"
        if request.get("seen", {}).get(old.id, old.revision) != old.revision and new.status != "superseded":
            self.counts["stale"] += 1
            is_refused = (line.done, new) == (False, old) and "got there first" in line.outcome
            assert is_refused, "an act has applied in a state that was not seen"
        if line.done and verb != "replay":
            assert new.status == {"approve": "approved", "replace": "approved", "reject": "rejected"}[verb]
        if not line.done and (new.status, new.cause) != (old.status, old.cause):
            assert new.status == "superseded" or "now its duplicate" in line.outcome, "it moved on, and is not done"

    def choose(self):
        chance = self.chance
        page = chance.choice([self.documents, chance.choice(self.pages)]) or self.documents
        verb = chance.choices(
            ["approve", "replace", "reject", "replay", "retry", "split", "answer"], [3, 1, 1, 6, 1, 2, 1]
        )[0]
        releases = verb in ("approve", "replay")
        if verb != "split" and chance.random() < 0.2:
            return {"verb": verb, "which": Filter(), "force": releases and chance.random() < 0.5}
        if verb in ("retry", "split"):
            likely = [row for row in page.values() if row.dispatch == "failed"]
        else:
            status = chance.choice(["review", "review", "duplicate", "accepted"])
            likely = [row for row in page.values() if row.status == status]
        rows = (likely or list(page.values()))[-6:]
        rows = chance.sample(rows, min(len(rows), chance.choice([1, 2, 4])))
        request = {"verb": verb, "ids": [row.id for row in rows], "seen": {row.id: row.revision for row in rows}}
        if chance.random() < 0.1:
            request[chance.choice(["force", "redispatch"]) if releases else "force"] = True
        return request


async def days(folder, new_stores, seeds):
    """Gives how often each kind of result was met."""
    counts = Counter()
    for seed in range(seeds):
        site = Unattended(folder / str(seed), stores=new_stores(folder / str(seed)))
        with closing(site.site):
            day = Day(site, seed)
            await day.run()
        counts += day.counts + Counter(paid=len(day.paid))
    return counts


@pytest.mark.both_stores
@pytest.mark.timeout(0 if "CROSSDOCK_SEEDS" in os.environ else 300)
async def test_no_bill_is_paid_twice_without_an_override_and_every_result_is_true(tmp_path, new_stores):
    counts = await days(tmp_path, new_stores, int(os.environ.get("CROSSDOCK_SEEDS", "2")))

    assert counts["paid"] >= 10
    assert {("approve", False), ("replay", True), ("replay", False), ("split", True), "stale"} <= counts.keys()


def any_new_name(record, action, authority):
    known = () if authority.redispatch else [one.destination for one in releases.standing(record)]
    return [name for name in action.destinations if name not in known], ()


def whatever_its_state(lines_for):
    return lambda connection, request: lines_for(connection, replace(request, seen={}))


IN_BULK = transitions.ACTS[Status.DUPLICATE]._replace(replay=transitions.Takes.NOTHING)
# Each guard, what takes its place, and what the judge then says.
GUARDS = {
    "claims": (Ledger, "rivals", lambda *_: Rivals(), "paid twice"),
    "duplicates": (transitions, "ACTS", transitions.ACTS | {Status.DUPLICATE: IN_BULK}, "paid twice"),
    "force in bulk": (Authority, "may_pay_twice", property(lambda self: self.force), "paid twice"),
    "renamed destinations": (releases, "destinations_for", any_new_name, "paid twice"),
    "former specs": (SpecHistory, "add_earlier_keys", lambda *_: None, "paid twice"),
    "split": (transitions, "split", lambda *_, **__: None, "paid twice"),
    "versions": (releases, "version_of", lambda record, _: record.version, "never sent"),
    "what was seen": (targets, "lines_for", whatever_its_state(targets.lines_for), "not seen"),
}


@pytest.mark.parametrize("guard", GUARDS)
async def test_it_fails_when_a_guard_is_taken_out(tmp_path, new_stores, monkeypatch, guard):
    *patch, complaint = GUARDS[guard]
    monkeypatch.setattr(*patch)

    with pytest.raises(AssertionError, match=complaint):
        await days(tmp_path, new_stores, seeds=10)

from lxml import html

from crossdock.records import events
from crossdock.records.events import Event

DONE = [("ann", "approve"), ("ann (token erp)", "reject"), ("anna", "approve"), ("Bo", "reject")]


async def test_the_page_and_the_api_narrow_to_one_actor_and_one_act(console):
    console.records.write_now(events.add, [Event(actor=actor, action=act, detail="") for actor, act in DONE])

    for query, expected in {
        "actor=Ann+&action=": DONE[1::-1],
        "actor=&action=reject": DONE[::-2],
        "actor=ann&action=approve": DONE[:1],
        "actor=bo": DONE[3:],
        "actor=%25": [],
    }.items():
        page = html.fromstring(await console.session("auditor").get(f"/activity?{query}"))
        listed = await console.api.get(f"/api/events?{query}")
        assert [(one["actor"], one["action"]) for one in listed["items"]] == expected
        assert page.xpath("//tbody/tr/td[last() - 2]/text()") == [actor for actor, _ in expected]

import pytest
from sqlalchemy import func, select, text

from console.views import overview
from crossdock.acts.opening import open_act
from crossdock.acts.requests import ActRequest
from crossdock.records import acts, schema
from crossdock.records.documents import Filter
from crossdock.records.reach import rules
from crossdock.records.reach.connections import OutOfReachError
from crossdock.records.reach.rules import Reach
from tests.console.web.visiting import invoices
from tests.harness import partner

REACH = Reach("bo", frozenset({"abcd"}))


def rows(connection, query):
    return connection.execute(query).all()


def test_every_table_says_how_it_is_limited():
    said = [table.name for table in (*rules.rules_for(REACH), *rules.CLOSED)]

    assert sorted(said) == sorted(schema.metadata.tables), "give a new table a rule in crossdock/records/reach/rules.py"


@pytest.mark.both_stores
async def test_any_query_sees_only_the_users_partners_and_a_table_with_no_rule_is_refused(unattended):
    unattended.reconfigure(partners={"abcd": partner(), "rival": partner("02/RIVAL")})
    await unattended.deliver(invoices("OURS"))
    await unattended.deliver(invoices("RIVAL-1", sender="02/RIVAL"), "rival")
    await unattended.deliver(invoices("RIVAL-2", sender="02/RIVAL", control=2))
    await unattended.attempt_sends(lambda *_: "it is down")
    whole, limited = unattended.site.records, unattended.site.records.within(REACH)

    for table in rules.rules_for(REACH):
        assert "rival" not in str(await limited.read(rows, select(table))).lower(), table.name
    own_clause = select(func.count()).select_from(select(schema.documents).cte())
    for query in (own_clause, text("select count(*) from documents"), text("select count(*) from contents")):
        assert await limited.read(rows, query) == await limited.write(rows, query) == [(1,)]
        assert await whole.read(rows, query) == await whole.write(rows, query) == [(3,)]
    seen = await limited.read(overview.of_site, await unattended.site.config(), "day", schema.now())
    assert sum(one.received for one in seen.traffic) == 1
    act = await limited.write(open_act, ActRequest(verb="retry", actor="bo", which=Filter(type="210")))
    assert [line.target for line in await whole.read(acts.lines_of, act.id)] == ["d1-1-1"]
    with pytest.raises(OutOfReachError, match="send_bodies"):
        await limited.read(rows, select(schema.send_bodies))

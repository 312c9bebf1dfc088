"""A partner's envelope settings, passwords and test mode."""

import pytest

from console import operating
from crossdock.acts.requests import ActRequest
from crossdock.config.loading import load_config
from crossdock.errors import CrossdockError
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.syntax.outgoing import without_passwords
from tests.end_to_end.test_turnarounds import tender
from tests.harness import eventually, json_lines, partner
from tests.sending.documents import advice, invoic, invoice, notice, send, written


def configure(site, **settings):
    site.reconfigure(partners={"abcd": partner(**settings)})


def header(queued, tag="ISA", separator="*", terminator="~"):
    rows = (row.split(separator) for row in queued.written.data.decode().split(terminator))
    return [value.strip() for value in next(row for row in rows if row[0] == tag)]


async def test_each_x12_type_has_its_own_settings_under_shared_control_numbers(unattended):
    ships = {"release": "005010VICS", "group_receiver": "DOCK", "receiver": {"qualifier": "01", "id": "777"}}
    configure(unattended, envelope={"group_sender": "US", "group_receiver": "AP", "documents": {"856": ships}})

    bill, ship = await send(unattended, invoice()), await send(unattended, notice(), "856")

    assert [header(bill)[at] for at in (8, 11, 12, 13)] == ["ABCD", "U", "00401", "000000001"]
    assert [header(ship)[at] for at in (8, 11, 12, 13)] == ["777", "^", "00501", "000000002"]
    assert [header(bill, "GS")[at] for at in (2, 3, 6, 8)] == ["US", "AP", "1", "004010"]
    assert [header(ship, "GS")[at] for at in (2, 3, 6, 8)] == ["US", "DOCK", "2", "005010VICS"]


async def test_each_edifact_type_has_its_own_settings(unattended):
    own = {
        "syntax": "UNOW",
        "syntax_version": "4",
        "message_version": "D:01B:UN:EAN007",
        "receiver_routing": "DOCK3",
        "application_reference": "GOODS",
        "request_acknowledgement": False,
    }
    configure(unattended, envelope={"password": "p+w", "documents": {"DESADV": own}})

    bill = (await send(unattended, invoic(), "edifact/INVOIC")).written.data
    ship = (await send(unattended, advice(), "edifact/DESADV")).written.data

    assert bill.startswith(b"UNA:+.? 'UNB+UNOC:3+SHIPPER:ZZ+ABCD:02+")
    assert b"+1+p?+w+++1'UNH+0001+INVOIC:D:96A:UN'" in bill
    assert ship.startswith(b"UNA:+.?*'UNB+UNOW:4+SHIPPER:ZZ+ABCD:02:DOCK3+")
    assert b"+2+p?+w+GOODS'UNH+0001+DESADV:D:01B:UN:EAN007'" in ship


async def test_the_partners_own_spec_stands_in_for_the_plain_type(unattended):
    first = await send(unattended, invoice("EARLIER"))
    (unattended.root / "specs").mkdir()
    (unattended.root / "specs/theirs.yaml").write_text("extends: x12/810\nrules: {require: [BIG04]}")
    configure(unattended, envelope={"documents": {"810": {"spec": "theirs"}}})

    for name in ("810", "x12/810"):
        with pytest.raises(CrossdockError, match="BIG04"):
            await send(unattended, invoice(), name)
    assert (await send(unattended, invoice(purchaseOrder="PO-1"))).new
    assert (await send(unattended, invoice("EARLIER"))).written.id == first.written.id


async def test_a_ship_notice_keeps_its_time_zone(unattended):
    dates = [{"code": "011", "date": "2027-01-04", "time": "23:30", "timeZone": "PT"}]
    data = notice(dates=dates)
    data["shipments"][0]["dates"] = dates

    sent = (await send(unattended, data, "856")).written.data

    [checked] = json_lines(await unattended.command("check", "-", "--json", stdin=sent))
    assert sent.count(b"~DTM*011*20270104*2330*PT~") == 2
    read = checked["data"]
    assert [holder["dates"][0]["timeZone"] for holder in (read, *read["shipments"])] == ["PT", "PT"]


async def test_passwords_go_in_every_isa_and_only_documents_ask_for_a_ta1(unattended, monkeypatch):
    monkeypatch.setenv("ABCD_PASSWORD", "s3cret")
    envelope = {"authorization": "ACCOUNT9", "password": {"env": "ABCD_PASSWORD"}, "request_acknowledgement": True}
    configure(unattended, envelope=envelope | {"documents": {"856": {"authorization_qualifier": "05"}}})

    bill, ship = await send(unattended, invoice()), await send(unattended, notice(), "856")
    await unattended.deliver(interchange([freight_invoice("1")]))

    assert [header(bill)[at] for at in (1, 2, 3, 4, 14)] == ["03", "ACCOUNT9", "01", "s3cret", "1"]
    assert header(ship)[1] == "05"
    answer = (await unattended.mailbox())[-1]
    assert answer.startswith("ISA*03*ACCOUNT9  *01*s3cret    *")
    assert "*000000003*0*P*" in answer


@pytest.mark.parametrize(
    ("password", "problem"),
    [("longer-than-ten", "at most 10"), ("sec~ret", "delimiters"), ("sécret", "ASCII"), ({"env": "UNSET"}, "not set")],
)
async def test_a_password_that_cannot_be_written_is_named_and_not_shown(unattended, password, problem):
    configure(unattended, envelope={"password": password})

    with pytest.raises(CrossdockError, match=rf"partners\.abcd\.envelope\.password.*{problem}") as refusal:
        await send(unattended, invoice())

    assert (str(password) in str(refusal.value), await written(unattended)) == (False, [])


async def test_without_its_password_a_delivery_stops_with_an_alert_until_it_is_retried(site, monkeypatch):
    configure(site, envelope={"password": {"env": "ABCD_PASSWORD"}})

    delivery = await site.post(interchange([freight_invoice("1")]))

    [alert] = await eventually(site.alerts)
    assert "partners.abcd.envelope.password" in alert.text
    monkeypatch.setenv("ABCD_PASSWORD", "s3cret")
    await eventually(lambda: retried(site, delivery))
    await site.finished(delivery)
    assert (["s3cret" in one for one in await site.mailbox()], len(site.audit.calls)) == ([True], 1)


async def retried(site, name):
    return any(line.done for line in await site.operate("retry", name))


@pytest.mark.parametrize("signs", [{}, {"element": "\x1d", "segment": "\n"}, {"element": "^", "component": "]"}])
@pytest.mark.parametrize(
    ("spec", "data", "password"),
    [("810", invoice(), 'q"<\\q'), ("810", invoice(), "q"), ("edifact/INVOIC", invoic(), "q+?:'\"^]q?")],
)
async def test_a_password_is_masked_whatever_it_and_the_delimiters_are(unattended, spec, data, password, signs):
    configure(unattended, envelope={"password": password, "authorization": "qq", "password_qualifier": "AA"} | signs)
    sealed = (await send(unattended, data, spec)).written.data

    shown = without_passwords(sealed)

    assert (b"q" in sealed, b"q" in shown, b"XXXXXXXXXX" in shown, b"AA" in shown) == (True, False, True, True)
    assert shown.rpartition(b"X" * 10)[2] == sealed[-len(shown.rpartition(b"X" * 10)[2]) :]


@pytest.mark.parametrize(("spec", "data"), [("810", invoice()), ("edifact/INVOIC", invoic())])
async def test_masking_changes_nothing_where_there_is_no_password(unattended, spec, data):
    sealed = (await send(unattended, data, spec)).written.data

    assert without_passwords(sealed) == sealed


async def test_in_test_mode_all_outbound_is_marked_and_going_live_frees_keys_and_numbers(unattended):
    configure(unattended, test_mode=True)
    await send(unattended, invoice(), key="one")
    await send(unattended, advice(), "edifact/DESADV")
    await unattended.deliver(interchange([freight_invoice("1")]))

    bill, ship, answer = await unattended.mailbox()
    assert ("*T*>~" in bill, "+1++1'UNH" in ship, "*T*" in answer) == (True, True, True)
    assert all(one.test for one in await written(unattended))

    configure(unattended)
    real = await send(unattended, invoice(), key="one")
    assert (real.new, header(real)[13], header(real)[15]) == (True, "000000004", "P")

    configure(unattended, test_mode=True)
    with pytest.raises(CrossdockError, match="is in test mode"):
        await operating.send_again(unattended.site, None, ActRequest(verb="send", actor="ap", ids=[real.written.id]))


@pytest.mark.parametrize(
    ("envelope", "problem"),
    [
        ({"documents": {"997": {"release": "005010"}}}, "has no settings"),
        ({"documents": {"x12/856": {"release": "005010"}}}, "name a document type"),
        ({"element": "|", "documents": {"856": {"segment": "|"}}}, "must differ"),
        ({"documents": {"856": {"documents": {"810": {}}}}}, "documents"),
    ],
)
def test_a_mistake_in_an_envelope_is_refused(unattended, envelope, problem):
    configure(unattended, envelope=envelope)

    with pytest.raises(CrossdockError, match=problem):
        load_config(unattended.root)


async def test_a_turnaround_mirrors_its_order_but_for_what_is_said_of_its_own_type(start_site):
    envelope = {"group_sender": "NOT-THIS", "password": "s3cret", "request_acknowledgement": True}
    envelope["documents"] = {"990": {"release": "005010", "group_receiver": "LOADS"}}
    route = {"document": "204", "action": "audit", "turnaround": "990"}
    site = await start_site(partners={"abcd": partner(envelope=envelope, routes=[route], test_mode=True)})

    await site.deliver(tender("LOAD-1"))

    [reply] = await site.mailbox()
    assert reply.startswith("ISA*00*          *01*s3cret    *")
    assert "*^*00501*000000001*1*T*>~GS*GF*SHIPPER*LOADS*" in reply

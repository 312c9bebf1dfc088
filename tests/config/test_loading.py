import pytest
from structlog.testing import capture_logs

from crossdock.config.loading import load_config
from crossdock.config.values import SecretError
from crossdock.errors import CrossdockError
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import eventually, partner

EXAMPLE = """\
organization:
  name: Example Shipper
  ids: [{qualifier: ZZ, id: SHIPPER}]
  as2: {id: SHIPPER, keys: [keys/as2.pem]}
destinations:
  audit: {type: webhook, url: "http://127.0.0.1:9000/edi", per: document}
partners:
  abcd:
    name: NO
    scac: ABCD
    ids: [{qualifier: 02, id: 0012345}]
    inbound:
      webhook: {secrets: [{env: ABCD_WEBHOOK_SECRET}, {file: keys/next}]}
      sftp: {username: abcd, password: {env: ABCD_SFTP_PASSWORD}}
      as2: {id: ABCD, certificates: [keys/abcd.crt]}
    outbound: {type: mailbox}
    routes:
      - {document: 210, spec: x12/210, action: audit, acknowledge: true}
      - {document: "850", spec: x12/850, action: audit, acknowledge: true, turnaround: "855"}
"""


def load(root, text, encoding="utf-8"):
    (root / "crossdock.yaml").write_bytes(text.encode(encoding))
    return load_config(root)


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_scalars_stay_as_they_were_typed_however_the_file_was_saved(tmp_path, line_end, encoding):
    known = load(tmp_path, EXAMPLE.replace("\n", line_end), encoding).partners["abcd"]

    assert (known.name, str(known.ids[0].identity), known.routes[0].document) == ("NO", "02/0012345", "210")


def test_secrets_are_read_when_used_and_never_shown(tmp_path, monkeypatch):
    config = load(tmp_path, EXAMPLE.replace("{env: ABCD_SFTP_PASSWORD}", "hunter2"))
    from_env, from_file = config.partners["abcd"].inbound.webhook.secrets
    with pytest.raises(SecretError, match="ABCD_WEBHOOK_SECRET is not set"):
        from_env.reveal()
    monkeypatch.setenv("ABCD_WEBHOOK_SECRET", "one")
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys/next").write_bytes(b"\xef\xbb\xbftwo\r\n")

    assert (from_env.reveal(), from_file.reveal()) == ("one", "two")
    assert "hunter2" not in repr(config) + config.model_dump_json()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "acknowledge: true}",
            "acknowlege: true}",
            "line 18, partners.abcd.routes[0].acknowlege: unknown key: did you mean `acknowledge`?",
        ),
        (
            "action: audit, ack",
            "action: adit, ack",
            "line 18, partners.abcd.routes[0].action: there is no destination 'adit'",
        ),
        (
            "    outbound: {type: mailbox}\n",
            "",
            "line 17, partners.abcd.routes[0].acknowledge: this needs an `outbound`",
        ),
        ("scac: ABCD", "scac: AB12", "line 10, partners.abcd.scac"),
        ("per: document", "timeout: soon", "line 6, destinations.audit.timeout: write a number and a unit"),
        ("    name: NO", "    scac: NO", "line 10, partners.abcd.scac: this key is on line 9 already"),
        ("  name: Example Shipper\n", "", "line 1, organization: `name` is missing"),
        ("    routes:", "   routes:", "line 17: this is not valid YAML"),
        ("partners:", "partners:\n  twin: {ids: {qualifier: 02, id: 0012345}}", "02/0012345 is an id of abcd too"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, old, new, message):
    with pytest.raises(CrossdockError) as raised:
        load(tmp_path, EXAMPLE.replace(old, new, 1))

    assert message in str(raised.value)


async def test_a_bad_edit_leaves_the_last_good_configuration_in_force(unattended):
    unattended.reconfigure(partners={"abcd": partner(scac="1")})
    assert (await unattended.site.config()).partners["abcd"].scac is None
    assert "partners.abcd.scac" in unattended.site.problem

    unattended.reconfigure(partners={"abcd": partner(scac="abcd")})
    assert (await unattended.site.config()).partners["abcd"].scac == "ABCD"
    assert unattended.site.problem is None


async def test_a_partner_keeps_its_claims_and_numbers_only_by_renamed_from(unattended):
    [first] = await unattended.deliver(interchange([freight_invoice("INV-1")]))

    unattended.reconfigure(partners={"new": partner()})
    assert list((await unattended.site.config()).partners) == ["abcd"]
    assert "renamed_from: abcd" in unattended.site.problem

    unattended.reconfigure(partners={"new": partner(renamed_from="abcd")})
    twin, _ = await unattended.deliver(interchange([freight_invoice("INV-1"), freight_invoice("INV-2")]), "new")
    assert twin.duplicate_of == first.id
    assert [text.split("*")[13] for text in await unattended.mailbox("new")] == ["000000001", "000000002"]


async def test_an_edit_that_takes_a_restart_is_logged_as_such(unattended):
    unattended.reconfigure(listen=unattended.settings["listen"] | {"http": "127.0.0.1:4443"})

    with capture_logs() as logged:
        await unattended.site.config()

    assert [line["section"] for line in logged if "restart" in line["event"]] == ["listen"]


async def test_a_site_with_many_specs_sees_an_edit_and_refuses_a_bad_one(unattended):
    (specs := unattended.root / "specs").mkdir()
    for number in range(12):
        (specs / f"carrier{number}.yaml").write_text("extends: x12/210\n")
    assert (await unattended.site.settings()).specs.get("carrier11")

    (specs / "carrier11.yaml").write_text("extends: x12/nothing\n")

    async def problem():
        await unattended.site.settings()
        return unattended.site.problem

    assert "specs/carrier11.yaml" in await eventually(problem)
    assert unattended.site.loaded.specs.get("carrier11")

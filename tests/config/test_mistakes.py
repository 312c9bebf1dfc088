import pytest

from crossdock.config.loading import parse_config
from crossdock.errors import CrossdockError

EXAMPLE = """\
organization: {name: Example Shipper, ids: [{qualifier: ZZ, id: SHIPPER}]}
destinations:
  audit: {type: webhook, url: "http://127.0.0.1:9000/edi", per: document}
partners:
  abcd:
    scac: ABCD
    ids: [{qualifier: 02, id: ABCD}]
    outbound: {type: mailbox}
    routes:
      - document: "210"
        acknowledge: true
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("- document", "  document", 9, 'start each item with a dash and a space, as in `- {document: "210"'),
        ("        acknowledge", "      document", 11, "start each item of a list with a dash"),
        ("type: webhook, ", "", 3, "`type` is missing: add one of 'webhook', 'sftp', 'folder'"),
        ("per: document", "auth: {token: a}", 3, "`type` is missing: add one of 'basic'"),
        ("type: webhook", "type: http", 3, "write one of 'webhook', 'sftp'"),
        ("{type: mailbox}", "mailbox", 8, "write {type: mailbox}"),
        ("[{qualifier: 02, id: ABCD}]", "[ABCD]", 7, '{qualifier: "02", id: ABCD}'),
        ('"210"', "*", 10, 'in quotes, as in "*"'),
        ("    scac", "\tscac", 6, "indent with spaces"),
        ("scac: ABCD", 'name: "ABCD', 6, "close the quotes"),
        ("per: document}", "per: document", 3, "close the brace"),
        ("per: document", "per:document", 3, "put a space after the colon"),
        ("per: document", "attempts: many", 3, "write a whole number"),
        ("per: document", "timeout: 0s", 3, "write more than zero"),
        ("http://", "", 3, "write a whole URL"),
        ("  audit:", "  - audit:", 2, "with no dash in front"),
        ("true", "maybe", 11, "write true or false"),
        ("scac: ABCD", "scac: AB12", 6, "write 2 to 4 letters"),
        ("scac: ABCD", "approver: ap", 6, "write one e-mail address"),
        ("scac: ABCD", "acknowledge: true", 6, "unknown key"),
        ("scac: ABCD", "inbound: {sftp: abcd}", 6, "such as {username: ...}"),
        ("  abcd:", "  ab cd:", 5, "write a name of up to 64 letters"),
    ],
)
def test_a_usual_mistake_is_answered_with_what_to_write(tmp_path, old, new, line, advice):
    with pytest.raises(CrossdockError, match=rf"^crossdock.yaml, line {line}\b") as raised:
        parse_config(EXAMPLE.replace(old, new, 1).encode(), tmp_path)

    assert advice in str(raised.value)


@pytest.mark.parametrize("name", ["temporal", "temporal_ui"])
def test_our_own_temporal_listens_only_on_loopback(name, tmp_path):
    def load(host, more=""):
        return parse_config(f"{EXAMPLE}listen: {{{name}: '{host}:7000'}}\n{more}".encode(), tmp_path)

    for host in ("0.0.0.0", "192.0.2.7", "[::]", "edi.example.com"):
        with pytest.raises(CrossdockError, match="could approve a bill"):
            load(host)
    assert all(map(load, ("localhost", "127.0.0.2", "[::1]")))
    assert load("edi.example.com", "temporal: {address: 'edi.example.com:7233'}")

import json
import os
import socket

import pytest

from crossdock.syntax.envelope import Identity, ReadOptions
from tests.syntax.bills import SECRET, cii, cxml, data_of, documents_in, refusal, ubl


@pytest.mark.parametrize(
    ("text", "standard", "kind"),
    [
        (ubl(), "ubl", "Invoice"),
        (ubl("CreditNote"), "ubl", "CreditNote"),
        (cii(), "cii", "CrossIndustryInvoice"),
        (cxml(), "cxml", "InvoiceDetailRequest"),
        ("<Invoice><ID>1</ID></Invoice>", "xml", "Invoice"),
    ],
    ids=range(5),
)
def test_the_standard_and_type_are_told_from_the_content(text, standard, kind):
    [document] = documents_in(text)

    assert (document.standard, document.type, document.envelope_issues) == (standard, kind, [])
    assert (document.group.interchange.sender is None) == (standard != "cxml")


@pytest.mark.parametrize(("mode", "test"), [("production", False), ("test", True), ("staging", True)])
def test_cxml_has_parties_and_a_mode_and_its_secret_is_dropped(mode, test):
    [document] = documents_in(cxml(mode=mode))

    interchange = document.group.interchange
    assert (interchange.sender, interchange.receiver) == (Identity("02", "ABCD"), Identity("ZZ", "SHIPPER"))
    assert (interchange.control, interchange.test) == ("first@carrier", test)
    assert SECRET not in repr(document)


def test_a_second_cxml_request_is_refused():
    assert "holds 2" in refusal(cxml().replace("</Request>", "<InvoiceDetailRequest/></Request>"))


@pytest.mark.parametrize(
    ("declared", "charset"),
    [
        ("UTF-8", "utf-8-sig"),
        ("UTF-16", "utf-16"),
        ("UTF-8", "utf-16"),
        ("UTF-16", "utf-8"),
        ("UTF-8", "cp1252"),
        ("ISO-8859-1", "latin-1"),
        ("ISO-8859-1", "utf-8"),
        ("IBM850", "cp850"),
    ],
)
def test_any_ordinary_encoding_and_padding_reads_the_same(declared, charset):
    text = "\r\n" + ubl().replace("UTF-8", declared).replace("\n", "\r\n") + "\r\n\0\x1a"

    assert data_of(text.encode(charset)) == data_of(ubl())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ubl()[:-20], "cut short"),
        (ubl() * 2, "not well formed"),
        ("<a>Smith & Sons</a>", "line 1"),
        ("<x:a/>", "prefix x"),
        (b"<?xml version='1.0' encoding='runes'?><a>\xfc</a>", "'runes'"),
        ("<a " + " ".join(f"a{n}='1'" for n in range(257)) + "/>", "256 attributes"),
    ],
    ids=range(6),
)
def test_bad_xml_is_refused_with_the_cause(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("depth", [9, 100_000])
def test_nesting_past_the_limit_is_refused(depth):
    limit = ReadOptions(nesting=8)

    assert "limit of 8 levels (limits.nesting)" in refusal("<a>" * depth + "</a>" * depth, limit)
    assert documents_in("<a>" * 8 + "</a>" * 8, limit)


def test_a_large_attachment_is_read():
    [document] = documents_in(f"<a>{'A' * 11_000_000}</a>")

    assert len(document.text) > 11_000_000


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: text.encode("utf-16"), lambda text: json.dumps({"payload": text})]
)
def test_an_entity_bomb_is_refused(save):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))

    assert "declares an entity" in refusal(save(f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a b="&e12;">&e12;</a>'))


@pytest.mark.parametrize("body", ["<a>&nbsp;</a>", '<a b="1&nbsp;"/>'])
def test_an_entity_from_an_unread_dtd_is_refused_and_not_dropped(body):
    assert "uses an entity" in refusal(f'<!DOCTYPE a SYSTEM "a.dtd">{body}')


@pytest.mark.timeout(20, method="thread")
def test_no_file_is_opened_and_no_server_is_called(tmp_path):
    os.mkfifo(tmp_path / "pipe")  # to open it is to wait for ever
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for address in ((tmp_path / "pipe").as_uri(), f"http://127.0.0.1:{server.getsockname()[1]}/a"):
            assert "entity" in refusal(f'<!DOCTYPE a [<!ENTITY x SYSTEM "{address}">]><a>&x;</a>')
            assert "entity" in refusal(f'<!DOCTYPE a [<!ENTITY % x SYSTEM "{address}">%x;]><a/>')
            assert documents_in(f'<!DOCTYPE a SYSTEM "{address}"><a/>')[0].text == "<a/>"
            assert documents_in(f'<a xmlns:i="http://www.w3.org/2001/XInclude"><i:include href="{address}"/></a>')
        with pytest.raises(BlockingIOError):
            server.accept()

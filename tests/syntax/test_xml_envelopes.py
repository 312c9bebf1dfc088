import json

import pytest

from crossdock.syntax.envelope import Identity
from crossdock.syntax.fingerprint import fingerprint
from tests.harness import partner
from tests.syntax.bills import SECRET, bill, cii, cxml, data_of, documents_in, refusal, ubl


def bare(text):
    return text.partition("?>")[2] or text


def sbdh(content, *, more="", sender="0088:7300010000001", receiver="0192:987654325", root=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<h:StandardBusinessDocument xmlns:h="http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader" {root}>
  <h:StandardBusinessDocumentHeader><h:HeaderVersion>1.0</h:HeaderVersion>
    <h:Sender><h:Identifier Authority="iso6523-actorid-upis">{sender}</h:Identifier></h:Sender>
    <h:Receiver><h:Identifier Authority="iso6523-actorid-upis">{receiver}</h:Identifier></h:Receiver>
    <h:DocumentIdentification><h:InstanceIdentifier>e-1</h:InstanceIdentifier></h:DocumentIdentification>{more}
  </h:StandardBusinessDocumentHeader>{bare(content)}
</h:StandardBusinessDocument>"""


def xhe(*contents):
    payloads = "".join(f"<a:Payload><a:PayloadContent>{bare(one)}</a:PayloadContent></a:Payload>" for one in contents)
    schemas = "http://docs.oasis-open.org/bdxr/ns/XHE/1"
    return f"""<x:XHE xmlns:x="{schemas}/ExchangeHeaderEnvelope" xmlns:a="{schemas}/AggregateComponents"
    xmlns:b="{schemas}/BasicComponents"><a:Header><b:ID>e-1</b:ID>
  <a:FromParty><a:PartyIdentification><b:ID schemeID="0088">7300010000001</b:ID></a:PartyIdentification></a:FromParty>
  <a:ToParty><a:PartyIdentification><b:ID schemeID="0192">987654325</b:ID></a:PartyIdentification></a:ToParty>
  </a:Header><a:Payloads>{payloads}</a:Payloads></x:XHE>"""


def scope(name, value):
    inner = f"<h:Type>{name}</h:Type><h:InstanceIdentifier>{value}</h:InstanceIdentifier>"
    return f"<h:BusinessScope><h:Scope>{inner}</h:Scope></h:BusinessScope>"


def cii_saying(word):
    context = f"<TestIndicator><u:Indicator>{word}</u:Indicator></TestIndicator>"
    opening = "<rsm:ExchangedDocument>"
    return cii().replace(opening, f"<rsm:ExchangedDocumentContext>{context}</rsm:ExchangedDocumentContext>{opening}")


def zugferd_1(word):
    return f"""<CrossIndustryDocument xmlns="urn:ferd:CrossIndustryDocument:invoice:1p0" xmlns:r="urn:r">
  <SpecifiedExchangedDocumentContext><r:TestIndicator><r:Indicator>{word}</r:Indicator></r:TestIndicator>
  </SpecifiedExchangedDocumentContext><SpecifiedSupplyChainTradeTransaction><r:ApplicableSupplyChainTradeAgreement>
    <r:SellerTradeParty><r:ID>S1</r:ID><r:GlobalID>7300010000001</r:GlobalID></r:SellerTradeParty>
    <r:BuyerTradeParty><r:ID>B1</r:ID></r:BuyerTradeParty>
  </r:ApplicableSupplyChainTradeAgreement></SpecifiedSupplyChainTradeTransaction></CrossIndustryDocument>"""


@pytest.mark.parametrize(("end", "charset"), [("\n", "utf-8"), ("\r\n", "utf-16"), ("\r", "cp1252")])
@pytest.mark.parametrize("wrap", [sbdh, xhe])
@pytest.mark.parametrize("invoice", [ubl, cii])
def test_an_invoice_in_an_envelope_is_the_same_as_the_bare_one(invoice, wrap, end, charset):
    data = wrap(invoice()).replace("\n", end).encode(charset)
    [wrapped], [alone] = documents_in(data), documents_in(invoice())

    assert (wrapped.standard, wrapped.type, fingerprint(wrapped)) == (alone.standard, alone.type, fingerprint(alone))
    assert data_of(data) == data_of(invoice())
    interchange = wrapped.group.interchange
    assert (interchange.sender, interchange.receiver) == (
        Identity("0088", "7300010000001"),
        Identity("0192", "987654325"),
    )
    assert (interchange.control, interchange.test, interchange.issues) == ("e-1", False, [])


def test_prefixes_that_the_envelope_declares_stay_with_the_invoice():
    declared = 'xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2"'

    assert data_of(sbdh(ubl().replace(declared, ""), root=declared)) == data_of(ubl())


def test_the_rest_of_the_envelope_is_kept_without_secrets_and_what_is_sent_apart_is_named():
    item = "<h:ManifestItem><h:UniformResourceIdentifier>cid:scan</h:UniformResourceIdentifier></h:ManifestItem>"
    more = f"<h:Manifest>{item}</h:Manifest>{scope('PROCESSID', 'billing')}<h:Password>{SECRET}</h:Password>"

    [document] = documents_in(sbdh(ubl(), more=more))

    header = document.group.interchange.header
    assert "StandardBusinessDocumentHeader/BusinessScope/Scope/InstanceIdentifier=billing" in header
    assert SECRET not in repr(document)
    assert ["cid:scan" in issue.message for issue in document.envelope_issues] == [True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sbdh(""), "holds 0"),
        (sbdh(cii() * 2), "holds 2"),
        (xhe(ubl(), "JVBERi0="), "holds 2"),
        (xhe("JVBERi0="), "not plain XML"),
        (sbdh('<BinaryContent xmlns="http://peppol.eu/xsd/ticc/envelope/1.0">AA==</BinaryContent>'), "not plain XML"),
        (sbdh(xhe(ubl())), "another envelope"),
        (sbdh(cxml().partition("\n")[2]), "another envelope"),
        (sbdh(ubl(), more="<a>1</a>" * 1001), "1,000 values"),
    ],
    ids=range(8),
)
def test_an_envelope_without_exactly_one_plain_document_is_refused(text, cause):
    assert cause in refusal(text)


def test_zugferd_1_is_cii_and_its_parties_are_not_taken_for_the_sender():
    [document] = documents_in(zugferd_1("false"))

    assert (document.standard, document.type) == ("cii", "CrossIndustryDocument")
    assert (document.group.sender, document.group.receiver) == ("7300010000001", "B1")
    assert document.group.interchange.sender is None


@pytest.mark.parametrize("root", ["SelfBilledInvoice", "SelfBilledCreditNote", "DebitNote"])
def test_every_ubl_root_is_ubl(root):
    [document] = documents_in(ubl(root))

    assert (document.standard, document.type) == ("ubl", root)


@pytest.mark.parametrize(
    ("text", "test"),
    [
        *(
            (write(word), word not in ("false", "0"))
            for write in (cii_saying, zugferd_1)
            for word in ("true", " 1 ", "false", "0")
        ),
        (sbdh(cii_saying("true")), True),
        (sbdh(ubl(), more=scope("MESSAGE_STATUS", "Test")), True),
        (sbdh(ubl(), more=scope("TESTINDICATOR", "true")), True),
        (sbdh(ubl(), more=scope("TESTINDICATOR", "false")), False),
        ('<FreightBill test="true"/>', True),
        ("<FreightBill><TestIndicator>Y</TestIndicator></FreightBill>", True),
        ("<FreightBill><Test>moisture</Test><Mode>T</Mode></FreightBill>", False),
        (json.dumps(bill(isTest=True)), True),
        (json.dumps(bill(is_test=False, mode="T", environment="production")), False),
        (json.dumps({"livemode": False, "data": bill()}), True),
        (json.dumps({"environment": "Sandbox", "payload": ubl()}), True),
    ],
    ids=range(19),
)
def test_a_test_is_known_in_every_syntax_that_can_say_so(text, test):
    [document] = documents_in(text)

    assert document.group.interchange.test is test


async def test_an_envelope_speaks_only_for_its_own_connection_and_makes_no_second_bill(unattended):
    routes = [{"document": "*", "action": "audit"}]
    unattended.reconfigure(
        organization={"name": "Us", "ids": [{"qualifier": "ZZ", "id": "US"}, {"qualifier": "0192", "id": "987654325"}]},
        partners={"abcd": partner("0088/7300010000001", routes=routes), "efgh": partner("0088/2", routes=routes)},
    )
    texts = [
        ubl(),
        sbdh(ubl()),
        sbdh(ubl(number="B"), sender="0088:2"),
        sbdh(ubl(number="C"), sender="0088:3"),
        sbdh(ubl(number="D"), receiver="0192:1"),
    ]

    found = [document for text in texts for document in await unattended.deliver(text.encode())]

    assert [document.cause or document.status for document in found] == [
        *("accepted", "duplicate", "sender_not_allowed", "unknown_sender", "wrong_receiver")
    ]

"""Faults that other AS2 products have had in public, one test each.

Those that need a running site (a MIC mismatch, Content-Length, and retries) are in end_to_end/test_as2_*.py.
"""

from base64 import b64decode
from dataclasses import replace

import pytest
from asn1crypto import cms

from crossdock.as2 import ber, compression, mdn, mime, signatures
from crossdock.as2.algorithms import DIGESTS, RSA
from crossdock.as2.errors import As2Error
from crossdock.as2.headers import MdnRequest
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from tests.as2.parties import NOW, PAYLOAD, key, opened, wrapped


def signature_of(message):
    return mime.parse(message.parts()[1])


def answer_to(message):
    return mdn.write(message, opened(message).mic, key("SHIPPER"), NOW)


def their_mdn(*lines):
    """Signed by ABCD, with these fields and no others."""
    notification = Entity({"Content-Type": mdn.NOTIFICATION}, "\r\n".join(lines).encode())
    signed, _ = signatures.sign(mime.multipart(mdn.REPORT, bytes(notification)), key("ABCD"), "sha256", NOW)
    return mdn.read(signed, [key("ABCD").certificate], NOW)


def test_the_mic_covers_what_was_signed_on_either_side_of_compression():
    message, [mic] = wrapped(compress=True, recipient=None)
    assert b"compressed-data" in message.parts()[0]
    assert opened(message).mic == mic == Mic.of(message.parts()[0], "sha256")
    inner = wrapped(recipient=None).message
    outer = mime.leaf("application/x-pkcs7-mime", compression.compress(bytes(inner)))
    assert opened(outer).mic == Mic.of(inner.parts()[0], "sha256")


def test_a_signed_receipt_with_no_mic_is_no_success_unless_it_is_a_warning():
    def check(disposition):
        receipt = their_mdn("Original-Message-ID: <1@a>", f"Disposition: automatic-action/MDN-sent; {disposition}")
        mdn.check(receipt, "<1@a>", [Mic.of(b"", "sha1")], signed=True, needs_mic=True)

    check("processed/Warning: duplicate-document")
    with pytest.raises(mdn.MicError, match="no MIC"):
        check("processed")


@pytest.mark.parametrize("signed_as", [b"A~\nB~\n", b"A~\r\nB~\r\n"])
def test_a_text_file_with_bare_line_feeds_verifies_either_way_and_is_delivered_as_it_came(signed_as):
    message, mic = signatures.sign(Entity({"Content-Type": "text/plain"}, signed_as), key("ABCD"), "sha256", NOW)
    found = opened(replace(message, body=message.body.replace(signed_as, b"A~\nB~\n")))
    assert (found.payload, found.mic) == (b"A~\nB~\n", mic)


def test_a_binary_part_is_never_rewritten():
    payload = bytes(range(256)) + b"\r\r\n\n\r"
    assert opened(wrapped(payload).message).payload == payload
    message = wrapped(b"A~\r\nB~", recipient=None).message
    with pytest.raises(As2Error, match="not what was signed"):
        opened(replace(message, body=message.body.replace(b"A~\r\nB~", b"A~\nB~")))


@pytest.mark.parametrize("base64", [False, True])
def test_our_signature_part_is_base64_however_the_payload_is_sent(base64):
    part = signature_of(wrapped(recipient=None, base64=base64).message)
    assert part.encoding == "base64"
    assert cms.ContentInfo.load(b64decode(part.body))["content_type"].native == "signed_data"


def test_the_encoding_that_we_declare_is_the_one_applied():
    outer = wrapped(base64=True).message
    assert (outer.encoding, outer.body[0]) == ("binary", ber.SEQUENCE)
    inner = mime.parse(wrapped(base64=True, recipient=None).message.parts()[0])
    assert (inner.encoding, b64decode(inner.body)) == ("base64", PAYLOAD)


@pytest.mark.parametrize("spelling", ["sha1", "sha-1", "SHA1", "SHA-256"])
def test_a_digest_is_spelt_as_the_partner_spells_it(spelling):
    message = wrapped(micalg=spelling, recipient=None, mdn=MdnRequest(True, True, (spelling,))).message
    answer = answer_to(message)
    assert message.parameter("Content-Type", "micalg") == answer.parameter("Content-Type", "micalg") == spelling
    assert f"=, {spelling}\r\n".encode() in answer.body


def test_a_signature_may_be_labelled_hash_with_rsa_and_sent_as_undeclared_binary():
    message = wrapped(recipient=None).message
    before, _, after = signature_of(message).decoded().rpartition(ber.oid(RSA))
    relabelled = before + ber.oid(DIGESTS["sha256"].with_rsa) + after
    part = Entity({"Content-Type": "application/x-pkcs7-signature"}, relabelled)
    assert opened(mime.multipart("multipart/signed", message.parts()[0], bytes(part))).payload == PAYLOAD


def test_the_declared_key_transport_is_followed(openssl):
    oaep = "-keyopt rsa_padding_mode:oaep -keyopt rsa_oaep_md:sha256 -keyopt rsa_mgf1_md:sha1"
    sealed = openssl(f"cms -encrypt -binary -aes256 -recip SHIPPER.pem {oaep}", bytes(wrapped(recipient=None).message))
    assert opened(mime.parse(sealed)).payload == PAYLOAD


@pytest.mark.parametrize(("on", "names"), [(True, ["content_type", "signing_time", "message_digest"]), (False, [])])
def test_signed_attributes_are_minimal_or_absent(on, names):
    message = wrapped(recipient=None, signed_attributes=on).message
    [signer] = cms.ContentInfo.load(signature_of(message).decoded())["content"]["signer_infos"].native
    assert [attribute["type"] for attribute in signer["signed_attrs"] or ()] == names
    assert opened(message).payload == PAYLOAD


def test_our_headers_are_never_folded_and_theirs_may_be():
    message = wrapped(recipient=None, filename="a very long name\r\n " * 20).message
    assert all(value.isprintable() for one in (message, answer_to(message)) for value in one.headers.values())
    assert b"\r\n " not in message.body
    assert opened(mime.parse(bytes(message).replace(b"; boundary", b";\r\n\tboundary"))).payload == PAYLOAD


@pytest.mark.parametrize("message_id", ["1@abcd", "<1@abcd>"])
def test_a_message_id_is_echoed_exactly_and_matched_loosely(message_id):
    message, mics = wrapped(message_id=message_id)
    receipt = mdn.read(answer_to(message), [key("SHIPPER").certificate], NOW)
    assert receipt.original_id == message_id
    mdn.check(receipt, "<<1@abcd>>", mics, signed=True, needs_mic=True)
    with pytest.raises(As2Error, match="another message"):
        mdn.check(receipt, "<2@abcd>", mics, signed=True, needs_mic=True)


def test_an_mdn_needs_no_recipient_and_no_message_id_of_its_own():
    receipt = their_mdn("original-message-id: 1@a", "DISPOSITION: Automatic-action/mdn-sent-automatically;processed")
    assert (receipt.original_id, receipt.is_positive) == ("1@a", True)


@pytest.mark.parametrize(
    ("options", "micalgs"),
    [
        ("signed-receipt-protocol=optional, pkcs7-signature", ()),
        (
            "signed-receipt-micalg=optional,sha-256,sha1;Signed-Receipt-Protocol=required,PKCS7-signature;",
            ("sha-256", "sha1"),
        ),
    ],
)
def test_receipt_options_are_read_by_name(options, micalgs):
    assert MdnRequest.of(Entity({"Disposition-Notification-Options": options}, b"")) == MdnRequest(True, True, micalgs)


def test_only_parameters_are_quoted_in_a_content_type():
    content_type = answer_to(wrapped().message).get("Content-Type")
    assert content_type.startswith('multipart/signed; protocol="application/pkcs7-signature"; micalg=sha-256; ')


@pytest.mark.parametrize(("name", "written"), [("bill-1.edi", "bill-1.edi"), ('a "b".edi', r'"a \"b\".edi"')])
def test_a_file_name_is_quoted_only_when_it_must_be(name, written):
    message = wrapped(filename=name, recipient=None).message
    assert f"filename={written}\r\n".encode() in message.body
    assert opened(message).filename == name

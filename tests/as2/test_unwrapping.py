from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossdock.as2 import ber, compression, encryption, mdn, mime, signatures
from crossdock.as2.algorithms import SIGNED_DATA
from crossdock.as2.errors import As2Error, Disposition
from crossdock.as2.headers import Addressing
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from tests.as2.parties import NOW, PAYLOAD, key, opened, wrapped

CMS = "application/pkcs7-mime"
CONTENT = mime.leaf("application/edi-x12", PAYLOAD)


def refusal(message, **policy):
    with pytest.raises(As2Error) as raised:
        opened(message, **policy)
    return raised.value


def signed(entity):
    return signatures.sign(entity, key("ABCD"), "sha256", NOW)[0]


def compressed(entity):
    return mime.leaf(CMS, compression.compress(bytes(entity)))


def encrypted(entity):
    return mime.leaf(CMS, encryption.encrypt(bytes(entity), key("SHIPPER").certificate, "aes128-cbc"))


@pytest.mark.parametrize(("sign", "encrypt", "compress", "base64"), list(product([False, True], repeat=4)))
def test_every_combination_of_layers_gives_back_the_payload_and_a_mic_that_the_sender_expects(
    sign, encrypt, compress, base64
):
    off = {name: None for name, on in (("signer", sign), ("recipient", encrypt)) if not on}
    message, mics = wrapped(compress=compress, base64=base64, **off)
    found = opened(message, require_signature=False)
    assert (found.payload, found.filename, found.content_type) == (PAYLOAD, "bill.edi", "application/edi-x12")
    assert found.mic in mics
    assert len(found.layers) == sign + encrypt + compress


@given(st.binary() | st.lists(st.sampled_from([b"\r", b"\n", b"--", b"a"])).map(b"".join))
def test_any_bytes_survive_signing(payload):
    assert opened(wrapped(payload, recipient=None).message).payload == payload


@given(st.data())
def test_a_damaged_message_is_refused_or_unchanged_and_never_crashes(data):
    how = data.draw(st.sampled_from([{}, {"recipient": None}, {"cipher": "aes128-gcm", "oaep": True}]))
    message = wrapped(compress=True, **how).message
    body = bytearray(message.body)
    body[data.draw(st.integers(0, 700))] ^= data.draw(st.integers(1, 255))
    try:
        assert opened(replace(message, body=bytes(body))).payload == PAYLOAD
    except As2Error as error:
        assert error.disposition.startswith("processed/error")  # noqa: PT017


def test_a_signature_is_required_by_default_and_encryption_on_request():
    plain, clear = wrapped(signer=None, recipient=None).message, wrapped(recipient=None).message
    assert refusal(plain).disposition == Disposition.INSUFFICIENT_SECURITY
    assert refusal(clear, require_encryption=True).disposition == Disposition.INSUFFICIENT_SECURITY


def test_altered_content_fails_the_integrity_check():
    message = signed(CONTENT)
    altered = replace(message, body=message.body.replace(b"210", b"810", 1))
    assert refusal(altered).disposition == Disposition.INTEGRITY_CHECK_FAILED


def test_the_certificate_inside_a_signature_is_not_trusted_even_where_none_is_required():
    error = refusal(wrapped(signer=key("stranger"), recipient=None).message, require_signature=False)
    assert error.disposition == Disposition.AUTHENTICATION_FAILED
    assert "Common Name: stranger" in str(error)


@pytest.mark.parametrize("age", [400, -30])
def test_a_certificate_outside_its_window_fails_closed(age):
    signer = key("ABCD", age)
    message = wrapped(signer=signer, recipient=None).message
    assert "valid only from" in str(refusal(message, certificates=[signer.certificate]))


def test_any_of_our_keys_decrypts_and_any_of_their_certificates_verifies():
    trusted = [key("stranger").certificate, key("ABCD").certificate]
    assert opened(wrapped().message, keys=[key("stranger"), key("SHIPPER")], certificates=trusted).payload == PAYLOAD


def test_a_sender_cannot_tell_failures_under_encryption_apart():
    good = wrapped().message
    flipped = [good.body[:at] + bytes([good.body[at] ^ 1]) + good.body[at + 1 :] for at in (200, 600, -17)]
    messages = [
        *(replace(good, body=body) for body in flipped),
        wrapped(signer=None).message,
        wrapped(signer=key("stranger")).message,
        wrapped(recipient=key("stranger").certificate).message,
        encrypted(mime.leaf(CMS, b"not CMS")),
    ]
    errors = [refusal(message) for message in messages]
    assert len({(error.disposition, error.public) for error in errors}) == 1
    assert len({str(error) for error in errors}) >= 5


def test_signed_attributes_cannot_be_passed_off_as_content():
    _, signed_data = ber.content_info(mime.parse(signed(CONTENT).parts()[1]).decoded(), 64)
    *fields, signers = signed_data.items
    signer = signers.items[0]
    stripped = ber.sequence(*(bytes(item.encoded) for item in signer.without(ber.TAGGED_0)))
    forged = ber.write_content_info(SIGNED_DATA, *(bytes(one.encoded) for one in fields), ber.write(ber.SET, stripped))
    content = b"\x31" + signer.items[3].encoded[1:]
    message = mime.multipart("multipart/signed", content, bytes(mime.leaf("application/pkcs7-signature", forged)))
    assert refusal(message).disposition == Disposition.AUTHENTICATION_FAILED


def test_inflation_nesting_and_repeated_layers_are_bounded():
    bomb = compressed(mime.leaf("text/plain", bytes(5_000_000)))
    assert "limits.delivery_bytes" in str(refusal(bomb, most_bytes=1000))
    assert "limits.nesting" in str(refusal(mime.leaf(CMS, b"\x30\x80" * 100_000)))
    assert "too many pieces" in str(refusal(mime.leaf(CMS, b"\x30\x80" + b"\x04\x00" * 100_000)))
    assert "does not allow" in str(refusal(compressed(signed(compressed(CONTENT)))))
    assert "does not allow" in str(refusal(signed(encrypted(CONTENT))))


def test_several_attachments_are_one_payload_that_names_its_boundary():
    several = mime.multipart("multipart/related", bytes(CONTENT), bytes(CONTENT))
    assert opened(encrypted(signed(several))).payload == bytes(several)
    plain = opened(several, require_signature=False)
    assert (plain.payload, plain.mic) == (bytes(several), Mic.of(several.body, "sha1"))


def test_an_unsigned_message_takes_the_first_digest_asked_for_or_else_sha1():
    options = {"Disposition-Notification-Options": "signed-receipt-micalg=optional, md5, SHA_384, sha1"}
    assert opened(Entity(options, PAYLOAD), require_signature=False).mic == Mic.of(PAYLOAD, "sha384")
    assert opened(Entity({}, PAYLOAD), require_signature=False).mic == Mic.of(PAYLOAD, "sha1")


@pytest.mark.parametrize(
    ("options", "disposition"),
    [
        ("signed-receipt-protocol=required, pgp-signature", Disposition.UNSUPPORTED_FORMAT),
        ("signed-receipt-micalg=required, md5", Disposition.UNSUPPORTED_MIC),
    ],
)
def test_a_receipt_that_cannot_be_given_fails_the_message(options, disposition):
    assert refusal(Entity({"Disposition-Notification-Options": options}, PAYLOAD)).disposition == disposition


def test_quoted_names_are_swapped_and_quoted_again_in_the_mdn():
    message = Entity({"as2-from": r'"A \"B\" \\ C"', "AS2-TO": "SHIPPER", "message-id": "<1@b>"}, b"")
    assert Addressing.of(message).sender == 'A "B" \\ C'
    answer = mdn.write(message, Mic.of(b"", "sha1"), None, NOW)
    assert (answer.get("AS2-From"), answer.get("AS2-To")) == ("SHIPPER", message.get("AS2-From"))


@pytest.mark.parametrize("message_id", ["", "<>", "<a>\r\nX-Injected: 1", "<é@b>"])
def test_a_message_id_that_cannot_be_echoed_is_refused(message_id):
    with pytest.raises(As2Error, match="Message-ID"):
        Addressing.of(Entity({"AS2-From": "A", "AS2-To": "B", "Message-ID": message_id}, b""))

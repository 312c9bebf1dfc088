"""Where other products depart from the RFCs."""

from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import ValidationError

from crossdock.as2 import ber, mdn, mime, signatures
from crossdock.as2.algorithms import ENVELOPED_DATA
from crossdock.as2.errors import As2Error
from crossdock.as2.headers import MdnRequest
from crossdock.as2.mic import Mic
from crossdock.config.as2 import OutboundAs2
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.upkeep.going_back import require_known_as2_settings
from tests.as2.parties import NOW, PAYLOAD, key, opened, sections, wrapped
from tests.harness import base_config

SHA1_FIRST = MdnRequest(wanted=True, signed=True, micalgs=("SHA1", "sha-256"))


def test_gcm_as_enveloped_data_has_its_tag_after_the_ciphertext():
    message = wrapped(signer=None, mime_headers=False, cipher="aes128-gcm", gcm_enveloped=True).message

    kind, envelope = ber.content_info(message.body, nesting=16)
    _, recipients, encrypted = envelope.items
    _, algorithm, sealed = encrypted.items
    secret = key("SHIPPER").private_key.decrypt(recipients.items[0].items[-1].octets, PKCS1v15())
    assert kind == ENVELOPED_DATA
    assert AESGCM(secret).decrypt(algorithm.items[1].items[0].octets, sealed.octets, None) == PAYLOAD


@pytest.mark.parametrize("size", [0, 1, 300_000])
def test_gcm_as_enveloped_data_is_opened_unless_it_was_altered(size):
    message = wrapped(b"x" * size, signer=None, cipher="aes256-gcm", gcm_enveloped=True).message
    assert opened(message, require_signature=False).payload == b"x" * size

    for place in (-1, -17):
        body = bytearray(message.body)
        body[place] ^= 1
        with pytest.raises(As2Error, match="damaged or altered"):
            opened(replace(message, body=bytes(body)), require_signature=False)


@pytest.mark.parametrize("other", [{}, {"sign": False, "compress": True}, {"sign": False, "encrypt": False}])
def test_mime_headers_cannot_be_left_off_a_message_that_needs_them(other):
    with pytest.raises(ValidationError, match="encrypted and nothing else"):
        OutboundAs2.model_validate({"type": "as2", "url": "http://127.0.0.1/", "mime_headers": False, **other})


@pytest.mark.parametrize(("as_requested", "digest", "spelling"), [(False, "sha256", "sha-256"), (True, "sha1", "SHA1")])
def test_the_mic_has_the_signatures_digest_or_the_first_that_is_requested(as_requested, digest, spelling):
    message = wrapped(recipient=None, mdn=SHA1_FIRST).message
    expected = Mic.of(signatures.parts_of(message)[0], digest)

    answer = mdn.write(message, opened(message, mic_as_requested=as_requested).mic, None, NOW)

    assert f"Received-Content-MIC: {expected.spelt(spelling)}\r\n".encode() in answer.body


def test_a_requested_mic_covers_the_line_ends_that_were_signed():
    content = mime.Entity({"Content-Type": "text/plain", "Content-Transfer-Encoding": "8bit"}, b"one\r\ntwo")
    signed, _ = signatures.sign(content, key("ABCD"), "sha-256", NOW)
    message = mime.Entity({**SHA1_FIRST.headers("ABCD"), **signed.headers}, signed.body.replace(b"one\r", b"one"))

    assert opened(message, mic_as_requested=True).mic == Mic.of(bytes(content), "sha1")


def test_a_backup_for_the_first_release_names_a_setting_that_it_lacks(tmp_path):
    written = base_config() | sections(tmp_path, {"mic_digest": "requested"})

    with pytest.raises(CrossdockError, match="format 1 has no `mic_digest`: take it out of abcd"):
        require_known_as2_settings(Config.model_validate(written, context={"root": tmp_path}), 1)

"""Messages that `openssl cms` builds alone, and ours as it reads them."""

import codecs
from base64 import b64encode

import pytest

from crossdock.as2 import mime
from crossdock.as2.algorithms import CIPHERS
from crossdock.as2.credentials import CredentialError, read_certificates, read_keys
from crossdock.as2.errors import As2Error
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import Policy, unwrap
from tests.as2.parties import PAYLOAD, key, opened, wrapped

CONTENT = b"Content-Type: application/edi-x12\r\n\r\n" + PAYLOAD * 500
SIGN = "cms -sign -binary -crlfeol -signer ABCD.pem"
OAEP = "-keyopt rsa_padding_mode:oaep"


def enveloped(data):
    return Entity({"Content-Type": "application/pkcs7-mime"}, data)


@pytest.mark.parametrize("form", ["", "-stream", "-stream -keyid", OAEP, f"-stream {OAEP} -keyopt rsa_oaep_md:sha256"])
@pytest.mark.parametrize("cipher", ["des3", "aes128", "aes192", "aes256", "aes-128-gcm", "aes-256-gcm"])
def test_every_cipher_key_transport_and_encoding_opens(openssl, cipher, form):
    sealed = openssl(f"cms -encrypt -binary -outform DER -{cipher} -recip SHIPPER.pem {form}", openssl(SIGN, CONTENT))
    found = opened(enveloped(sealed))
    assert (found.payload, found.mic) == (PAYLOAD * 500, Mic.of(CONTENT, "sha256"))


@pytest.mark.parametrize("form", ["", "-noattr", "-keyid", "-nocerts", "-stream", "-keyopt rsa_padding_mode:pss"])
@pytest.mark.parametrize("digest", ["sha1", "sha224", "sha256", "sha384", "sha512"])
def test_every_kind_of_signature_verifies(openssl, digest, form):
    assert opened(mime.parse(openssl(f"{SIGN} -md {digest} {form}", CONTENT))).mic == Mic.of(CONTENT, digest)


def test_an_elliptic_curve_signature_verifies(openssl):
    openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ec -keyout ec.key -out ec.crt")
    [theirs] = read_certificates((openssl.folder / "ec.crt").read_bytes())
    signed = mime.parse(openssl("cms -sign -binary -signer ec.crt -inkey ec.key", CONTENT))
    assert unwrap(signed, Policy(certificates=[theirs]), theirs.not_before).payload == PAYLOAD * 500


def test_base64_at_the_http_level_and_a_second_recipient_are_no_obstacle(openssl):
    message = mime.parse(openssl("cms -encrypt -binary -aes256 ABCD.pem SHIPPER.pem", openssl(SIGN, CONTENT)))
    assert message.encoding == "base64"
    assert opened(message).payload == PAYLOAD * 500


def test_md5_is_refused_by_name(openssl):
    with pytest.raises(As2Error, match="we take SHA-1 or SHA-2"):
        opened(mime.parse(openssl(f"{SIGN} -md md5", CONTENT)))


@pytest.mark.parametrize("data", [PAYLOAD, b"UNA:+.? '\r\n\r\nUNB+UNOA:1'"])
def test_encrypted_content_with_no_mime_header_is_the_payload(openssl, data):
    sealed = openssl("cms -encrypt -binary -outform DER -aes256 SHIPPER.pem", data)
    assert opened(enveloped(sealed), require_signature=False).payload == data


@pytest.mark.parametrize("oaep", [False, True])
@pytest.mark.parametrize("cipher", CIPHERS)
def test_openssl_decrypts_and_verifies_what_we_send(openssl, cipher, oaep):
    message, [mic] = wrapped(cipher=cipher, oaep=oaep, signed_attributes=oaep)
    signed = openssl("cms -decrypt -binary -inform DER -recip SHIPPER.pem", message.body)
    content, signature = mime.parse(signed).parts()
    (openssl.folder / "content").write_bytes(content)
    verify = "cms -verify -binary -inform DER -noverify -nointern -certfile ABCD.pem -content content"
    assert Mic.of(openssl(verify, mime.parse(signature).decoded()), "sha256") == mic
    assert content.endswith(b"\r\n\r\n" + PAYLOAD)


def test_a_certificate_reads_the_same_in_every_form_that_partners_send(openssl):
    certificate = key("ABCD").certificate
    forms = [
        certificate.der,
        b64encode(certificate.der),
        codecs.BOM_UTF8 + b"subject=ABCD\r\n" + certificate.pem.replace(b"\n", b"\r\n") + b"\r\n\r\n",
        certificate.pem.decode().encode("utf-16"),
        certificate.pem.replace(b"\n", b" "),
        openssl("crl2pkcs7 -nocrl -certfile ABCD.pem"),
        openssl("crl2pkcs7 -nocrl -certfile ABCD.pem -outform DER"),
        openssl("pkcs12 -export -in ABCD.pem -passout pass:"),
        openssl("pkcs12 -export -nokeys -in ABCD.pem -passout pass:"),
    ]
    for form in forms:
        assert read_certificates(form) == [certificate]


def test_a_p12_needs_its_password(openssl):
    bundle = openssl("pkcs12 -export -in SHIPPER.pem -passout pass:sesame")
    assert read_keys(bundle, b"sesame") == [key("SHIPPER")]
    with pytest.raises(CredentialError, match="password"):
        read_keys(bundle, b"wrong")


def test_the_authority_in_a_chain_is_not_taken_for_the_partner(openssl):
    authority = "-addext basicConstraints=critical,CA:TRUE -keyout ca.key -out ca.crt"
    openssl(f"req -x509 -newkey rsa:2048 -nodes -subj /CN=authority {authority}")
    request = openssl("req -new -key ABCD.pem -subj /CN=leaf")
    openssl("x509 -req -CA ca.crt -CAkey ca.key -set_serial -5 -out leaf.crt", request)
    [leaf] = read_certificates(openssl("crl2pkcs7 -nocrl -certfile ca.crt -certfile leaf.crt"))
    assert (leaf.subject, leaf.serial) == ("Common Name: leaf", -5)

import pytest

from crossdock.as2.credentials import CredentialError, read_certificates
from crossdock.config.loading import load_config
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from tests.as2.parties import NOW, key, sections
from tests.command import crossdock
from tests.harness import base_config, json_lines, partner, write_config


@pytest.fixture
def root(tmp_path):
    write_config(tmp_path, base_config() | sections(tmp_path))
    return tmp_path


def certs(root, *arguments):
    return crossdock("certs", *arguments, "--site", root)


def test_our_key_is_rotated_in_three_steps(root):
    old = key("SHIPPER").certificate
    certs(root, "new", "--days", 30)
    _, new = certificates.our_keys(load_config(root))
    assert (root / "keys/as2.pem").stat().st_mode & 0o777 == 0o600
    assert certs(root, "export").stdout == old.pem
    certs(root, "use", new.certificate.fingerprint[:8])
    assert read_certificates(certs(root, "export", "--format", "der").stdout) == [new.certificate]
    certs(root, "remove", old.fingerprint)
    assert b"our only key" in certs(root, "remove", new.certificate.fingerprint).stderr
    assert certificates.our_keys(load_config(root)) == [new]


def test_the_next_key_signs_when_one_expires_and_none_does_when_all_have(root):
    config = load_config(root)
    certificates.save(root / "keys/as2.pem", [key("ABCD", 400), key("SHIPPER")])
    assert certificates.signing_key(config, NOW) == key("SHIPPER")
    certificates.save(root / "keys/as2.pem", [key("ABCD", 400)])
    with pytest.raises(CredentialError, match="none of our AS2 keys is valid"):
        certificates.signing_key(config, NOW)


def test_a_file_is_parsed_again_only_when_it_changes(root):
    path = root / "keys/abcd.crt"
    assert certificates.certificates_in(path)[0] is certificates.certificates_in(path)[0]
    path.write_bytes(key("stranger").certificate.der)
    assert certificates.certificates_in(path) == (key("stranger").certificate,)


def test_the_list_shows_what_is_missing_or_expired(root):
    (root / "keys/as2.pem").unlink()
    certificates.save(root / "keys/abcd.crt", [key("ABCD", 400).certificate, key("ABCD").certificate])
    done = certs(root, "list", "--json")
    states = [(one["partner"], one["state"]) for one in json_lines(done)]
    assert (done.returncode, states) == (1, [(None, "unusable"), ("abcd", "expired"), ("abcd", "valid")])
    assert certs(root, "list", "--partner", "abcd").returncode == 0


def test_an_import_keeps_no_private_key_of_a_partner_and_changes_nothing_on_bad_input(root):
    (root / "theirs.pem").write_bytes(key("stranger").pem)
    assert b"no certificate" in certs(root, "import", root / "crossdock.yaml", "--partner", "abcd").stderr
    for _ in range(2):
        certs(root, "import", root / "theirs.pem", "--partner", "abcd")
    assert (root / "keys/abcd.crt").read_bytes() == key("ABCD").certificate.pem + key("stranger").certificate.pem


def test_an_import_never_lets_a_certificate_speak_for_another_partner(root):
    settings = base_config() | sections(root)
    settings["partners"]["wxyz"] = partner("02/WXYZ", inbound={"as2": {"id": "W", "certificates": "keys/abcd.crt"}})
    write_config(root, settings)
    assert b"serves wxyz too" in certs(root, "import", root / "keys/as2.pem", "--partner", "abcd").stderr


@pytest.mark.parametrize(("outbound", "problem"), [({}, "AS2 `id`"), ({"id": "ABCD"}, "`certificates`")])
def test_an_outbound_that_could_never_send_is_a_configuration_error(root, outbound, problem):
    abcd = partner(outbound={"type": "as2", "url": "http://127.0.0.1:9", **outbound})
    write_config(root, base_config() | sections(root) | {"partners": {"abcd": abcd}})
    with pytest.raises(CrossdockError, match=problem):
        load_config(root)

"""Messages and MDNs recorded from other products, as a bundle would hold them."""

import json

import pytest

from crossdock.as2.credentials import read_keys
from crossdock.as2.unwrapping import Policy, unwrap
from crossdock.proof import messages
from crossdock.proof.messages import Folder, Receipt
from tests.as2.test_captures import load
from tests.proof.checking import succeeds


@pytest.fixture(scope="module")
def cases(samples):
    folder = samples / "as2-captures"
    return [(case, *load(folder, case)) for case in json.loads((folder / "expected.json").read_text())]


def passes(folder, place):
    for name, data in folder.files.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(data)
    return folder.steps and succeeds(place, *folder.steps)


def test_openssl_verifies_every_signed_message_down_to_its_payload(cases, samples, tmp_path):
    signed = [one for one in cases if "mdn" not in one[0] and one[2]]
    keys = {None: []}
    for number, (case, message, trusted, at) in enumerate(signed):
        if case["key"] not in keys:
            path = samples / "as2-captures" / case["key"]
            keys[case["key"]] = read_keys(b"".join(file.read_bytes() for file in path.parent.glob(f"{path.stem}.*")))
        opened = unwrap(message, Policy(keys=keys[case["key"]], certificates=trusted), at)
        head, body, signature, signer = opened.evidence
        content = messages.form_with(opened.mic, head + (opened.payload if body is None else body))
        folder = Folder(files={"payload": opened.payload, "content": content})
        messages.add_signature(folder, signature, signer)
        messages.add_unpacking(folder)

        assert passes(folder, tmp_path / str(number)), case["file"]
        assert not folder.lacks, case["file"]
    assert len(signed) > 10


def test_openssl_verifies_every_signed_mdn(cases, tmp_path):
    signed = [one for one in cases if "mdn" in one[0] and one[2]]
    for number, (case, message, trusted, _) in enumerate(signed):
        folder = Folder()
        messages.add_receipts(folder, [Receipt(message, trusted)])

        assert passes(folder, tmp_path / str(number)), case["file"]
    assert signed

"""Messages and MDNs recorded from other products. They are opened in process, and no host in them is contacted."""

import json
import re
from hashlib import sha256

import pytest

from crossdock.as2 import mdn, mime
from crossdock.as2.credentials import read_certificates, read_keys
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import Policy, unwrap
from tests.as2.parties import NOW


@pytest.fixture(scope="module")
def captures(samples):
    folder = samples / "as2-captures"
    return folder, json.loads((folder / "expected.json").read_text())


def load(folder, case):
    raw = (folder / case["file"]).read_bytes()
    if case["file"].endswith(".pkcs7"):
        message = Entity({"Content-Type": "application/pkcs7-mime; smime-type=enveloped-data"}, raw)
    else:
        head, body = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)
        message = Entity(mime.fields(head), body)
    trusted = read_certificates((folder / case["cert"]).read_bytes()) if case["cert"] else []
    return message, trusted, trusted[0].not_before if trusted else NOW


def test_every_message_opens_to_its_payload_and_mic(captures):
    folder, cases = captures
    messages, keys = [case for case in cases if "mdn" not in case], {None: []}
    for case in messages:
        if case["key"] not in keys:
            path = folder / case["key"]
            keys[case["key"]] = read_keys(b"".join(file.read_bytes() for file in path.parent.glob(f"{path.stem}.*")))
        message, trusted, at = load(folder, case)
        policy = Policy(keys=keys[case["key"]], certificates=trusted, require_signature=bool(trusted))
        opened = unwrap(message, policy, at)
        found = (sha256(opened.payload).hexdigest(), str(opened.mic), opened.content_type, len(opened.layers))
        assert found == (case["payload_sha256"], case["mic"], case["type"], len(case["layers"])), case["file"]
    assert len(messages) == 29


def test_every_mdn_reads_as_recorded(captures):
    folder, cases = captures
    receipts = [case for case in cases if "mdn" in case]
    for case in receipts:
        message, trusted, at = load(folder, case)
        found, expected = mdn.read(message, trusted, at), case["mdn"]
        assert mdn.is_mdn(message)
        assert found.original_id == expected["original-message-id"]
        assert found.disposition == expected["disposition"].partition("; ")[2]
        assert found.mic == (expected["received-content-mic"] and Mic.parse(expected["received-content-mic"]))
        assert found.signed == bool(trusted)
    assert len(receipts) == 4

import gzip
import json
import threading
from base64 import b64encode

import pytest

from tests.containers.inputs import PASSWORD, edi, with_passwords
from tests.syntax.bills import documents_in


@pytest.mark.parametrize(
    "pack",
    [
        with_passwords,
        lambda data: json.dumps({"payload": b64encode(with_passwords(data)).decode()}).encode(),
        gzip.compress,
    ],
    ids=["password", "password in base64", "container"],
)
async def test_the_original_in_a_dispatch_is_text_with_no_password(start_site, pack):
    site = await start_site(destinations=lambda url: {"audit": {"type": "webhook", "url": url, "content": "both"}})
    await site.deliver(pack(edi(1)))
    original = json.loads(site.audit.calls[0].body)["original"]
    assert original.startswith("ISA*")
    assert PASSWORD not in original
    assert documents_in(original)[0].text == documents_in(edi(1))[0].text


async def test_a_raw_store_on_another_machine_is_never_read_on_the_event_loop(start_site, monkeypatch):
    site = await start_site(destinations=lambda url: {"audit": {"type": "webhook", "url": url, "content": "both"}})
    raw, readers = site.site.raw, set()
    open_payload = raw.open
    monkeypatch.setattr(raw, "is_local", False)
    monkeypatch.setattr(raw, "open", lambda sha256: readers.add(threading.current_thread()) or open_payload(sha256))

    await site.deliver(edi(1))

    assert site.audit.calls[0].json["original"].encode() == edi(1)
    assert readers
    assert threading.current_thread() not in readers

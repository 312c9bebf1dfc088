"""pyas2lib opening each message in a folder and signing its MDN. Prints the seconds that they took."""

import sys
import time
from pathlib import Path

from pyas2lib import Message, Organization, Partner

folder = Path(sys.argv[1])
us = Organization(
    "SHIPPER", sign_key=(folder / "ours.pem").read_bytes(), decrypt_key=(folder / "ours.pem").read_bytes()
)
them = Partner("ABCD", verify_cert=(folder / "theirs.crt").read_bytes(), validate_certs=False, sign=True, encrypt=True)
messages = [path.read_bytes() for path in folder.glob("*.as2")]

began = time.perf_counter()
for message in messages:
    status, _, mdn = Message().parse(message, find_org_cb=lambda _: us, find_partner_cb=lambda _: them)
    assert status == "processed"
    assert mdn.content
sys.stdout.write(f"{time.perf_counter() - began}\n")

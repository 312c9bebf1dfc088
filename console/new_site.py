"""`crossdock init`: a site that works as it stands."""

import json
import re
from base64 import b64encode
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from secrets import token_bytes, token_urlsafe
from typing import Any

from console import editor_schemas
from crossdock.credentials.certificates import create_key
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import CONFIG_FILE, DATA, KEYS, SCHEMAS, SPECS
from crossdock.simulation.documents import freight_invoice, interchange

AS2_KEY = f"{KEYS}/as2.pem"
EXAMPLE_PARTNER = "abcd"

_PARTNERS_SPEC = """\
# yaml-language-server: $schema=../{schemas}/spec.json
# How {partner} differs from the built-in spec, which `crossdock specs {base}` prints.
extends: {base}
"""
_QUIRKS_OF_A_210 = """\
# segments:
#   B3: {07: RP ! net amount due}   # it writes 124.17 for the standard's 12417
# rules:
#   relax: [B311]                   # it leaves its SCAC out: a warning, not an error
# fields:
#   costCentre: N902(01=CA)         # a field of your own
"""


def secret_files(partner: str) -> tuple[str, str]:
    """Where its webhook secret and its SFTP password are kept."""
    return f"{KEYS}/{partner}-webhook.secret", f"{KEYS}/{partner}-sftp.password"


WEBHOOK_SECRET, SFTP_PASSWORD = secret_files(EXAMPLE_PARTNER)


def create(root: Path, name: str = "Example Shipper", identity: str = "ZZ/SHIPPER") -> None:
    if (root / CONFIG_FILE).exists():
        raise CrossdockError(f"{root / CONFIG_FILE} is there already, and is left as it is")
    if not (ours := re.fullmatch(r"(\w\w)/(\w[\w .-]{0,14})", identity, re.ASCII)):
        raise CrossdockError("write your id as in an ISA, with its qualifier, such as ZZ/SHIPPER or 01/123456789")
    (root / SCHEMAS).mkdir(parents=True, exist_ok=True)
    _write_new(root / SCHEMAS / "config.json", editor_schemas.as_text(editor_schemas.of_config()))
    _write_new(root / SCHEMAS / "spec.json", editor_schemas.as_text(editor_schemas.of_spec()))
    write_spec(root, f"{EXAMPLE_PARTNER}-210", EXAMPLE_PARTNER, "x12/210")
    (root / DATA).mkdir(mode=0o700, exist_ok=True)
    write_secrets(root, EXAMPLE_PARTNER)
    if not (root / AS2_KEY).exists():
        create_key(root / AS2_KEY, ours[2])
    _write_new(root / ".gitignore", f"/{DATA}/\n/{KEYS}/\n".encode())
    _write_new(
        root / "example-210.edi", interchange([freight_invoice("INV-1001")], receiver=identity, terminator="~\n")
    )
    values = {"NAME": name, "QUALIFIER": ours[1], "ID": ours[2]}
    _write_new(root / CONFIG_FILE, filled(files("console") / "example.yaml", values))


def filled(template: Traversable, values: dict[str, Any]) -> bytes:
    """Each @NAME gets its value as JSON, which is YAML too."""
    return re.sub(
        r"@([A-Z]+)", lambda found: json.dumps(values[found[1]], ensure_ascii=False), template.read_text()
    ).encode()


def write_secrets(root: Path, partner: str) -> None:
    (root / KEYS).mkdir(mode=0o700, exist_ok=True)
    secrets = (b"whsec_" + b64encode(token_bytes(32)), token_urlsafe(18).encode())
    for name, secret in zip(secret_files(partner), secrets, strict=True):
        _write_new(root / name, secret + b"\n", mode=0o600)


def write_spec(root: Path, name: str, partner: str, base: str, more: str = "") -> None:
    """A place for a partner's quirks, with none in it yet."""
    text = _PARTNERS_SPEC.format(schemas=SCHEMAS, partner=partner, base=base)
    (root / SPECS).mkdir(exist_ok=True)
    _write_new(root / SPECS / f"{name}.yaml", (text + (_QUIRKS_OF_A_210 if base == "x12/210" else more)).encode())


def _write_new(path: Path, content: bytes, mode: int = 0o666) -> None:
    if not path.exists():
        path.touch(mode=mode)
        path.write_bytes(content)

"""`crossdock init`: a site that works as it stands."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path
from secrets import token_bytes, token_urlsafe

from crossdock.certificates import create_key
from crossdock.errors import CrossdockError
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site_files import CONFIG_FILE, DATA, KEYS, SPECS

AS2_KEY = f"{KEYS}/as2.pem"
EXAMPLE_PARTNER = "abcd"


def secret_files(partner: str) -> tuple[str, str]:
    """Where its webhook secret and its SFTP password are kept."""
    return f"{KEYS}/{partner}-webhook.secret", f"{KEYS}/{partner}-sftp.password"


WEBHOOK_SECRET, SFTP_PASSWORD = secret_files(EXAMPLE_PARTNER)


def create(root: Path) -> None:
    if (root / CONFIG_FILE).exists():
        raise CrossdockError(f"{root / CONFIG_FILE} is there already, and is left as it is")
    (root / SPECS).mkdir(parents=True, exist_ok=True)
    (root / DATA).mkdir(mode=0o700, exist_ok=True)
    write_secrets(root, EXAMPLE_PARTNER)
    if not (root / AS2_KEY).exists():
        create_key(root / AS2_KEY, "SHIPPER")
    _write_new(root / ".gitignore", f"/{DATA}/\n/{KEYS}/\n".encode())
    _write_new(root / "example-210.edi", interchange([freight_invoice("INV-1001")], terminator="~\n"))
    _write_new(root / CONFIG_FILE, (files("console") / "example.yaml").read_bytes())


def write_secrets(root: Path, partner: str) -> None:
    (root / KEYS).mkdir(mode=0o700, exist_ok=True)
    secrets = (b"whsec_" + b64encode(token_bytes(32)), token_urlsafe(18).encode())
    for name, secret in zip(secret_files(partner), secrets, strict=True):
        _write_new(root / name, secret + b"\n", mode=0o600)


def _write_new(path: Path, content: bytes, mode: int = 0o666) -> None:
    if not path.exists():
        path.touch(mode=mode)
        path.write_bytes(content)

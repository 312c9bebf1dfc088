"""`crossdock init`: a site that works as it stands."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path
from secrets import token_bytes, token_urlsafe

from crossdock.certificates import create_key
from crossdock.errors import CrossdockError
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site_files import CONFIG_FILE, DATA, KEYS, SPECS

WEBHOOK_SECRET = f"{KEYS}/abcd-webhook.secret"
SFTP_PASSWORD = f"{KEYS}/abcd-sftp.password"
AS2_KEY = f"{KEYS}/as2.pem"


def create(root: Path) -> None:
    if (root / CONFIG_FILE).exists():
        raise CrossdockError(f"{root / CONFIG_FILE} is there already, and is left as it is")
    (root / SPECS).mkdir(parents=True, exist_ok=True)
    for private in (KEYS, DATA):
        (root / private).mkdir(mode=0o700, exist_ok=True)
    if not (root / AS2_KEY).exists():
        create_key(root / AS2_KEY, "SHIPPER")
    contents = {
        WEBHOOK_SECRET: b"whsec_" + b64encode(token_bytes(32)) + b"\n",
        SFTP_PASSWORD: token_urlsafe(18).encode() + b"\n",
        ".gitignore": f"/{DATA}/\n/{KEYS}/\n".encode(),
        "example-210.edi": interchange([freight_invoice("INV-1001")], terminator="~\n"),
        CONFIG_FILE: (files("console") / "example.yaml").read_bytes(),
    }
    for name, content in contents.items():
        if not (root / name).exists():
            (root / name).touch(mode=0o600 if name.startswith(KEYS) else 0o666)
            (root / name).write_bytes(content)

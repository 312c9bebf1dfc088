"""A bundle unpacked, and checked by the commands of the manual and of its own README."""

import re
import subprocess
from io import BytesIO
from zipfile import ZipFile

from crossdock.proof import bundles
from tests.manual import blocks

SIGNATURE, MDN_SIGNATURE, MIC, DROP_HEADERS, DECODE, INFLATE, COMPARE = blocks("docs/proof.md", "sh")[1:]


def succeeds(folder, *commands):
    return subprocess.run(["sh", "-ec", "\n".join(commands)], cwd=folder, capture_output=True).returncode == 0


def unpacked(site, name, target):
    """Gives the bundle's folder, once every command of its README has succeeded."""
    file = BytesIO()
    bundles.write(site.records.read_now(bundles.gather, site, name), file)
    ZipFile(file).extractall(target)
    root = target / f"proof-{name}"
    assert not [path for path in root.rglob("*") if path.is_file() and b"PRIVATE KEY" in path.read_bytes()]
    for path, commands in re.findall(r"in the folder (.*):\n\n((?:    .*\n)+)", (root / "README.txt").read_text()):
        assert succeeds(root / path, commands), commands
    return root


def said(root):
    return " ".join((root / "README.txt").read_text().split())


def is_proven(folder, *, compress=False, base64=False):
    unpacking = [DROP_HEADERS, *[INFLATE] * compress, *[DECODE] * base64, COMPARE]
    return succeeds(folder, SIGNATURE, MDN_SIGNATURE, MIC, *unpacking)

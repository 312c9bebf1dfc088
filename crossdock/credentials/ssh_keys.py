"""Whether an SSH key is one of those that the configuration names."""

import re
from collections.abc import Iterable
from pathlib import Path

from asyncssh import SSHKey, import_public_key

from crossdock.config.sftp import FINGERPRINT
from crossdock.errors import CrossdockError

# Anywhere in a line, so that those of known_hosts and authorized_keys serve as they are.
_OPENSSH = re.compile(r"^(?![ \t]*[#@]).*?\b((?:ssh|ecdsa|sk)-\S+ AAAA\S+)", re.MULTILINE)


def is_among(key: SSHKey, written: Iterable[str | Path]) -> bool:
    return any(
        one == key.get_fingerprint() or any(key.public_data == known.public_data for known in keys_in(one))
        for one in written
    )


def keys_in(written: str | Path) -> list[SSHKey]:
    if isinstance(written, str) and written.startswith(FINGERPRINT):
        return []
    try:
        text = written.read_text("utf-8-sig") if isinstance(written, Path) else written
        return list(map(import_public_key, _OPENSSH.findall(text) or [text]))
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not an SSH public key"
        raise CrossdockError(f"cannot use {written}: {reason}") from None

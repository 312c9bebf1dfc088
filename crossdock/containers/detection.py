"""What kind of file this is, told from how it begins."""

import re
from typing import Literal

Kind = Literal["zip", "gzip", "tar", "PDF", "MIME message"]

HEAD_BYTES = 16_000  # the headers of a MIME message may be this long
PDF = "application/pdf"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP_ENTRY, ZIP_DIRECTORY = b"PK\x03\x04", b"PK\x01\x02"

_PADDING = b" \t\r\n\0\xef\xbb\xbf"
_MULTIPART = (
    rb"(?i)(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)*?content-type:\s*+multipart/"
    rb"|--[ -~]{1,70}+\r?\n(?:[!-9;-~]++:.*+\n)*?content-[a-z-]++:"
)
_OTHER_CONTENT = rb"^[<{\[]|(?i:content-)|ISA|UN[ABGH]|\bST\W|[^\t\r\n -~]"  # which may hold a zip as its data
_UNOPENED = {
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a\x07": "RAR",
    b"\xfd7zXZ\0": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"\x1f\x9d": "compress",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}


def kind_of(head: bytes) -> Kind | None:
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    if _is_tar(head):
        return "tar"
    text = head.lstrip(_PADDING)
    if text.startswith(b"PK") and b"\0" in text[:12]:  # however its mark goes on, so that a damaged one is known
        return "zip"
    if text.startswith(b"%PDF-"):
        return "PDF"
    if ZIP_ENTRY in text and not re.search(_OTHER_CONTENT, text.partition(ZIP_ENTRY)[0]):
        return "zip"  # behind other text. As EDI, its stored members would be read and the rest lost
    return "MIME message" if b"ontent-" in text.lower() and re.match(_MULTIPART, text) else None


def unopened_kind(head: bytes) -> str | None:
    """An archive of a kind that we do not open. Parts of it could pass for a whole EDI file."""
    return next((name for mark, name in _UNOPENED.items() if head.startswith(mark)), None)


def _is_tar(head: bytes) -> bool:
    """Before POSIX a tar had no mark, but each header has always had a checksum."""
    if b"\0" not in head[:157]:
        return False
    checksum = b"%o" % (sum(head[:148]) + 8 * ord(" ") + sum(head[156:512]))
    return (
        b"\0ustar" in head[:512]
        or head.startswith(b"ustar", 257)
        or head[148:156].strip(b" \0").lstrip(b"0") == checksum
    )

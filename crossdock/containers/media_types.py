"""What a member is that holds no document. Whatever is not known to be an attachment is left to be an error."""

import re

BOOKKEEPING = "application/x-bookkeeping"  # what an operating system or a sending program leaves. It is no bill's

_BY_CONTENT = {
    re.compile(rb"\xff\xd8\xff"): "image/jpeg",
    re.compile(rb"\x89PNG"): "image/png",
    re.compile(rb"GIF8[79]a"): "image/gif",
    re.compile(rb"II[*+]\0|MM\0[*+]"): "image/tiff",
    re.compile(rb"BM.{4}\0{4}", re.DOTALL): "image/bmp",
    re.compile(rb"RIFF.{4}WEBP", re.DOTALL): "image/webp",
    re.compile(rb".{4}ftyp(?:hei[cx]|mif1)", re.DOTALL): "image/heic",
    re.compile(rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"): "application/x-ole-storage",  # as an XLS or a DOC is
    re.compile(rb"\{\\rtf"): "application/rtf",
    re.compile(rb"\0\x05\x16\x07|\0\0\0\x01Bud1"): BOOKKEEPING,  # macOS's `._` files, and .DS_Store
}
_ROOT = re.compile(rb"[\s\xef\xbb\xbf]*+(?:<[?!][^<>]*+>\s*+)*+<(?:\w+:)?(\w+)")
_BY_ROOT = {
    b"html": "text/html",
    b"svg": "image/svg+xml",
    b"stylesheet": "application/xslt+xml",
    b"schema": "application/xml",
}
_BOOKKEEPING_NAME = re.compile(r"(?i)(?:^|/)(?:thumbs\.db|desktop\.ini)$")
_MARKER_NAME = re.compile(r"(?i)(?:^|/)\.[^/]*$|\.(?:done|ok|ready|trg)$")
_NOTE_NAME = re.compile(r"(?i)(?:\.(txt|md|log|eml|html?|csv|tsv|md5|sha\d*|sig|p7s)|(?:^|/)readme)(?: \(\d+\))?$")
# What is left of an EDI file that has lost its headers, or has the NULs of UTF-16 with no mark.
_SEGMENTS = re.compile(rb"(?:(?:^|[~'\n])\s{0,2}[A-Z][A-Z0-9]{1,2}[*+|][^~'\n]*+){2}|\0")
# A document behind other text, or in a signed file or a MIME entity that was not opened, in base64 or in EBCDIC.
_WRAPPED = re.compile(
    rb'(?i:<\?xml|xmlns[:=]|<cXML|"invoice_?number"\s*:|content-transfer-encoding:\s*base64)|ISA\W0\d\W|UNB\+UNO'
    rb"|^\s*(?:SVNB|VU5[BC]|PD94|eyJ|UEsD|H4sI)[A-Za-z0-9+/]{40}|^(?:\xc9\xe2\xc1|\xe4\xd5[\xc1\xc2])"
)


def by_content(name: str, head: bytes) -> str | None:
    if _BOOKKEEPING_NAME.search(name) if head else _MARKER_NAME.search(name):
        return BOOKKEEPING
    root = _ROOT.match(head)
    known = _BY_ROOT.get(root[1].lower()) if root else None
    return known or next((kind for mark, kind in _BY_CONTENT.items() if mark.match(head)), None)


def as_note(name: str, head: bytes) -> str | None:
    """For text in which no document is found, only the name tells a readme from a garbled bill."""
    if not (head and (found := _NOTE_NAME.search(name))):
        return None
    ending = (found[1] or "").lower()
    if _WRAPPED.search(head):
        return None
    if ending in ("sig", "p7s"):
        return "application/octet-stream"
    if _SEGMENTS.search(head) and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return None
    return "text/csv" if ending == "csv" else "text/plain"

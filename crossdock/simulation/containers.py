"""Files packed as partners pack them."""

import tarfile
from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

lazy from pypdf import PdfWriter

from crossdock.as2 import mime

type Files = Mapping[str, bytes]


def zipped(files: Files, method: int = ZIP_DEFLATED) -> bytes:
    with ZipFile(packed := BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(files: Files) -> bytes:
    with tarfile.TarFile(fileobj=(packed := BytesIO()), mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, BytesIO(data))
    return packed.getvalue()


def related(files: Files) -> mime.Entity:
    """As an AS2 message carries several attachments."""
    parts = (mime.leaf("application/octet-stream", data, filename=name) for name, data in files.items())
    return mime.multipart("multipart/related", *map(bytes, parts))


def pdf(embedded: Files | None = None, *, title: str = "", password: str | None = None) -> bytes:
    writer = PdfWriter()
    writer.add_blank_page(595, 842)
    writer.add_metadata({"/Title": title})
    for name, data in (embedded or {}).items():
        writer.add_attachment(name, data)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(packed := BytesIO())
    return packed.getvalue()

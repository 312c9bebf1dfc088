"""Files packed as partners pack them."""

import tarfile
import zlib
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


def written_pdf(
    stream: bytes, catalog: bytes = b"/AF[4 0 R]", page: bytes = b"", filters: bytes = b"/FlateDecode"
) -> bytes:
    """One that a library would not write. Its object 4 names `stream` as factur-x.xml."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog,
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]%s>>" % page,
        b"<</Type/Filespec/F(factur-x.xml)/EF<</F 5 0 R>>>>",
        b"<</Type/EmbeddedFile/Filter%s/Length %d>>\nstream\n%s\nendstream" % (filters, len(stream), stream),
    ]
    data, table = b"%PDF-1.7\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(data)


def deflated_zeros(megabytes: int, wbits: int = zlib.MAX_WBITS) -> bytes:
    """The beginning of a stream that inflates to this much, made without deflating it all."""
    deflater = zlib.compressobj(wbits=wbits)
    first, more = (deflater.compress(bytes(1_000_000)) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + more * (megabytes - 1)

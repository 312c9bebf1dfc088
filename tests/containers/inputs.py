"""Containers that a library will not write."""

import zlib

from crossdock.simulation.containers import zipped
from crossdock.simulation.documents import freight_invoice, interchange

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
XLSX = zipped({"[Content_Types].xml": b"<Types/>", "_rels/.rels": b"<R/>", "xl/workbook.xml": b"<workbook/>"})
USER, PASSWORD = "ALADDIN", "SESAME99"


def edi(number):
    return interchange([freight_invoice(f"INV-{number}")], control=number)


def with_passwords(data):
    return data.replace(b"*00*          *00*          *", f"*03*{USER:10}*01*{PASSWORD:10}*".encode())


def encrypted(archive):
    """With the flag that says so on its first member."""
    data = bytearray(archive)
    data[6] |= 1
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def written_pdf(stream, catalog=b"/AF[4 0 R]", page=b"", filters=b"/FlateDecode"):
    """A PDF whose object 4 names `stream` as factur-x.xml."""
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


def deflated_zeros(megabytes, wbits=zlib.MAX_WBITS):
    """The beginning of a stream that inflates to this much, made without deflating it all."""
    deflater = zlib.compressobj(wbits=wbits)
    first, more = (deflater.compress(bytes(1_000_000)) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + more * (megabytes - 1)

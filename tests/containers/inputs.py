"""Files to put in containers."""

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

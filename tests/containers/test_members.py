import base64
import gzip
import json
import tarfile
import zlib
from base64 import b64encode
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_STORED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossdock.simulation.containers import deflated_zeros, pdf, related, tarred, written_pdf, zipped
from crossdock.syntax.envelope import ReadOptions, Received
from crossdock.syntax.reader import DEFAULTS, holds_a_container, read
from tests.command import crossdock
from tests.containers.inputs import PNG, XLSX, edi, encrypted
from tests.harness import json_lines
from tests.syntax.bills import bill, cii, documents_in, refusal, ubl

TWO = {"a.edi": edi(1), "b.xml": ubl().encode()}
CII = cii().encode()
PACKINGS = {
    "zip": zipped,
    "stored zip": lambda files: zipped(files, ZIP_STORED),
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files)),
    "MIME": lambda files: bytes(related(files)),
    "MIME body": lambda files: related(files).body,
    "PDF": pdf,
    "nested": lambda files: tarred({"in.zip": zipped({name: gzip.compress(data) for name, data in files.items()})}),
    "JSON": lambda files: json.dumps({"payload": b64encode(zipped(files)).decode()}).encode(),
}


def taken(data, options=DEFAULTS):
    """The types of the documents, the errors, and what each member was taken as."""
    members = {}
    found = list(read(data, options, lambda member, _: members.update({member.name: member.kind})))
    types = [document.type for one in found if isinstance(one, Received) for document in one.documents]
    return types, [str(one) for one in found if not isinstance(one, Received)], members


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_every_document_in_a_container_reads_as_it_does_by_itself(pack):
    alone = [document.text for data in TWO.values() for document in documents_in(data)]
    assert [document.text for document in documents_in(pack(TWO))] == alone


def test_a_gzip_of_several_streams_is_one_file():
    assert taken(gzip.compress(edi(1)) + gzip.compress(edi(2)) + bytes(100))[:2] == (["210", "210"], [])


def test_a_bill_after_the_last_part_of_a_mime_message_is_read():
    assert taken(bytes(related({"a.edi": edi(1)})) + edi(2))[:2] == (["210", "210"], [])


def test_a_tar_from_before_posix_is_known_by_its_checksum():
    data = bytearray(tarred({"a.edi": edi(1)}))
    data[257:265] = bytes(8)
    data[148:156] = b"%06o\0 " % (sum(data[:148]) + 256 + sum(data[156:512]))
    assert taken(bytes(data)) == (["210"], [], {"a.edi": "document"})


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("scan.dat", PNG),
        ("bill.pdf", pdf()),
        ("rates.xlsx", XLSX),
        ("README", b"Your bills for September.\n"),
        ("notes.txt", "Grüße".encode("utf-16")),
        ("bill.html", b"<!DOCTYPE html>\n<html><p>Unclosed"),
        ("__MACOSX/._a.edi", b"\0\x05\x16\x07" + bytes(60)),
        ("batch.done", b""),
    ],
)
def test_what_is_known_to_be_no_document_is_an_attachment(name, data):
    found = taken(zipped({"folder/": b"", "a.edi": edi(1), name: data}))
    assert found == (["210"], [], {"a.edi": "document", name: "attachment"})


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("b.edi", b"", "empty"),
        ("b.edi", b"garbled", "not EDI"),
        ("b.txt", edi(2)[:200], "truncated"),
        ("b.txt", b"B3**INV-2*S1~N1*SH*A~L3*1~", "not EDI"),
        ("b.txt", edi(2).decode().encode("utf-16-le"), "not EDI"),
        ("b.txt", b"Sent on Monday\n" + CII, "not EDI"),
        ("b.json", PACKINGS["JSON"](TWO), "inside another container"),
        ("b.pgp", bytes(range(128, 256)), "not EDI"),
        ("b.7z", b"7z\xbc\xaf\x27\x1c" + edi(2), "7z"),
        ("b.zip", zipped(TWO)[:-30], "zip is damaged"),
        ("b.gz", gzip.compress(edi(2))[:-3], "cut short"),
        ("b.gz", gzip.compress(edi(2))[:-8] + bytes(8), "checksum"),
        ("b.tar", tarred(TWO)[:1200], "tar is damaged"),
        ("b.tar", tarred(TWO).replace(b"b.xml", b"c.xml"), "tar is damaged"),
        ("b.eml", bytes(related(TWO))[:-20], "cut short"),
        ("b.pdf", pdf()[:200], "cut short"),
        ("b.pdf", pdf({"factur-x.xml": CII})[:-400], "damaged"),
        ("b.pdf", pdf({"factur-x.xml": CII}, password="secret"), "encrypted"),
        ("b.pdf", written_pdf(zlib.compress(CII, 0).replace(b"180.00", b"980.00")), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_member_that_may_be_a_lost_bill_is_an_error_and_the_others_go_on(name, data, cause):
    types, [error], members = taken(zipped({name: data, "a.edi": edi(1)}))
    assert (types, members) == (["210"], {name: "error", "a.edi": "document"})
    assert error.startswith(f"member '{name}': ")
    assert cause in error


@pytest.mark.parametrize(
    ("data", "types", "cause"),
    [
        (encrypted(zipped(TWO)), ["Invoice"], "encrypted"),
        (zipped(TWO, ZIP_STORED).replace(b"INV-1", b"INV-9"), ["Invoice"], "damaged"),
        (zipped({"a.edi": edi(1)}, ZIP_BZIP2), [], "zip method 12"),
        (zipped(TWO, ZIP_STORED)[:-40], [], "cut short"),
        (zipped(TWO) + zipped({"c.edi": edi(3)}), ["210"], "does not list"),
        (zipped({"a.edi": edi(1)}) + edi(2), ["210"], "does not list"),
        (b"Some text that a mailbox put in front\n" + zipped(TWO, ZIP_STORED), ["210", "Invoice"], "does not list"),
        (edi(1) + zipped(TWO), ["210"], "after an interchange is not read"),
        (tarred(TWO) + tarred(TWO), [], "damaged"),
        (b"PK\xff" + zipped(TWO, ZIP_STORED)[3:], ["Invoice"], "damaged"),
        (tarred(TWO)[9:], [], "damaged"),
        (zipped({}), [], "holds no file"),
        (zipped({"scan.png": PNG}), [], "only 'scan.png'"),
        (pdf(), [], "no bill embedded"),
        (XLSX, [], "spreadsheet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_had_from_a_container_is_named(data, types, cause):
    found, [error], _ = taken(data)
    assert found == types
    assert cause in error


@pytest.mark.parametrize("name", ["factur-x.xml", "ZUGFeRD-invoice.xml", "zugferd-invoice.xml", "xrechnung.xml", "r"])
def test_a_bill_in_a_pdf_is_found_under_any_name(name):
    assert taken(pdf({name: CII})) == (["CrossIndustryInvoice"], [], {name: "document", "": "attachment"})


@pytest.mark.parametrize(
    "data",
    [
        written_pdf(zlib.compress(CII)),
        written_pdf(zlib.compress(CII), b"", b"/Annots[<</Subtype/FileAttachment/FS 4 0 R>>]"),
        written_pdf(zlib.compress(CII), b"/AF[4 0 R]/Names<</EmbeddedFiles<</Kids[<</Names[(x) 4 0 R]>>]>>>>"),
        pdf({"factur-x.xml": CII}, password=""),
    ],
    ids=["associated", "annotation", "twice", "locked against printing"],
)
def test_a_bill_in_a_pdf_is_found_once_wherever_it_is_named(data):
    assert taken(data)[:2] == (["CrossIndustryInvoice"], [])


def test_other_xml_behind_a_pdfs_bill_is_an_attachment_but_another_bill_is_not():
    types, _, members = taken(pdf({"hours.xml": b"<Hours/>", "factur-x.xml": CII, "more.xml": ubl().encode()}))
    assert (sorted(types), members["hours.xml"]) == (["CrossIndustryInvoice", "Invoice"], "attachment")


def test_a_json_bill_keeps_a_plain_pdf_among_its_fields():
    [document] = documents_in(json.dumps({"pro": "1", "document": b64encode(pdf()).decode()}))
    assert document.standard == "json"


def test_a_container_is_noticed_without_being_opened():
    assert [holds_a_container(data, DEFAULTS) for data in (zipped(TWO), PACKINGS["JSON"](TWO))] == [True, True]
    assert not any(holds_a_container(data, DEFAULTS) for data in (*TWO.values(), json.dumps(bill()).encode(), b"{"))


def test_names_are_only_labels_and_links_are_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.TarFile(fileobj=(packed := BytesIO()), mode="w") as archive:
        link = tarfile.TarInfo("link.edi")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere.edi"
        archive.addfile(link)
    (tmp_path / "elsewhere.edi").write_bytes(edi(9))
    names = {f"{tmp_path}/a.edi": edi(1), "../b\x1b.edi": edi(2), "in.tar": packed.getvalue()}
    types, [error], members = taken(zipped(names))
    assert (types, "link" in error, "../b\ufffd.edi" in members) == (["210", "210"], True, True)
    assert [file.name for file in tmp_path.iterdir()] == ["elsewhere.edi"]


def test_two_members_with_one_name_are_both_read():
    with ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("a.edi", edi(1))
        with pytest.warns(UserWarning, match="Duplicate"):
            archive.writestr("a.edi", edi(2))
    assert taken(packed.getvalue()) == (["210", "210"], [], {"a.edi": "document", "a.edi (2)": "document"})


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_past_the_limit_on_members_nothing_is_read(pack):
    assert "limits.container_members" in str(refusal(pack(TWO), ReadOptions(container_members=1)))


@pytest.mark.parametrize(
    "data",
    [
        zipped({"a.edi": edi(1), "b": bytes(2_000_000)}),
        zipped({f"{number}.zip": zipped({"b": bytes(400_000)}) for number in range(3)}),
        deflated_zeros(2000, wbits=31),
        written_pdf(deflated_zeros(2000)),
    ],
    ids=["zip", "zips together", "gzip", "PDF"],
)
def test_past_the_limit_on_inflated_size_nothing_is_read(data):
    assert "limits.container_bytes" in str(refusal(data, ReadOptions(container_bytes=1_000_000)))


@pytest.mark.parametrize("wrap", [gzip.compress, *(lambda d, p=p: p({"a": d}) for p in (zipped, tarred, pdf))])
def test_past_the_limit_on_depth_nothing_is_read(wrap):
    data = wrap(wrap(edi(1)))
    assert documents_in(data, ReadOptions(container_depth=2))
    assert "limits.container_depth" in str(refusal(wrap(data), ReadOptions(container_depth=2)))


def test_a_pdf_that_takes_too_long_is_refused_and_the_next_is_read():
    slow = written_pdf(zlib.compress(CII), b"/Junk[%s]" % (b"[%s]" % (b"/a " * 1000) * 3000))
    assert "limits.pdf_time" in str(refusal(slow, ReadOptions(pdf_seconds=0.01)))
    assert documents_in(pdf({"factur-x.xml": CII}))


def test_a_members_position_does_not_depend_on_how_much_of_another_is_read():
    deep = json.dumps([{"payload": edi(1).decode()}, {"payload": edi(2).decode()}, bill(more=[[[[1]]]])]).encode()
    data = zipped({"a.json": deep, "b.edi": edi(3)})
    before, after = (list(read(data, ReadOptions(nesting=nesting))) for nesting in (3, 64))
    assert (len(before), len(after)) == (2, 4)
    assert before[-1].interchange.position == after[-1].interchange.position


@settings(max_examples=300, deadline=None)
@given(
    st.sampled_from(["zip", "stored zip", "tar.gz", "nested"]), st.floats(0, 1, exclude_max=True), st.integers(1, 255)
)
def test_a_changed_byte_never_loses_or_alters_a_document_in_silence(packing, where, change):
    data = bytearray(PACKINGS[packing](TWO))
    data[int(where * len(data))] ^= change
    found = list(read(bytes(data)))
    if all(isinstance(one, Received) for one in found):
        assert [one.documents[0].text for one in found] == [documents_in(one)[0].text for one in TWO.values()]


def test_the_file_commands_read_containers(tmp_path):
    again = edi(1).replace(b"000000001", b"000000002")
    (file := tmp_path / "bills").write_bytes(zipped({"a.edi": edi(1), "scan.png": PNG, "b.edi": again}))
    checked = crossdock("check", "-", "--json", stdin=file.read_bytes())
    assert (checked.returncode, len(json_lines(checked))) == (0, 2)
    assert b"scan.png: an attachment" in checked.stderr
    assert crossdock("ack", file).stdout.count(b"AK5*A") == 2
    [double] = json_lines(crossdock("audit", file, "--json"))
    assert (double["earlier_file"], double["file"]) == (f"{file}/a.edi", f"{file}/b.edi")


@pytest.mark.parametrize(
    ("name", "totals"),
    [("two-bills.zip", ["110.00"] * 2), ("zip-second-bill-lost.zip", ["110.00"] * 2), ("facturx.pdf", ["120.00"])],
)
def test_the_reported_containers_are_read(samples, name, totals):
    checked = json_lines(crossdock("check", samples / "cases/reading" / name, "--json"))
    assert [one["data"]["total"] for one in checked] == totals


@pytest.mark.parametrize(
    ("name", "data"),
    [("b.txt", base64.b64encode(edi(2))), ("b.txt", edi(2).decode().encode("cp500")), ("b.xml.p7s", b"0\x82<?xml ")],
)
def test_a_bill_in_a_wrapping_that_is_not_opened_is_an_error_and_no_attachment(name, data):
    assert taken(zipped({"a.edi": edi(1), name: data}))[2] == {"a.edi": "document", name: "error"}

"""Each target takes any bytes, and raises only where the product is at fault."""

import json
from contextlib import suppress
from functools import lru_cache

from lxml import etree
from msgspec.structs import replace

from crossdock.acknowledgements.reading import reports_in
from crossdock.as2 import mdn, mime
from crossdock.as2.errors import As2Error
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import Policy, unwrap
from crossdock.assessment.stages import assess
from crossdock.errors import CrossdockError
from crossdock.files import yaml_file
from crossdock.intake.offline import Examiner
from crossdock.lifecycle.states import Rivals
from crossdock.lifecycle.transitions import arrive
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.guide.biztalk_schema import SchemaError, read_schema
from crossdock.mapping.guide.importing import spec_text
from crossdock.mapping.unmapped import unmapped_in
from crossdock.sending.outboxes.drafting import entries_in
from crossdock.syntax.as_json import interchange_json
from crossdock.syntax.embedded import embedded_in
from crossdock.syntax.envelope import Received
from crossdock.syntax.excerpts import excerpt
from crossdock.syntax.fingerprint import fingerprint
from crossdock.syntax.issues import Fault, errors
from crossdock.syntax.original import rewrap
from crossdock.syntax.outgoing import seal
from crossdock.syntax.reader import read
from fuzz import seeds

SPECS = seeds.SITE.specs
POLICY = Policy(keys=[seeds.KEY], certificates=[seeds.KEY.certificate], require_signature=False, most_bytes=1_000_000)


def delivery(data):
    """A file gives a document or an error, and each member of a container is accounted for."""
    examiner, members = Examiner(SPECS, seeds.SITE.config, "abcd"), []
    options = replace(examiner.read_options, keep_sources=True, container_bytes=1_000_000)
    found = list(read(data, options, lambda member, _: members.append(member)))
    refusals = [each for each in found if not isinstance(each, Received)]
    assert found
    assert sorted(member.number for member in members) == list(range(1, len(members) + 1))
    assert sum(member.kind == "error" for member in members) <= len(refusals)
    for each in found:
        if isinstance(each, Received) and each.documents:
            _take(each, examiner)
        for answer, *_ in Examiner(SPECS).answers(each, conformance=True):
            if answer:
                _read_back(answer)


def _take(received, examiner):
    """Its documents are decided on and shown, and are the same ones once they are enveloped anew."""
    faults = []
    for document in received.documents:
        plan = examiner.plan(document)
        assessment = assess(plan, document)
        assert Fault.INTERNAL not in [issue.code for issue in assessment.issues]  # an exception, caught
        # A row that is no sound bill may be taken for a remark in its new place.
        faults += errors(assessment.issues if document.standard == "csv" else document.envelope_issues)
        arrive(assessment, Rivals())
        reports_in(document)
        embedded_in(document)
        unmapped_in(document, plan.spec)
    if received.source:  # a workbook has none
        excerpt(received, len(received.documents) - 1, masked=True)
    json.loads(b"".join(interchange_json(received, b"\n")))
    again = rewrap(received.documents)
    if not faults:
        back = [document for each in read(again, examiner.read_options) for document in each.documents]
        assert list(map(fingerprint, back)) == list(map(fingerprint, received.documents)), again


def table(data):
    """XML is put in a workbook as its sheet, since a change to a workbook's own bytes only damages the zip."""
    delivery(seeds.with_sheet(data) if data.startswith(b"<") else data)


def outbox_file(data):
    """Each document that an outbox would not refuse is written as sound EDI."""
    for outbox in seeds.SITE.config.outboxes.values():
        for entry in entries_in(seeds.SITE, outbox, data):
            assert entry.draft or entry.findings or entry.passed_over
            assert not any("please report this" in finding.message for finding in entry.findings)
            if entry.draft and not entry.findings:
                _read_back(seal(entry.draft.unsealed, 1, 1, seeds.NOW))


def guide(data):
    """A schema is refused, or becomes a spec that is well-formed YAML and compiles or says why not."""
    with suppress(etree.XMLSyntaxError, TypeError):  # most changes would otherwise reach only the XML parser
        data = etree.tostring(etree.fromstring(data, etree.XMLParser(recover=True, resolve_entities=False)))
    try:
        schema = read_schema(data)
    except SchemaError:
        return
    spec = yaml_file.load(spec_text(schema, "a.xsd", None, {}), "a.yaml")
    with suppress(CrossdockError):
        Catalog({"imported": spec}).get("imported")


@lru_cache(maxsize=4096)  # most mutations leave the answer as it was
def _read_back(answer):
    (back,) = read(answer)
    assert isinstance(back, Received), (back, answer)
    assert [errors(document.envelope_issues) for document in back.documents] == [[]], answer


def as2(data):
    """DER begins with the tag of a sequence."""
    (_cms if data.startswith(b"\x30") else _message)(data)


def _message(data):
    """An HTTP request's headers and body, taken as an MDN or as a message that gets one."""
    entity = mime.parse(data)
    if mdn.is_mdn(entity):
        with suppress(As2Error):
            mdn.original_id(entity)
        with suppress(As2Error):
            mdn.read(entity, POLICY.certificates, seeds.NOW)
        return
    try:
        outcome = unwrap(entity, POLICY, seeds.NOW).mic
    except As2Error as error:
        outcome = error
    with suppress(As2Error):
        mdn.write(entity, outcome, None, seeds.NOW)


def _cms(data):
    """The same bytes as an envelope, and as the signature on a fixed part."""
    signature = bytes(mime.leaf("application/pkcs7-signature", data))
    signed = mime.multipart('multipart/signed; protocol="application/pkcs7-signature"', bytes(seeds.PART), signature)
    for entity in (Entity({"Content-Type": "application/pkcs7-mime"}, data), signed):
        with suppress(As2Error):
            unwrap(entity, POLICY, seeds.NOW)


TARGETS = {
    "x12": (delivery, seeds.x12),
    "edifact": (delivery, seeds.edifact),
    "json-xml": (delivery, seeds.json_and_xml),
    "tables": (table, seeds.tables),
    "containers": (delivery, seeds.containers),
    "as2": (as2, seeds.as2),
    "outbox": (outbox_file, seeds.outbox_files),
    "guide": (guide, seeds.schemas),
}

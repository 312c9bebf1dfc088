from decimal import Decimal

import pytest
from jsonschema import Draft202012Validator

from crossdock.mapping.read_back import difference
from crossdock.mapping.schema import json_schema
from crossdock.mapping.turnaround import turn_around
from tests.mapping.documents import BUILT_IN, Reading, documents_in, read_back

NOT_CONFORMANT = {
    "EDI.Net__x12.810.mandatory-conditions.edi": "BEG (start of a purchase order) is missing",
    "EDI.Net__x12.Issue172.edi": "BEG (start of a purchase order) is missing",
    "EdiEngine__940_Failed_SE01.edi": "W0101 (quantity) is mandatory",
    "EdiEngine__AckTest.edi": "N901 (kind of reference) is mandatory",
    "staedi__empty997.edi": "AK1 (group answered) is missing",
    "staedi__extraDelimiter997.edi": "AK302 (position) is 'AK302-R1",
    "staedi__invalid999.edi": "IK5 (verdict on the transaction set) may occur only once",
    # The N4 before HL 2 ends in the wrong terminator, and so swallows it.
    "stupidedi__004010-SH856-fail-2.edi": "HL02 names the parent '2'",
    "vscode-edi-support__850-lineBreak-LF.x12": "PO1 (order line) is missing",
    "vscode-edi-support__850.x12": "PO1 (order line) is missing",
    "vscode-edi-support__X12-interchanges.x12": "PO1 (order line) is missing",
    "vscode-edi-support__diagnosctics.x12": "BEG (start of a purchase order) is missing",
}
# Each states a total that its lines do not come to, with no charge or tax to explain it.
DO_NOT_ADD_UP = {"staedi__invoice810_po850_dual.edi", "staedi__simple810.edi", "x12__example_4010_810-sample.txt"}


@pytest.fixture(scope="module")
def corpus(samples):
    """Every public document that has a spec, in whatever syntax."""
    files = sorted((samples / "corpus").glob("*/*"))
    documents = [(file.name, document) for file in files for document in documents_in(file.read_bytes())]
    specs = [BUILT_IN.get(BUILT_IN.default_name(document.standard, document.type)) for _, document in documents]
    return [(*pair, spec, Reading(spec, pair[1])) for pair, spec in zip(documents, specs, strict=True) if spec]


@pytest.fixture(scope="module")
def x12(corpus):
    return [entry for entry in corpus if entry[2].file.standard == "x12"]


def test_only_documents_that_lack_something_or_would_be_misread_are_not_conformant(x12):
    found = {name: read.errors[0].message for name, _, _, read in reversed(x12) if read.errors}
    assert found.keys() == NOT_CONFORMANT.keys()
    assert all(reason in found[name] for name, reason in NOT_CONFORMANT.items()), found


def test_every_conformant_document_maps(x12):
    assert [name for name, _, _, read in x12 if not read.errors and read.data is None] == []


def test_only_invoices_that_do_not_add_up_are_said_not_to(x12):
    assert {name for name, _, _, read in x12 if read.data and read.mapped.issues} == DO_NOT_ADD_UP


def test_every_other_invoice_s_lists_add_up_to_its_total(corpus):
    def total(items):
        return sum(Decimal(item["amount"] or 0) for item in items)

    bills = [(name, read) for name, _, spec, read in corpus if spec.file.shape and read.data]
    held = {name for name, read in bills if read.mapped.imbalance}
    # Both state a net amount of 0 on lines of 220.
    assert held - DO_NOT_ADD_UP == {f"cxml__invoice_backed_{end}_pos.xml" for end in ("and_unbacked_by", "by_multiple")}
    for name, data in ((name, read.data) for name, read in bills if not read.mapped.imbalance):
        parts = total(data["lines"]) + total(data["charges"]) + total(data["taxes"]) - Decimal(data.get("prepaid") or 0)
        assert parts == Decimal(data["total"]), name


def test_all_mapped_data_fits_its_schema(corpus):
    specs = {spec for _, _, spec, _ in corpus}
    formats = Draft202012Validator.FORMAT_CHECKER
    validators = {spec: Draft202012Validator(json_schema(spec), format_checker=formats) for spec in specs}
    mapped = [(name, spec, read.data) for name, _, spec, read in corpus if read.data]
    assert len(mapped) > 200
    assert [(name, error.message) for name, spec, data in mapped for error in validators[spec].iter_errors(data)] == []


def test_conformant_documents_survive_being_written_and_orders_can_be_answered(x12):
    # A BPS of release 3010 lacks the credit or debit flag that the BPR we write must have.
    sound = [entry for entry in x12 if not entry[3].errors and entry[0] != "stupidedi__003010-RA820-pass-1.edi"]
    for name, document, spec, read in sound:
        release = document.group.version[:6]
        counted = read.data | {"uncounted": None}  # which is not written
        assert difference(counted, read_back(spec, read.data, release).data) is None, name
        if answer := {"850": "x12/855", "860": "x12/865", "204": "x12/990"}.get(document.type):
            answering = BUILT_IN.get(answer)
            answered = read_back(answering, turn_around(read.data, answering), release)
            assert (answered.errors, answered.mapped.number) == ([], read.mapped.number), name

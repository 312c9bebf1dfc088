"""Each target takes any bytes, and raises only where the product is at fault."""

from contextlib import suppress
from functools import lru_cache

from crossdock.acknowledgements.reading import reports_in
from crossdock.as2 import mdn, mime
from crossdock.as2.errors import As2Error
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import Policy, unwrap
from crossdock.assessment.stages import assess
from crossdock.intake.offline import Examiner
from crossdock.lifecycle.states import Rivals
from crossdock.lifecycle.transitions import arrive
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import Received
from crossdock.syntax.issues import Fault, errors
from crossdock.syntax.original import rewrap
from crossdock.syntax.reader import read
from fuzz import seeds

SPECS = Catalog()
POLICY = Policy(keys=[seeds.KEY], certificates=[seeds.KEY.certificate], require_signature=False, most_bytes=1_000_000)


def edi(data):
    """A file is read, decided on, enveloped anew and answered, and each answer reads back as one sound document."""
    examiner = Examiner(SPECS)
    for received in read(data):
        if not isinstance(received, Received):
            continue
        for document in received.documents:
            assessment = assess(examiner.plan(document), document)
            assert Fault.INTERNAL not in [issue.code for issue in assessment.issues]  # an exception, caught
            arrive(assessment, Rivals())
            reports_in(document)
        if received.documents:
            rewrap(received.documents)
        for answer, *_ in examiner.answers(received, conformance=True):
            if answer:
                _read_back(answer)


@lru_cache(maxsize=4096)  # most mutations leave the answer as it was
def _read_back(answer):
    (back,) = read(answer)
    assert isinstance(back, Received), (back, answer)
    assert [errors(document.envelope_issues) for document in back.documents] == [[]], answer


def message(data):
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


def cms(data):
    """The same bytes as an envelope, and as the signature on a fixed part."""
    signature = bytes(mime.leaf("application/pkcs7-signature", data))
    signed = mime.multipart('multipart/signed; protocol="application/pkcs7-signature"', bytes(seeds.PART), signature)
    for entity in (Entity({"Content-Type": "application/pkcs7-mime"}, data), signed):
        with suppress(As2Error):
            unwrap(entity, POLICY, seeds.NOW)


TARGETS = {
    "x12": (edi, seeds.x12),
    "edifact": (edi, seeds.edifact),
    "mime": (message, seeds.messages),
    "cms": (cms, seeds.cms),
}

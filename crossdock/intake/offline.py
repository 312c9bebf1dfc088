"""A file assessed with no store or server, as `check`, `ack` and Test mapping do it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from crossdock.acknowledgements import Judged, JudgedGroup, acknowledge, ta1, unit_of
from crossdock.assessment.plan import Plan, plan, with_plans
from crossdock.assessment.stages import check_document, is_sound
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, Interchange, ReadOptions, Received
from crossdock.syntax.issues import errors
from crossdock.syntax.outgoing import OutboundDocument, seal

if TYPE_CHECKING:
    from crossdock.config.site import Config


class Examiner:
    """Uses a site's route where it has one for the document, and otherwise the spec for its type."""

    def __init__(self, specs: Catalog, config: "Config | None" = None, partner: str | None = None) -> None:
        self.specs, self.config, self.partner = specs, config, partner
        self.read_options = config.read_options(partner) if config else ReadOptions()
        self._numbers, self._group_numbers = count(1), count(1)

    def plan(self, document: Document) -> Plan:
        found = plan(self.config, self.specs, self.partner, document) if self.config else Plan()
        if found.action:
            return found
        spec = self.specs.get(self.specs.default_name(document.standard, document.type))
        return replace(found, spec=spec if spec and spec.fits(document) else None, check_conformance=True)

    def acknowledgements(self, received: Received, *, conformance: bool) -> Iterator[tuple[bytes, bool]]:
        """Each answer that an interchange would get, numbered from 1, and whether it accepts everything.

        The bytes are empty where there is a verdict but no answer to carry it.
        """
        documents = received.documents
        if not documents or any(document.type != "TA1" for document in documents):
            yield from self.interchange_answer(received.interchange)
        planned = with_plans(documents, self.plan if conformance else lambda _: Plan())
        answerable = (pair for pair in planned if pair[1].type not in ACKNOWLEDGEMENTS)
        for _, together in groupby(answerable, lambda pair: unit_of(pair[1].group)):
            unit: list[JudgedGroup] = []
            for its_plan, document in together:
                if not unit or unit[-1].group is not document.group:
                    unit.append(JudgedGroup(document.group, []))
                findings = check_document(its_plan, document) or []
                named = (document.type, document.control, document.version)
                unit[-1].documents.append(Judged(*named, is_sound(document, findings), document.issues + findings))
            unsealed = acknowledge(unit, self._form(received.interchange))
            clean = all(judged.accepted for group in unit for judged in group.documents)
            yield self._sealed(unsealed) if unsealed else b"", clean

    def interchange_answer(self, interchange: Interchange) -> Iterator[tuple[bytes, bool]]:
        unsealed = ta1(interchange)
        yield self._sealed(unsealed) if unsealed else b"", not errors(interchange.issues)

    def _form(self, interchange: Interchange) -> str:
        partner = self.config and interchange.sender and self.config.partner_with(interchange.sender)
        return self.config.partners[partner].acknowledge_with if self.config and partner else "997"

    def _sealed(self, unsealed: OutboundDocument) -> bytes:
        group_number = next(self._group_numbers) if unsealed.group_type else 0
        return seal(unsealed, next(self._numbers), group_number, datetime.now(UTC))

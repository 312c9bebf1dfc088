"""Which acknowledgement a partner gets, from its documents' verdicts and from nothing else."""

from typing import TYPE_CHECKING

from crossdock.acknowledgements import Judged, JudgedGroup, acknowledge, ta1
from crossdock.assessment.plan import attribute
from crossdock.lifecycle.states import Answer, Status
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Group, Interchange, Received, TruncatedError, UnreadableError
from crossdock.syntax.outgoing import OutboundDocument

if TYPE_CHECKING:
    from crossdock.config.site import Config


class Acknowledgement:
    """The verdicts on one unit's documents, gathered in order."""

    def __init__(self) -> None:
        self.groups: list[JudgedGroup] = []
        self.partner: str | None = None  # None: no document asks for it to be sent
        self.complete = True  # False: it would have to speak of a document whose sender is not known yet

    def add(self, group: Group, judged: Judged, answer: Answer, partner: str | None, asks: bool) -> None:
        """`asks`: whether it is to be sent for this document's sake."""
        if answer == Answer.NEVER:
            self.complete = self.complete and (partner is not None or judged.type in ACKNOWLEDGEMENTS)
            return
        if not self.groups or self.groups[-1].group is not group:
            self.groups.append(JudgedGroup(group, []))
        self.groups[-1].documents.append(judged)
        if asks and not self.partner:
            self.partner = partner

    def written(self, config: Config | None) -> OutboundDocument | None:
        """None where the headers that it must name are too broken."""
        known = config.partners.get(self.partner or "") if config else None
        return acknowledge(self.groups, known.acknowledge_with if known else "997")


def asking_for_ta1(found: Received | UnreadableError) -> Interchange | None:
    """One that is cut short can be told so. A TA1 is never answered with another."""
    if isinstance(found, Received):
        if found.documents and all(document.type == "TA1" for document in found.documents):
            return None
    elif not isinstance(found, TruncatedError):
        return None
    interchange = found.interchange
    return interchange if interchange.standard == "x12" and interchange.acknowledgement_requested else None


def ta1_for(config: Config, connection: str | None, interchange: Interchange) -> tuple[str, OutboundDocument] | None:
    """The partner and its TA1, if one can be sent."""
    partner, unsealed = attribute(config, connection, interchange), ta1(interchange)
    return (partner, unsealed) if unsealed and isinstance(partner, str) and config.way_out(partner) else None


def late_answer(status: str, *, valid: bool) -> Answer:
    """For a document that was closed before its sender was known. It counts as taken if its copy was."""
    return Answer.ACCEPT if status == Status.SUPERSEDED and valid else Answer.REJECT

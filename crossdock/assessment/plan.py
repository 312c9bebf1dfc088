"""Whose document this is, and which route and spec apply: all that is known before its content is read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from enum import StrEnum
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Circumstances, Spec
from crossdock.matching.policy import Policy
from crossdock.matching.terms import OURS
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document, Interchange
from crossdock.syntax.issues import quoted

if TYPE_CHECKING:
    from crossdock.config.partners import Partner, Route
    from crossdock.config.site import Config


class Cause(StrEnum):
    """Why a document is held."""

    UNKNOWN_SENDER = "unknown_sender"
    SENDER_NOT_ALLOWED = "sender_not_allowed"
    WRONG_RECEIVER = "wrong_receiver"
    BAD_ENVELOPE = "bad_envelope"
    DOUBTFUL_TABLE = "doubtful_table"
    NO_ROUTE = "no_route"
    SPEC_MISSING = "spec_missing"
    NOT_CONFORMANT = "not_conformant"
    MAPPING_FAILED = "mapping_failed"
    UNKNOWN_CODE = "unknown_code"
    TRANSFORM_FAILED = "transform_failed"
    SENT_AGAIN = "sent_again"
    SUSPECTED_DUPLICATE = "suspected_duplicate"
    ADJUSTS_EARLIER = "adjusts_earlier"
    NOT_PAYABLE = "not_payable"
    UNBALANCED = "unbalanced"
    NOT_ORDERED = "not_ordered"
    OVER_AGREED = "over_agreed"
    NOT_SHIPPED = "not_shipped"
    ABOVE_LIMIT = "above_limit"
    REPEATS_EARLIER = "repeats_earlier"
    REJECTION_SENT = "rejection_sent"
    TEST_TRAFFIC = "test_traffic"
    ROUTED_TO_REVIEW = "routed_to_review"


CAUSES = {
    Cause.UNKNOWN_SENDER: "no partner has the sender's id",
    Cause.SENDER_NOT_ALLOWED: "the connection may not speak for the sender",
    Cause.WRONG_RECEIVER: "not addressed to us",
    Cause.BAD_ENVELOPE: "counts or control numbers are wrong",
    Cause.DOUBTFUL_TABLE: "its table may be misread",
    Cause.NO_ROUTE: "the partner has no route for the type",
    Cause.SPEC_MISSING: "the route's spec is missing",
    Cause.NOT_CONFORMANT: "not conformant",
    Cause.MAPPING_FAILED: "mapping failed",
    Cause.UNKNOWN_CODE: "a lookup table lacks a row",
    Cause.TRANSFORM_FAILED: "it cannot be put in a destination's shape",
    Cause.SENT_AGAIN: "sent again with other content",
    Cause.SUSPECTED_DUPLICATE: "looks like an earlier bill",
    Cause.ADJUSTS_EARLIER: "adjusts another bill",
    Cause.NOT_PAYABLE: "not a bill to pay",
    Cause.UNBALANCED: "does not add up",
    Cause.NOT_ORDERED: "no tender or order stands for it",
    Cause.OVER_AGREED: "not within an agreed amount",
    Cause.NOT_SHIPPED: "bills more than was shipped",
    Cause.ABOVE_LIMIT: "its amount takes two people's approval",
    Cause.REPEATS_EARLIER: "goes back to what the partner said earlier",
    Cause.REJECTION_SENT: "clean now, but the partner has been told that it is rejected",
    Cause.TEST_TRAFFIC: "test traffic",
    Cause.ROUTED_TO_REVIEW: "the route's action is review",
}


class Hold(NamedTuple):
    cause: Cause
    note: str


class Action(Struct, frozen=True):
    """What a route does with a clean document."""

    review: bool
    destinations: tuple[str, ...]  # at once, or with `review` on approval
    acknowledge: bool
    acknowledge_duplicates: bool
    turnaround: str | None
    dead_end: bool = False  # it holds documents for review, and does not say what an approval does with them
    turnaround_after: tuple[str, ...] | None = None  # None: every destination
    dispatches_adjustments: bool = False  # its destinations read `effect` and `net_change`
    dispatches_unbalanced: bool = False
    sends_original_alone: bool = False  # some destination of it gets no JSON
    is_history: bool = False  # another system has paid it
    match: Policy | None = None
    limits: Mapping[str, Decimal] = {}  # for a bill, by currency: above its limit it takes two people

    def turnaround_waits_for(self, destination: str) -> bool:
        return self.turnaround_after is None or destination in self.turnaround_after


HISTORY = Action(
    review=False, destinations=(), acknowledge=False, acknowledge_duplicates=False, turnaround=None, is_history=True
)


class Plan(Struct, frozen=True, kw_only=True):
    partner: str | None = None
    hold: Hold | None = None
    action: Action | None = None  # None: there is no route
    spec: Spec | None = None
    circumstances: Circumstances = Circumstances()
    check_conformance: bool = True
    basis: str = ""  # a hash of the route and spec
    our_specs: tuple[Spec, ...] = ()  # where it is matched: those that read our tenders or orders to its partner


def attribute(config: Config, connection: str | None, interchange: Interchange) -> str | Hold:
    """The partner that an interchange is from. With no `connection`, any partner's ids are believed."""
    sender, receiver = interchange.sender, interchange.receiver
    connection = connection and config.current_key(connection)
    partner = config.partner_with(sender) if sender else connection
    if partner is None or partner not in config.partners:
        named = f" {quoted(str(sender))}" if sender else ""
        return Hold(Cause.UNKNOWN_SENDER, f"no trading partner matched the interchange sender{named}")
    if connection is not None and not config.speaks_for(connection, partner):
        note = f"the sender is {partner}, but it came over {connection}'s connection, which does not carry {partner}"
        return Hold(Cause.SENDER_NOT_ALLOWED, note)
    if receiver and not config.is_ours(receiver):
        return Hold(Cause.WRONG_RECEIVER, f"the receiver {quoted(str(receiver))} is not one of our ids")
    return partner


def plan(config: Config, specs: Catalog, connection: str | None, document: Document) -> Plan:
    interchange = document.group.interchange
    partner = attribute(config, connection, interchange)
    known = None if isinstance(partner, Hold) else config.partners[partner]
    route = known.route_for(document) if known else None
    name = (route and route.spec) or specs.default_name(document.standard, document.type)
    spec = specs.get(name)
    hold = partner if isinstance(partner, Hold) else _obstacle(partner, route, name, spec, document)
    spec = spec if spec and spec.fits(document) else None
    spec = spec.with_formats(known.date_format, known.decimal_mark) if spec and known else spec
    if known and route and spec and spec.file.shape and (match := known.match_for_bills(route)) is not route.match:
        route = route.model_copy(update={"match": match})
    usual = Circumstances((interchange.receiver or config.organization.ids[0]).id, nesting=config.limits.nesting)
    limits = config.approvals.above
    if limits and not ((spec and spec.file.shape) or specs.is_bill(document.standard, document.type)):
        limits = {}
    # A document with no partner or route is mapped all the same, so that a search finds it.
    return Plan(
        partner=None if isinstance(partner, Hold) else partner,
        hold=hold,
        action=_action(config, route, known, interchange.test, limits) if route and known else None,
        spec=spec,
        circumstances=replace(usual, currency=known.currency, tuning=known.tuning) if known else usual,
        check_conformance=bool(route and route.check_conformance),
        basis=sha256(f"{route and route.model_dump_json()}{spec and spec.digest}".encode()).hexdigest()[:16],
        our_specs=_our_specs(specs, known, route.match.against) if known and route and route.match else (),
    )


def recording_only(made: Plan) -> Plan:
    """For what another system has paid, conformant or not: it makes its claims, and goes nowhere."""
    return replace(made, action=made.action and HISTORY, check_conformance=False)


def with_plans(documents: Iterable[Document], make_plan: Callable[[Document], Plan]) -> Iterator[tuple[Plan, Document]]:
    """Neighbours of one type in one group share a plan."""
    group, kind, current = None, "", Plan()
    for document in documents:
        if document.group is not group or document.type != kind:
            group, kind, current = document.group, document.type, make_plan(document)
        yield current, document


def _obstacle(partner: str, route: Route | None, name: str, spec: Spec | None, document: Document) -> Hold | None:
    if route is None:
        if document.type in ACKNOWLEDGEMENTS:
            return None
        kind = document.type if document.type.isalnum() else quoted(document.type)
        return Hold(Cause.NO_ROUTE, f"partner {partner} has no route for {kind[:62]} inbound")
    if spec is None:
        return Hold(Cause.SPEC_MISSING, f"spec {quoted(name)} not found, or disabled")
    if not spec.fits(document):
        return Hold(Cause.SPEC_MISSING, f"spec {name} is for {spec.file.standard} {spec.file.document} documents")
    return None


def _our_specs(specs: Catalog, partner: Partner, against: str) -> tuple[Spec, ...]:
    def name_for(kind: str) -> str:
        own = partner.envelope.documents.get(kind)
        return (own and own.spec) or f"{'x12' if kind.isdigit() else 'edifact'}/{kind}"

    return tuple(filter(None, (specs.get(name_for(kind)) for kind in OURS[against])))


def _action(config: Config, route: Route, partner: Partner, test: bool, limits: Mapping[str, Decimal]) -> Action:
    destinations = route.test_action if test else route.action
    on_approve = () if test else route.on_approve
    names = destinations or on_approve or ()
    return Action(
        review=destinations is None,
        destinations=names,
        sends_original_alone=any(config.destinations[name].content == "original" for name in names),
        acknowledge=route.acknowledge,
        acknowledge_duplicates=partner.acknowledge_duplicates,
        turnaround=route.turnaround,
        turnaround_after=route.turnaround_after,
        dead_end=destinations is None and on_approve is None,
        dispatches_adjustments=route.adjustments == "dispatch",
        dispatches_unbalanced=route.unbalanced == "dispatch",
        match=route.match.policy if route.match else None,
        limits=limits,
    )

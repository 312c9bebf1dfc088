"""Trading partners and their routes."""

import codecs
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from crossdock.bills import numbers
from crossdock.bills.facts import IN_WORDS, charge_code
from crossdock.bills.rules import RULES
from crossdock.bills.tuning import MONTHS, Tuning
from crossdock.config.alerts import MailAddresses
from crossdock.config.envelope import Envelope, Id
from crossdock.config.expectations import Expectations
from crossdock.config.matching import Match, Matching
from crossdock.config.transports import Inbound, Outbound
from crossdock.config.values import Duration, Name, OneOrMore, Section
from crossdock.matching.policy import Against
from crossdock.syntax.date_forms import date_pattern
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document

REVIEW, ACCEPT = "review", "accept"


def _destinations(written: Any) -> Any:
    if written in (REVIEW, ACCEPT):
        return None if written == REVIEW else ()
    return (written,) if isinstance(written, str) else written


def _never(written: Any) -> Any:
    return None if written == "never" else written


def _charset(name: str) -> str:
    try:
        if "A+".encode(name) == b"A+":
            return codecs.lookup(name).name
    except LookupError:
        pass
    raise ValueError("name a character set that extends ASCII, such as cp1252 or iso8859-2")


def _date_format(form: str) -> str:
    date_pattern(form)
    return form


def _distinct(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
    return names and (*dict.fromkeys(names),)


# `review` is read as None, and `accept`, which only records, as no destinations.
Action = Annotated[
    tuple[Name, ...] | None,
    BeforeValidator(_destinations, json_schema_input_type=Literal["review", "accept"] | Name | list[Name]),
    AfterValidator(_distinct),
]


def _rule_name(name: str) -> str:
    names = [rule.name for rule in RULES]
    if name not in names:
        raise ValueError(f"there is no rule {name!r}: use {', '.join(names)}")
    return name


class LookAlikes(Section):
    months: Annotated[int, Field(ge=1, le=1200)] = MONTHS
    placeholders: Annotated[tuple[str, ...], OneOrMore] = ()
    recurring_charges: Annotated[tuple[str, ...], OneOrMore] = ()
    ignore: Annotated[tuple[Annotated[str, AfterValidator(_rule_name)], ...], OneOrMore] = ()


class Route(Section):
    document: str
    receiver: str | None = None
    group_receiver: str | None = None
    spec: str | None = None
    action: Action = None
    on_approve: Action = None
    test_action: Action = None
    adjustments: Literal["review", "dispatch"] = "review"
    unbalanced: Literal["review", "dispatch"] = "review"
    match: Annotated[
        Matching | None, BeforeValidator(_never, json_schema_input_type=Literal["never"] | Against | Match | None)
    ] = None
    acknowledge: bool = False
    check_conformance: bool = True
    turnaround: str | None = None
    turnaround_after: Annotated[tuple[Name, ...], OneOrMore] | None = None

    def fits(self, document: Document) -> bool:
        """`*` leaves acknowledgements out: they settle what we sent, and go on only by a route of their own."""
        receiver = document.group.interchange.receiver
        return (
            (self.document == document.type or (self.document == "*" and document.type not in ACKNOWLEDGEMENTS))
            and self.receiver in (None, receiver and receiver.id, receiver and str(receiver))
            and self.group_receiver in (None, document.group.receiver)
        )


class Partner(Section):
    name: str = ""
    scac: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,4}$", to_upper=True)] | None = None
    ids: Annotated[tuple[Id, ...], OneOrMore] = ()
    renamed_from: Annotated[tuple[Name, ...], OneOrMore] = ()
    carries: Annotated[tuple[Name, ...], OneOrMore] = ()
    currency: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)] | None = None
    encoding: Annotated[str, AfterValidator(_charset)] | None = None
    date_format: Annotated[str, AfterValidator(_date_format)] | None = None
    decimal_mark: Literal[".", ","] | None = None
    repetition: bool | None = None
    inbound: Inbound = Field(default_factory=Inbound)
    outbound: Outbound | None = None
    acknowledge_with: Literal["997", "999"] = "997"
    acknowledge_duplicates: bool = False
    acknowledges_within: Annotated[Duration | None, BeforeValidator(_never)] = timedelta(hours=24)
    collects_within: Annotated[Duration | None, BeforeValidator(_never)] = timedelta(hours=24)
    expect_every: Duration | None = None
    expects: Expectations = ()
    approver: MailAddresses = ()
    test_mode: bool = False  # all that we send it is marked as test
    envelope: Envelope = Field(default_factory=Envelope)
    look_alikes: LookAlikes = Field(default_factory=LookAlikes)
    routes: tuple[Route, ...] = ()

    @model_validator(mode="after")
    def _outbound_is_plain(self) -> Partner:
        if self.outbound and {"per", "content"} & self.outbound.model_fields_set:
            raise ValueError("`per` and `content` are settings of a destination, not of `outbound`")
        return self

    @cached_property
    def tuning(self) -> Tuning:
        charges = [*map(charge_code, self.look_alikes.recurring_charges)]
        return Tuning(
            months=self.look_alikes.months,
            scacs=numbers.scacs_among([self.scac or "", *(one.id for one in self.ids)]),
            placeholders=frozenset(map(numbers.plain, self.look_alikes.placeholders)),
            recurring_charges=frozenset([*charges, *(IN_WORDS + charge for charge in charges)]),
            ignored_rules=frozenset(self.look_alikes.ignore),
        )

    def route_for(self, document: Document) -> Route | None:
        return next((route for route in self.routes if route.fits(document)), None)

    def match_for_bills(self, route: Route) -> Match | None:
        """A route that says nothing takes the partner's first `match`, so that no bill avoids it by its format."""
        if "match" in route.model_fields_set:
            return route.match
        return next((other.match for other in self.routes if other.match), None)

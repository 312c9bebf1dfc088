"""All that the checker is given: what carriers sent and heard, operators were told, and destinations took."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Bill:
    number: str
    cents: int
    sound: bool = True


@dataclass(frozen=True)
class File:
    carrier: str
    control: int  # of its interchange and its one group
    bills: tuple[Bill, ...]
    data: bytes = field(repr=False, compare=False)


@dataclass(frozen=True)
class Call:
    """A request that a destination acted on, whether or not its answer got back."""

    destination: str
    key: str
    body: bytes


@dataclass(frozen=True)
class Told:
    """One line of an act's result, as an operator was given it."""

    act: str  # its id
    verb: str
    document: str
    done: bool
    outcome: str


@dataclass
class Evidence:
    destinations: tuple[str, ...]
    sent: list[File] = field(default_factory=list)
    receipted: list[File] = field(default_factory=list)
    refused: list[tuple[File, str]] = field(default_factory=list)  # for good, so that the carrier gave up
    calls: list[Call] = field(default_factory=list)
    answers: list[tuple[str, bytes]] = field(default_factory=list)  # each 997 with its carrier, as often as it came
    results: list[tuple[Told, ...]] = field(default_factory=list)  # each as often as it was asked for
    reviewed: set[str] = field(default_factory=set)  # the ids that operators saw held
    tendered: list[str] = field(default_factory=list)  # the loads that were dropped in the outbox
    tenders: list[bytes] = field(default_factory=list)  # each interchange of 204s, as often as it came
    left_in_outbox: list[str] = field(default_factory=list)  # the files that are not in sent/
    ordered: list[tuple[str, int]] = field(default_factory=list)  # each order's versions, as they were receipted
    replies: list[bytes] = field(default_factory=list)  # each 855, as often as it came

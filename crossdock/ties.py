"""The numbers that tie a document to an order, a load or an invoice. A spec's `ties` says where they are."""

from typing import Final, Literal

from msgspec import Struct

ORDER: Final = "order"
LOAD: Final = "load"  # a shipment id, a ship notice, a PRO or a bill of lading: partners put one in another's place
INVOICE: Final = "invoice"
CARRIED_ORDER: Final = "carriedOrder"  # an order with someone else, as a carrier or a warehouse is told of it
SCHEDULE: Final = "schedule"  # only ever a subject

Kind = Literal["order", "load", "invoice", "carriedOrder"]


class Tie(Struct, frozen=True, array_like=True, gc=False):
    kind: Kind
    number: str  # as `bills.numbers.comparable` gives it
    text: str  # as it was written
    main: bool = False  # the document's first of this kind, such as a tender's shipment id or an invoice's number
    several: bool = False  # one of a list, such as the PROs of a consolidated bill


class Particulars(Struct, frozen=True, array_like=True, gc=False):
    """What a search filters by and an export shows. Several numbers of one kind have commas between them."""

    invoice_date: str | None = None
    total: str | None = None
    currency: str | None = None
    references: list[str] = []
    purchase_order: str | None = None
    pro_number: str | None = None
    bill_of_lading: str | None = None


class Numbers(Struct, frozen=True):
    """What a document is found by."""

    number: str | None = None
    identifiers: list[str] = []
    ties: list[Tie] = []
    subject: str | None = None
    kind: str | None = None  # such as original or cancellation
    particulars: Particulars = Particulars()


def subject_of(kind: str, number: str) -> str:
    """A partner's documents with the same subject keep their order."""
    return f"{kind}:{number}"

"""JSON from an outbox or a transform, as an order to send: a bare document, or one that says where it goes."""

from typing import Any

from msgspec import Struct, ValidationError, convert

from crossdock.errors import CrossdockError
from crossdock.mapping.fields import Data
from crossdock.sending.originating import Order


class Addressed(Struct, forbid_unknown_fields=True):
    """A document with what the API's `send` takes beside it."""

    data: Data
    partner: str | None = None
    spec: str | None = None
    key: str | None = None
    test: bool = False


def order_of(value: Any, partner: str | None, spec: str | None, *, test: bool) -> Order:
    """`partner` and `spec` are for one that names none."""
    if not isinstance(value, dict):
        raise CrossdockError("the document is not a JSON object")
    try:
        given = convert(value, Addressed) if "data" in value else Addressed(value)
    except ValidationError as error:
        raise CrossdockError(f"beside `data` go only `partner`, `spec`, `key` and `test`: {error}") from None
    partner, spec = given.partner or partner, given.spec or spec
    if not (partner and spec):
        raise CrossdockError(
            f"it has no `{'spec' if partner else 'partner'}`: give one in crossdock.yaml, or beside `data`"
        )
    return Order(partner, spec, given.data, given.key, test or given.test)

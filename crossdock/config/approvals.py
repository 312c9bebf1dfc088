"""What takes a second person's approval."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, StringConstraints, WithJsonSchema, field_validator

from crossdock.config.values import Section


def _amount(written: Any) -> Any:
    if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,2})?", str(written)):  # 10.000 may be meant as ten thousand
        raise ValueError("write an amount with no thousands separator, such as 10000 or 2500.00")
    return written


Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$")]
Amount = Annotated[Decimal, BeforeValidator(_amount), WithJsonSchema({"type": "number", "minimum": 0})]


class Approvals(Section):
    overrides: bool = False
    above: dict[Currency, Amount] = {}

    @property
    def is_on(self) -> bool:
        return self.overrides or bool(self.above)

    @field_validator("above")
    @classmethod
    def _in_capitals(cls, limits: dict[str, Decimal]) -> dict[str, Decimal]:
        if len(found := {currency.upper(): limit for currency, limit in limits.items()}) < len(limits):
            raise ValueError("a currency is given twice")
        return found

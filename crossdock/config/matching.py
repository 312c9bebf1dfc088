"""A route's `match`."""

import re
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from crossdock.config.values import OneOrMore, Section
from crossdock.matching.policy import Against, Policy


def _limit(written: str) -> str:
    if not re.fullmatch(r"\d{1,12}(\.\d{1,6})? ?%?", written):
        raise ValueError("write an amount such as 25.00, or a percentage such as 2%")
    return written


class Match(Section):
    against: Against
    tolerance: Annotated[tuple[Annotated[str, AfterValidator(_limit)], ...], OneOrMore] = ()
    shipped: bool = True
    unpriced: Literal["review", "dispatch"] = "review"

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len({limit.endswith("%") for limit in self.tolerance}) < len(self.tolerance):
            raise ValueError("a tolerance has at most one amount and one percentage")
        if self.against == "tender" and "shipped" in self.model_fields_set:
            raise ValueError("`shipped` applies only against an order")
        return self

    @cached_property
    def policy(self) -> Policy:
        limits = {limit.endswith("%"): Decimal(limit.rstrip(" %")) for limit in self.tolerance}
        return Policy(
            against=self.against,
            amount=limits.get(False),
            percent=limits.get(True),
            checks_shipped=self.shipped and self.against == "order",
            passes_unpriced=self.unpriced == "dispatch",
        )


def _spelt_out(written: Any) -> Any:
    return {"against": written} if isinstance(written, str) else written


Matching = Annotated[Match, BeforeValidator(_spelt_out, json_schema_input_type=Against | Match)]

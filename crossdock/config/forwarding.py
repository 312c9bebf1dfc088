"""A destination that is another partner."""

from typing import Literal, Self

from pydantic import model_validator

from crossdock.config.endpoint import Endpoint, TransformPath
from crossdock.config.values import Name


class ToPartner(Endpoint):
    type: Literal["partner"]
    transform: TransformPath
    # For each result of the transform that does not name its own.
    partner: Name | None = None
    spec: str | None = None

    @model_validator(mode="after")
    def _is_written_by_its_spec(self) -> Self:
        if self.format != "json" or self.per != "document" or self.filename:
            raise ValueError("a partner is sent what its spec writes, so `format`, `per` and `filename` do not apply")
        return self

"""A partner's `expects`: which documents must be answered, with what, and how soon."""

from typing import Annotated, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from crossdock.config.values import Duration, OneOrMore, Section
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS

DocumentType = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9]{1,64}$")]


class Expectation(Section):
    sent: DocumentType | None = None  # by us, so the partner answers
    received: DocumentType | None = None
    answer: DocumentType
    within: Duration

    @model_validator(mode="after")
    def _has_one_direction(self) -> Self:
        if bool(self.sent) == bool(self.received):
            raise ValueError("give `sent` for a document that the partner answers, or `received` for one that we do")
        if self.answer in ACKNOWLEDGEMENTS:
            raise ValueError(f"a {self.answer} is expected by the partner's `acknowledges_within`")
        return self

    @property
    def type(self) -> str:
        return self.sent or self.received or ""

    @property
    def key(self) -> str:
        return f"{'sent' if self.sent else 'received'}:{self.type}:{self.answer}"


def _distinct(expected: tuple[Expectation, ...]) -> tuple[Expectation, ...]:
    if len({one.key for one in expected}) < len(expected):
        raise ValueError("the same answer to the same type is listed twice")
    return expected


Expectations = Annotated[Annotated[tuple[Expectation, ...], OneOrMore], AfterValidator(_distinct)]

"""Interchange ids, and how the documents that we originate are enveloped for a partner."""

from typing import Annotated, Literal

from pydantic import StringConstraints, model_validator

from crossdock.config.values import Section
from crossdock.syntax.envelope import Identity

Sign = Annotated[str, StringConstraints(pattern=r"^[\x01-\x1f!-/:-@\[-`{-~]$")]


class Id(Section):
    qualifier: str = ""
    id: str

    @property
    def identity(self) -> Identity:
        return Identity(self.qualifier, self.id)


class Envelope(Section):
    """An acknowledgement or turnaround needs none of this: it mirrors what it answers."""

    sender: Id | None = None  # by default our first id
    receiver: Id | None = None  # by default the partner's first
    group_sender: str = ""
    group_receiver: str = ""
    release: Annotated[str, StringConstraints(pattern=r"^\d{6}[0-9A-Z]{0,6}$")] = "004010"
    syntax: Annotated[str, StringConstraints(pattern=r"^UNO[A-Y]$")] = "UNOC"
    syntax_version: Literal["1", "2", "3", "4"] = "3"
    # By default, the standard's usual ones.
    segment: Sign | None = None
    element: Sign | None = None
    component: Sign | None = None
    repetition: Sign | None = None

    @model_validator(mode="after")
    def _signs_differ(self) -> Envelope:
        signs = [sign for sign in (self.segment, self.element, self.component, self.repetition) if sign]
        if len(set(signs)) < len(signs):
            raise ValueError("the delimiters must differ from each other")
        return self

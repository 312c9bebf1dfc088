"""Interchange ids, and how what we send is enveloped for a partner."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from crossdock.config.values import Secret, Section
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Identity

SIGNS = ("segment", "element", "component", "repetition")

Sign = Annotated[str, StringConstraints(pattern=r"^[\x01-\x1f!-/:-@\[-`{-~]$")]
Qualifier = Annotated[str, StringConstraints(pattern=r"^[0-9A-Z]{2}$")]
Reference = Annotated[str, StringConstraints(pattern=r"^[ -~]{0,35}$")]


def _document_type(name: str) -> str:
    if name in ACKNOWLEDGEMENTS:
        raise ValueError("an acknowledgement takes the ids and release of what it answers, and has no settings")
    if not re.fullmatch(r"\d{3}|[A-Z]{6}", name):
        raise ValueError("name a document type, such as 856 or DESADV")
    return name


class Id(Section):
    qualifier: str = ""
    id: str

    @property
    def identity(self) -> Identity:
        return Identity(self.qualifier, self.id)


class EnvelopeSettings(Section):
    sender: Id | None = None  # by default our first id
    receiver: Id | None = None  # by default the partner's first
    group_sender: str = ""
    group_receiver: str = ""
    release: Annotated[str, StringConstraints(pattern=r"^\d{6}[0-9A-Z]{0,6}$")] = "004010"
    syntax: Annotated[str, StringConstraints(pattern=r"^UNO[A-Y]$")] = "UNOC"
    syntax_version: Literal["1", "2", "3", "4"] = "3"
    # What follows the type in UNH02. By default, the spec's `version`.
    message_version: Annotated[str, StringConstraints(pattern=r"^([0-9A-Z]{1,3}:){2}[0-9A-Z]{1,3}(:[\w.]{1,6})?$")] = ""
    sender_routing: Reference = ""
    receiver_routing: Reference = ""
    application_reference: Reference = ""  # UNB07
    authorization: Secret | None = None  # ISA02
    authorization_qualifier: Qualifier | None = None  # ISA01
    password: Secret | None = None  # ISA04, or UNB06
    password_qualifier: Qualifier | None = None  # ISA03
    request_acknowledgement: bool | None = None  # ISA14, or UNB09. By default only EDIFACT asks
    # By default, the standard's usual ones.
    segment: Sign | None = None
    element: Sign | None = None
    component: Sign | None = None
    repetition: Sign | None = None


class DocumentSettings(EnvelopeSettings):
    spec: str | None = None  # the partner's own, by which this type is written and checked


class Envelope(EnvelopeSettings):
    """A reply mirrors what it answers. It takes only the passwords from here, and what is said of its own type."""

    documents: dict[Annotated[str, AfterValidator(_document_type)], DocumentSettings] = {}

    @model_validator(mode="after")
    def _signs_differ(self) -> Self:
        for settings in (self, *map(self.of, self.documents)):
            signs = [sign for name in SIGNS if (sign := getattr(settings, name))]
            if len(set(signs)) < len(signs):
                raise ValueError("the delimiters must differ from each other")
        return self

    def of(self, document_type: str) -> EnvelopeSettings:
        """With what is said of one type laid over the rest."""
        if (own := self.documents.get(document_type)) is None:
            return self
        return self.model_copy(update={name: getattr(own, name) for name in own.model_fields_set - {"spec"}})

"""The kinds of field in a form: how each shows a setting, and what it makes of the answer.

No answer becomes the name of a file or of an environment variable. A secret or a certificate goes to a new file.
"""

import re
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

from pydantic import ValidationError

from console.configuring.changes import Change
from console.configuring.masking import ELLIPSIS, shown_url
from console.configuring.tree import Keys, listed
from crossdock.as2.credentials import CredentialError, read_certificates
from crossdock.config.envelope import Id
from crossdock.config.mistakes import explain
from crossdock.config.sftp import FINGERPRINT
from crossdock.config.values import Section
from crossdock.credentials import certificates, ssh_keys
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import CONFIG_FILE
from crossdock.syntax.tables import currencies

DISPATCHED = "dispatched"
MOST_CHARACTERS = 20_000
SHORTEST_SECRET = 12


class MistakeError(CrossdockError):
    """What is wrong in a form, by the name of the field."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__("; ".join(problems.values()))
        self.problems = problems


@dataclass(frozen=True)
class Answers:
    """What a form holds. A field with several values has a line for each."""

    texts: Mapping[str, str]
    files: Mapping[str, bytes]

    def text(self, name: str) -> str:
        return self.texts.get(name, "").replace("\r\n", "\n").strip()

    def lines(self, name: str) -> list[str]:
        return [*dict.fromkeys(filter(None, map(str.strip, self.text(name).split("\n"))))]


@dataclass(frozen=True)
class Reading:
    """All that a field needs to make a setting."""

    answers: Answers
    written: Any  # the setting as the file has it
    change: Change
    owner: str  # for the names of new files


@dataclass(frozen=True)
class Field:
    """One line of text. `name` is the setting's, with dots between its keys."""

    widget: ClassVar[str] = "text"

    name: str
    label: str
    hint: str = ""
    _: KW_ONLY
    required: bool = False
    default: str = ""
    when: tuple[str, tuple[str, ...]] | None = None  # it applies only while that field has one of these values
    is_address: bool = False  # it says where the form's secrets are sent
    is_rare: bool = False
    of: type[Section] | None = None  # its rule for the setting is applied here, so that all mistakes show at once

    @property
    def keys(self) -> Keys:
        return tuple(self.name.split("."))

    def applies(self, answers: Answers) -> bool:
        return not self.when or not set(self.when[1]).isdisjoint(answers.lines(self.when[0]))

    def shown(self, written: Any) -> str:
        return "\n".join(map(self._line, listed(written))) or self.default

    def is_changed(self, answers: Answers, written: Any) -> bool:
        return answers.lines(self.name) != Answers({"": self.shown(written)}, {}).lines("")

    def read(self, reading: Reading) -> Any:
        """The setting, or None for none. Raises `ValueError` with what to do."""
        text = reading.answers.text(self.name)
        return self._value(_printable(text), reading) if text else None

    def _line(self, written: Any) -> str:
        return str(written)

    def _value(self, text: str, reading: Reading) -> Any:
        try:
            if self.of:
                self.of.model_validate({self.name: text})
        except ValidationError as error:
            for own in (one for one in error.errors() if one["loc"][:1] == (self.name,)):
                raise ValueError(explain(own)) from None
        return text


class Number(Field):
    def _value(self, text: str, reading: Reading) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", text):
            raise ValueError("write a whole number")
        return int(text)


class Currency(Field):
    def _value(self, text: str, reading: Reading) -> str:
        if text.upper() not in currencies.CODES:
            raise ValueError(f"{text[:40]} is no currency's code: write one such as USD, CAD or EUR")
        return text.upper()


class Url(Field):
    def _line(self, written: Any) -> str:
        return shown_url(written)

    def _value(self, text: str, reading: Reading) -> str:
        if ELLIPSIS in text:
            raise ValueError(f"write the whole address: the part shown as {ELLIPSIS} may be a secret, and is not kept")
        if not re.match(r"https?://[^/\s]\S*$", text, re.IGNORECASE):
            raise ValueError("write a whole address that starts with https:// or http://")
        return text


class Folder(Field):
    """Only below one folder, so that no partner's file can land among specs, keys or scripts."""

    def _value(self, text: str, reading: Reading) -> str:
        parts, root = PurePosixPath(text).parts, reading.change.root
        fixed = Path(root, text.partition("${")[0]).resolve()
        if parts[:1] != (DISPATCHED,) or ".." in parts or not fixed.is_relative_to(root / DISPATCHED):
            raise ValueError(f"name a folder within {DISPATCHED}/. Any other is set in crossdock.yaml on the server")
        return text


class Lines(Field):
    widget = "lines"

    def read(self, reading: Reading) -> Any:
        had = {self._line(one): one for one in listed(reading.written)}
        lines = reading.answers.lines(self.name)
        return [had.get(line) or self._value(_printable(line), reading) for line in lines] or None


class DocumentTypes(Lines):
    """They may share a line, with commas between them."""

    def read(self, reading: Reading) -> Any:
        parts = map(str.strip, re.split(r"[,;\n]", reading.answers.text(self.name)))
        return [self._value(part, reading) for part in dict.fromkeys(parts) if part] or None

    def _value(self, text: str, reading: Reading) -> str:
        if not is_document_type(text):
            raise ValueError(f"{text[:40]} is not the name of a type")
        return text


class Urls(Lines, Url):
    pass


class Ids(Lines):
    def _line(self, written: Any) -> str:
        return str(Id.model_validate(written).identity)

    def _value(self, text: str, reading: Reading) -> dict[str, str]:
        qualifier, slash, name = (part.strip() for part in text.partition("/"))
        if not (slash and name and len(qualifier) <= 4):
            raise ValueError(f"write {text[:40]} with its qualifier, as in 02/WXYZ. For an id with none, write /WXYZ")
        return {"qualifier": qualifier.upper(), "id": name} if qualifier else {"id": name}


class PublicKeys(Lines):
    def _value(self, text: str, reading: Reading) -> str:
        if fingerprint := re.fullmatch(rf"(?:\S+ )?({FINGERPRINT}[A-Za-z0-9+/]{{43}})=?", text):
            return fingerprint[1]
        try:
            if " AAAA" in text and ssh_keys.keys_in(text):
                return text
        except CrossdockError:
            pass
        raise ValueError("write each key on one line that starts like ssh-ed25519 AAAA, or its SHA256: fingerprint")


class Flag(Field):
    widget = "flag"

    def _line(self, written: Any) -> str:
        return "true" if str(written).lower() in ("true", "t", "yes", "y", "on", "1") else "false"

    def is_changed(self, answers: Answers, written: Any) -> bool:
        return bool(answers.text(self.name)) != (self.shown(written) == "true")

    def read(self, reading: Reading) -> bool:
        return bool(reading.answers.text(self.name))


@dataclass(frozen=True)
class Choice(Field):
    widget = "choice"

    _: KW_ONLY
    options: Mapping[str, str]  # each value, and what it is called

    def offered(self, written: Any) -> dict[str, str]:
        """What the file says stays on offer, even if a form would not have written it."""
        return {**self.options, **{one: one for one in listed(written) if one not in self.options}}

    def _value(self, text: str, reading: Reading) -> str:
        if text not in self.offered(reading.written):
            raise ValueError(f"{text[:40]} is not one of the choices, or is no longer")
        return text


@dataclass(frozen=True)
class Choices(Choice):
    widget = "choices"

    _: KW_ONLY
    alone: Sequence[str] = ()  # the options that go with no other

    def is_changed(self, answers: Answers, written: Any) -> bool:
        return set(answers.lines(self.name)) != set(self.shown(written).splitlines())

    def read(self, reading: Reading) -> Any:
        chosen = [self._value(one, reading) for one in reading.answers.lines(self.name)]
        for one in chosen:
            if one in self.alone and len(chosen) > 1:
                raise ValueError(f"“{self.options[one]}” goes with no other choice")
        return chosen[0] if len(chosen) == 1 else chosen or None


class Stored(Field):
    """What is kept in a file, and never shown. Each that the setting has can be ticked for removal."""

    is_several: ClassVar[bool] = False

    def shown(self, written: Any) -> str:
        return ""

    def places(self, written: Any) -> list[str]:
        """Where each is kept, which is all that is said of it."""
        return [f"in {one}" for one in listed(written)]

    def kept(self, answers: Answers, written: Any) -> list[Any]:
        removed = answers.lines(f"remove:{self.name}")
        return [one for number, one in enumerate(listed(written)) if str(number) not in removed]

    def is_given(self, answers: Answers) -> bool:
        return bool(answers.text(self.name) or answers.files.get(self.name))

    def is_changed(self, answers: Answers, written: Any) -> bool:
        return self.is_given(answers) or self.kept(answers, written) != listed(written)

    def read(self, reading: Reading) -> Any:
        values = self.kept(reading.answers, reading.written)
        if self.is_given(reading.answers):
            values.append(self._stored(reading))
        return (values if self.is_several else values[-1]) if values else None

    def _stored(self, reading: Reading) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class Secret(Stored):
    widget = "secret"

    _: KW_ONLY
    makes: str = ""  # for a secret that we choose: the kind that the page offers to make

    def places(self, written: Any) -> list[str]:
        tables = (one if isinstance(one, dict) else {} for one in listed(written))
        return [f"in {one.get('file') or one.get('env') or CONFIG_FILE}" for one in tables]

    def _stored(self, reading: Reading) -> dict[str, str]:
        text = reading.answers.text(self.name)
        if self.widget == "secret":
            _printable(text)
        if self.makes and len(text) < SHORTEST_SECRET:
            raise ValueError(f"it takes at least {SHORTEST_SECRET} characters")
        return {"file": reading.change.add_file(f"{reading.owner}-{self.name}", ".secret", f"{text}\n".encode())}


class Secrets(Secret):
    is_several = True


class PrivateKey(Secret):
    widget = "private key"

    def _stored(self, reading: Reading) -> dict[str, str]:
        if not re.search("PRIVATE KEY|PuTTY", reading.answers.text(self.name)):
            raise ValueError("paste the whole private key, from its BEGIN line to its END line")
        return super()._stored(reading)


class Certificate(Stored):
    widget = "certificate"
    is_several = True

    def _stored(self, reading: Reading) -> str:
        try:
            found = read_certificates(reading.answers.files.get(self.name) or b" ")
        except CredentialError as error:
            raise ValueError(str(error)) from None
        return reading.change.add_file(reading.owner, ".crt", certificates.as_pem(found))


class Authority(Stored):
    widget = "authority"

    def _stored(self, reading: Reading) -> str:
        content = reading.answers.files.get(self.name, b"").removeprefix(b"\xef\xbb\xbf")
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=content.decode("ascii"))
        except ssl.SSLError, ValueError:
            raise ValueError("it holds no certificate as PEM") from None
        return reading.change.add_file(f"{reading.owner}-ca", ".pem", content)


def is_document_type(text: str) -> bool:
    return bool(re.fullmatch(r"\*|[\w.:-]+", text))


def _printable(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"it takes at most {MOST_CHARACTERS:,} characters")
    if not text.isprintable():
        raise ValueError("it has a line break, a tab or a character that cannot be seen: type it again")
    return text

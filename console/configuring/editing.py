"""A form's answers laid over one section of the configuration. What the form does not ask about stays as it is."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from console.configuring import as2_keys
from console.configuring.changes import Change
from console.configuring.fields import Answers, Field, MistakeError, Reading, Secret, is_document_type
from console.configuring.forms import KEY, Form
from console.configuring.tree import Keys, put_at, value_at
from crossdock.config.endpoint import SHAPING, Endpoint
from crossdock.config.values import NAME_PATTERN
from crossdock.errors import CrossdockError
from crossdock.files.yaml_file import PlacedError

SCRIPT = "script"

_OF_EVERY_TYPE = {"every", "timeout", "attempts", "retry_every", "concurrency"}
_NAME = re.compile(NAME_PATTERN)
# The loader speaks to somebody who has the file open.
_REWORDED = {
    r"this needs an `outbound`.*": "first set up how we send to this partner",
    r"give a `password`, .*": "give a password or a key",
    r"AS2 needs our own id.*": "first give our own AS2 id, under Configuration",
    r"give the partner's AS2 `id`.*": "give its AS2 id, under More settings",
    r"give the partner's `certificates`.*": "give its certificate, under More settings",
    r"there is no destination ('.*?').*": r"a route still sends to \1",
}


@dataclass(frozen=True, kw_only=True)
class Subject:
    """A section that has a form."""

    keys: Keys
    title: str
    forms: Mapping[str, Form]  # by the section's `type`, or under "" if it has none
    partner: str | None = None
    is_unnamed: bool = False  # it is new, and `keys` lead to where it goes, under a name that the form asks for
    removal: str = ""  # what to ask before it is removed, if it can be

    @property
    def scope(self) -> Keys:
        """What must not have changed since the form was opened. A route is known only by its place among the rest."""
        return self.keys[:-1] if isinstance(self.keys[-1], int) else self.keys

    def type_in(self, change: Change) -> str | None:
        return None if self.is_unnamed else value_at(change.at(self.keys), ("type",))

    def section(self, change: Change, kind: str) -> dict[str, Any]:
        """What the form begins with. Under another type that is only what the two share, so no secret carries over."""
        written = {} if self.is_unnamed else deepcopy(change.at(self.keys)) or {}
        if isinstance(against := value_at(written, ("match",)), str):
            written["match"] = {"against": against}
        if kind and kind != written.get("type"):
            asked = {field.name for field in self.forms[kind].fields}
            kept = (asked & {*Endpoint.model_fields}) | _OF_EVERY_TYPE
            if "format" in asked:
                kept |= {*SHAPING, "transform_time", *["filename"] * ("path" in asked)}
            return {"type": kind} | {name: value for name, value in written.items() if name in kept}
        return written

    def fields(self, kind: str) -> tuple[Field, ...]:
        return (*[KEY] * self.is_unnamed, *self.forms[kind].fields)


def answers_for(fields: Iterable[Field], section: dict[str, Any]) -> dict[str, str]:
    """A form as it is first shown. A box that is not ticked has no answer."""
    shown = ((field, field.shown(value_at(section, field.keys))) for field in fields)
    return {field.name: text for field, text in shown if (field.widget, text) != ("flag", "false")}


def changed_in(fields: Iterable[Field], section: dict[str, Any], answers: Answers) -> list[Field]:
    """Those that apply, and whose answers differ from what was shown."""
    return [one for one in fields if one.applies(answers) and one.is_changed(answers, value_at(section, one.keys))]


def filled(
    change: Change, fields: Iterable[Field], section: dict[str, Any], answers: Answers, owner: str
) -> dict[str, Any]:
    """Only the settings whose answers differ from what was shown are written."""
    result, problems, fields = deepcopy(section), dict[str, str](), [*fields]
    at_first = Answers(answers_for(fields, section), {})
    changed = {field.name: field for field in changed_in(fields, section, answers)}
    is_readdressed = any(field.is_address for field in changed.values())
    for field in fields:
        written = value_at(section, field.keys)
        try:
            if not field.applies(answers):
                if written is not None and field.applies(at_first):
                    put_at(result, field.keys, None)
                continue
            if field.name in changed:
                put_at(result, field.keys, field.read(Reading(answers, written, change, owner)))
            if is_readdressed and isinstance(field, Secret) and _stays(field, answers, written):
                raise ValueError("enter it again: a secret that is already stored is never sent to a new address")
            if field.name == "url" and section.get("headers") and _server(written) != _server(result.get("url")):
                raise ValueError("its `headers` may hold a key, so change its server in crossdock.yaml")
            if field.required and value_at(result, field.keys) is None and (field.name in changed or not field.default):
                raise ValueError("choose at least one" if field.widget == "choices" else "this is needed")
        except ValueError as error:
            problems[field.name] = str(error)
    if problems:
        raise MistakeError(problems)
    return result


def new_name(change: Change, among: Keys, answers: Answers) -> str:
    name = answers.text(KEY.name)
    if not _NAME.fullmatch(name):
        raise MistakeError({KEY.name: "write up to 64 letters, digits and hyphens, with no space"})
    if name.casefold() in map(str.casefold, change.at(among) or ()):
        raise MistakeError({KEY.name: f"{name} is there already"})
    return name


def edit(change: Change, subject: Subject, kind: str, answers: Answers) -> None:
    keys = (*subject.keys, new_name(change, subject.keys, answers)) if subject.is_unnamed else subject.keys
    owner, is_new = "-".join(map(str, keys[1:] or keys)), change.at(keys) is None
    section = filled(change, subject.forms[kind].fields, subject.section(change, kind), answers, owner)
    if isinstance(keys[-1], int):
        _put_route(change, keys[:-1], keys[-1], section)
    else:
        change.put(keys, section)
    if keys == ("organization",):
        _settle_our_as2(change)
    named = f" {keys[-1]}" if subject.is_unnamed else ""
    change.summary = f"{subject.title}{named}: {'added' if is_new else 'changed'}"


def remove(change: Change, subject: Subject) -> None:
    if not subject.removal or change.at(subject.keys) is None:
        raise CrossdockError("there is nothing here to remove")
    change.put(subject.keys, None)
    change.summary = f"{subject.title}: removed"


def move_up(change: Change, subject: Subject) -> None:
    place = subject.keys[-1]
    if not (isinstance(place, int) and place and change.at(subject.keys)):
        raise CrossdockError("only a route that comes after another can be moved up")
    routes = change.at(subject.scope)
    routes.insert(place - 1, routes.pop(place))
    change.summary = f"{subject.title}: moved up"


def beside_fields(error: CrossdockError, fields: Iterable[Field]) -> dict[str, str]:
    """Each problem by the field that it concerns, or under "" if it concerns no one field."""
    if isinstance(error, MistakeError):
        return error.problems
    if not isinstance(error, PlacedError):
        return {"": str(error)}
    place, problem = error.args
    for pattern, wording in _REWORDED.items():
        if found := re.fullmatch(pattern, problem):
            problem = found.expand(wording)
    path = re.sub(r"\[\d+\]", "", place.path)
    names = [field.name for field in fields if re.search(rf"\.{re.escape(field.name)}(\.|$)", path)]
    return {max(names, key=len): problem} if names else {"": f"{problem} ({place.path})"}


def _stays(field: Secret, answers: Answers, written: Any) -> bool:
    return bool(field.kept(answers, written)) and not field.is_given(answers)


def _server(url: str | None) -> str:
    """Its scheme, host and port."""
    return "/".join(re.split(r"[/?#]", url or "")[:3]).lower()


def _put_route(change: Change, keys: Keys, place: int, route: dict[str, Any]) -> None:
    """A new one goes ahead of any that would take its documents first."""
    routes = change.at(keys) or []
    if not is_document_type(route["document"]):
        raise MistakeError({"document": "write one type. Each type has a route of its own"})
    match = route.get("match")
    if match and "against" not in match:
        del route["match"]
    elif match and match["against"] == "never":
        route["match"] = "never"
    elif match and len(match) == 1 and isinstance(value_at(routes, (place, "match")), str):
        route["match"] = match["against"]  # as short as it was written
    if place < len(routes):
        routes[place] = route
    else:
        same = [at for at, one in enumerate(routes) if one["document"] in ("*", route["document"])]
        covering = [at for at in same if not (routes[at].get("receiver") or routes[at].get("group_receiver"))]
        is_narrow = route.get("receiver") or route.get("group_receiver")
        if covering and routes[covering[0]]["document"] == route["document"] and not is_narrow:
            raise MistakeError({"document": f"there is a route for {route['document']} already: change that one"})
        routes.insert(covering[0] if covering else len(routes), route)
    change.put(keys, routes)


def _settle_our_as2(change: Change) -> None:
    """An id needs a key, and the first is made for it."""
    ours = change.at(("organization", "as2")) or {}
    if ours.get("keys") and not ours.get("id"):
        raise MistakeError({"as2.id": "this is needed while we have AS2 keys"})
    if ours and not ours.get("keys"):
        as2_keys.make(change)

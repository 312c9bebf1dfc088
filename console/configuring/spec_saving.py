"""Test mapping's Save: for one partner alone or for all who use the name, and a true account of whom it reaches."""

import re
from typing import NamedTuple

from console.configuring import changes
from console.configuring.changes import Change
from console.workbench import spec_editing
from console.workbench.spec_editing import Source
from crossdock.config.partners import Partner
from crossdock.errors import CrossdockError
from crossdock.files import yaml_file
from crossdock.mapping.catalog import BUILT_IN, SHARED, spec_files
from crossdock.site import Settings, Site
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS

_WHEN = "It applies to new documents now, and to held ones when they are replayed."
_DEFAULT_NAME = re.compile(r"x12/\d{3}|edifact/[A-Z]{6}|(?!x12/|edifact/)[a-z]+/[A-Z]\w*")


class Saved(NamedTuple):
    source: Source
    said: str
    applies: bool


async def for_all(site: Site, name: str, text: str, version: str | None, actor: str) -> Saved:
    source = await spec_editing.save(site, name, text, version, actor)
    await site.reload()
    if _is_everybodys(name):
        return Saved(
            source, f"Saved {name}, for every partner, except where its own spec says otherwise. {_WHEN}", True
        )
    if users := _users(site.loaded, name):
        return Saved(source, f"Saved {name}, for {', '.join(users)}. {_WHEN}", True)
    return Saved(source, f"Saved {name}. No partner uses it yet: save it for one, or name it on a route.", False)


async def for_partner(
    site: Site, key: str, name: str, text: str, version: str | None, actor: str, *, may_route: bool
) -> Saved:
    """Where others use the name, it is saved under one of the partner's own."""
    if SHARED in name.split("/"):
        raise CrossdockError(f"{name} is a part of every spec, so it cannot be saved for one partner")
    if _is_everybodys(name) or set(_users(site.loaded, name)) - {key}:
        if name in site.loaded.specs.own and yaml_file.load(text, name).get("extends") == name:
            raise CrossdockError(
                f"it is not saved: under another name, it would extend this site's {name} and not the built-in one, "
                "so it could map otherwise than it does here. To see how, give it a new name and test it again"
            )
        shared = site.loaded.specs.get(name)
        name, version = f"{key}-{(shared and shared.file.document) or name.rpartition('/')[2]}", None
        if spec_editing.source(site, name).origin != "new":
            raise CrossdockError(
                f"it is not saved: there is a spec {name} already. Load and change that, or use a new name"
            )
    source = await spec_editing.save(site, name, text, version, actor)
    await site.reload()
    spec, partner = site.loaded.specs.get(name), site.loaded.config.partners[key]
    kind = spec and spec.file.document
    if name not in _named_by(partner):
        try:
            if not kind:
                raise CrossdockError("it is not for one type of document")
            if not any(route.document in _covering(kind) for route in partner.routes):
                raise CrossdockError(f"it has no route for {kind}")
            if not may_route:
                raise CrossdockError(f"an admin must choose it on the route for {kind}")
            await changes.save(site, lambda change: _route(change, key, kind, name), actor)
        except CrossdockError as error:
            return Saved(source, f"Saved {name}, but {key} does not use it yet: {error}.", False)
    return Saved(source, f"Saved {name}, for {key} only, whose settings name it. {_WHEN}", True)


def _route(change: Change, key: str, kind: str, name: str) -> None:
    """A route for every type is copied for this one, so that all but the spec stays as it was."""
    routes, is_covered = [], False
    for route in change.at(("partners", key, "routes")) or ():
        if route["document"] in _covering(kind) and not is_covered:
            is_covered = not (route.get("receiver") or route.get("group_receiver"))
            routes.append(route | {"document": kind, "spec": name})
            if route["document"] == kind:
                continue
        routes.append(route)
    change.put(("partners", key, "routes"), routes)
    change.summary = f"Route {kind} of {key}: read by {name}"


def _covering(kind: str) -> tuple[str, ...]:
    """What a route's `document` may be, if it is to take this type."""
    return (kind,) if kind in ACKNOWLEDGEMENTS else (kind, "*")


def _is_everybodys(name: str) -> bool:
    """It applies where no route names a spec."""
    return name in spec_files(BUILT_IN) or SHARED in name.split("/") or bool(_DEFAULT_NAME.fullmatch(name))


def _users(settings: Settings, name: str) -> list[str]:
    """The partners that name it, or a spec that extends it."""
    family, size = {name}, 0
    while size < len(family):
        size = len(family)
        family |= {heir for heir, table in settings.specs.own.items() if str(table.get("extends")) in family}
    if any(map(_is_everybodys, family)):
        return list(settings.config.partners)
    return [key for key, partner in settings.config.partners.items() if family & _named_by(partner)]


def _named_by(partner: Partner) -> set[str | None]:
    routed = (name for route in partner.routes for name in (route.spec, route.turnaround))
    return {*routed, *(one.spec for one in partner.envelope.documents.values())}

"""The pages on which an admin changes our organization, the destinations, and each part of a partner."""

import asyncio
from dataclasses import replace
from typing import Any

from aiohttp import web

from console.configuring import changes, editing, subjects
from console.configuring.changes import Change
from console.configuring.editing import SCRIPT, Subject
from console.configuring.masking import shown_url
from console.configuring.tree import value_at
from console.doctor import connections
from console.doctor.checks import Finding, tried
from console.views import overview
from console.web import forms
from console.web.calls import Call, found, handler
from console.web.forms import Showing
from console.web.rendering import render, url
from crossdock.config.values import Section, sections_of
from crossdock.errors import CrossdockError
from crossdock.records import traffic
from crossdock.records.schema import now

HOME = "/configuration"


async def home(call: Call) -> web.Response:
    _ = call.admin
    ours = [one for one in overview.certificates_of(call.settings.config, now()) if one.partner is None]
    return render(
        call, "configuration", certificates=ours, address=address_of, can_write=changes.can_write(call.site.root)
    )


async def section(call: Call) -> web.Response:
    change, subject = await _opened(call)
    kind = _kind(subject, change, call.request.query.get("type"))
    texts = editing.answers_for(subject.fields(kind), subject.section(change, kind)) if kind != SCRIPT else {}
    if "ids" in texts and (another := call.request.query.get("add_id")):
        texts["ids"] = f"{texts['ids']}\n{another}".strip()
    showing = forms.first_showing(call, texts | {"version": change.version(subject.scope)})
    wants_test = call.request.method == "POST"
    return _page(call, change, subject, kind, showing, await _tested(call, change, subject) if wants_test else None)


async def change_section(call: Call) -> web.Response:
    _ = call.admin
    showing = await forms.submitted(call)
    answers, verb = showing.answers, showing.answers.text("do")
    opened, subject = await _opened(call)
    kind = _kind(subject, opened, answers.text("type"))
    if verb == "test":
        is_filled_in = bool(answers.text("version")) and kind != SCRIPT  # the button is on other pages too
        if is_filled_in and editing.changed_in(subject.fields(kind), subject.section(opened, kind), answers):
            showing.problems = {"": "the test tries the saved settings, so save your changes first"}
            return _page(call, opened, subject, kind, showing, None)
        return await section(call)

    def edit(change: Change) -> None:
        if not subject.is_unnamed:
            change.require_version(subject.scope, answers.text("version"))
        if kind == SCRIPT:
            raise CrossdockError("a script is changed only in crossdock.yaml on the server")
        if verb == "remove":
            editing.remove(change, subject)
        elif verb == "up":
            editing.move_up(change, subject)
        else:
            editing.edit(change, subject, kind, answers)

    is_partner_gone = verb == "remove" and subject.keys == ("partners", subject.partner)
    try:
        return await forms.carry_out(call, showing, edit, HOME if is_partner_gone else _parent(subject))
    except CrossdockError as error:
        showing.refuse(error, subject.fields(kind) if kind != SCRIPT and verb not in ("remove", "up") else ())
        return _page(call, opened, subject, kind, showing, None)


def address_of(endpoint: Any) -> str:
    """Where a destination, an `outbound` or a pick-up leads, in a few words."""
    if host := getattr(endpoint, "host", None):
        return f"{endpoint.username}@{host}:{endpoint.port}"
    if address := getattr(endpoint, "url", None):
        return shown_url(str(address))
    return str(getattr(endpoint, "path", None) or getattr(endpoint, "partner", None) or "")


async def _opened(call: Call) -> tuple[Change, Subject]:
    _, parts = call.admin, call.parts
    change = await changes.opened(call.site)
    settings = call.settings._replace(config=change.before)
    if "id" in parts:
        subject = subjects.of_partner(settings, parts["id"], parts["part"], parts.get("name"))
    elif call.request.path.startswith(f"{HOME}/destinations"):
        subject = subjects.destination(settings, parts.get("name"))
    else:
        subject = subjects.organization()
    subject = found(subject, "form for", call.request.path)
    if subject.keys == ("partners", subject.partner):
        by_cause = await call.records.read(traffic.held_by_cause)
        if held := sum(counts.get(subject.partner, 0) for counts in by_cause.values()):
            warning = f"What is held of its documents ({held:,}) can then be rejected, and no longer approved."
            subject = replace(subject, removal=f"{subject.removal} {warning}")
    return change, subject


def _kind(subject: Subject, change: Change, asked: str | None) -> str:
    written = subject.type_in(change)
    if written == SCRIPT:
        return SCRIPT
    return next(kind for kind in (asked, written, *subject.forms) if kind is not None and kind in subject.forms)


def _parent(subject: Subject) -> str:
    return url(f"{HOME}/partners", subject.partner) if subject.partner else HOME


def _in_force(change: Change, subject: Subject) -> Section | None:
    return dict(sections_of("", change.before)).get(".".join(map(str, subject.keys)))


async def _tested(call: Call, change: Change, subject: Subject) -> Finding:
    saved = await asyncio.to_thread(_in_force, change, subject)
    if not (probe := saved and connections.probe(saved, call.site.root)):
        raise CrossdockError("there is no connection here to test")
    return await tried(subject.title, *probe)


def _page(
    call: Call, change: Change, subject: Subject, kind: str, showing: Showing, finding: Finding | None
) -> web.Response:
    written = subject.section(change, kind)
    fields = subject.fields(kind) if kind != SCRIPT else ()
    return render(
        call,
        "configuration_form",
        status=showing.status,
        subject=subject,
        kind=kind,
        fields=fields,
        written={field.name: value_at(written, field.keys) for field in fields},
        showing=showing,
        exists=not subject.is_unnamed and change.at(subject.keys) is not None,
        can_test=subject.type_in(change) == kind and kind in connections.TYPES,
        finding=finding,
        parent=_parent(subject),
    )


_FORMS = ("organization", "destinations", "destinations/{name}", "partners/{id}/{part}", "partners/{id}/{part}/{name}")
ROUTES = [
    web.get(HOME, handler(home)),
    *(web.get(f"{HOME}/{path}", handler(section)) for path in _FORMS),
    *(web.post(f"{HOME}/{path}", handler(change_section)) for path in _FORMS),
]

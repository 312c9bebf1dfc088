"""A page's HTML with a form filled in as it was sent, under the message that says what was wrong."""

import re
from collections.abc import Iterator

from aiohttp import web
from lxml import html
from lxml.html import HtmlElement
from multidict import MultiDict
from yarl import URL

BACK = "back"  # in a form's address: the page to return to, where the browser's own address is not one
_FRESH = ("csrf", "shown")
_FIELD_AT_FAULT = re.compile(r"^(.*) - at `\$\.(\w+)`$")  # as msgspec names it

Typed = MultiDict[str]


def refilled(text: str, page: URL, request: web.Request, typed: Typed, problem: str) -> str:
    root, typed = html.document_fromstring(text), Typed((name, _printable(value)) for name, value in typed.items())
    candidates = []
    for form in root.iter("form"):
        address, method = URL(form.get("action") or page.raw_path), form.get("method", "get").upper()
        if method == request.method and (address.path == request.path or form.find(".//*[@formaction]") is not None):
            candidates.append(form)
        form.set("action", str(address.update_query({BACK: str(page)}) if method == "POST" else address))
    if candidates:
        _fill(max(candidates, key=lambda form: _likeness(form, typed)), typed)
    notice = html.fragment_fromstring('<p class="notice bad" role="alert"><strong>That did not work.</strong></p>')
    problem = _FIELD_AT_FAULT.sub(r"\2: \1", problem)
    unfiltered = "What follows is not filtered. " * (request.method == "GET")
    notice[0].tail = _printable(f" {problem[:1].upper()}{problem[1:].rstrip('.')}. {unfiltered}")
    link = html.fragment_fromstring("<a>Start again</a>")
    link.set("href", str(page))
    notice.append(link)
    next(root.iter("main")).insert(0, notice)
    for refresh in root.findall(".//meta[@http-equiv]"):
        refresh.drop_tree()
    return html.tostring(root, encoding="unicode", doctype="<!doctype html>")


def _fields(form: HtmlElement) -> Iterator[tuple[str, HtmlElement]]:
    for field in form.iter("input", "textarea", "select", "button"):
        if (name := field.get("name")) and name not in _FRESH:
            yield name, field


def _likeness(form: HtmlElement, typed: Typed) -> tuple[int, int]:
    """Of several on a page, the form that was sent has the same hidden values, ticks and button."""
    fields = [*_fields(form)]
    same = sum(field.get("value") in typed.getall(name, ()) for name, field in fields)
    return same, sum(name in typed for name, _ in fields)


def _fill(form: HtmlElement, typed: Typed) -> None:
    """Hidden values too, so that what was typed still applies only to the version that its author saw."""
    left = typed.copy()
    for name, field in _fields(form):
        kind, values = field.get("type", field.tag), typed.getall(name, ())
        if kind in ("checkbox", "radio"):
            _flag(field, "checked", field.get("value", "on") in values)
        elif kind == "select":
            for option in field.iter("option") if values else ():
                _flag(option, "selected", option.get("value", option.text_content().strip()) in values)
        elif field.tag != "button" and kind not in ("password", "file", "submit") and name in left:
            if kind == "textarea":
                field.text = "\n" + left.popone(name)  # a browser drops the first line break
            else:
                field.set("value", left.popone(name))
    for details in (*form.iterancestors("details"), *form.iter("details")):
        details.set("open", "")


def _flag(element: HtmlElement, name: str, is_on: bool) -> None:
    if is_on:
        element.set(name, name)
    else:
        element.attrib.pop(name, "")


def _printable(text: str) -> str:
    return "".join(one if one.isprintable() or one in "\t\r\n\xa0" else "\ufffd" for one in text)

"""A user who follows every link, submits every form and makes every call, and notes each fault."""

import asyncio
import re
from collections import deque
from io import BytesIO
from itertools import count
from typing import NamedTuple
from urllib.parse import quote
from zipfile import ZipFile, is_zipfile

from lxml import html
from yarl import URL

from tests.console.web.visiting import MARKUP, PASSWORD

# What a field is given that must not be blank. Every address is that of the site's own mock.
TYPED = {"current": PASSWORD, "password": PASSWORD, "note": "checked", "search": "abcd-PAID", "number": "abcd-PAID"}
# They would keep the crawler from the rest.
LAST = ("/account/password", "/disable", "/remove", "/sign-out")
# A machine that stalls for a moment is rightly not ready.
READINESS_TRIES = 10


class Form(NamedTuple):
    action: str
    fields: list
    page: str

    def lateness(self):
        return [*(URL(self.action).path.endswith(end) for end in reversed(LAST)), ("do", "remove") in self.fields]


class Crawler:
    def __init__(self, console, user, forbidden, *, is_thorough):
        self.console, self.user, self.faults = console, user, []
        self.forbidden = [mark.lower() for mark in forbidden]
        self.paths, self.is_thorough = set(), is_thorough
        self._links, self._forms, self._seen, self._names = deque(), [], set(), count(1)
        self.api = console.token(user, "crawler")

    async def crawl(self, *starts):
        """Forms come after links, so that each page is first seen as the site was built."""
        await self._sign_in()
        for start in starts:
            self._found(start, "the start")
        await self._follow_links()

    async def submit_forms(self):
        has_removed = False
        while self._forms:
            form = min(self._forms, key=Form.lateness)
            self._forms.remove(form)
            fields = [(name, self.csrf if name == "csrf" else value) for name, value in form.fields]
            reply = await self.ask(self.session, "POST", form.action, form.page, data=fields)
            if reply.status in (403, 405) or (reply.status == 404 and not has_removed):
                self.faults.append(f"{form.page} offers a form for {form.action} that gives {reply.status}: {fields}")
            has_removed |= any(form.lateness())
            if form.action != "/act" and (await self.session.ask("GET", "/api/acts/none")).status == 401:
                await self._sign_in()  # the form has ended the session
            await self._follow_links()

    async def ask(self, client, method, path, source="", **options):
        """Any answer will do but an error of ours, or one with a mark that the request did not bring."""
        reply = await client.ask(method, path, **options)
        for _ in range(READINESS_TRIES if path == "/readyz" and self.console.is_up else 0):
            if reply.status == 503:
                await asyncio.sleep(1)
                reply = await client.ask(method, path, **options)
        if reply.status >= 500 and (reply.status != 503 or self.console.is_up):
            self.faults.append(f"{method} {path}, from {source}, gives {reply.status}: {options}")
        told = " ".join([*_texts(reply._body), *reply.headers.values()]).lower()
        for mark in self.forbidden:
            if (at := told.find(mark)) >= 0 and mark not in f"{path} {options}".lower():
                self.faults.append(f"{method} {path} shows {mark!r}: {told[max(at - 80, 0) : at + 60]!r}")
        if reply.content_type == "text/html" and MARKUP in reply.words:
            self.faults.append(f"{method} {path} does not escape a partner's text")
        if client is self.session and "Location" in reply.headers:
            self._found(reply.headers["Location"], path)
        elif client is self.session and reply.content_type == "text/html":
            self._read(path if method == "GET" else source, reply.words)
        return reply

    async def _sign_in(self):
        self.session = self.console.session(self.user)
        self.csrf = await self.session.csrf()

    async def _follow_links(self):
        while self._links:
            link, source = self._links.popleft()
            reply = await self.ask(self.session, "GET", link, source)
            if reply.status >= 400 and (reply.status != 503 or self.console.is_up):
                self.faults.append(f"{source} links to {link[:200]}, which gives {reply.status}: {_problem(reply)}")

    def _found(self, link, page):
        """Filters and sorts multiply, so a link is followed if its path, or one of its parameters there, is new."""
        url = URL(self.console.url + (page if page.startswith("/") else "/")).join(URL(link))
        if not str(url).startswith(f"{self.console.url}/"):
            return
        parts = {(url.path, *pair) for pair in url.query.items()} or {url.path}
        # A page of each sort, and not that of every record. An export has the rows of a list that is followed too.
        if not self.is_thorough or url.path.startswith("/api/search."):
            shape = re.sub(r"\w*\d\w*", "0", url.path)
            parts = {(shape, name) for name in url.query} or {shape}
        if parts - self._seen:
            self._seen |= parts
            self.paths.add(url.path)
            self._links.append((url.raw_path_qs, page))

    def _read(self, page, text):
        tree = html.fromstring(text)
        for link in tree.xpath("//@href | //@src"):
            self._found(link, page)
        for form in tree.xpath("//form[@action or @method or not(.//textarea)]"):  # the rest are run by a script
            buttons = [one for one in self._controls(form, "button") if one.get("type", "submit") == "submit"]
            for button in buttons or [form] * bool(self._controls(form, "input")):
                self._note_form(page, form, button)

    def _note_form(self, page, form, button):
        action = button.get("formaction") or form.get("action") or URL(page).raw_path
        fields = [
            pair for control in self._controls(form, "input", "select", "textarea") for pair in self._filled(control)
        ]
        pressed = [(button.get("name"), button.get("value", ""))] if button is not form and button.get("name") else []
        if (button.get("formmethod") or form.get("method", "get")).lower() == "get":
            if (kind := ("get", action, *sorted(dict(fields)), *pressed)) not in self._seen:
                self._seen.add(kind)
                self._found(str(URL(action).with_query(fields + pressed)), page)
            return
        # A button is pressed once in each section, and not again on the page of each record.
        names = frozenset(name.partition(":")[0] for name, _ in fields)
        section = URL(page).parts[1:2] if "id" in names else ()
        route = re.sub(r"/(users|partners|destinations|certificates)/[^/]+", r"/\1/*", action)
        kind = (route, section, names, *pressed, button.text_content() if button is not form and not pressed else "")
        if kind not in self._seen:
            self._seen.add(kind)
            self._forms.append(Form(action, fields + pressed, page))

    def _controls(self, form, *tags):
        outside = form.xpath("//*[@form=$name]", name=form.get("id", ""))
        inside = [one for one in form.iter(*tags) if one.get("form") in (None, form.get("id"))]
        return [one for one in dict.fromkeys([*inside, *outside]) if one.tag in tags and one.get("disabled") is None]

    def _filled(self, control):
        name, kind, mock = control.get("name"), control.get("type"), URL(self.console.site.audit.url)
        if not name or kind == "file":
            return []
        if kind in ("checkbox", "radio"):
            return [(name, control.get("value", "on"))] if control.checked or name == "id" else []
        if control.tag == "select" and control.multiple:
            return [(name, value) for value in control.value]
        if control.getroottree().xpath("//form[@action='/sign-in']") and name == "name":
            return [(name, self.user)]
        word = re.split(r"[._]", name)[-1]
        if kind != "hidden" and word in ("url", "urls", "host", "port"):
            return [(name, {"host": mock.host, "port": str(mock.port)}.get(word, str(mock)))]
        if control.value or kind == "hidden" or (control.get("required") is None and name not in TYPED):
            return [(name, control.value or "")]
        return [(name, TYPED.get(name) or ("1" if kind == "number" else f"crawled{next(self._names)}"))]


def filled_in(path, name):
    return re.sub(r"\{\w+\}", quote(name, safe=""), path.replace("{number}", "1"))


def _problem(reply):
    return " ".join(html.fromstring(reply.words or "-").xpath("string(//main)").split())[:200] or reply.words[:200]


def _texts(body):
    yield body.decode(errors="replace")
    if is_zipfile(BytesIO(body)):
        with ZipFile(BytesIO(body)) as archive:
            for name in archive.namelist():
                yield from _texts(archive.read(name))

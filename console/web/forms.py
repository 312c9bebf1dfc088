"""What the configuration's forms share: reading their answers, and saving or downloading the change."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import web

from console.configuring import changes
from console.configuring.changes import Change, ReadOnlyError
from console.configuring.editing import beside_fields
from console.configuring.fields import Answers, Field
from console.views.file_names import saved_as
from console.web.calls import Call
from console.web.rendering import url
from console.workbench.spec_editing import ChangedError
from crossdock.errors import CrossdockError

KEPT = "kept:"  # a page cannot fill in a file's field, so a file that was chosen comes back in a hidden one
MOST_FILE_BYTES = 1_000_000


@dataclass
class Showing:
    """A form's state, for its template."""

    answers: Answers
    can_write: bool
    problems: dict[str, str] = field(default_factory=dict)
    is_stale: bool = False

    @property
    def status(self) -> int:
        return 409 if self.is_stale else 400 if self.problems else 200

    def kept_file(self, name: str) -> str:
        return b64encode(self.answers.files.get(name, b"")).decode()

    def refuse(self, error: CrossdockError, fields: tuple[Field, ...]) -> None:
        self.problems, self.is_stale = beside_fields(error, fields), isinstance(error, ChangedError)
        self.can_write = self.can_write and not isinstance(error, ReadOnlyError)


def first_showing(call: Call, texts: dict[str, str]) -> Showing:
    return Showing(Answers(texts, {}), changes.can_write(call.site.root))


async def submitted(call: Call) -> Showing:
    texts, files = dict[str, list[str]](), dict[str, bytes]()
    for name, value in (await call.request.post()).items():
        if isinstance(value, web.FileField):
            with value.file:
                files[name] = value.file.read(MOST_FILE_BYTES)
        elif isinstance(value, str) and name.startswith(KEPT):
            try:
                files.setdefault(name.removeprefix(KEPT), b64decode(value))
            except ValueError:
                raise CrossdockError("the form is not as it was sent: load it again") from None
        elif isinstance(value, str):
            texts.setdefault(name, []).append(value)
    answers = Answers({name: "\n".join(values) for name, values in texts.items()}, files)
    return Showing(answers, changes.can_write(call.site.root))


async def carry_out(call: Call, showing: Showing, edit: Callable[[Change], None], then: str) -> web.Response:
    """`then` is the page to go on to. Where the folder is read-only, the answer is the change as a file."""
    if showing.can_write and not showing.answers.text("download"):
        await changes.save(call.site, edit, call.admin)
        return web.Response(status=303, headers={"Location": url(then, saved=1)})
    name, content = await changes.download(call.site, edit, call.admin)
    return web.Response(body=content, headers=saved_as(name))

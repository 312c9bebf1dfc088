"""The configuration as it may be shown, downloaded or put on the record: with no secret's value."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import AnyUrl

from crossdock.config.scripts import Program
from crossdock.config.values import Secret
from crossdock.config.webhooks import Webhook
from crossdock.files.yaml_edit import flow

ELLIPSIS = "…"
# No setting takes this, so a downloaded file does not load until the value is put back.
LEFT_OUT = {"left_out": "copy this value from the file that the site has now"}

_USER = re.compile(r"(?<=://)[^/?#]*@")
_AFTER_HOST = re.compile(r"(\w+://[^/?#\s\"]*)[/?#][^\s\"]*[^\s\"',]")


def masked(written: Any, parsed: Any, mask: Callable[[Any, str], Any] = lambda _, shown: shown) -> Any:
    """The settings that were made of the file's data say where its secrets are.

    `mask` is given each, with what may be shown of it, and gives what stands in its place.
    """
    if isinstance(parsed, tuple) and parsed and not isinstance(written, list):
        return masked(written, parsed[0], mask)
    if isinstance(parsed, Secret):
        return written if parsed.value is None else mask(written, "(hidden)")
    if isinstance(parsed, AnyUrl):
        return written if shown_url(written) == written else mask(written, shown_url(written))
    if isinstance(written, dict):
        parts = parsed if isinstance(parsed, dict) else getattr(parsed, "__dict__", {})
        if isinstance(parsed, Webhook):  # a key belongs in `auth`, but some services want a second one
            parts = parts | {"headers": {name: Secret(value=value) for name, value in parsed.headers.items()}}
        if isinstance(parsed, Program) and len(parsed.command) > 1:  # an argument may be a password
            parts = parts | {"command": Secret(value=" ".join(parsed.command))}
        return {name: masked(value, parts.get(name), mask) for name, value in written.items()}
    if isinstance(written, list) and isinstance(parsed, tuple) and len(written) == len(parsed):
        return [masked(*pair, mask) for pair in zip(written, parsed, strict=True)]
    return written


def shown_url(url: str) -> str:
    """Without its user, password and query, where services put their keys."""
    address, mark, _ = _USER.sub(f"{ELLIPSIS}@", url).partition("?")
    return address + (f"?{ELLIPSIS}" if mark else "")


def hosts_only(text: str) -> str:
    """With each URL in it cut down to its host, as a viewer may see it."""
    return _AFTER_HOST.sub(rf"\1/{ELLIPSIS}", _USER.sub(f"{ELLIPSIS}@", text))


def described(before: Any, after: Any, place: str = "") -> Iterator[str]:
    """A line for each setting that differs. Viewers read the record, so a URL is cut after its host."""
    if before == after:
        return
    if after is None:
        yield f"{place}: removed"
    elif isinstance(after, dict) and after:
        before = before if isinstance(before, dict) else {}
        for name in before | after:
            yield from described(before.get(name), after.get(name), f"{place}.{name}".lstrip("."))
    else:
        was = "changed after the host" if _brief(before) == _brief(after) else f"was {_brief(before)}"
        yield f"{place}: {_brief(after)}" + ("" if before is None else f", {was}")


def _brief(value: Any) -> str:
    return hosts_only(flow(value))

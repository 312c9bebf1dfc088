"""`${...}` in a path, a file's name or a header, filled in so that partner text stays text."""

import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import quote

from crossdock.syntax.envelope import Identity

if TYPE_CHECKING:
    from crossdock.config.partners import Partner
    from crossdock.config.site import Organization

NAMES = (
    "txnNo",
    "txnType",
    "displayType",
    "date",
    "timestamp",
    *(f"partner.{field}" for field in ("key", "name", "scac", "id", "qualifier")),
    *(f"tenant.{field}" for field in ("name", "id", "qualifier")),
)

# For the name and the headers of a dispatch. Where it has several documents, `number` and `id` are the first one's.
OF_A_DISPATCH = (*NAMES, "number", "id", "file", "key")

_PLACEHOLDER = re.compile(r"\$\{([^}]*)\}")
_UNSAFE = re.compile(r"[^\w .,@+=()-]|^[. -]|[. ]$")
_LONGEST_BYTES = 150
_LONGEST_NAME_BYTES, _LONGEST_SUFFIX = 180, 10


def check_template(template: str, *, names: tuple[str, ...] = NAMES) -> str:
    for name in _PLACEHOLDER.findall(template):
        if name not in names:
            raise ValueError(f"there is no placeholder ${{{name}}}: use {', '.join(names)}")
    return template


def check_filename(template: str) -> str:
    if "{" in _PLACEHOLDER.sub("", template):
        raise ValueError("write a placeholder with a dollar sign, as in ${number}")
    if _UNSAFE.search(_PLACEHOLDER.sub("x", template)):
        raise ValueError("write a file's name, with no folder: that goes in `path`")
    return check_template(template, names=OF_A_DISPATCH)


def check_header(template: str) -> str:
    if not (template.isascii() and template.isprintable()):
        raise ValueError("a header holds one line of ASCII")
    return check_template(template, names=OF_A_DISPATCH)


def safe_name(text: str) -> str:
    """One part of a path: no separator, not hidden, and short enough for any file system."""
    return _UNSAFE.sub("_", text.encode(errors="replace")[:_LONGEST_BYTES].decode(errors="ignore")) or "_"


def fill(template: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: safe_name(values[found[1]]), template)


def fill_filename(template: str, values: Mapping[str, str]) -> str:
    """Room is left for the key that a name takes where another file has it."""
    name = PurePosixPath(fill(template, values))
    return name.stem.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore") + name.suffix[:_LONGEST_SUFFIX]


def fill_header(template: str, values: Mapping[str, str]) -> str:
    """Percent-encoded, so that no text can end the header, or a quoted part of it."""
    return _PLACEHOLDER.sub(lambda found: quote(values[found[1]][:_LONGEST_BYTES], safe=" /:@+"), template).strip()


def values_for(
    *,
    controls: list[str],
    types: list[str],
    group_types: list[str],
    moment: datetime,
    partner: tuple[str, Partner | None, Identity | None],
    tenant: tuple[Organization, Identity | None],
) -> dict[str, str]:
    (key, known, theirs), (organization, ours) = partner, tenant
    theirs, ours = theirs or Identity("", ""), ours or organization.ids[0].identity
    return {
        "txnNo": _listed(controls),
        "txnType": _listed(types),
        "displayType": _listed(group_types),
        "date": f"{moment:%Y-%m-%d}",
        "timestamp": f"{moment:%Y-%m-%dT%H-%M-%S}.{moment.microsecond // 1000:03}Z",
        "partner.key": key,
        "partner.name": known.name if known else "",
        "partner.scac": (known and known.scac) or "",
        "partner.id": theirs.id,
        "partner.qualifier": theirs.qualifier,
        "tenant.name": organization.name,
        "tenant.id": ours.id,
        "tenant.qualifier": ours.qualifier,
    }


def _listed(values: list[str]) -> str:
    return ",".join(dict.fromkeys(values))

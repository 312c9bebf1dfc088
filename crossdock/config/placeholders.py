"""`${...}` in the path of an upload, filled in so that partner text cannot leave the folder."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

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

_PLACEHOLDER = re.compile(r"\$\{([^}]*)\}")
_UNSAFE = re.compile(r"[^\w .,@+=()-]|^[. -]|[. ]$")
_LONGEST_BYTES = 150


def check_template(template: str) -> str:
    for name in _PLACEHOLDER.findall(template):
        if name not in NAMES:
            raise ValueError(f"there is no placeholder ${{{name}}}: use {', '.join(NAMES)}")
    return template


def safe_name(text: str) -> str:
    """One part of a path: no separator, not hidden, and short enough for any file system."""
    return _UNSAFE.sub("_", text.encode(errors="replace")[:_LONGEST_BYTES].decode(errors="ignore")) or "_"


def fill(template: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: safe_name(values[found[1]]), template)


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

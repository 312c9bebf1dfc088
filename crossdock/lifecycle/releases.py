"""Which destinations a document goes to, and as which version. No edit makes one that was sent look unsent."""

from collections.abc import Iterable

from crossdock.assessment.plan import Action
from crossdock.lifecycle.states import Authority, Record, RefusedError, Release, SendState


def releases_to(
    destinations: Iterable[str], action: Action, turnaround: str | None, version: int = 1
) -> tuple[Release, ...]:
    return tuple(
        Release(name, version=version, awaited=action.turnaround_waits_for(name) if turnaround else None)
        for name in destinations
    )


def standing(record: Record) -> list[Release]:
    return [release for release in record.releases if not release.withdrawn]


def failed(record: Record) -> tuple[Release, ...]:
    return tuple(release for release in standing(record) if release.state is SendState.FAILED)


def destinations_for(record: Record, action: Action, authority: Authority) -> tuple[list[str], tuple[Release, ...]]:
    """Where it goes now, and the failed releases that this replaces.

    `redispatch` replaces the sends that failed or, where none did, repeats them all. A name that is new to a document
    which has been sent may be the same system renamed, so that takes `force`.
    """
    replaced = failed(record) if authority.redispatch else ()
    kept = {release.destination for release in standing(record) if release not in replaced}
    if not kept or (authority.redispatch and not replaced):
        return list(action.destinations), replaced
    wanted = [name for name in action.destinations if name not in kept]
    if authority.may_pay_twice or (replaced and kept <= set(action.destinations)):
        return wanted, replaced
    known = [name for name in wanted if any(release.destination == name for release in replaced)]
    if wanted and not known:
        raise RefusedError(
            f"it has been released to {', '.join(sorted(kept))}, and {', '.join(wanted)} may be the same system under "
            "a new name: sending it there takes `force`, with the document's id"
        )
    return known, replaced


def version_of(record: Record, data: bytes | None) -> int:
    """Once a document has been released, each mapped object that it has had keeps its own number."""
    if not record.releases or data == record.data:
        return record.version
    known = (number for number, its in record.versions.items() if its == data)
    return next(known, max(record.versions, default=record.version) + 1)


def holding_up_turnaround(releases: Iterable[Release], action: Action | None) -> list[str]:
    """The destinations that its turnaround still waits for, by its route as it stands now."""
    unsent = (one.destination for one in releases if not one.withdrawn and one.state is not SendState.SENT)
    return sorted({name for name in unsent if action is None or action.turnaround_waits_for(name)})

"""Mistakes that span several settings, each of which is sound alone."""

from collections.abc import Iterator

from crossdock.config.partners import ACCEPT, REVIEW, Partner
from crossdock.config.site import Config
from crossdock.config.values import is_loopback
from crossdock.files.site_folder import CONFIG_FILE

# The keys that lead to it, and what is wrong.
Conflict = tuple[tuple[str | int, ...], str]

_TO_A_PARTNER = ": to send to that partner, add a destination of `type: partner`"


def conflicts(config: Config) -> Iterator[Conflict]:
    for action in {REVIEW, ACCEPT} & config.destinations.keys():
        yield ("destinations", action), f"`{action}` is an action, and cannot name a destination"
    yield from _of_our_temporal(config)
    yield from _of_sign_ins(config)
    yield from _of_groups(config)
    yield from _of_outboxes(config)
    yield from _of_addressees(config)
    for key, partner in config.partners.items():
        for check in (_of_identity, _of_as2, _of_routes):
            for keys, problem in check(config, key, partner):
                yield ("partners", key, *keys), problem


def _of_our_temporal(config: Config) -> Iterator[Conflict]:
    """The server that `crossdock up` starts takes a signal from anyone who can reach it."""
    for name in () if config.temporal.address else ("temporal", "temporal_ui"):
        if not is_loopback(getattr(config.listen, name).host):
            risk = "Temporal has no sign-in, so anyone who could reach this address could approve a bill"
            yield ("listen", name), f"{risk}: use 127.0.0.1, and an SSH tunnel from another machine"


def _of_sign_ins(config: Config) -> Iterator[Conflict]:
    """Two partners that a connection could not tell apart."""
    owners: dict[tuple[str, str], str] = {}
    for key, partner in config.partners.items():
        sftp, as2 = partner.inbound.sftp, partner.inbound.as2
        for transport, setting, name in (("sftp", "username", sftp and sftp.username), ("as2", "id", as2 and as2.id)):
            if isinstance(name, str) and (owner := owners.setdefault((transport, name), key)) != key:
                yield ("partners", key, "inbound", transport, setting), f"the partner {owner} goes by {name!r} too"


def _of_groups(config: Config) -> Iterator[Conflict]:
    for group, grant in config.oidc.groups.items() if config.oidc else ():
        for key in grant.partners:
            if config.current_key(key) not in config.partners:
                yield ("oidc", "groups", group, "partners"), f"there is no partner {key!r}"


def _of_addressees(config: Config) -> Iterator[Conflict]:
    for section in ("outboxes", "destinations"):
        for name, sender in getattr(config, section).items():
            partner = getattr(sender, "partner", None)
            if partner and partner not in config.partners:
                yield (section, name, "partner"), f"there is no partner {partner!r}"
            elif partner and not config.way_out(partner):
                yield (section, name, "partner"), f"{partner} has no `outbound`"


def _of_outboxes(config: Config) -> Iterator[Conflict]:
    owners: dict[object, str] = {}
    for name, outbox in config.outboxes.items():
        if outbox.type == "folder" and (outbox.path / CONFIG_FILE).exists():
            yield ("outboxes", name, "path"), "this is a site's own folder: give the outbox a folder to itself"
        account = (outbox.host, outbox.port, outbox.username) if outbox.type == "sftp" else None
        if (owner := owners.setdefault((account, outbox.path, outbox.files), name)) != name:
            yield ("outboxes", name, "path"), f"the outbox {owner} takes the same files"


def _of_identity(config: Config, key: str, partner: Partner) -> Iterator[Conflict]:
    for index, one in enumerate(partner.ids):
        if (owner := config.owners[one.identity]) != key:
            yield ("ids", index), f"{one.identity} is an id of {owner} too"
    for other in partner.carries:
        if other not in config.partners:
            yield ("carries",), f"there is no partner {other!r}"
    for other in partner.renamed_from:
        if other in config.partners:
            yield ("renamed_from",), f"{other!r} is still a partner"


def _of_as2(config: Config, key: str, partner: Partner) -> Iterator[Conflict]:
    as2 = config.as2_outbound(key)
    if (as2 or partner.inbound.as2) and not config.organization.as2:
        yield ("outbound",) if as2 else ("inbound", "as2"), "AS2 needs our own id and keys, in `organization.as2`"
    if as2 and not as2.id:
        yield ("outbound",), "give the partner's AS2 `id`, here or under `inbound.as2`"
    if as2 and not as2.certificates and (as2.encrypt or as2.mdn == "signed"):
        yield ("outbound",), "give the partner's `certificates`, here or under `inbound.as2`"


def _of_routes(config: Config, key: str, partner: Partner) -> Iterator[Conflict]:
    ours = [name for one in config.organization.ids for name in (one.id, str(one.identity))]
    for index, route in enumerate(partner.routes):
        for setting in ("action", "on_approve", "test_action"):
            for name in getattr(route, setting) or ():
                if name not in config.destinations:
                    yield (
                        ("routes", index, setting),
                        f"there is no destination {name!r}" + (_TO_A_PARTNER if name in config.partners else ""),
                    )
        if route.action is not None and route.on_approve:
            yield ("routes", index, "on_approve"), "this applies only where the action is review"
        if route.turnaround_after is not None and not route.turnaround:
            yield ("routes", index, "turnaround_after"), "this applies only where the route has a `turnaround`"
        for name in route.turnaround_after or ():
            if name not in (*(route.action or ()), *(route.on_approve or ()), *(route.test_action or ())):
                yield ("routes", index, "turnaround_after"), f"this route sends nothing to {name!r}"
        if route.receiver and route.receiver not in ours:
            yield ("routes", index, "receiver"), f"{route.receiver!r} is not one of the organization's ids"
        for setting in ("acknowledge", "turnaround"):
            if getattr(route, setting) and not config.way_out(key):
                yield ("routes", index, setting), f"this needs an `outbound` for {key}, or for its VAN"

"""A site as a user has it who is limited to some partners: its records, stored bytes and configuration.

That is the site to show and to choose from. What decides about money or control numbers needs the whole of it.
"""

from typing import IO

from crossdock.config.partners import Partner
from crossdock.config.site import Config
from crossdock.config.transports import Outbound
from crossdock.errors import CrossdockError
from crossdock.files.payload import Payload
from crossdock.raw import RawStore
from crossdock.records import outbound
from crossdock.records.reach.connections import OutOfReachError
from crossdock.records.reach.rules import WITHHELD_BYTES, Reach
from crossdock.site import Settings, Site
from crossdock.transforms.catalog import Transforms
from edge.gateway import Gateway


class LimitedSite(Site):
    def __init__(self, whole: Site, settings: Settings, user: str, partners: frozenset[str]) -> None:
        config = _LimitedConfig.of(settings.config, partners)
        vans = frozenset(key for key, partner in config.partners.items() if set(partner.carries) - partners)
        self.whole, self.root, self.data, self.problem = whole, whole.root, whole.data, None
        self.loaded = Settings(config, settings.specs, Transforms())
        self.raw = _LimitedRaw(whole.raw)
        self.records = whole.records.within(Reach(user, partners, vans, frozenset(config.outboxes)))

    async def settings(self) -> Settings:
        return self.loaded


class LimitedGateway(Gateway):
    def __init__(self, whole: Gateway, site: LimitedSite) -> None:
        super().__init__(site, whole.temporal)
        self.whole = whole


def whole_gateway(gateway: Gateway) -> Gateway:
    """To carry out an act that has been stored, and so has been checked."""
    return gateway.whole if isinstance(gateway, LimitedGateway) else gateway


def whole_for_partner(site: Site, key: str) -> Site:
    """To write a document for a partner that is within reach."""
    if not isinstance(site, LimitedSite):
        return site
    if key not in site.loaded.config.partners:
        raise CrossdockError(f"there is no partner {key[:100]!r}")
    return site.whole


async def whole_for_outbound(site: Site, name: str) -> Site:
    """To send again a document that is within reach."""
    if not isinstance(site, LimitedSite):
        return site
    if not await site.records.read(outbound.find, name):
        raise CrossdockError(f"there is no outbound document {name[:100]!r}")
    return site.whole


class _LimitedRaw(RawStore):
    def __init__(self, whole: RawStore) -> None:
        self._whole = whole

    def open(self, sha256: str) -> IO[bytes]:
        if sha256 == WITHHELD_BYTES:
            raise OutOfReachError("this file may also hold documents of a partner outside your limit")
        return self._whole.open(sha256)

    def put(self, payload: Payload) -> bool:
        raise OutOfReachError("a user who is limited to some partners cannot store a file")

    def delete(self, *hashes: str) -> None:
        raise OutOfReachError("a user who is limited to some partners cannot delete a file")


class _Partners(dict[str, Partner]):
    def __missing__(self, key: str) -> Partner:
        """A VAN that carries one of them can be named, though nothing is known of it."""
        return Partner()


class _LimitedConfig(Config):
    """With only these partners, their outboxes, and the destinations that their routes name."""

    _whole: Config

    @classmethod
    def of(cls, whole: Config, keys: frozenset[str]) -> Config:
        partners = _Partners({key: partner for key, partner in whole.partners.items() if key in keys})
        routes = [route for partner in partners.values() for route in partner.routes]
        named = {
            name for one in routes for names in (one.action, one.on_approve, one.test_action) for name in names or ()
        }
        sections = {name: getattr(whole, name) for name in Config.model_fields}
        sections["partners"] = partners
        sections["destinations"] = {name: one for name, one in whole.destinations.items() if name in named}
        sections["outboxes"] = {name: one for name, one in whole.outboxes.items() if one.partner in keys}
        limited = cls.model_construct(**sections)
        limited._whole = whole
        return limited

    def current_key(self, key: str) -> str:
        return self._whole.current_key(key)

    def speaks_for(self, connection: str, partner: str) -> bool:
        return self._whole.speaks_for(connection, partner)

    def way_out(self, partner: str) -> tuple[str, Outbound] | None:
        return self._whole.way_out(partner) if partner in self.partners else None

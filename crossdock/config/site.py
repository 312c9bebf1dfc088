"""The whole configuration, and the questions that are asked of it."""

from datetime import timedelta
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network
from itertools import chain
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, HttpUrl, IPvAnyNetwork

from crossdock.config.alerts import Alerts
from crossdock.config.approvals import Approvals
from crossdock.config.as2 import OurAs2, OutboundAs2
from crossdock.config.cluster import Stores, Temporal
from crossdock.config.envelope import Id
from crossdock.config.oidc import Oidc
from crossdock.config.outboxes import AnyOutbox
from crossdock.config.partners import Partner
from crossdock.config.sftp import SignInLimits
from crossdock.config.transports import Destination, Outbound
from crossdock.config.values import Address, Duration, HostPort, Name, OneOrMore, Section, SitePath, Size, is_loopback
from crossdock.syntax.envelope import Identity, ReadOptions


def _only_an_address(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("write it with no user, query or fragment, such as https://edi.example.com")
    if "/as2/" in f"{url.path}/" or "/webhooks/" in f"{url.path}/":
        raise ValueError("write what comes before /as2 and /webhooks, such as https://edi.example.com")
    return url


class Public(Section):
    """Where partners reach `listen.http` and `listen.sftp`, through any proxy or firewall."""

    http: Annotated[HttpUrl, AfterValidator(_only_an_address)] | None = None
    sftp: HostPort | None = None


class Organization(Section):
    name: str
    ids: Annotated[tuple[Id, ...], OneOrMore, Field(min_length=1)]
    as2: OurAs2 | None = None
    public: Public = Field(default_factory=Public)
    time_zone: ZoneInfo = Field(default_factory=lambda: ZoneInfo("UTC"))  # in which its days start and end


class Tls(Section):
    certificate: SitePath  # with its chain
    key: SitePath | None = None  # by default, in the certificate's file
    client_ca: SitePath | None = None  # callers must then show a certificate from one of these authorities


def _not_everyone(network: IPv4Network | IPv6Network) -> IPv4Network | IPv6Network:
    if network.prefixlen == 0:
        raise ValueError("this would let any caller choose its own address: name the proxies' networks")
    return network


class Listen(Section):
    http: HostPort = Address("127.0.0.1", 4080)
    tls: Tls | None = None  # makes `http` speak HTTPS
    sftp: HostPort = Address("127.0.0.1", 4022)
    console: HostPort = Address("127.0.0.1", 4081)
    console_tls: Tls | None = None  # makes `console` speak HTTPS
    # Whose X-Forwarded-For is believed, on `http` and `console`.
    trusted_proxies: Annotated[tuple[Annotated[IPvAnyNetwork, AfterValidator(_not_everyone)], ...], OneOrMore] = ()
    temporal: HostPort = Address("127.0.0.1", 7233)
    temporal_ui: HostPort = Address("127.0.0.1", 8233)

    @property
    def console_is_exposed(self) -> bool:
        """Whether other machines can reach it over plain HTTP, with no sign of a proxy."""
        return not (self.console_tls or self.trusted_proxies or is_loopback(self.console.host))

    @property
    def console_url(self) -> str:
        return f"{'https' if self.console_tls else 'http'}://{self.console}"


class Limits(Section):
    delivery_bytes: Size = 256_000_000
    segment_bytes: Size = 1_000_000
    nesting: int = Field(default=64, ge=1, le=200)
    document_bytes: Size = 128_000_000
    document_parts: int = Field(default=500_000, ge=1)  # segments, XML elements, or JSON objects and lists
    # On all the containers of one delivery together. A member's number must fit in its interchanges' positions.
    container_members: int = Field(default=10_000, ge=1, le=20_000)
    container_bytes: Size = 256_000_000
    container_depth: int = Field(default=6, ge=1, le=32)
    pdf_time: Duration = timedelta(seconds=10)
    # Quotas on callers who have not authenticated.
    unverified_bytes: Size = 1_000_000_000
    refusals_per_minute: int = Field(default=120, ge=1)
    quarantine_messages: int = Field(default=10_000, ge=1)
    quarantine_bytes: Size = 1_000_000_000
    unverified_memory: Size = 100_000_000
    idle: Duration = timedelta(seconds=75)  # longer than load balancers keep a quiet connection by default
    slowest_bytes_per_second: Size = 1000  # on average, after a start of `idle`
    connections: int = Field(default=4096, ge=1)  # to `listen.http`
    connections_per_address: int = Field(default=1024, ge=1)
    sftp: SignInLimits = Field(default_factory=SignInLimits)


class Config(Section):
    organization: Organization
    listen: Listen = Field(default_factory=Listen)
    limits: Limits = Field(default_factory=Limits)
    stores: Stores = Field(default_factory=Stores)
    temporal: Temporal = Field(default_factory=Temporal)
    alerts: Alerts = Field(default_factory=Alerts)
    oidc: Oidc | None = None
    approvals: Approvals = Field(default_factory=Approvals)
    destinations: dict[Name, Destination] = {}
    outboxes: dict[Name, AnyOutbox] = {}
    partners: dict[Name, Partner] = {}

    @cached_property
    def owners(self) -> dict[Identity, str]:
        """Each partner's key, by its interchange ids."""
        return {one.identity: key for key, partner in self.partners.items() for one in partner.ids}

    @cached_property
    def as2_senders(self) -> dict[str, str]:
        """Each partner's key, by the AS2 id that it sends under."""
        return {partner.inbound.as2.id: key for key, partner in self.partners.items() if partner.inbound.as2}

    def as2_outbound(self, partner: str) -> OutboundAs2 | None:
        """A partner's own `outbound`, if that is AS2, with its defaults filled in."""
        known = self.partners.get(partner)
        if known and isinstance(known.outbound, OutboundAs2):
            return known.outbound.completed_by(known.inbound.as2)
        return None

    def partner_with(self, identity: Identity) -> str | None:
        return self.owners.get(identity)

    def is_ours(self, identity: Identity) -> bool:
        return any(one.identity == identity for one in self.organization.ids)

    def current_key(self, key: str) -> str:
        """For work that began before a partner was renamed."""
        renamed = (new for new, partner in self.partners.items() if key in partner.renamed_from)
        return key if key in self.partners else next(renamed, key)

    def speaks_for(self, connection: str, partner: str) -> bool:
        return connection == partner or (connection in self.partners and partner in self.partners[connection].carries)

    def circle_of(self, partner: str) -> str:
        """One name for the partner's `circle`."""
        return min(self.circle(partner))

    def circle(self, partner: str) -> set[str]:
        """A partner and all that share a connection with it, however indirectly."""
        circle, size = {partner}, 0
        while size < len(circle):
            size = len(circle)
            circle.update(*(members for members in self._van_members if members & circle))
        return circle

    @cached_property
    def _van_members(self) -> list[set[str]]:
        return [{key, *partner.carries} for key, partner in self.partners.items() if partner.carries]

    def way_out(self, partner: str) -> tuple[str, Outbound] | None:
        """Whose `outbound` serves a partner, and its settings: the partner's own, or else its VAN's."""
        carriers = (key for key, other in self.partners.items() if partner in other.carries)
        for key in chain([partner], carriers):
            if key in self.partners and (outbound := self.partners[key].outbound):
                return key, outbound
        return None

    def read_options(self, partner: str | None) -> ReadOptions:
        known = self.partners.get(partner or "")
        return ReadOptions(
            segment_bytes=self.limits.segment_bytes,
            nesting=self.limits.nesting,
            encoding=known.encoding if known else None,
            repetition=known.repetition if known else None,
            document_bytes=self.limits.document_bytes,
            document_parts=self.limits.document_parts,
            container_members=self.limits.container_members,
            container_bytes=self.limits.container_bytes,
            container_depth=self.limits.container_depth,
            pdf_seconds=self.limits.pdf_time.total_seconds(),
        )

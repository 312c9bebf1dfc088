"""AS2 settings."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, HttpUrl, StringConstraints, ValidationError, model_validator

from crossdock.config.endpoint import Endpoint
from crossdock.config.values import Duration, OneOrMore, Secret, Section, SitePath

As2Id = Annotated[str, StringConstraints(pattern=r"^[ -~]{1,128}$")]
Files = Annotated[tuple[SitePath, ...], OneOrMore]
# The hyphen is optional, and goes out as it is written: some partners know only one spelling.
Micalg = Annotated[str, StringConstraints(pattern=r"^(sha|SHA)-?(1|224|256|384|512)$")]
CipherName = Literal["aes128-cbc", "aes192-cbc", "aes256-cbc", "aes128-gcm", "aes192-gcm", "aes256-gcm", "3des"]


class OurAs2(Section):
    id: As2Id
    keys: Files = Field(min_length=1)


class As2Server(Endpoint):
    """A partner's server, to which we post messages or MDNs."""

    username: Annotated[str, StringConstraints(pattern=r"^[^:]+$")] | None = None
    password: Secret | None = None
    ca_file: SitePath | None = None  # trusted for HTTPS in place of the system's authorities


class AsyncMdns(As2Server):
    type: Literal["mdn"] = "mdn"
    urls: Annotated[tuple[HttpUrl, ...], OneOrMore] = ()

    def allows(self, url: str) -> bool:
        try:
            return HttpUrl(url) in self.urls
        except ValidationError:
            return False


class InboundAs2(Section):
    id: As2Id
    certificates: Files = ()
    require_signature: bool = True
    require_encryption: bool = False
    require_mdn: bool = False
    duplicate_warning: bool = False
    mic_digest: Literal["signature", "requested"] = "signature"
    receipts: AsyncMdns = Field(default_factory=AsyncMdns)


class OutboundAs2(As2Server):
    type: Literal["as2"]
    url: HttpUrl
    id: As2Id | None = None  # this and the certificates default to those of `inbound.as2`
    certificates: Files = ()
    sign: bool = True
    digest: Micalg = "sha-256"
    signed_attributes: bool = True
    encrypt: bool = True
    cipher: CipherName = "aes256-cbc"
    gcm_format: Literal["auth-enveloped", "enveloped"] = "auth-enveloped"
    key_transport: Literal["pkcs1", "oaep"] = "pkcs1"
    compress: bool = False
    transfer_encoding: Literal["binary", "base64"] = "binary"
    mime_headers: bool = True
    mdn: Literal["signed", "unsigned", "none"] = "signed"
    mdn_url: HttpUrl | None = None  # our /as2 as the partner reaches it, which makes the MDN asynchronous
    mdn_wait: Duration = timedelta(minutes=10)

    @model_validator(mode="after")
    def _asks_for_what_it_awaits(self) -> OutboundAs2:
        if self.mdn_url and self.mdn == "none":
            raise ValueError("`mdn_url` asks for an MDN, and `mdn: none` says not to")
        return self

    @model_validator(mode="after")
    def _has_the_headers_that_it_needs(self) -> OutboundAs2:
        is_only_encrypted = self.encrypt and not (self.sign or self.compress or self.transfer_encoding == "base64")
        if not (self.mime_headers or is_only_encrypted):
            raise ValueError(
                "`mime_headers: false` is for a message that is encrypted and nothing else: "
                "it takes `sign: false`, and neither `compress` nor base64"
            )
        return self

    def completed_by(self, inbound: InboundAs2 | None) -> OutboundAs2:
        if inbound is None:
            return self
        defaults = {"id": self.id or inbound.id, "certificates": self.certificates or inbound.certificates}
        return self.model_copy(update=defaults)

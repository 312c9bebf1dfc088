"""The code flow of OpenID Connect, with PKCE. Authlib writes the requests and checks the ID token."""

from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256
from typing import Any

import msgspec
from aiohttp import ClientSession
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from authlib.oidc.discovery import get_well_known_url
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from msgspec import Struct
from yarl import URL

from crossdock.clients import CallError, http
from crossdock.config.oidc import Oidc, protected_url

CALLBACK = "/sign-in/callback"
WITHIN = timedelta(seconds=10)
MOST_ANSWER_BYTES = 1_000_000
CLOCK_SKEW_SECONDS = 120
# Only a key of the provider's own can make these signatures.
ALGORITHMS = [*(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)), "Ed25519", "EdDSA"]


class Metadata(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


class Tokens(Struct):
    id_token: str
    access_token: str


class Person(Struct, frozen=True):
    subject: str
    name: str
    groups: set[str] | None  # None if the provider gave no such claim


@dataclass(frozen=True)
class Attempt:
    """One sign-in. Its values all come from a secret in the browser's cookie, so any console can finish it."""

    secret: str

    @property
    def state(self) -> str:
        return self._derived("state")

    @property
    def nonce(self) -> str:
        return self._derived("nonce")

    @property
    def verifier(self) -> str:
        return self._derived("verifier")

    def _derived(self, purpose: str) -> str:
        return sha256(f"{purpose} {self.secret}".encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Provider:
    """Its metadata and keys are read at each sign-in, so a change of keys needs nothing."""

    settings: Oidc
    session: ClientSession

    async def authorization_url(self, attempt: Attempt) -> str:
        return prepare_grant_uri(
            (await self._metadata()).authorization_endpoint,
            self.settings.client_id,
            "code",
            redirect_uri=self.settings.console_url + CALLBACK,
            scope=list(dict.fromkeys(("openid", *self.settings.scopes))),
            state=attempt.state,
            nonce=attempt.nonce,
            code_challenge=create_s256_code_challenge(attempt.verifier),
            code_challenge_method="S256",
        )

    async def person(self, attempt: Attempt, code: str) -> Person:
        metadata = await self._metadata()
        tokens = await self._redeem(metadata, attempt, code)
        claims = self._verified(tokens, await self._ask(dict[str, Any], metadata.jwks_uri), attempt)
        groups_claim = self.settings.groups_claim
        # Many providers keep the ID token small, and give the other claims only here.
        if metadata.userinfo_endpoint and (_groups(claims, groups_claim) is None or not _name(claims)):
            bearer = {"Authorization": f"Bearer {tokens.access_token}"}
            more = await self._ask(dict[str, Any], metadata.userinfo_endpoint, headers=bearer)
            if more.get("sub") != claims["sub"]:
                raise CallError("its userinfo is about somebody else than its ID token")
            claims = more | claims
        return Person(claims["sub"], _name(claims) or claims["sub"], _groups(claims, groups_claim))

    async def _metadata(self) -> Metadata:
        metadata = await self._ask(Metadata, get_well_known_url(self.settings.issuer, external=True))
        if metadata.issuer != self.settings.issuer:
            raise CallError(f"it calls itself {metadata.issuer[:200]}: `oidc.issuer` must be exactly that")
        return metadata

    async def _redeem(self, metadata: Metadata, attempt: Attempt, code: str) -> Tokens:
        settings = self.settings
        form = prepare_token_request(
            "authorization_code",
            redirect_uri=settings.console_url + CALLBACK,
            code=code,
            code_verifier=attempt.verifier,
        )
        secret = settings.client_secret.reveal() if settings.client_secret else None
        takes_basic = "client_secret_basic" in metadata.token_endpoint_auth_methods_supported
        method = "none" if not secret else "client_secret_basic" if takes_basic else "client_secret_post"
        client = ClientAuth(settings.client_id, secret, method, encode_client_credentials=True)
        content = {"Content-Type": "application/x-www-form-urlencoded"}
        url, headers, form = client.prepare("POST", metadata.token_endpoint, content, form)
        try:
            return await self._ask(Tokens, url, "POST", headers=headers, data=form)
        except http.StatusError as error:
            if not error.refused:
                raise
            advice = "Try again, and if this stays, check `oidc.client_id` and `oidc.client_secret`"
            raise CallError(f"it gave no token for its code (HTTP {error.status}). {advice}") from None

    def _verified(self, tokens: Tokens, keys: Any, attempt: Attempt) -> dict[str, Any]:
        expected = {"nonce": attempt.nonce, "client_id": self.settings.client_id, "access_token": tokens.access_token}
        registry = JWSRegistry(algorithms=ALGORITHMS, strict_check_header=False)
        registry.max_payload_length = MOST_ANSWER_BYTES  # a long list of groups is in it
        try:
            token = jwt.decode(tokens.id_token, KeySet.import_key_set(keys), registry=registry)
            claims = CodeIDToken(
                token.claims,
                token.header,
                {"iss": {"essential": True, "value": self.settings.issuer}, "sub": {"essential": True}},
                expected,
            )
            claims.validate(leeway=CLOCK_SKEW_SECONDS)
        except (JoseError, KeyError, ValueError) as error:
            raise CallError(f"its ID token is refused ({error})") from None
        return claims

    async def _ask[T](self, kind: type[T], url: str, method: str = "GET", **options: Any) -> T:
        try:
            protected_url(url)
        except ValueError:
            raise CallError("one of its endpoints is not an https:// address") from None
        asking = http.request(self.session, method, url, within=WITHIN, ca_file=self.settings.ca_file, **options)
        async with asking as response:
            answer = await http.body_of(response, MOST_ANSWER_BYTES)
        try:
            return msgspec.json.decode(answer, type=kind)
        except msgspec.DecodeError as error:
            raise CallError(f"its answer at {URL(url).path} cannot be read ({error})") from None


def _name(claims: dict[str, Any]) -> str:
    return str(claims.get("preferred_username") or claims.get("email") or "")


def _groups(claims: dict[str, Any], claim: str) -> set[str] | None:
    """The claim's name may be a URL, or a path such as `realm_access.roles`."""
    found: Any = claims
    for key in [claim] if claim in claims else claim.split("."):
        found = found.get(key) if isinstance(found, dict) else None
    return None if found is None else set(map(str, found if isinstance(found, list) else [found]))

"""Sign-in to the console through an OpenID Connect provider."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from yarl import URL

from crossdock.config.values import Name, OneOrMore, Secret, Section, SitePath, is_loopback


def protected_url(written: str) -> str:
    url = URL(written)
    if not url.host or not (url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))):
        raise ValueError("write an https:// address: plain HTTP is only for loopback")
    return written


def _origin(written: str) -> str:
    if URL(protected_url(written)).path_qs != "/":
        raise ValueError("the console is at the root of its host: write no path")
    return written.rstrip("/")


class Grant(Section):
    """What the members of a group may do."""

    role: Literal["viewer", "operator", "admin"]
    partners: Annotated[tuple[Name, ...], OneOrMore] = ()  # by default, all

    @model_validator(mode="before")
    @classmethod
    def _a_blank_is_not_all(cls, written: Any) -> Any:
        if isinstance(written, dict) and "partners" in written and not written["partners"]:
            raise ValueError("name at least one partner, or leave `partners` out to allow them all")
        return written

    @model_validator(mode="after")
    def _an_admin_has_every_partner(self) -> Self:
        if self.role == "admin" and self.partners:
            raise ValueError("an admin cannot be limited to partners")
        return self


def _role_alone(written: Any) -> Any:
    return {"role": written} if isinstance(written, str) else written


GrantOrRole = Annotated[Grant, BeforeValidator(_role_alone, json_schema_input_type=Grant | str)]


class Oidc(Section):
    issuer: Annotated[str, AfterValidator(protected_url)]
    client_id: str
    client_secret: Secret | None = None  # a public client has none
    console_url: Annotated[str, AfterValidator(_origin)]  # as browsers reach it
    groups: Annotated[dict[str, GrantOrRole], Field(min_length=1)]
    groups_claim: str = "groups"
    scopes: Annotated[tuple[str, ...], OneOrMore] = ("profile", "email")  # beside `openid`
    name: str = "single sign-on"  # on the button
    ca_file: SitePath | None = None  # by default, the system's authorities

    def grant_for(self, groups: set[str]) -> Grant | None:
        """The highest role, for the partners of the groups that give it. A lower group's partners never gain it."""
        for role in ("admin", "operator", "viewer"):
            if given := [grant for group, grant in self.groups.items() if group in groups and grant.role == role]:
                partners = sorted({key for grant in given for key in grant.partners})
                unlimited = next((grant for grant in given if not grant.partners), None)
                return unlimited or given[0].model_copy(update={"partners": tuple(partners)})
        return None

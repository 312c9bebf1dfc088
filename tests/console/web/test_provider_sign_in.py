import pytest
from yarl import URL

from crossdock.config.loading import parse_config
from crossdock.config.oidc import Oidc
from crossdock.errors import CrossdockError
from crossdock.records import accounts
from tests.console.web.visiting import Client
from tests.harness import partner
from tests.oidc_provider import SECRET, running_provider

GROUPS = {
    "edi-admins": "admin",
    "auditors": "viewer",
    "abcd-clerks": {"role": "operator", "partners": ["abcd"]},
    "efgh-clerks": {"role": "operator", "partners": ["efgh"]},
    "efgh-readers": {"role": "viewer", "partners": ["efgh"]},
}


@pytest.fixture(scope="session")
async def provider(tmp_path_factory):
    async with running_provider(tmp_path_factory.mktemp("provider")) as running:
        yield running


class Door:
    """A console that trusts the provider."""

    def __init__(self, console, provider):
        self.console, self.provider = console, provider

    def configure(self, **settings):
        usual = {"issuer": self.provider.issuer, "client_id": "crossdock", "client_secret": SECRET, "groups": GROUPS}
        usual |= {"console_url": self.console.url, "scopes": ["profile", "email", "groups"]}
        oidc = {name: value for name, value in (usual | settings).items() if value}
        self.console.site.reconfigure(oidc=oidc, partners={"abcd": partner(), "efgh": partner("02/EFGH")})

    async def start(self, subject, following="/review", **changed):
        """Gives the browser, and the path that the provider sends it back to."""
        started = await self.console.stranger.ask("GET", "/sign-in/provider", params={"next": following})
        back = await self.provider.answer(URL(started.headers["Location"]).update_query(changed), subject)
        return Client(self.console, {"Cookie": started.headers["Set-Cookie"].partition(";")[0]}), back.raw_path_qs

    async def sign_in(self, subject, **options):
        browser, path = await self.start(subject, **options)
        return await browser.ask("GET", path)

    async def visitor(self, reply):
        secret = reply.cookies["crossdock_session"].value
        return await self.console.records.read(accounts.visitor, secret, is_token=False)


@pytest.fixture
def door(console, provider):
    door = Door(console, provider)
    door.configure()
    return door


@pytest.mark.both_stores
async def test_groups_give_the_role_and_the_partners_at_each_sign_in(door, provider, console):
    provider.knows({"1": {"preferred_username": "Clerk@Example.com", "groups": ["abcd-clerks", "efgh-readers"]}})
    assert f"{console.url}/sign-in/provider" in await console.stranger.get("/sign-in")

    first = await door.sign_in("1")
    assert first.headers["Location"] == "/review"
    clerk = accounts.Visitor("clerk@example.com", "operator", None, frozenset({"abcd"}), site_has_admin=False)
    assert await door.visitor(first) == clerk

    provider.knows({"1": {"preferred_username": "renamed", "groups": ["edi-admins"]}})
    assert (await door.sign_in("1", following="//elsewhere.example")).headers["Location"] == "/"
    assert await door.visitor(first) == accounts.Visitor("clerk@example.com", "admin", None)

    provider.knows({"1": {"preferred_username": "renamed", "groups": ["sales"]}})
    refused = await door.sign_in("1")
    assert (refused.status, "in no group that may use this console" in refused.words) == (403, True)
    assert await door.visitor(first) is None
    assert "is now admin, and was operator for abcd" in await console.session("analyst").get("/activity")


async def test_a_name_at_the_provider_takes_over_no_account(door, provider, console):
    provider.knows({subject: {"preferred_username": "analyst", "groups": ["auditors"]} for subject in "12"})

    assert [(await door.visitor(await door.sign_in(one))).name for one in "121"] == [
        "analyst-2",
        "analyst-3",
        "analyst-2",
    ]

    assert (await console.records.read(accounts.get, "analyst")).role == "operator"
    assert (await console.sign_in("analyst-2", "")).status == 401
    for act, arguments in ((accounts.set_password, ["hash"]), (accounts.add_token, ["erp", None, None])):
        with pytest.raises(CrossdockError, match="signs in at"):
            await console.records.write(act, "analyst-2", *arguments, "test")
    await console.records.write(accounts.disable, "analyst-2", "test")
    assert "This account is disabled" in (await door.sign_in("1")).words


async def test_an_answer_counts_only_for_the_attempt_that_asked_for_it(door, provider, console):
    people = {"1": {"email": "clerk@example.com", "groups": ["auditors"]}}
    provider.knows(people)
    (browser, path), (other, _) = await door.start("1"), await door.start("1")

    assert [(await one.ask("GET", path)).status for one in (console.stranger, other, browser, browser)] == [
        400,
        400,
        303,
        502,
    ]
    assert "nonce" in (await door.sign_in("1", nonce="another")).words
    assert "no token for its code" in (await door.sign_in("1", code_challenge="A" * 43)).words
    assert "access_denied" in (await door.sign_in(None)).words
    provider.knows(people, other_key=True)
    assert "bad_signature" in (await door.sign_in("1")).words


async def test_a_mistake_in_the_settings_is_named_and_passwords_still_work(door, provider, console):
    provider.knows({"1": {"realm_access": {"roles": ["auditors"]}}})
    assert "sent no <code>groups</code> claim" in (await door.sign_in("1")).words

    door.configure(client_id="public", client_secret=None, groups_claim="realm_access.roles")
    assert (await door.visitor(await door.sign_in("1"))).role == "viewer"
    door.configure(client_secret="wrong")
    assert "oidc.client_secret" in (await door.sign_in("1")).words
    door.configure(issuer=provider.issuer + "/")
    assert "must be exactly that" in (await console.stranger.ask("GET", "/sign-in/provider")).words
    door.configure(issuer=f"http://{console.site.settings['listen']['temporal_ui']}")  # the site's own, and unused
    assert "could not be reached" in (await console.stranger.ask("GET", "/sign-in/provider")).words
    assert (await console.sign_in("analyst")).status == 303


@pytest.mark.parametrize(
    ("groups", "role", "partners"),
    [
        ({"abcd-clerks", "efgh-clerks"}, "operator", ("abcd", "efgh")),
        ({"abcd-clerks", "auditors"}, "operator", ("abcd",)),
        ({"efgh-readers", "auditors"}, "viewer", ()),
        ({"abcd-clerks", "edi-admins"}, "admin", ()),
    ],
)
def test_several_groups_give_no_more_than_one_of_them_gives_for_a_partner(groups, role, partners):
    settings = Oidc(issuer="https://id.example", client_id="a", console_url="https://edi.example", groups=GROUPS)

    assert (settings.grant_for(groups).role, settings.grant_for(groups).partners) == (role, partners)


@pytest.mark.parametrize(
    ("issuer", "grant", "complaint"),
    [
        ("http://id.example", "admin", "https://"),
        ("https://id.example", "{role: admin, partners: [abcd]}", "an admin cannot be limited"),
        ("https://id.example", "{role: viewer, partners: []}", "at least one partner"),
        ("https://id.example", "{role: viewer, partners: }", "at least one partner"),
        ("https://id.example", "{role: viewer, partners: [abdc]}", "no partner 'abdc'"),
    ],
)
def test_unsafe_settings_are_refused(issuer, grant, complaint, tmp_path):
    text = f"""
organization: {{name: Example, ids: {{qualifier: ZZ, id: SHIPPER}}}}
oidc: {{issuer: "{issuer}", client_id: a, console_url: "https://edi.example", groups: {{clerks: {grant}}}}}"""

    with pytest.raises(CrossdockError, match=complaint):
        parse_config(text.encode(), tmp_path)

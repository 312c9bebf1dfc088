"""`users` and `tokens`: who may use the console and its API."""

import sys
from getpass import getuser
from typing import Annotated, Literal

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, SiteFolder, opened
lazy from console.cli.first_operator import warn_if_no_admin
lazy from crossdock.credentials import passwords
lazy from crossdock.records import accounts, vouching

app = typer.Typer()
users = typer.Typer(
    help="Add, list, change and remove the console's users.",
    epilog="Example: crossdock users list",
    no_args_is_help=True,
)
tokens = typer.Typer(
    help="Add, list and revoke API tokens.", epilog="Example: crossdock tokens list", no_args_is_help=True
)
app.add_typer(users, name="users", rich_help_panel="Run a site")
app.add_typer(tokens, name="tokens", rich_help_panel="Run a site")

Role = Literal["viewer", "operator", "admin"]
FromInput = Annotated[bool, typer.Option("--password-stdin", help="Read the password, instead of generating one.")]
Holder = Annotated[str, typer.Option("--user", help="Whose token it is.")]


@users.command("list", epilog="Example: crossdock users list --json")
def list_users(as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """List the users."""
    with opened(site) as running:
        found = running.records.read_now(accounts.listed)
        warn_if_no_admin(running)
    if as_json:
        output.json_lines(found)
        return
    headings = ("name", "role", "created_at", "partners", "time_zone", "issuer", "disabled_at")
    rows = (
        (
            one.name,
            one.role,
            one.created_at,
            ",".join(one.partners or ["all"]),
            one.time_zone,
            one.issuer,
            one.disabled_at,
        )
        for one in found
    )
    output.table(headings, rows, "No users.")


@users.command("add", epilog="Example: crossdock users add analyst --role operator")
def add_user(
    name: str,
    role: Role = "viewer",
    partners: Annotated[
        list[str] | None,
        typer.Option("--partner", help="Limit the user to it. Give it once for each.", show_default="all"),
    ] = None,
    time_zone: Annotated[str | None, typer.Option(help="Such as America/Chicago.", show_default="the site's")] = None,
    from_input: FromInput = False,
    site: SiteFolder = HERE,
) -> None:
    """Add a user, and print a generated password once."""
    password = _password(from_input)
    with opened(site) as running:
        running.records.write_now(
            accounts.add,
            name,
            role,
            passwords.hashed(password),
            getuser(),
            partners=partners or (),
            time_zone=time_zone,
        )
    output.say(
        f"Added {name}, as {accounts.described(role, partners)}." + ("" if from_input else f" Password: {password}")
    )


@users.command("password", epilog="Example: crossdock users password admin")
def reset_password(name: str, from_input: FromInput = False, site: SiteFolder = HERE) -> None:
    """Give a user a new password. It ends the user's sessions, and lifts a lock."""
    password = _password(from_input)
    with opened(site) as running:
        running.records.write_now(accounts.set_password, name, passwords.hashed(password), getuser())
    output.say(f"{name} has a new password." + ("" if from_input else f" Password: {password}"))


@users.command("vouch", epilog="Example: crossdock users vouch analyst")
def vouch_for_user(name: str, site: SiteFolder = HERE) -> None:
    """Let a user count as a second person, who has replaced the password that an admin issued."""
    with opened(site) as running:
        running.records.write_now(vouching.vouch, name, getuser())
    output.say(f"{name} counts as a person.")


@users.command("role", epilog="Example: crossdock users role analyst viewer")
def change_role(name: str, role: Role, site: SiteFolder = HERE) -> None:
    """Change a user's role, for open sessions and tokens too."""
    with opened(site) as running:
        user = running.records.write_now(accounts.set_access, name, getuser(), role=role)
        warn_if_no_admin(running)
    output.say(f"{name} is now {user.access}.")


@users.command("partners", epilog="Example: crossdock users partners analyst abcd efgh")
def change_partners(
    name: str,
    partners: Annotated[list[str] | None, typer.Argument(help="Their keys.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Lift the limit.")] = False,
    site: SiteFolder = HERE,
) -> None:
    """Limit a user to these partners, for open sessions and tokens too."""
    if bool(partners) == every:
        raise typer.BadParameter("give either the partners or --all")
    with opened(site) as running:
        user = running.records.write_now(accounts.set_access, name, getuser(), partners=partners or ())
    output.say(f"{name} is now {user.access}{' for every partner' if every else ''}.")


@users.command("zone", epilog="Example: crossdock users zone analyst America/Chicago")
def change_zone(
    name: str,
    time_zone: Annotated[str | None, typer.Argument(show_default="the site's")] = None,
    site: SiteFolder = HERE,
) -> None:
    """Set the time zone in which the console shows times to a user."""
    with opened(site) as running:
        running.records.write_now(accounts.set_time_zone, name, time_zone, getuser())
    output.say(f"{name} now has the time zone {time_zone or 'of the site'}.")


@users.command("disable", epilog="Example: crossdock users disable analyst")
def disable_user(name: str, site: SiteFolder = HERE) -> None:
    """End a user's sessions, and refuse the user's sign-in and tokens."""
    with opened(site) as running:
        running.records.write_now(accounts.disable, name, getuser())
        warn_if_no_admin(running)
    output.say(f"{name} is disabled.")


@users.command("enable", epilog="Example: crossdock users enable analyst")
def enable_user(name: str, site: SiteFolder = HERE) -> None:
    """Let a disabled user in again."""
    with opened(site) as running:
        running.records.write_now(accounts.enable, name, getuser())
    output.say(f"{name} is enabled.")


@users.command("remove", epilog="Example: crossdock users remove analyst")
def remove_user(name: str, site: SiteFolder = HERE) -> None:
    """Remove a user, with all sessions and tokens."""
    with opened(site) as running:
        running.records.write_now(accounts.remove, name, getuser())
        warn_if_no_admin(running)
    output.say(f"Removed {name}.")


@tokens.command("list", epilog="Example: crossdock tokens list --json")
def list_tokens(as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """List the tokens. Their secrets are kept nowhere."""
    with opened(site) as running:
        found = running.records.read_now(accounts.tokens)
    if as_json:
        output.json_lines(found)
    else:
        output.columns(("holder", "label", "role", "created_at", "expires_at"), found, "No tokens.")


@tokens.command("add", epilog="Example: crossdock tokens add prometheus --user admin --role viewer")
def add_token(
    label: str,
    user: Holder,
    role: Annotated[Role | None, typer.Option(help="The most that it allows.", show_default="its user's")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=3650, help="How long it lasts.", show_default="always")] = None,
    site: SiteFolder = HERE,
) -> None:
    """Make a token, and print it once."""
    with opened(site) as running:
        output.say(running.records.write_now(accounts.add_token, user, label, role, days, getuser()))


@tokens.command("revoke", epilog="Example: crossdock tokens revoke prometheus --user admin")
def revoke_token(label: str, user: Holder, site: SiteFolder = HERE) -> None:
    """End a token at once."""
    with opened(site) as running:
        running.records.write_now(accounts.revoke_token, user, label, getuser())
    output.say(f"Revoked {label}.")


def _password(from_input: bool) -> str:
    return sys.stdin.readline().rstrip("\r\n") if from_input else passwords.generated()

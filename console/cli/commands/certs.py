"""`certs`: our AS2 keys and partners' certificates. Changes go to the files that crossdock.yaml names."""

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder, configured
lazy from console.keyring import Change, Keyring, certificate_of
lazy from crossdock.credentials.certificates import inventory, signing_key

app = typer.Typer()
certs = typer.Typer(
    help="Make, import, export and list AS2 keys and certificates.", epilog="Example: crossdock certs list"
)
app.add_typer(certs, name="certs", rich_help_panel="Operate")

Fingerprint = Annotated[str, typer.Argument(help="Its first 8 digits or more, from `certs list`.")]


@certs.callback(invoke_without_command=True)
def _by_default(context: typer.Context, as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    if context.invoked_subcommand is None:
        list_certificates(None, as_json, site)
    elif as_json or site != HERE:
        raise typer.BadParameter(f"put options after `{context.invoked_subcommand}`")


@certs.command("list", epilog="Example: crossdock certs list --partner abcd")
def list_certificates(partner: PartnerKey = None, as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """List them with their expiry. Exits with 1 if a file is unusable, or an owner has none that is valid."""
    at = datetime.now(UTC)
    found = [one for one in inventory(configured(site, partner)) if partner in (None, one.partner)]
    if as_json:
        output.json_lines(asdict(one) | {"path": str(one.path), "state": one.state(at)} for one in found)
    else:
        rows = (
            (
                one.partner or "(ours)",
                one.fingerprint and one.fingerprint[:16],
                one.state(at),
                one.not_after,
                one.not_after and (one.not_after - at).days,
                one.path.name,
                one.problem or one.subject,
            )
            for one in found
        )
        headings = ("owner", "fingerprint", "state", "expires", "days", "file", "subject")
        output.table(headings, rows, "crossdock.yaml names no AS2 keys or certificates.")
    served = {one.partner for one in found if one.state(at) == "valid"}
    raise typer.Exit(int(any(one.problem or one.partner not in served for one in found)))


@certs.command(epilog="Example: crossdock certs new --days 730")
def new(
    days: Annotated[int, typer.Option(min=1, max=7300, help="How long it is valid.")] = 1095,
    bits: Annotated[int, typer.Option(min=2048, max=8192, help="The size of the RSA key.")] = 2048,
    site: SiteFolder = HERE,
) -> None:
    """Make a key of ours. It decrypts at once, and signs after `certs use` or when those before it expire."""
    made = _keyring(site).create(days, bits)
    _report("Made", made)
    short = made.certificate.fingerprint[:16]
    output.say(
        f"Give partners its certificate: crossdock certs export {short}",
        f"Once they have installed it, sign with it: crossdock certs use {short}",
    )


@certs.command("import", epilog="Example: crossdock certs import abcd-2027.p7b --partner abcd")
def import_file(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="PEM, DER, .p7b or .p12.")],
    partner: PartnerKey = None,
    ours: Annotated[bool, typer.Option("--ours", help="It holds a private key of ours.")] = False,
    password: Annotated[str | None, typer.Option(envvar="CROSSDOCK_KEY_PASSWORD", help="The file's.")] = None,
    site: SiteFolder = HERE,
) -> None:
    """Add a partner's certificate, or a key of ours, after those that are there."""
    if ours == bool(partner):
        raise typer.BadParameter("say whose it is, with either --partner or --ours")
    _report("Installed", *_keyring(site, partner).install(file, password))


@certs.command(epilog="Example: crossdock certs export > shipper.crt")
def export(
    fingerprint: Annotated[str | None, typer.Argument(show_default="the one that signs")] = None,
    form: Annotated[Literal["pem", "der"], typer.Option("--format")] = "pem",
    site: SiteFolder = HERE,
) -> None:
    """Print our certificate, to give to a partner. The private key is never printed."""
    ours = _keyring(site)
    chosen = certificate_of(ours.find(fingerprint) if fingerprint else signing_key(ours.config, datetime.now(UTC)))
    output.write(chosen.pem if form == "pem" else chosen.der)


@certs.command(epilog="Example: crossdock certs use 9852b628")
def use(fingerprint: Fingerprint, partner: PartnerKey = None, site: SiteFolder = HERE) -> None:
    """Put one first: the key that we sign with, or with --partner the certificate that we encrypt to."""
    _report("Now first:", _keyring(site, partner).put_first(fingerprint))


@certs.command(epilog="Example: crossdock certs remove 5fd6aa70 --partner abcd")
def remove(fingerprint: Fingerprint, partner: PartnerKey = None, site: SiteFolder = HERE) -> None:
    """Stop trusting a partner's certificate, or delete a key of ours for good."""
    _report("Removed", *_keyring(site, partner).remove(fingerprint))


def _keyring(site: Path, partner: str | None = None) -> Keyring:
    return Keyring(configured(site, partner), partner)


def _report(done: str, *changes: Change) -> None:
    for certificate, path in changes:
        window = f"valid from {certificate.not_before:%Y-%m-%d} to {certificate.not_after:%Y-%m-%d}"
        output.say(f"{done} {certificate.subject}, {window}, in {path}", f"SHA-256 {certificate.fingerprint}")

"""`certs`: our AS2 keys and partners' certificates. Changes go to the files that crossdock.yaml names."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder, require_partner
from crossdock.errors import CrossdockError

if TYPE_CHECKING:
    from crossdock.as2.credentials import Certificate, Key
    from crossdock.config.site import Config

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
    from dataclasses import asdict
    from datetime import UTC, datetime

    from crossdock.certificates import inventory

    at = datetime.now(UTC)
    found = [one for one in inventory(_config(site, partner)) if partner in (None, one.partner)]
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
    from crossdock import certificates

    config = _config(site)
    path = _files(config, None)[0]
    assert config.organization.as2
    key = certificates.create_key(path, config.organization.as2.id, days=days, bits=bits)
    _report("Made", key.certificate, path)
    short = key.certificate.fingerprint[:16]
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
    from crossdock.as2.credentials import CredentialError, read_certificates, read_keys

    if ours == bool(partner):
        raise typer.BadParameter("say whose it is, with either --partner or --ours")
    config = _config(site, partner)
    try:
        added = (read_keys if ours else read_certificates)(file.read_bytes(), password.encode() if password else None)
    except CredentialError as error:
        raise CrossdockError(f"{file} cannot be imported: {error}") from None
    for path in _first_files(config, partner):
        _save(config, partner, path, [*_contents(path, partner), *added])
        for one in added:
            _report("Installed", _certificate(one), path)


@certs.command(epilog="Example: crossdock certs export > shipper.crt")
def export(
    fingerprint: Annotated[str | None, typer.Argument(show_default="the one that signs")] = None,
    form: Annotated[Literal["pem", "der"], typer.Option("--format")] = "pem",
    site: SiteFolder = HERE,
) -> None:
    """Print our certificate, to give to a partner. The private key is never printed."""
    from datetime import UTC, datetime

    from crossdock import certificates

    config = _config(site)
    ours = _find(config, None, fingerprint) if fingerprint else certificates.signing_key(config, datetime.now(UTC))
    output.write(_certificate(ours).pem if form == "pem" else _certificate(ours).der)


@certs.command(epilog="Example: crossdock certs use 9852b628")
def use(fingerprint: Fingerprint, partner: PartnerKey = None, site: SiteFolder = HERE) -> None:
    """Put one first: the key that we sign with, or with --partner the certificate that we encrypt to."""
    config = _config(site, partner)
    chosen = _find(config, partner, fingerprint)
    path = _first_files(config, partner)[-1]
    _save(config, partner, path, [chosen, *_contents(path, partner)])
    _report("Now first:", _certificate(chosen), path)


@certs.command(epilog="Example: crossdock certs remove 5fd6aa70 --partner abcd")
def remove(fingerprint: Fingerprint, partner: PartnerKey = None, site: SiteFolder = HERE) -> None:
    """Stop trusting a partner's certificate, or delete a key of ours for good."""
    from crossdock import certificates

    config = _config(site, partner)
    chosen = _find(config, partner, fingerprint)
    if partner is None and set(certificates.our_keys(config)) == {chosen}:
        raise CrossdockError("this is our only key: make its successor first, with `crossdock certs new`")
    for path in _files(config, partner):
        if chosen in (contents := _contents(path, partner)):
            _save(config, partner, path, [one for one in contents if one != chosen])
            _report("Removed", _certificate(chosen), path)


def _config(site: Path, partner: str | None = None) -> "Config":
    from crossdock.config.loading import load_config

    config = load_config(site)
    require_partner(config, partner)
    return config


def _files(config: "Config", partner: str | None) -> list[Path]:
    from crossdock.certificates import files_of

    if paths := files_of(config, partner):
        return paths
    setting = f"partners.{partner}.inbound.as2.certificates" if partner else "organization.as2.keys"
    raise CrossdockError(f"name a file for it in crossdock.yaml first, such as {setting}: keys/{partner or 'as2'}.pem")


def _first_files(config: "Config", partner: str | None) -> list[Path]:
    """Where something new goes: for a partner, the first file of each direction."""
    outbound = config.as2_outbound(partner) if partner else None
    return list(dict.fromkeys([_files(config, partner)[0], *(outbound.certificates[:1] if outbound else ())]))


def _save(config: "Config", partner: str | None, path: Path, contents: "list[Key | Certificate]") -> None:
    """A change that is meant for one partner must not reach another, or our own keys."""
    from crossdock import certificates

    for other in (None, *config.partners) if partner else ():
        if other != partner and path.resolve() in map(Path.resolve, certificates.files_of(config, other)):
            raise CrossdockError(f"{path} serves {other or 'us'} too: give {partner} a file of its own")
    certificates.save(path, contents)


def _contents(path: Path, partner: str | None) -> "list[Key | Certificate]":
    from crossdock import certificates

    return [*(certificates.certificates_in(path) if partner else certificates.keys_in(path))]


def _find(config: "Config", partner: str | None, fingerprint: str) -> "Key | Certificate":
    digits = fingerprint.replace(":", "").lower()
    everything = (one for path in _files(config, partner) for one in _contents(path, partner))
    found = {one for one in everything if _certificate(one).fingerprint.startswith(digits)}
    if len(found) != 1 or len(digits) < 8:
        what = f"certificate of {partner}" if partner else "key of ours (for a partner's, add --partner)"
        raise CrossdockError(f"{fingerprint!r} does not pick out one {what}: see `crossdock certs list`")
    return found.pop()


def _certificate(one: "Key | Certificate") -> "Certificate":
    from crossdock.as2.credentials import Key

    return one.certificate if isinstance(one, Key) else one


def _report(done: str, certificate: "Certificate", path: Path) -> None:
    window = f"valid from {certificate.not_before:%Y-%m-%d} to {certificate.not_after:%Y-%m-%d}"
    output.say(f"{done} {certificate.subject}, {window}, in {path}", f"SHA-256 {certificate.fingerprint}")

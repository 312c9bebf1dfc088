"""Our AS2 keys, and each partner's certificates."""

from aiohttp import web

from console.configuring import as2_keys
from console.configuring.changes import Change
from console.keyring import Keyring, certificate_of
from console.views import overview
from console.views.file_names import saved_as
from console.web import forms
from console.web.calls import Call, NotFoundError, found, handler
from console.web.forms import Showing
from console.web.rendering import render
from crossdock.errors import CrossdockError
from crossdock.records.schema import now


async def listing(call: Call) -> web.Response:
    return _page(call, _owner(call), forms.first_showing(call, {}))


async def change_certificates(call: Call) -> web.Response:
    partner, showing = _owner(call), await forms.submitted(call)
    answers = showing.answers

    def edit(change: Change) -> None:
        if partner:
            found(change.before.partners.get(partner), "partner", partner)
        match answers.text("do"):
            case "make" if not partner:
                as2_keys.make(change)
            case "first":
                as2_keys.put_first(change, partner, answers.text("fingerprint"))
            case "remove":
                as2_keys.remove(change, partner, answers.text("fingerprint"))
            case _:
                as2_keys.add(change, partner, answers.files.get("file", b""), answers.text("password"))

    try:
        return await forms.carry_out(call, showing, edit, call.request.rel_url.raw_path)
    except CrossdockError as error:
        showing.refuse(error, ())
        return _page(call, partner, showing)


async def our_certificate(call: Call) -> web.Response:
    """Of a key that may not sign yet, so that partners can install it first."""
    try:
        chosen = certificate_of(Keyring(call.settings.config, _owner(call)).find(call.parts["fingerprint"]))
    except CrossdockError as error:
        raise NotFoundError(str(error)) from None
    return web.Response(body=chosen.pem, headers=saved_as(f"as2-{chosen.fingerprint[:8]}.crt"))


def _owner(call: Call) -> str | None:
    _, key = call.admin, call.parts.get("id")
    if key:
        found(call.settings.config.partners.get(key), "partner", key)
    return key


def _page(call: Call, partner: str | None, showing: Showing) -> web.Response:
    theirs = [one for one in overview.certificates_of(call.settings.config, now()) if one.partner == partner]
    distinct = [*{one.fingerprint or one.problem: one for one in theirs}.values()]
    return render(call, "certificates", status=showing.status, partner=partner, certificates=distinct, showing=showing)


_PAGES = ("/configuration/keys", "/configuration/certificates/{id}")
ROUTES = [
    *(web.get(path, handler(listing)) for path in _PAGES),
    *(web.post(path, handler(change_certificates)) for path in _PAGES),
    web.get("/configuration/keys/{fingerprint}", handler(our_certificate)),
]

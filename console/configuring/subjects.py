"""The sections that have a form, by the parts of the form's address."""

from console.configuring import forms
from console.configuring.editing import Subject
from crossdock.config.site import Config
from crossdock.site import Settings

_WAYS_IN = {"as2": "AS2 from", "sftp": "SFTP account of", "webhook": "Webhook from"}


def organization() -> Subject:
    return Subject(keys=("organization",), title="Our organization", forms={"": forms.ORGANIZATION})


def destination(settings: Settings, name: str | None) -> Subject | None:
    """With no name, a new one."""
    kinds = forms.destinations(settings)
    if name is None:
        return Subject(keys=("destinations",), title="New destination", forms=kinds, is_unnamed=True)
    removal = f"Remove {name}? What still waits to be sent there will fail."
    known = Subject(keys=("destinations", name), title=f"Destination {name}", forms=kinds, removal=removal)
    return known if name in settings.config.destinations else None


def of_partner(settings: Settings, key: str, part: str, name: str | None) -> Subject | None:
    """`name` is a pick-up's, or a route's number from 1. Without it, they are new."""
    config = settings.config
    if key not in config.partners:
        return None
    partner, keys, called = config.partners[key], ("partners", key), _called(config, key)

    def subject(title: str, inner: tuple[str | int, ...], kinds: dict[str, forms.Form], removal: str) -> Subject:
        is_unnamed = inner == ("inbound", "polls")
        return Subject(
            keys=(*keys, *inner), title=title, forms=kinds, partner=key, removal=removal, is_unnamed=is_unnamed
        )

    match part, name:
        case "details", None:
            removal = f"Remove {called}? Its records stay, its settings go, and what it sends is refused."
            return subject(f"Partner {key}", (), {"": forms.details(settings, key)}, removal)
        case "as2" | "sftp" | "webhook", None:
            removal = f"Remove this connection? What {called} sends over it will be refused."
            return subject(f"{_WAYS_IN[part]} {key}", ("inbound", part), {"": forms.INBOUND[part]}, removal)
        case "outbound", None:
            removal = f"Remove it? Nothing can then be sent to {called}."
            return subject(f"Sending to {key}", ("outbound",), forms.OUTBOUND, removal)
        case "pick-ups", None:
            return subject(f"New pick-up from {key}", ("inbound", "polls"), forms.POLLS, "")
        case "pick-ups", str() if name in partner.inbound.polls:
            removal = "Remove this pick-up? Its files will no longer be fetched."
            return subject(f"Pick-up {name} from {key}", ("inbound", "polls", name), forms.POLLS, removal)
        case "routes", None:
            return subject(f"New route of {key}", ("routes", len(partner.routes)), {"": forms.route(settings)}, "")
        case "routes", str() if name.isascii() and name.isdigit() and len(name) < 6 and int(name):
            # One that has gone since its form was opened is told apart by the version, with the input kept.
            place, removal = int(name) - 1, "Remove this route? Documents that no route fits are held."
            what = "".join(route.document for route in partner.routes[place : place + 1])
            return subject(f"Route {what} of {key}", ("routes", place), {"": forms.route(settings)}, removal)
    return None


def _called(config: Config, key: str) -> str:
    return config.partners[key].name or key

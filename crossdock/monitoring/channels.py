"""Alerts as one message a channel: an e-mail to each address, a webhook call, and the log."""

import asyncio
import smtplib
import ssl
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from html import escape
from itertools import groupby

import structlog
from aiohttp import ClientSession
from pydantic import HttpUrl, ValidationError

from crossdock.clients.http import request
from crossdock.config.alerts import AlertWebhook, Email
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.monitoring.board import ENDS, Standing

log = structlog.get_logger()

LOG, WEBHOOK, MAIL = "log", "webhook", "mailto:"
MOST_LINES = 10  # of one kind for one partner
MOST_IN_JSON = 200
IN_JSON = ("kind", "partner", "subject", "text")
SECONDS = 30
SUBMISSION_PORT = 587
GOOGLE_CHAT = "chat.googleapis.com"
MOST_IN_GOOGLE_CHAT = 4000  # characters; it refuses a long message whole


def channels_for(config: Config, partner: str | None) -> list[str]:
    """A partner's approver hears what concerns that partner, beside those who hear everything."""
    settings, known = config.alerts, config.partners.get(partner or "")
    channels = [LOG, WEBHOOK] if settings.webhook else [LOG]
    if settings.email:
        addresses = (*settings.email.to, *(known.approver if known else ()))
        channels += [MAIL + address for address in dict.fromkeys(addresses)]
    return channels


async def tell(channel: str, alerts: Sequence[Standing], config: Config, http: ClientSession) -> bool:
    """False if it did not go out, and should be tried again."""
    settings = config.alerts
    title, text = _title(config, alerts), _text(alerts)
    try:
        if channel == WEBHOOK and settings.webhook:
            await _post(settings.webhook, http, f"{title}\n\n{text}", alerts)
        elif channel.startswith(MAIL) and settings.email:
            await asyncio.to_thread(_mail, settings.email, channel.removeprefix(MAIL), title, text)
        else:
            log.warning("needs a person", alerts=text.splitlines())
    except (ValidationError, UnicodeError) as error:  # their messages quote the URL, or some of the password
        reason = type(error).__name__
    except (OSError, CrossdockError) as error:
        reason = str(error) or type(error).__name__
    else:
        return True
    log.error("an alert did not go out, and will be tried again", channel=channel, error=reason)
    return False


def _title(config: Config, alerts: Sequence[Standing]) -> str:
    counts = ", ".join(f"{kind} ({count:,})" for kind, count in Counter(alert.kind for alert in alerts).items())
    return _one_line(f"Crossdock at {config.organization.name}: {counts}")


def _text(alerts: Sequence[Standing]) -> str:
    lines = []
    for heading, run in groupby(sorted(alerts, key=_heading), _heading):
        together = list(run)
        lines.append(heading)
        lines += (
            "  " + _one_line(f"{alert.subject or ''} {alert.text}{_since(alert)}") for alert in together[:MOST_LINES]
        )
        if len(together) > MOST_LINES:
            lines.append(f"  and {len(together) - MOST_LINES:,} more; `crossdock alerts` lists them")
    return "\n".join(lines)


def _since(alert: Standing) -> str:
    return f" (still waiting, since {alert.raised_at:%Y-%m-%d})" if alert.reminded_at else ""


def _heading(alert: Standing) -> str:
    whose = alert.about.partition(" ")[2] if alert.kind in ENDS else alert.partner
    return f"{alert.kind.capitalize()}: {whose}" if whose else alert.kind.capitalize()


def _one_line(text: str) -> str:
    return " ".join(text.split())


async def _post(settings: AlertWebhook, http: ClientSession, text: str, alerts: Sequence[Standing]) -> None:
    url = HttpUrl(settings.url.reveal())
    body = webhook_body(url, text, alerts)
    async with request(http, "POST", str(url), within=timedelta(seconds=SECONDS), ca_file=None, json=body):
        pass


def webhook_body(url: HttpUrl, text: str, alerts: Sequence[Standing]) -> dict[str, object]:
    """Chat services show `text`, and read angle brackets in it as links and mentions."""
    if url.host == GOOGLE_CHAT:  # it refuses keys that it does not know, and has no escapes
        if len(text) > MOST_IN_GOOGLE_CHAT:
            text = f"{text[:MOST_IN_GOOGLE_CHAT]}\nand more; `crossdock alerts` lists them"
        return {"text": text.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}")}
    listed = [{name: getattr(alert, name) for name in IN_JSON} for alert in alerts[:MOST_IN_JSON]]
    return {"text": escape(text, quote=False), "count": len(alerts), "alerts": listed}


def _mail(settings: Email, to: str, title: str, text: str) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = settings.sender, to, title
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=settings.sender.partition("@")[2])
    message.set_content(text)
    context = ssl.create_default_context(cafile=settings.ca_file)
    server = (
        smtplib.SMTP_SSL(settings.host, settings.port or smtplib.SMTP_SSL_PORT, timeout=SECONDS, context=context)
        if settings.security == "tls"
        else smtplib.SMTP(settings.host, settings.port or SUBMISSION_PORT, timeout=SECONDS)
    )
    with server:
        if settings.security == "starttls":
            server.starttls(context=context)
        if settings.username and settings.password:
            server.login(settings.username, settings.password.reveal())
        server.send_message(message)

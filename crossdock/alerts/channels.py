"""Alerts as one message a channel: an e-mail to each address, a webhook call, and the log."""

import asyncio
import smtplib
import ssl
from collections import Counter
from collections.abc import Sequence
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from html import escape
from itertools import groupby

import structlog
from aiohttp import ClientError, ClientSession, ClientTimeout

from crossdock.alerts.board import Standing
from crossdock.config.alerts import Email
from crossdock.config.site import Config
from crossdock.errors import CrossdockError

log = structlog.get_logger()

LOG, WEBHOOK, MAIL = "log", "webhook", "mailto:"
MOST_LINES = 10  # of one kind for one partner
MOST_IN_JSON = 200
SECONDS = 30


def channels_for(config: Config, partner: str | None) -> list[str]:
    """A partner's approver hears what concerns that partner, beside those who hear everything."""
    settings, known = config.alerts, config.partners.get(partner or "")
    addresses = (*settings.email.to, *(known.approver if known else ())) if settings.email else ()
    return [LOG, *[WEBHOOK] * bool(settings.webhook), *(MAIL + address for address in dict.fromkeys(addresses))]


async def tell(channel: str, alerts: Sequence[Standing], config: Config, http: ClientSession) -> bool:
    """False if it did not go out, and should be tried again."""
    settings = config.alerts
    title, text = _title(config, alerts), _text(alerts)
    try:
        if channel == WEBHOOK and settings.webhook:
            listed = [
                {name: getattr(alert, name) for name in ("kind", "partner", "subject", "text")}
                for alert in alerts[:MOST_IN_JSON]
            ]
            # Chat services show `text`, and read angle brackets in it as links and mentions.
            body = {"text": escape(f"{title}\n\n{text}", quote=False), "count": len(alerts), "alerts": listed}
            url, timeout = settings.webhook.url.reveal(), ClientTimeout(total=SECONDS)
            async with http.post(url, json=body, timeout=timeout, allow_redirects=False) as response:
                if not 200 <= response.status < 300:
                    raise CrossdockError(f"HTTP {response.status}")
        elif channel.startswith(MAIL) and settings.email:
            await asyncio.to_thread(_mail, settings.email, channel.removeprefix(MAIL), title, text)
        else:
            log.warning("needs a person", alerts=text.splitlines())
    except (ClientError, OSError, CrossdockError, UnicodeError) as error:
        reason = type(error).__name__ if isinstance(error, ClientError) else str(error)  # its URL is a secret
        log.error("an alert did not go out, and will be tried again", channel=channel, error=reason)
        return False
    return True


def _title(config: Config, alerts: Sequence[Standing]) -> str:
    counts = ", ".join(f"{kind} ({count:,})" for kind, count in Counter(alert.kind for alert in alerts).items())
    return " ".join(f"Crossdock at {config.organization.name}: {counts}".split())


def _text(alerts: Sequence[Standing]) -> str:
    def heading(alert: Standing) -> str:
        return f"{alert.kind.capitalize()}: {alert.partner}" if alert.partner else alert.kind.capitalize()

    lines = []
    for name, run in groupby(sorted(alerts, key=heading), heading):
        together = list(run)
        lines += [
            name,
            *(f"  {' '.join(filter(None, (alert.subject, *alert.text.split())))}" for alert in together[:MOST_LINES]),
        ]
        if len(together) > MOST_LINES:
            lines.append(f"  and {len(together) - MOST_LINES:,} more; `crossdock alerts` lists them")
    return "\n".join(lines)


def _mail(settings: Email, to: str, title: str, text: str) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = settings.sender, to, title
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=settings.sender.partition("@")[2])
    message.set_content(text)
    context = ssl.create_default_context()
    server = (
        smtplib.SMTP_SSL(settings.host, settings.port, timeout=SECONDS, context=context)
        if settings.security == "tls"
        else smtplib.SMTP(settings.host, settings.port, timeout=SECONDS)
    )
    with server:
        if settings.security == "starttls":
            server.starttls(context=context)
        if settings.username and settings.password:
            server.login(settings.username, settings.password.reveal())
        server.send_message(message)

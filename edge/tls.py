"""HTTPS for the partners' listener and the console's. A renewed certificate is taken up without a restart."""

import ssl
from contextlib import suppress

import structlog

from crossdock.config.site import Tls
from crossdock.errors import CrossdockError

log = structlog.get_logger()


def server_context(tls: Tls, setting: str = "listen.tls") -> ssl.SSLContext:
    stamp, current = _stamp(tls), _load(tls, setting)

    def on_hello(connection: ssl.SSLSocket | ssl.SSLObject, _name: str | None, _context: object) -> None:
        nonlocal stamp, current
        if stamp != (latest := _stamp(tls)):
            stamp = latest
            try:
                current = _load(tls, setting)
            except CrossdockError as error:
                log.error("the last good HTTPS certificate stays in use", problem=str(error))
        connection.context = current

    current.sni_callback = on_hello
    return current


def _load(tls: Tls, setting: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(tls.certificate, tls.key, password="")  # so that OpenSSL never prompts for one
        if tls.client_ca:
            context.load_verify_locations(tls.client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
    except OSError as error:
        need = "a PEM certificate and its key, with no password"
        raise CrossdockError(f"{setting} needs {need}, and {tls.certificate} gave: {error.strerror}") from None
    return context


def _stamp(tls: Tls) -> list[int]:
    with suppress(OSError):
        return [path.stat().st_ctime_ns for path in (tls.certificate, tls.key, tls.client_ca) if path]
    return []

"""Addresses for a site that must not collide with any other on the machine."""

import random
import socket
from contextlib import ExitStack, suppress

from crossdock.config.site import Listen
from crossdock.config.values import Address

# Below the range that systems hand to outgoing connections, which could take a port before we listen on it.
PORTS = range(15000, 32000)


def free_listen() -> dict[str, str]:
    """A `listen` section, on loopback."""
    names = [name for name, field in Listen.model_fields.items() if isinstance(field.default, Address)]
    found: list[int] = []
    with ExitStack() as held:
        while len(found) < len(names):
            port = random.SystemRandom().choice(PORTS)
            with suppress(OSError):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
                found.append(port)
    return {name: f"127.0.0.1:{port}" for name, port in zip(names, found, strict=True)}

"""Services that stand outside the site's folder."""

from crossdock.config.values import HostPort, Section


class Temporal(Section):
    address: HostPort | None = None  # by default, the server that `crossdock up` starts at `listen.temporal`
    namespace: str = "default"

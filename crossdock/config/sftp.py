"""SFTP settings."""

from crossdock.config.values import Secret, Section


class HostedSftp(Section):
    username: str
    password: Secret | None = None

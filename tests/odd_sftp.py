"""An SFTP server that misbehaves as a test tells it to."""

from contextlib import asynccontextmanager

import asyncssh
from asyncssh.constants import MSG_USERAUTH_BANNER
from asyncssh.packet import String


@asynccontextmanager
async def odd_server(folder, files, banner=None):
    """It takes the password `right`, and answers as the class `files` does."""

    class Door(asyncssh.SSHServer):
        def connection_made(self, connection):
            self.connection = connection

        def begin_auth(self, username):
            if banner:
                self.connection.send_packet(MSG_USERAUTH_BANNER, String(banner), String(""))
            return True

        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return password == "right"

    folder.mkdir()
    key = asyncssh.generate_private_key("ssh-ed25519")
    listener = await asyncssh.listen(
        "127.0.0.1",
        0,
        server_factory=Door,
        server_host_keys=[key],
        sftp_factory=lambda channel: files(channel, bytes(folder)),
    )
    account = {"type": "sftp", "host": "127.0.0.1", "port": listener.get_port(), "host_key": key.get_fingerprint()}
    yield account | {"username": "us", "password": "right"}
    listener.close()

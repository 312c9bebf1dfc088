"""Certificates, and TLS in front of a Temporal server that has none."""

import asyncio
import ssl
import subprocess
from contextlib import asynccontextmanager, closing, suppress


def issue(folder, name, alternative):
    """A certificate that is its own authority. Gives its file and its key's."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    request = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
    extensions = f"-addext subjectAltName={alternative} -addext basicConstraints=CA:FALSE"
    subprocess.run([*f"{request} {extensions}".split(), "-out", certificate, "-keyout", key], check=True)
    return certificate, key


@asynccontextmanager
async def behind_mutual_tls(temporal, folder):
    """Gives a site's `temporal` section, which leads to this client's namespace through a proxy."""
    theirs, ours = issue(folder, "server", "DNS:temporal.test"), issue(folder, "client", "DNS:crossdock.test")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=ours[0])
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_cert_chain(*theirs)
    context.set_alpn_protocols(["h2"])

    async def pour(reader, writer):
        with suppress(OSError), closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):
        back, onward = await asyncio.open_connection(*temporal.service_client.config.target_host.split(":"))
        await asyncio.gather(pour(reader, onward), pour(back, writer))

    with closing(await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)) as proxy:
        tls = {"ca": theirs[0], "server_name": "temporal.test", "certificate": ours[0], "key": ours[1]}
        yield {"address": "{}:{}".format(*proxy.sockets[0].getsockname()), "namespace": temporal.namespace, "tls": tls}

"""A trading partner on pyas2lib, which is under the GPL and so runs only here, in a process and venv of its own.

It prints its URL, and then answers one JSON request a line.
"""

import json
import queue
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from pyas2lib import Mdn, Message, Organization, Partner

OWN_KEY, GATEWAY_CERTIFICATE = (Path(name).read_bytes() for name in sys.argv[1:3])
late_mdns, received = queue.Queue(), queue.Queue()
demands = {}


def gateway(**settings):
    certificates = {"verify_cert": GATEWAY_CERTIFICATE, "encrypt_cert": GATEWAY_CERTIFICATE}
    return Partner("SHIPPER", validate_certs=False, **certificates, **settings)


def whole(headers, body):
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode() + b"\r\n" + body


def unfolded(headers):
    return {name: " ".join(value.split()) for name, value in headers.items()}


def post(url, message):
    request = Request(url, message.content, unfolded(message.headers))
    with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
        return whole(response.headers, response.read())


class Server(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = whole(self.headers, self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/mdn":
            late_mdns.put(raw)
            self.reply()
            return
        message = Message()
        status, (error, _), mdn = message.parse(raw, lambda _: us, lambda _: gateway(**demands))
        layers = {"signed": message.signed, "encrypted": message.encrypted, "compressed": message.compressed}
        received.put({"status": status, "error": str(error), "payload": message.content.decode(), **layers})
        self.reply(mdn if mdn and not mdn.mdn_url else None)
        if mdn and mdn.mdn_url:
            post(mdn.mdn_url, mdn)

    def reply(self, mdn=None):
        body = mdn.content if mdn else b""
        self.send_response(200)
        for name, value in {**unfolded(mdn.headers if mdn else {}), "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def send(url, payload, **settings):
    message = Message(us, gateway(**settings))
    message.build(payload.encode(), filename="bill.edi", content_type="application/octet-stream")
    answer = post(url, message)
    if not settings["mdn_mode"]:
        return None
    answer = late_mdns.get(timeout=30) if settings["mdn_mode"] == "ASYNC" else answer
    return Mdn().parse(answer, lambda *_: message)


def demand(**settings):
    demands.update(settings)


def take():
    return received.get(timeout=30)


server = ThreadingHTTPServer(("127.0.0.1", 0), Server)
address = f"http://127.0.0.1:{server.server_port}"
us = Organization("ABCD", sign_key=OWN_KEY, decrypt_key=OWN_KEY, mdn_url=f"{address}/mdn", domain="abcd.example")
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdout.write(address + "\n")
for line in sys.stdin:
    action, arguments = json.loads(line)
    sys.stdout.write(json.dumps({"send": send, "demand": demand, "take": take}[action](**arguments)) + "\n")

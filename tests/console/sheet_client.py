"""A partner's programs, written from a connection sheet. Nothing here comes from Crossdock.

Each is given the sheet's facts, and the secret that the sheet says is handed over separately.
"""

import base64
import email
import hashlib
import hmac
import json
import re
import subprocess
import time
from datetime import UTC, datetime
from urllib.request import ProxyHandler, Request, build_opener

import paramiko

_open = build_opener(ProxyHandler({})).open


def post_webhook(facts, secret, event, file):
    sheet = dict(facts)
    how_keyed, how_timed = sheet["HMAC key"], sheet.get("Timestamp", "")
    if mark := re.match(r"take (\S+) off the secret's start", how_keyed):
        secret = secret.removeprefix(mark[1])
    decode = (
        base64.b64decode if "from base64" in how_keyed else bytes.fromhex if "from hex" in how_keyed else str.encode
    )
    if "ISO 8601" in how_timed:
        timestamp = datetime.now(UTC).isoformat()
    else:
        timestamp = str(int(time.time() * (1000 if "milliseconds since 1970" in how_timed else 1)))
    if "Event id field" in sheet:
        file = json.dumps({sheet["Event id field"].split(",")[0]: event, "payload": file.decode()}).encode()

    digest, text, encoding = re.fullmatch(r"HMAC-(\w+) of (.+), in (\w+)", sheet["Signature"]).groups()
    values = sheet | {"{id}": event, "{timestamp}": timestamp, "{body}": file.decode()}
    mac = hmac.digest(decode(secret), re.sub(r"\{.*?\}", lambda part: values[part[0]], text).encode(), digest)
    signature = mac.hex() if encoding == "hex" else base64.b64encode(mac).decode()
    blanks = {"<id>": event, "<timestamp>": timestamp, "<signature>": signature}
    lines = (
        re.sub("<.*?>", lambda blank: blanks[blank[0]], line) for label, line in facts if label.endswith(" header")
    )
    method, url = sheet["URL"].split()
    with _open(Request(url, file, dict(line.split(": ") for line in lines), method=method)) as reply:
        return sheet[f"Status {reply.status}"]


class Sftp:
    def __init__(self, facts, password):
        self.sheet = sheet = dict(facts)
        self.transport = paramiko.Transport((sheet["Host"], int(sheet["Port"])))
        self.transport.start_client()
        shown = self.transport.get_remote_server_key()
        assert ("Host key", f"{shown.get_name()} {shown.fingerprint}") in map(tuple, facts)
        self.transport.auth_password(sheet["User name"], password)
        self.client = self.transport.open_sftp_client()

    def upload(self, name, file):
        draft = re.search(r"\S*\*\S*", self.sheet["While uploading"])[0].replace("*", name)
        with self.client.open(f"{self.sheet['Upload to']}/{draft}", "wb") as target:
            target.write(file)
        self.client.rename(f"{self.sheet['Upload to']}/{draft}", f"{self.sheet['Upload to']}/{name}")

    def collect(self):
        files = []
        for name in self.client.listdir(self.sheet["Collect from"]):
            with self.client.open(path := f"{self.sheet['Collect from']}/{name}") as source:
                files.append(source.read())
            if self.sheet["After collecting"].startswith("delete"):
                self.client.remove(path)
        return files

    def close(self):
        self.transport.close()


class As2:
    """OpenSSL does the cryptography. `own` is a file with the partner's key and certificate."""

    def __init__(self, facts, own):
        self.sheet, self.own, self.theirs = dict(facts), own, own.with_name("theirs.pem")
        der = base64.b64decode(self.sheet["Its DER, in base64"])
        assert hashlib.sha256(der).hexdigest() in self.sheet["Our certificate"].lower().replace(":", "")
        self.theirs.write_bytes(_openssl(der, "x509", "-inform", "DER"))

    def send(self, message_id, file):
        """Gives the disposition of the MDN, whose signature and MIC it checks."""
        sheet = self.sheet
        digest, cipher = (sheet[label].split(", ")[0] for label in ("Digests", "Ciphers"))
        content = b"Content-Type: application/edi-x12\r\n\r\n" + file
        signed = _openssl(content, "cms", "-sign", "-binary", "-crlfeol", "-md", digest, "-signer", self.own)
        cipher = cipher.replace("aes", "-aes-")
        body = _openssl(signed, "cms", "-encrypt", "-binary", cipher, "-outform", "DER", self.theirs)
        protocol = re.search(r"asks for (\S+)", sheet["MDN signature"])[1]
        headers = {
            "AS2-From": sheet["Your AS2 id"],
            "AS2-To": sheet["Our AS2 id"],
            "Message-ID": message_id,
            "Content-Type": "application/pkcs7-mime; smime-type=enveloped-data",
            "Disposition-Notification-To": sheet["Your AS2 id"],
            "Disposition-Notification-Options": f"signed-receipt-protocol=required, {protocol}; "
            f"signed-receipt-micalg=required, {digest}",
        }
        assert sheet["MDN delivery"].startswith("synchronous")
        with _open(Request(sheet["URL"], body, headers)) as reply:
            report = self._verified(f"Content-Type: {reply.headers['Content-Type']}\r\n\r\n".encode() + reply.read())
        assert base64.b64encode(hashlib.new(digest, content).digest()) in report
        return re.search(rb"(?m)^Disposition:.*; *(\S+)", report)[1].decode()

    def receive(self, sending, body):
        """The file in a message, which must be as the sheet's part on what we send says."""
        how = dict(sending)
        details = _openssl(body, "cms", "-cmsout", "-print", "-inform", "DER").decode()
        assert re.match(r"with (\S+),", how["Encrypted"])[1].replace("aes", "aes-") in details
        signed = _openssl(body, "cms", "-decrypt", "-binary", "-inform", "DER", "-recip", self.own)
        assert email.message_from_bytes(signed).get_param("micalg") == how["Signed"].removeprefix("with ")
        return email.message_from_bytes(self._verified(signed)).get_payload(decode=True)

    def _verified(self, entity):
        return _openssl(entity, "cms", "-verify", "-noverify", "-nointern", "-certfile", self.theirs)


def _openssl(data, *arguments):
    done = subprocess.run(["openssl", *arguments], input=data, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout

"""A bundle's README and timeline, for a reader who has never seen Crossdock."""

from collections.abc import Mapping, Sequence
from textwrap import TextWrapper, indent

from crossdock.proof.messages import Folder
from crossdock.records.schema import now
from crossdock.records.timeline import Entry

_BULLET = TextWrapper(100, "- ", "  ", break_long_words=False, break_on_hyphens=False)
FILES = """\
FILES

document.*       The document without its passwords, for reading. It is not the signed bytes.
timeline.txt     Our own record of what happened, in UTC. Nobody has signed it.

Each folder is one transmission, and has those of these files that exist for it.

payload          The file that was carried, byte for byte.
content          The bytes that the signature and the MIC cover: the payload, as AS2 wrapped it.
signature.p7s    The sender's signature.
signer.pem       The certificate that verifies it.
digest           The name of the digest that the MIC uses.
headers.txt      The AS2 headers. No signature covers them.
whole.mime       A message of ours, or an MDN, as it was transmitted.
recipient.pem    The certificate that a message of ours was encrypted to.
mdn/             The receiver's receipt, with its own content, signature and certificate.

There is no private key here. Lines that begin with CARE say what to consider before you pass the
bundle on: signed bytes cannot be masked or cut."""
ABOUT_STEPS = """\
The steps need OpenSSL 3, a shell and the GNU tools. Each command must succeed. A signature shows who
signed only if you know that the certificate is theirs, so compare its fingerprint with the one that
they gave you."""


def of_folders(name: str, folders: Mapping[str, Folder]) -> str:
    sections = [f"PROOF OF THE DOCUMENT {name}\n\nMade by Crossdock at {now():%Y-%m-%d %H:%M:%S} UTC."]
    for path, folder in folders.items():
        sections += [f"FOLDER {path}"] if path else []
        sections.append(_listed(folder.facts))
        sections += [f"What is missing:\n{_listed(folder.lacks)}"] if folder.lacks else []
        if folder.steps:
            sections.append(f"To check it, in the folder {path}:\n\n" + indent("\n".join(folder.steps), "    "))
    sections += [FILES, ABOUT_STEPS] if any(folder.steps for folder in folders.values()) else [FILES]
    return "\n\n".join(sections) + "\n"


def of_timeline(story: Sequence[Entry]) -> str:
    return "".join(f"{entry.at:%Y-%m-%d %H:%M:%S}  {_one_line(entry.text)}\n" for entry in story)


def _listed(sentences: Sequence[str]) -> str:
    """No partner's text can begin a line as a command or a heading does."""
    return "\n".join(_BULLET.fill(_one_line(one)) for one in sentences)


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)

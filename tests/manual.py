"""The examples in the manual, and a way to try a command line without running it."""

import re
import shlex
from itertools import takewhile
from pathlib import Path

import yaml
from typer.main import get_command

from console.cli import application

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SPEC_KEYS = {"extends", "standard", "layout", "segments", "fields", "counts", "write", "rules", "turnaroundDefaults"}
SECTIONS = {
    "organization",
    "listen",
    "limits",
    "stores",
    "temporal",
    "alerts",
    "approvals",
    "destinations",
    "outboxes",
    "partners",
    "oidc",
}
OTHER_PROGRAMS = {"scrape_configs"}
# What an excerpt takes for granted.
SURROUNDINGS = """
organization: {name: Example Shipper, ids: {qualifier: ZZ, id: SHIPPER}}
destinations: {audit: {type: folder, path: out}}
"""


def blocks(page, language=r"\w*"):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    return [text for named, text in fenced if re.fullmatch(language, named)]


def examples(kind):
    """Each whole configuration, or each spec, by its page and number."""
    found = {f"{page.stem}-{number}": text for page in PAGES for number, text in enumerate(blocks(page, "yaml"), 1)}
    keys = {name: yaml.safe_load(text).keys() for name, text in found.items()}
    if kind == "spec":
        return {name: _as_spec(text, keys[name]) for name, text in found.items() if keys[name] & SPEC_KEYS}
    return {name: _in_place(text) for name, text in found.items() if not keys[name] & (SPEC_KEYS | OTHER_PROGRAMS)}


def _as_spec(excerpt, keys):
    return excerpt if keys & {"extends", "standard"} else f"standard: x12\n{excerpt}"


def _in_place(excerpt):
    written = yaml.safe_load(excerpt)
    if written.keys() <= {"webhook", "sftp", "as2", "polls"}:
        written = {"inbound": written}
    if written.keys() & {"inbound", "outbound", "routes"}:
        written = {"partners": {"abcd": written}}
    if not written.keys() & SECTIONS:
        written = {"destinations": written}
    whole = yaml.safe_load(SURROUNDINGS)
    for name, section in written.items():
        whole[name] = whole.get(name, {}) | section
    return yaml.safe_dump(whole)


def command_lines(page):
    """From its code blocks. A line may have a prompt before the command, or `docker compose exec`."""
    lines = (line for block in blocks(page, "sh|console|") for line in block.splitlines())
    return [found[1] for line in lines if (found := re.search(r"(?:^|\$ |&& |exec \w+ )(crossdock [a-z-].*)", line))]


def parse(line):
    """Gives the names of the command, or raises what would be a usage error. It makes files in the current folder."""
    _, *words = takewhile(lambda word: word not in (">", "|", "<", "&&"), shlex.split(line, comments=True))
    for word in words:
        if re.fullmatch(r"(\w+/)?[\w*][\w-]*\.\w+", word):
            Path(word).parent.mkdir(exist_ok=True)
            Path(word).touch()
        elif word == "archive":
            Path(word).mkdir(exist_ok=True)
    command, names = get_command(application()), []
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        names.append(words.pop(0))
        command = command.commands[names[-1]]
    command.make_context("crossdock", words)
    return names

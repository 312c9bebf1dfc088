"""crossdock.yaml from text to a `Config`, or to an error that names the line."""

from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from crossdock.config.conflicts import conflicts
from crossdock.config.site import Config
from crossdock.config.values import Section
from crossdock.errors import CrossdockError
from crossdock.files import yaml_file
from crossdock.files.site_folder import CONFIG_FILE
from crossdock.files.yaml_file import PlacedError


def load_config(root: Path) -> Config:
    try:
        source = (root / CONFIG_FILE).read_bytes()
    except FileNotFoundError:
        raise CrossdockError(
            f"there is no {CONFIG_FILE} in {root}: name a site with --site, or make one with `crossdock init`"
        ) from None
    return parse_config(source, root)


def parse_config(source: bytes, root: Path) -> Config:
    table = yaml_file.load(source, CONFIG_FILE)
    try:
        config = Config.model_validate(table, context={"root": root})
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and says more.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise PlacedError(table.place_of(*first["loc"]), _explain(first)) from None
    for keys, problem in conflicts(config):
        raise PlacedError(table.place_of(*keys), problem)
    return config


def _explain(error: ErrorDetails) -> str:
    key = str(error["loc"][-1]) if error["loc"] else ""
    if error["type"] == "extra_forbidden":
        similar = [name for name in get_close_matches(key, _known_keys(Section), 2, 0.8) if name != key]
        return "unknown key" + (f": did you mean `{similar[0]}`?" if similar else "")
    if error["type"] == "missing":
        return f"`{key}` is missing"
    message = error["msg"].removeprefix("Value error, ")
    return message[0].lower() + message[1:]


def _known_keys(section: type[Section]) -> set[str]:
    return set(section.model_fields).union(*map(_known_keys, section.__subclasses__()))

"""crossdock.yaml from text to a `Config`, or to an error that names the line."""

from pathlib import Path

from pydantic import ValidationError

from crossdock.config.conflicts import conflicts
from crossdock.config.mistakes import explain
from crossdock.config.site import Config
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
        raise PlacedError(table.place_of(*first["loc"]), explain(first)) from None
    for keys, problem in conflicts(config):
        raise PlacedError(table.place_of(*keys), problem)
    return config

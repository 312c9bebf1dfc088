import pytest
import yaml

from crossdock.config.loading import parse_config
from crossdock.errors import CrossdockError

FOLDER, HOOK = {"type": "folder", "path": "out"}, {"type": "webhook", "url": "https://tms.example.com"}
SHAPED = {"transform": "transforms/tms.jsonata"}
PLEX = {"type": "plex", "url": "https://plex.example.com", "api_key": "k", "customer_id": "c", "mailbox_id": "m"}


def load(tmp_path, **sections):
    settings = {"organization": {"name": "Us", "ids": {"id": "US"}}, **sections}
    return parse_config(yaml.safe_dump(settings).encode(), tmp_path)


@pytest.mark.parametrize(
    ("destination", "says"),
    [
        (FOLDER | {"transform": "transforms/../tms.jsonata"}, "transforms folder"),
        (FOLDER | {"format": "csv"}, "needs a `transform`"),
        (FOLDER | SHAPED | {"columns": ["a"]}, "goes with `format: csv`"),
        (FOLDER | SHAPED | {"content": "both"}, "takes the original"),
        (PLEX | SHAPED, "takes the original"),
        (FOLDER | {"filename": "../a.csv"}, "no folder"),
        (FOLDER | {"filename": "${nmber}.csv"}, "no placeholder"),
        (FOLDER | {"filename": "{number}.csv"}, "dollar sign"),
        (FOLDER | SHAPED | {"filename": "a.csv"}, "add `format: csv`"),
        (HOOK | {"filename": "a.csv"}, "no `filename`"),
        (HOOK | {"headers": {"idempotency-key": "a"}}, "sets the header"),
        (HOOK | {"headers": {"Authorization": "a"}}, "goes in `auth`"),
        (HOOK | {"headers": {"X-A": "a\nb"}}, "one line"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_their_line(tmp_path, destination, says):
    with pytest.raises(CrossdockError, match=rf"line \d+.*{says}"):
        load(tmp_path, destinations={"tms": destination})


def test_a_tab_may_be_written_in_single_quotes(tmp_path):
    config = load(tmp_path, destinations={"tms": FOLDER | SHAPED | {"format": "csv", "delimiter": "\\t"}})
    assert config.destinations["tms"].delimiter == "\t"


def test_a_partners_outbound_takes_no_transform(tmp_path):
    with pytest.raises(CrossdockError, match="`transform` is for a destination"):
        load(tmp_path, partners={"abcd": {"ids": [{"id": "ABCD"}], "outbound": FOLDER | SHAPED}})

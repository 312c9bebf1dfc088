import pytest
from typer.main import get_command

from console.cli import application
from tests.command import crossdock
from tests.manual import parse


def walk(command, names=()):
    yield " ".join(names), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from walk(inner, (*names, name))


COMMANDS = dict(walk(get_command(application())))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_of_the_command_that_parses(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    label, _, example = COMMANDS[name].epilog.partition(" ")

    assert label == "Example:"
    assert parse(example)[: len(name.split())] == name.split()


@pytest.mark.parametrize("line", ["crossdock certs new --years 2", "crossdock users add", "crossdock schema all"])
def test_a_wrong_example_would_be_noticed(line):
    with pytest.raises(Exception, match=r"No such option|Missing|not one of"):
        parse(line)


def test_the_version_is_printed():
    assert crossdock("--version").stdout.startswith(b"crossdock 0.")

"""Loaded by Schemathesis."""

import re

import schemathesis

# How the decoder words a refusal.
_OF_THE_WRONG_SHAPE = re.compile(r"Expected `|Invalid enum value|Object (missing required|contains unknown)| - at `\$")


@schemathesis.check
def described_shape_is_taken(ctx, response, case):
    """What fits the description may get a 400 for its meaning, such as a spec that does not compile, but no other."""
    if response.status_code == 400 and case.meta and case.meta.generation.mode.is_positive:
        assert not _OF_THE_WRONG_SHAPE.search(response.json()["error"]), "the description allows what the API refuses"

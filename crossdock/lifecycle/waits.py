"""What can wait for a person, and the acts that end each wait. `records.waiting` finds them."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Literal, get_args

Verb = Literal["approve", "replace", "reject", "replay", "retry", "split", "answer", "decline"]
VERBS: tuple[Verb, ...] = get_args(Verb)


class Wait(StrEnum):
    HELD = "held"
    SEND_FAILED = "send_failed"
    ANSWER_OWED = "answer_owed"
    UNREADABLE = "unreadable"
    STOPPED = "stopped"  # at an error that trying again would not cure
    STUCK = "stuck"  # without progress, for whatever reason


REMEDIES: Mapping[Wait, tuple[Verb, ...]] = {
    Wait.HELD: ("approve", "replay", "reject"),
    Wait.SEND_FAILED: ("retry",),
    Wait.ANSWER_OWED: ("answer",),
    Wait.UNREADABLE: ("replay", "reject"),
    Wait.STOPPED: ("retry", "reject"),
    Wait.STUCK: ("retry",),
}

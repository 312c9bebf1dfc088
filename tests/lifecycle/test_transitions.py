"""The lifecycle's rules, on the pure module: no store, no server."""

import re
from itertools import product
from pathlib import Path

import pytest
from msgspec.structs import replace

from crossdock.assessment.plan import Cause, plan
from crossdock.assessment.stages import assess
from crossdock.config.site import Config
from crossdock.lifecycle import releases, transitions
from crossdock.lifecycle.states import Authority, Record, RefusedError, Release, Rivals, SendState, State, Status
from crossdock.lifecycle.transitions import ACTS, SendEvent
from crossdock.mapping.catalog import Catalog
from crossdock.simulation.documents import freight_invoice, interchange
from tests.acknowledgements.inputs import documents_in
from tests.harness import base_config

CONFIG = Config.model_validate(base_config())
[DOCUMENT] = documents_in(interchange([freight_invoice("INV-1")]))
BILL = assess(plan(CONFIG, Catalog(), "abcd", DOCUMENT), DOCUMENT)
SENT = Release("audit", "key", SendState.SENT)
AUTHORITIES = [
    Authority(force=force, redispatch=redispatch, named=named, alone=alone)
    for force, redispatch, named, alone in product([False, True], repeat=4)
    if named or not redispatch
]
ARCHITECTURE = (Path(__file__).parents[2] / "docs/architecture.md").read_text()


def record(status, **facts):
    cause = Cause.ROUTED_TO_REVIEW if status is Status.REVIEW else None
    return Record(state=State(status=status, cause=cause), fingerprint=BILL.fingerprint, data=BILL.mapped.data, **facts)


def released_by(transition, *arguments):
    try:
        return [release.destination for release in transition(*arguments).releases]
    except RefusedError:
        return []


@pytest.mark.parametrize("transition", [transitions.approve, transitions.replay])
@pytest.mark.parametrize("status", Status)
def test_nothing_is_released_beside_a_rival_without_force_and_its_id(transition, status):
    for authority, rivals in product(AUTHORITIES, [Rivals(same_content="x"), Rivals(same_business_key="x")]):
        if not (authority.force and authority.named):
            assert released_by(transition, record(status), BILL, rivals, authority) == [], authority


@pytest.mark.parametrize("transition", [transitions.approve, transitions.replay])
@pytest.mark.parametrize(("status", "name"), [*product([Status.ACCEPTED, Status.REJECTED], ["audit", "its old name"])])
def test_nothing_that_was_sent_is_released_again_without_an_override(transition, status, name):
    sent = record(status, releases=(replace(SENT, destination=name),))

    for authority in AUTHORITIES:
        if released_by(transition, sent, BILL, Rivals(), authority):
            assert authority.redispatch or (authority.may_pay_twice and name != "audit"), authority


def test_a_duplicate_is_replayed_by_its_id_alone_or_by_force():
    duplicate = record(Status.DUPLICATE)

    for authority in AUTHORITIES:
        is_released = bool(released_by(transitions.replay, duplicate, BILL, Rivals(), authority))
        assert is_released == (authority.named and (authority.alone or authority.force)), authority


def test_a_sound_bill_that_we_rejected_takes_force_but_not_its_id():
    rejected = record(Status.REVIEW, told_rejected=True)

    for authority, transition in product(AUTHORITIES, [transitions.approve, transitions.replay]):
        assert bool(released_by(transition, rejected, BILL, Rivals(), authority)) == authority.force


@pytest.mark.parametrize(
    ("had", "route", "wanted"),
    [
        ({"a": "sent", "b": "sent"}, "ab", "ab"),
        ({"a": "sent", "b": "failed"}, "ab", "b"),
        ({"a": "sent", "b": "failed"}, "ac", "c"),
        ({"a": "sent", "b": "failed"}, "cb", "b"),
        ({"b": "failed"}, "c", "c"),
    ],
)
def test_a_redispatch_replaces_what_failed_or_else_repeats_all(had, route, wanted):
    sent = record(Status.ACCEPTED, releases=tuple(Release(name, name, SendState(its)) for name, its in had.items()))
    action = replace(BILL.plan.action, destinations=tuple(route))

    assert releases.destinations_for(sent, action, Authority(redispatch=True, named=True))[0] == list(wanted)


def test_a_bill_that_is_being_sent_is_not_rejected():
    with pytest.raises(RefusedError, match="being sent now"):
        transitions.reject(record(Status.ACCEPTED, releases=(Release("audit"),)), Authority(force=True, named=True))


def test_nothing_undoes_a_send_that_has_succeeded():
    assert [event for event in SendEvent if SendState.SENT in event.applies_in] == []


def test_the_manual_shows_the_tables():
    rows = [
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in re.findall(r"^\|.*", ARCHITECTURE, re.MULTILINE)
    ]

    for status, takes in ACTS.items():
        assert [f"`{status}`", *takes] in rows
    for event in SendEvent:
        name = event.name.lower().replace("_", " ")
        assert [name, ", ".join(f"`{state}`" for state in event.applies_in), f"`{event.leads_to}`"] in rows

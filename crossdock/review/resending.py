"""Retry, and giving up: what a person can do about a send that has failed."""

from sqlalchemy import Connection, select

from crossdock.endpoints.once import BEGUN
from crossdock.records import outbound, sends
from crossdock.records.documents import IN_ENVELOPE
from crossdock.records.schema import documents, envelopes, releases
from crossdock.records.schema import sends as send_rows
from crossdock.records.sends import FAILED, Purpose, Send
from crossdock.review.commands import Command, Result


def failed_for(connection: Connection, subject: str, name: str) -> list[Send]:
    """The failed sends that an id stands for: a send's, an outbound document's, or an inbound document's."""
    carrying = connection.scalars(select(releases.c.send).where(releases.c.document == name, ~releases.c.withdrawn))
    answering = connection.scalars(select(envelopes.c.answered_by).where(IN_ENVELOPE, documents.c.id == name))
    answers = [name, outbound.turnaround_id(name), *filter(None, answering)]
    named = send_rows.c.id.in_([name, *filter(None, carrying)]) | send_rows.c.outbound.in_(answers)
    return [
        send for send in sends.where(connection, named, FAILED) if subject in (send.delivery, send.outbound, send.id)
    ]


def retry(connection: Connection, command: Command, name: str, driver: str) -> list[Result]:
    """A result for each failed send that the id stands for."""
    if failed := failed_for(connection, command.subject, name):
        return [_try_once_more(connection, command, send, driver) for send in failed]
    carrying = select(releases.c.send).where(releases.c.document == name)
    if sends.where(connection, send_rows.c.id.in_(carrying), send_rows.c.driver == driver):
        return [Result(True, "its send is tried once more")]  # already, for the sake of another document in it
    return [Result(False, "it has no send that has failed")]


def give_up(connection: Connection, send: Send) -> Result:
    if send.purpose == Purpose.DISPATCH:
        return Result(False, "to give a dispatch up, reject its documents by their ids, with `force`")
    sends.abandon(connection, send.id)
    return Result(True, f"the {send.purpose} to {send.endpoint} is given up")


def _try_once_more(connection: Connection, command: Command, send: Send, driver: str) -> Result:
    if connection.scalar(select(releases.c.document).where(releases.c.send == send.id, releases.c.withdrawn).limit(1)):
        return Result(False, f"send {send.id} holds documents that were since withdrawn: redispatch or reject the rest")
    if send.memo.get("intent") == BEGUN and (command.request.all or command.filtered):
        return Result(False, f"send {send.id} may have been delivered: check {send.endpoint}, then retry it by its id")
    sends.try_once_more(connection, send, driver)
    return Result(True, f"the {send.purpose} to {send.endpoint} is tried once more")

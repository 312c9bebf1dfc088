"""Retry, and giving up: what a person can do about a send that has failed."""

from sqlalchemy import Connection, select

from crossdock.records import outbound, sends
from crossdock.records.documents import IN_ENVELOPE
from crossdock.records.schema import documents, envelopes, releases
from crossdock.records.schema import sends as send_rows
from crossdock.records.sends import FAILED, Purpose, Send
from crossdock.review.commands import Result


def failed_for(connection: Connection, subject: str, name: str) -> list[Send]:
    """The failed sends that an id stands for: a send's, an outbound document's, or an inbound document's."""
    carrying = connection.scalars(select(releases.c.send).where(releases.c.document == name, ~releases.c.withdrawn))
    answering = connection.scalars(select(envelopes.c.answered_by).where(IN_ENVELOPE, documents.c.id == name))
    answers = [name, outbound.turnaround_id(name), *filter(None, answering)]
    named = send_rows.c.id.in_([name, *filter(None, carrying)]) | send_rows.c.outbound.in_(answers)
    return [
        send for send in sends.where(connection, named, FAILED) if subject in (send.delivery, send.outbound, send.id)
    ]


def retry(connection: Connection, send: Send, driver: str) -> Result:
    if connection.scalar(select(releases.c.document).where(releases.c.send == send.id, releases.c.withdrawn).limit(1)):
        return Result(False, f"send {send.id} holds documents that were since withdrawn: redispatch or reject the rest")
    sends.try_once_more(connection, send, driver)
    return Result(True, f"the {send.purpose} to {send.endpoint} is tried once more")


def give_up(connection: Connection, send: Send) -> Result:
    if send.purpose == Purpose.DISPATCH:
        return Result(False, "to give a dispatch up, reject its documents by their ids, with `force`")
    sends.abandon(connection, send.id)
    return Result(True, f"the {send.purpose} to {send.endpoint} is given up")


def is_driven_by(connection: Connection, document: str, driver: str) -> bool:
    """Whether a send that carries this document has been given to a workflow, for the sake of another in it."""
    carrying = select(releases.c.send).where(releases.c.document == document)
    return bool(sends.where(connection, send_rows.c.id.in_(carrying), send_rows.c.driver == driver))

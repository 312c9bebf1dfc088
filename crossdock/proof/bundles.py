"""The bundle of one document: which transmissions belong in it, and the ZIP file that holds them."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import Connection

from crossdock.errors import CrossdockError
from crossdock.intake.originals import NoOriginalError, as_received
from crossdock.proof import exchanges, readme
from crossdock.proof.messages import Folder
from crossdock.records import deliveries, documents, outbound, outbound_history, ties, timeline
from crossdock.records.ties import NumberedOutgoing
from crossdock.records.timeline import Entry
from crossdock.site import Site
from crossdock.syntax.original import file_ending
from crossdock.syntax.outgoing import without_passwords


@dataclass
class Bundle:
    id: str
    story: list[Entry]
    folders: dict[str, Folder] = field(default_factory=dict)  # by path. That of the bundle itself is empty

    @property
    def name(self) -> str:
        return f"proof-{self.id}"

    @property
    def lacks(self) -> list[str]:
        return [f"{path}: {lack}" if path else lack for path, folder in self.folders.items() for lack in folder.lacks]


def gather(connection: Connection, site: Site, name: str) -> Bundle:
    if rows := documents.by_ids(connection, [name]):
        return _of_received(connection, site, rows[0])
    if sent := ties.sent_by_ids(connection, [name]):
        return _of_sent(connection, site, sent[0])
    raise CrossdockError(f"no document has the id {name!r}: `crossdock documents` and `crossdock outbound` list them")


def write(bundle: Bundle, target: IO[bytes]) -> None:
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(f"{bundle.name}/README.txt", readme.of_folders(bundle.id, bundle.folders))
        archive.writestr(f"{bundle.name}/timeline.txt", readme.of_timeline(bundle.story))
        for path, folder in bundle.folders.items():
            for name, data in folder.files.items():
                archive.writestr("/".join(filter(None, (bundle.name, path, name))), data)


def _of_received(connection: Connection, site: Site, row: documents.Stored) -> Bundle:
    number = f" {row.number}" if row.number else ""
    top = Folder(facts=[f"{row.standard} {row.type}{number}, received from {row.partner or row.sender}."])
    top.facts += [f"Its control number is {row.control}."] if row.control else []
    top.facts += ["It is marked as a test."] if row.test else []
    _add_document(connection, site, top, row)
    bundle = Bundle(row.id, timeline.of_document(connection, row, notes=False), {"": top})
    bundle.folders["message"] = exchanges.of_delivery(connection, site, deliveries.get(connection, row.delivery))
    answers = list(filter(None, (outbound.find(connection, name) for name in timeline.answers_to(connection, row))))
    for count, answer in enumerate(answers, 1):
        _add_sent(bundle, f"acknowledgement-{count}", exchanges.of_outgoing(connection, site, answer))
    top.lacks += [] if answers else ["We have written no acknowledgement of it."]
    return bundle


def _of_sent(connection: Connection, site: Site, written: NumberedOutgoing) -> Bundle:
    top = Folder(
        facts=[f"{written.standard} {written.type} number {written.interchange_control}, for {written.partner}."]
    )
    kind = f" ({written.kind})" if written.kind else ""
    top.facts += [f"Its own number is {written.number}{kind}."] if written.number else []
    verdict = (written.verdict or "none is expected").replace("_", " ")
    top.facts.append(f"Its state: {written.state}. The partner's verdict: {verdict}.")
    top.facts += ["It is marked as a test."] if written.test else []
    top.files |= {"document.edi": without_passwords(written.data)} if written.data else {}
    bundle = Bundle(written.id, timeline.of_outbound(connection, written, notes=False), {"": top})
    _add_sent(bundle, "message", exchanges.of_outgoing(connection, site, written))
    history = {one.acknowledgement: one for one in outbound_history.of(connection, [written.id]) if one.acknowledgement}
    for count, row in enumerate(documents.by_ids(connection, list(history)), 1):
        folder = exchanges.of_delivery(connection, site, deliveries.get(connection, row.delivery))
        folder.facts.insert(0, f"The partner's {row.type} {row.id}. Our document {timeline.told(history[row.id])}.")
        _add_document(connection, site, folder, row)
        bundle.folders[f"acknowledgement-{count}"] = folder
    top.lacks += [] if history else ["No acknowledgement of it has come."]
    return bundle


def _add_document(connection: Connection, site: Site, folder: Folder, row: documents.Stored) -> None:
    with suppress(NoOriginalError):  # the folder of its message says what is gone
        data = as_received(site, deliveries.get(connection, row.delivery), row, masked=True)
        folder.files[f"document.{file_ending(row.standard)}"] = data


def _add_sent(bundle: Bundle, path: str, folders: list[Folder]) -> None:
    """The latest has the plain name."""
    bundle.folders[path] = folders[-1]
    bundle.folders |= {f"{path}-earlier-{count}": folder for count, folder in enumerate(folders[:-1], 1)}

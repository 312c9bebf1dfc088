"""`show`: one record of any kind, as text, as JSON or as its bytes."""

import shutil
import sys
from typing import Any, Literal

from msgspec.json import encode
from msgspec.json import format as indented
from msgspec.structs import asdict

from console.cli import output
from console.cli.findings import explain
from console.cli.match import show_match
from console.views import attachments
from console.views.act_results import ActResult, result_of
from console.views.advice import ADVICE
from console.views.bills import Link
from console.views.dossiers import DocumentDossier, delivery_report, of_document, outgoing_report
from crossdock.assessment.reports import Recorded
from crossdock.errors import CrossdockError
from crossdock.intake.originals import as_received
from crossdock.records import acts, deliveries, documents, outbound, quarantine, timeline
from crossdock.records.deliveries import Delivery
from crossdock.records.timeline import Entry
from crossdock.site import Site

Form = Literal["text", "json", "raw"]


def show_record(site: Site, name: str, form: Form) -> None:
    read = site.records.read_now
    if delivery := read(deliveries.find, name):
        _show_delivery(site, delivery, form)
    elif rows := read(documents.by_ids, [name]):
        _show_document(site, rows[0], form)
    elif outgoing := read(outbound.find, name):
        if form == "raw":
            output.write(outgoing.data)
        else:
            _show(outgoing_report(outgoing), form, read(timeline.of_outbound, outgoing))
    elif refused := read(quarantine.find, name):
        if form == "raw":
            _copy(site, refused.sha256)
        else:
            _show(asdict(refused), form)
    elif read(acts.find, name) and form != "raw":
        _show_act(read(result_of, name), form)
    else:
        raise CrossdockError(f"no record has the id {name!r}; to search by number, use `crossdock documents NUMBER`")


def print_lines(result: ActResult, as_json: bool) -> None:
    if as_json:
        output.json_lines(result.lines)
        return
    for line in result.lines:
        state = "pending: " if line.pending else "" if line.done else "not done: "
        output.say(f"{line.id}: {state}{line.outcome}" + (f" [override: {line.override}]" if line.override else ""))


def _show_act(result: ActResult, form: Form) -> None:
    if form == "json":
        output.json_lines([result])
        return
    counts = ", ".join(f"{count:,} {state}" for state, count in result.counts.items() if count)
    facts = {name: value for name, value in asdict(result).items() if name not in ("lines", "total")}
    output.facts(facts | {"overrides": ", ".join(result.overrides), "counts": counts})
    output.say("")
    print_lines(result, as_json=False)


def _show_delivery(site: Site, delivery: Delivery, form: Form) -> None:
    if form == "raw":
        if delivery.pruned_at:
            raise CrossdockError(f"the content of {delivery.id} has been pruned")
        _copy(site, delivery.sha256)
        return
    counts = site.records.read_now(documents.count_by_status, delivery.id)
    statuses = counts if form == "json" else ", ".join(f"{count} {status}" for status, count in counts.items())
    story = site.records.read_now(timeline.of_delivery, delivery.id)
    members = site.records.read_now(attachments.of_delivery, delivery.id)
    facts = delivery_report(delivery) | {"statuses": statuses}
    _show(facts | {"members": members} if form == "json" else facts, form, story)
    if members and form == "text":
        output.say("")
        output.columns(("name", "kind", "size", "media_type", "error"), members, "")


def _show_document(site: Site, row: documents.Stored, form: Form) -> None:
    if form == "raw":
        output.write(as_received(site, site.records.read_now(deliveries.get, row.delivery), row, masked=True))
        return
    document, report = documents.document_of(row), site.records.read_now(of_document, row, site.loaded)
    story, changed = report.timeline, report.differences
    if form == "json":
        _show(asdict(report), form)
        return
    plain = [name for name in Recorded.__struct_fields__ if name not in ("issues", "data", "envelope")]
    _show({name: getattr(report, name) for name in plain} | report.envelope, form, story)
    if report.attachments:
        output.say(
            "", *(f"Attachment: {one.name} ({one.size:,} bytes) {one.url or 'pruned'}" for one in report.attachments)
        )
    _show_among_bills(report)
    show_match(report.match, row.id)
    if row.status == "review" and row.cause in ADVICE:
        output.say("", f"To do: {ADVICE[row.cause]}")
    if report.choices and row.status == "review":
        output.say(f"  `crossdock reject {row.id}` leaves what is owed as it is")
    for choice in report.choices:
        command = f"crossdock {choice.act} {row.id}{' --force' if choice.force else ''}"
        output.say(f"  `{command}` changes what is owed by {choice.net_change}")
    if report.turnaround_waits_for:
        output.say("", f"Its {row.turnaround} waits until it has reached {', '.join(report.turnaround_waits_for)}.")
    if report.versions:
        output.say("")
    for version in report.versions:
        sent = f"released to {', '.join(version.released_to)}" if version.released_to else "not sent"
        output.say(f"Version {version.number}{', shown below' if version.shown else ''}: {version.total or ''} {sent}")
        output.say(*(f"  {one.path}: {encode(one.second).decode()}" for one in version.differences))
    if changed:
        output.say("", f"It differs from {row.related_to or row.adjusts} in:")
    for change in changed:
        output.say(f"  {change.path}: {encode(change.first).decode()} -> {encode(change.second).decode()}")
    if report.issues:
        output.say("")
        explain(document, report.issues)
    if row.data:
        output.say("", *indented(row.data.decode()).split("\n"))


def _show_among_bills(report: DocumentDossier) -> None:
    if report.beside:
        other, own = report.beside
        output.say("")
        rows = [(name, text, own.facts[name]) for name, text in other.facts.items() if text or own.facts[name]]
        output.table(
            ("", "the other", "this one"), [("id", other.id, own.id), ("status", other.status, own.status), *rows], ""
        )
    if report.chain:
        output.say("")
        output.columns(Link.__struct_fields__, report.chain.bills, "")
        output.say(f"Owed on those that are released: {report.chain.owed}")


def _show(facts: dict[str, Any], form: Form, story: list[Entry] | None = None) -> None:
    if form == "json":
        output.json_lines([facts if story is None else facts | {"timeline": story}])
        return
    output.facts(facts)
    if story:
        output.say("")
    for entry in story or ():
        output.say(f"{output.plain(entry.at)}  {entry.text}" + (f" [{entry.link}]" if entry.link else ""))


def _copy(site: Site, sha256: str) -> None:
    try:
        with site.raw.open(sha256) as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
    except FileNotFoundError:
        raise CrossdockError(f"the stored bytes are gone: restore {sha256} to the raw store") from None

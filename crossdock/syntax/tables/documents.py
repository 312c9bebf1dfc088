"""A file's tables to documents. Each sheet is an interchange."""

from collections.abc import Iterator, Sequence

from crossdock.syntax.document_size import DOCUMENTS, check_bytes, check_count
from crossdock.syntax.envelope import Document, Group, Interchange, ReadOptions, Received, UnreadableError
from crossdock.syntax.issues import Fault, Issue, quoted
from crossdock.syntax.tables.control_totals import disagreements
from crossdock.syntax.tables.delimited import first_rows
from crossdock.syntax.tables.grid import HEADER_ROWS, Grid, header_among, table_in
from crossdock.syntax.tables.grouping import grouped
from crossdock.syntax.tables.layout import Layout, closest
from crossdock.syntax.tables.reading import OLD_WORKBOOK, read_grids
from crossdock.syntax.tables.remarks import lines_among, note_currency
from crossdock.syntax.tables.row_faults import row_faults
from crossdock.syntax.tables.settling import keep_exact, round_as_shown, settle_dates, settle_numbers
from crossdock.syntax.tables.table import Table, column_key
from crossdock.syntax.tables.text import canonical_form, line_of

MOST_NAMED = 8

type _ByNumber = dict[tuple[str, ...], list[Document]]


class NoListError(UnreadableError):
    """No sheet has the columns of a spec. Beside a bill, such a table is an attachment."""

    columns: tuple[str, ...] = ()


class TableReader:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._layouts: Sequence[Layout] = options.layouts() if options.layouts else ()
        self._keys = frozenset[str]().union(*(layout.columns for layout in self._layouts))

    def recognises(self, head: bytes, *, wholly: bool = False) -> bool:
        """Whether a text begins with some of the columns that a spec needs, or with all."""
        if head.startswith(OLD_WORKBOOK):
            return not wholly  # so that it is refused as what it is
        header = self._header(first_rows(head, self._keys, self._options))
        layout = closest(self._layouts, header)
        return bool(layout and len(header) > 1 and not (wholly and layout.lacks({*map(column_key, header)})))

    def other_table(self, head: bytes) -> NoListError | None:
        """For a text that is no document, if it looks like a table of other columns."""
        rows = first_rows(head, self._keys, self._options)
        header = self._header(rows)
        is_table = len(header) > 2 and sum(len(row) >= len(header) for row in rows) > 1
        return _no_list(f"the table {self._lack(header)}", header) if is_table and self._layouts else None

    def read(self, data: bytes) -> list[Received | UnreadableError]:
        """Raises what concerns the whole file."""
        found: list[Received | UnreadableError] = []
        skipped: list[NoListError] = []
        summed: _ByNumber = {}
        for grid in read_grids(data, self._keys, self._options):
            header = self._header(list(grid.rows.values())[:HEADER_ROWS])
            layout = closest(self._layouts, header)
            subject = f"the sheet {quoted(grid.sheet)}" if grid.sheet else "the table"
            if not layout or layout.lacks({*map(column_key, header)}):
                skipped.append(_no_list(f"{subject} {self._lack(header)}", header))
            elif layout.sheet and grid.sheet and column_key(layout.sheet) != column_key(grid.sheet):
                skipped.append(NoListError(f"{subject} is not {quoted(layout.sheet)}, which {layout.spec} reads"))
            else:
                found += self._sheet(grid, layout, summed)
        _hold_divided(summed)
        if not found:
            raise skipped[0] if skipped else NoListError("the table has no rows")
        if first := next((one.interchange for one in found if isinstance(one, Received)), None):
            first.issues += [_warning(f"a sheet is skipped: {why}") for why in skipped[:MOST_NAMED]]
        return found

    def _sheet(self, grid: Grid, layout: Layout, summed: _ByNumber) -> Iterator[Received | UnreadableError]:
        try:
            if (received := _received(table_in(grid, layout.columns), layout, self._options, summed)).documents:
                yield received
        except UnreadableError as error:
            yield error

    def _header(self, rows: list[list[str]]) -> list[str]:
        return [*filter(None, rows[header_among(rows, self._keys)[0]])] if rows else []

    def _lack(self, header: list[str]) -> str:
        layout = closest(self._layouts, header) or next(iter(self._layouts), None)
        if not layout:
            return "has no spec"
        lacking = " or ".join(map(repr, layout.lacks({*map(column_key, header)})))
        names = ", ".join(map(quoted, header[:MOST_NAMED])) + (" and more" if header[MOST_NAMED:] else "")
        return f"has no column {lacking}, which {layout.spec} needs: its columns are {names}"


def _no_list(message: str, header: list[str]) -> NoListError:
    error = NoListError(message)
    error.columns = tuple(header)
    return error


def _received(table: Table, layout: Layout, options: ReadOptions, summed: _ByNumber) -> Received:
    """A workbook's bills that state no total are added to `summed`."""
    settle_dates(table, table.all_of(layout.dates), layout.date_format)
    round_as_shown(table, table.all_of({*layout.totals, *layout.amounts}))
    settle_numbers(table, table.all_of(layout.numbers), layout.decimal_mark)
    keep_exact(table, {*range(len(table.columns))} - {*table.all_of(layout.columns)})  # a later spec may read them
    rows, lines = grouped(table, layout), lines_among(table, layout)
    by_row = row_faults(table, layout, rows, lines)
    check_count("the table", "documents", len(rows.documents), options, DOCUMENTS)
    issues = [*disagreements(table, layout, rows)]
    note_currency(table, layout, rows, lines)
    header = line_of(table.columns)
    check_bytes("the table, with its header above each document,", len(header) * len(rows.documents), options)
    notes = ((table.place(table.row_numbers[at]), "".join(table.rows[at])) for at in rows.notes[:MOST_NAMED])
    issues += [_warning(f"{at} is skipped: {quoted(text)}") for at, text in notes]
    interchange = Interchange(standard="csv", charset=table.charset, issues=issues)
    group, documents = Group(interchange=interchange), []
    for own in rows.documents:
        check_count("a document", "rows", len(own), options)
        text = "\n".join([header, *[line_of(table.rows[at]) for at in own]])
        faults = [by_row[at] for at in own if at in by_row][:1] if by_row else []
        documents.append(Document(group, layout.document, f"row {table.row_numbers[own[0]]}", "", text, faults))
    if table.sheet and layout.money and layout.group_by and not table.all_of(layout.totals):
        keys = [table.first_of(names) or 0 for names in layout.group_by]
        for own, document in zip(rows.documents, documents, strict=True):
            summed.setdefault(tuple(table.rows[own[0]][at].casefold() for at in keys), []).append(document)
    return Received(interchange, documents)


def _hold_divided(summed: _ByNumber) -> None:
    for number, documents in summed.items():
        if any(number) and len(documents) > 1 and len({canonical_form(one.text) for one in documents}) > 1:
            message = "the bill has rows on several sheets and no total, so this may be only a part of it"
            for document in documents:
                document.issues.append(Issue("error", "document", Fault.TOTAL_MISMATCH, message))


def _warning(message: str) -> Issue:
    return Issue("warning", "interchange", Fault.STRAY_TEXT, message)

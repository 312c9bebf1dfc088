"""A clean table saved again, in the ways that people and spreadsheets do."""

import csv
import re
from datetime import date
from decimal import Decimal
from io import BytesIO, StringIO

import xlsxwriter

DATE, NUMBER = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r"-?[1-9]\d*\.\d+|[1-9]\d{3,}")


def text(rows, separator=",", encoding="utf-8", lead="", **options):
    file = StringIO()
    csv.writer(file, delimiter=separator, **{"lineterminator": "\r\n"} | options).writerows(rows)
    return (lead + file.getvalue()).encode(encoding)


def respelt(rows, dates=str, numbers=str):
    def cell(value):
        if DATE.fullmatch(value):
            return dates(date.fromisoformat(value))
        return numbers(Decimal(value)) if NUMBER.fullmatch(value) else value

    return [rows[0], *(list(map(cell, row)) for row in rows[1:])]


def workbook(rows, start=(0, 0), number_format="General", cover=False):
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "m/d/yy"}) as book:
        if cover:
            book.add_worksheet("Notes").write("A1", "Questions to the office, please")
        sheet, form = book.add_worksheet(), book.add_format({"num_format": number_format})
        for at, row in enumerate(respelt(rows, lambda day: day, lambda number: float(number) + 0.1 + 0.2 - 0.3)):
            for column, value in enumerate(row):
                place = (start[0] + at, start[1] + column)
                if isinstance(value, str) and re.fullmatch(r"0\d+", value):
                    sheet.write(*place, int(value), book.add_format({"num_format": "0" * len(value)}))
                else:
                    sheet.write(*place, value, form if isinstance(value, float) else None)
    return file.getvalue()


def _german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def _accounting(number):
    return f"$({-number:,.2f})" if number < 0 else f" ${number:,.2f} "


def _with_totals(rows):
    sums = [
        sum(Decimal(row[at] or 0) for row in rows[1:]) if _is_numeric(rows, at) else "" for at in range(1, len(rows[0]))
    ]
    return [*rows, [], ["Total", *sums]]


def _is_numeric(rows, at):
    return all(not row[at] or NUMBER.fullmatch(row[at]) for row in rows[1:])


WAYS = {
    "semicolons": lambda rows: text(rows, ";"),
    "a stated separator": lambda rows: text(rows, ";", lead="sep=;\r\n"),
    "Unicode text": lambda rows: text(rows, "\t", "utf-16"),
    "a byte-order mark": lambda rows: text(rows, encoding="utf-8-sig"),
    "Windows-1252": lambda rows: text(rows, encoding="cp1252"),
    "old Mac line ends": lambda rows: text(rows, lineterminator="\r"),
    "no last line end": lambda rows: text(rows).rstrip(),
    "all quoted": lambda rows: text(rows, quoting=csv.QUOTE_ALL),
    "padded": lambda rows: text([[f" {cell} " for cell in row] for row in rows]),
    "headings in capitals": lambda rows: text([[name.upper().replace(" ", "_") for name in rows[0]], *rows[1:]]),
    "columns reversed": lambda rows: text([row[::-1] for row in rows]),
    "a title": lambda rows: text([["January, week 2"], ["Printed", "1/15/2027"], [], *rows]),
    "empty rows and columns": lambda rows: text([one for row in rows for one in (["", *row, "", ""], [""] * 4)]),
    "a header on each page": lambda rows: text([*rows[:2], *rows[:1], *rows[2:]]),
    "a totals row": lambda rows: text(_with_totals(rows)),
    "a greeting": lambda rows: text([*rows, [], ["Thank you for your business"]]),
    "zeros guarded": lambda rows: text([[re.sub(r"^0\d+$", r'="\g<0>"', cell) for cell in row] for row in rows]),
    "American": lambda rows: text(respelt(rows, lambda day: f"{day.month}/{day.day}/{day.year}", "{:,}".format)),
    "British": lambda rows: text(respelt(rows, "{:%d/%m/%Y}".format)),
    "German": lambda rows: text(respelt(rows, "{:%d.%m.%Y}".format, _german), ";", "cp1252"),
    "months by name": lambda rows: text(respelt(rows, "{:%d-%b-%y}".format)),
    "accounting": lambda rows: text(respelt(rows, numbers=_accounting)),
    "a trailing minus": lambda rows: text(respelt(rows, numbers=lambda n: f"{-n}-" if n < 0 else str(n))),
    "no idle zeros": lambda rows: text(respelt(rows, numbers=lambda number: f"{number.normalize():f}")),
    "a workbook": workbook,
    "a workbook in dollars": lambda rows: workbook(rows, number_format='"$"#,##0.00'),
    "a workbook with a cover and margins": lambda rows: workbook(rows, (3, 2), cover=True),
}

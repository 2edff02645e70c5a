"""Puts one column's cells into a file. In text, every other byte stays as it was."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from drills.classroom import cells
from drills.classroom.gradebook.columns import Column
from drills.classroom.gradebook.reading import Export
from drills.classroom.gradebook.systems import number_in
from drills.classroom.tables import MOST_CELLS
from drills.support.errors import DrillsError, UsageError
from drills.support.spreadsheets import csv_text

_TEXT = (".csv", ".tsv", ".txt")

Entries = Mapping[int, str]  # by the row's number


def edited(export: Export, column: Column, entries: Entries, path: Path) -> bytes:
    """In the export's own form. A workbook may also become a CSV, which is what the systems import."""
    table, suffix = export.table, path.suffix.lower()
    own = table.path.suffix.lower()
    if not table.worksheet:
        if suffix not in _TEXT and not suffix == own == ".xls":
            ending = own if own in (*_TEXT, ".xls") else ".csv"
            raise UsageError(f"the filled gradebook is text, as {table.path} is, so end its name in {ending}.")
        return _edited_text(export, column, entries)
    from drills.classroom.workbooks import Workbook, within_limits

    if suffix == ".csv":
        text = within_limits(
            lambda: csv_text(Workbook(table.path, export.content).as_typed(table.worksheet)), table.path
        )
        return _spliced(text, ",", table.header_row, column, entries).encode()
    if not suffix == own == ".xlsx":
        endings = ".csv, which is what gradebooks import" + ", or in .xlsx" * (own == ".xlsx")
        raise UsageError(f"end the name of the filled gradebook in {endings}.")
    return within_limits(lambda: _edited_workbook(export, column, entries), table.path)


def _edited_text(export: Export, column: Column, entries: Entries) -> bytes:
    table = export.table
    text, _ = cells.decoded(table.path, export.content, export.encoding)
    mark, codec = _encoding(export, text)
    spliced = _spliced(text, table.delimiter, table.header_row, column, entries)
    rows = enumerate(cells.delimited_rows(table.path, spliced, table.delimiter), 1)
    written = {number: row[column.place : column.place + 1] for number, row in rows if number in entries}
    for number in entries.keys() - {table.header_row}:
        if written.get(number) != [entries[number]]:
            raise DrillsError(f"{table.path}, row {number}: a quote is never closed. Export the gradebook again.")
    try:
        return mark + spliced.encode(codec)
    except UnicodeError as error:
        raise UsageError(f"{table.path} is {codec} text, which cannot hold the name {column.title!r}.") from error


def _encoding(export: Export, text: str) -> tuple[bytes, str]:
    """The byte-order mark and the codec that give the file back."""
    for codec in filter(None, (export.encoding, "utf-8", "utf-16-le", "utf-16-be", "cp1252")):
        with suppress(UnicodeError):
            if export.content.endswith(body := text.encode(codec)):
                return export.content.removesuffix(body), codec
    raise DrillsError(f"{export.table.path} cannot be written again in its own encoding. Save it as UTF-8.")


def _spliced(text: str, delimiter: str, header_row: int, column: Column, entries: Entries) -> str:
    place, lines, all_quoted = column.place, [], False
    for number, (fields, end) in enumerate(_records(text, delimiter), 1):
        if number == header_row:
            all_quoted = all(field.startswith('"') for field in fields if field)
        widens = column.is_new and number >= header_row and len(fields) >= max(place, 2)
        if number in entries or widens:
            fields += [""] * (place + (not column.is_new) - len(fields))
            if column.is_new:
                fields.insert(place, "")
            quoted = fields[place].startswith('"') or (all_quoted and fields[0].startswith('"'))
            fields[place] = _field(entries.get(number, ""), delimiter, quoted=quoted)
        lines.append(delimiter.join(fields) + end)
    return "".join(lines)


def _records(text: str, delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Each record's fields as they are spelt, and its line end. The csv module forgets both."""
    fields = []
    for found in re.finditer(rf'((?: *+"(?:[^"]++|"")*+"?)?[^{delimiter}\r\n]*)({delimiter}|\r\n?|\n|\Z)', text):
        fields.append(found[1])
        if found[2] != delimiter:
            yield fields, found[2]
            fields = []


def _field(text: str, delimiter: str, *, quoted: bool) -> str:
    return '"' + text.replace('"', '""') + '"' if quoted or delimiter in text or '"' in text else text


def _edited_workbook(export: Export, column: Column, entries: Entries) -> bytes:
    from openpyxl import load_workbook

    table, book = export.table, load_workbook(io.BytesIO(export.content), rich_text=True)
    sheet, place = book[table.worksheet], column.place + 1
    if (reach := sheet.max_row * sheet.max_column) > MOST_CELLS:
        raise DrillsError(f"{table.path} has {reach:,} formatted cells; the limit is {MOST_CELLS:,}. Write a .csv.")
    moves = column.is_new and place <= sheet.max_column
    affected = sheet.iter_rows() if moves else sheet.iter_rows(table.header_row, None, place, place)
    for cell in (cell for row in affected for cell in row if cell.data_type == "f" and (moves or cell.row in entries)):
        raise DrillsError(
            f"{table.path} has a formula in {cell.coordinate}, which the marks would upset. Write a .csv."
        )
    if column.is_new:
        sheet.insert_cols(place)
    for number, text in entries.items():
        mark = None if number == table.header_row else number_in(text)
        sheet.cell(number, place, text if mark is None else float(mark)).data_type = "s" if mark is None else "n"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()

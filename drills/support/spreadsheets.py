"""Tables written as CSV or xlsx. Text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from fractions import Fraction

from drills.support.numbers import trimmed

Cell = str | int | Fraction | None
Rows = Iterable[Sequence[Cell]]

_PLACES = 4


def without_controls(text: str) -> str:
    """They would break a workbook, or drive the terminal that a file is shown in."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


def csv_bytes(rows: Rows) -> bytes:
    text = csv_text([_csv_cell(cell) for cell in row] for row in rows)
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def csv_text(rows: Rows) -> str:
    """With no guard against formulas, so only for a file that a program will read."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def xlsx_bytes(sheets: Mapping[str, Rows]) -> bytes:
    """An empty string makes an empty cell formatted as text, which keeps whatever is typed into it."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator, book.properties.created = "drills", datetime(2000, 1, 1)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        widths: dict[int, int] = {}
        for row_number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(row_number, column, _xlsx_value(value))
                widths[column] = max(widths.get(column, 8), len(str(cell.value)) + 2)
                if isinstance(value, str):
                    cell.data_type, cell.number_format = "s", "@"
        for heading in sheet[1]:
            heading.font = Font(bold=True)
        for column, width in widths.items():
            sheet.column_dimensions[get_column_letter(column)].width = min(width, 70)
        sheet.freeze_panes = "B2"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _csv_cell(cell: Cell) -> str | int | None:
    if isinstance(cell, Fraction):
        return trimmed(cell, _PLACES)
    cell = without_controls(cell) if isinstance(cell, str) else cell
    # A spreadsheet would run it as a formula.
    if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"-\d+(\.\d+)?", cell):
        return "'" + cell
    return cell


def _xlsx_value(cell: Cell) -> str | int | float | None:
    if isinstance(cell, Fraction):
        return float(trimmed(cell, _PLACES))
    return (without_controls(cell) or None) if isinstance(cell, str) else cell

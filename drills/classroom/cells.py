"""A workbook or a text file as grids of text, before any row is taken for a header."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from drills.support.errors import DrillsError, UsageError

LARGEST_UNPACKED_MB = 200
MOST_CELLS = 10_000_000  # of a worksheet, from A1 to its last used row and column
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

Grid = list[list[str]]


class DateText(str):
    """A cell that the spreadsheet holds as a date or a time."""


def is_workbook(content: bytes) -> bool:
    """By its content, since Blackboard's .xls is text."""
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def decoded(path: Path, content: bytes, encoding: str | None) -> tuple[str, bool]:
    """The text, and whether its encoding was a guess."""
    if encoding:
        try:
            return content.decode(encoding), False
        except UnicodeError as error:
            raise DrillsError(f"{path} is not {encoding} text.") from error
        except (LookupError, ValueError) as error:
            raise UsageError(f"unknown encoding {encoding[:40]!r}. Some known ones: cp1250, cp1251, gbk.") from error
    from charset_normalizer import from_bytes

    # Names and typed maths look like noise to its ranking, which can then put Windows-1252 above valid UTF-8.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if best is None:
        raise DrillsError(f"{path} is not Unicode or Windows-1252 text. Save it as UTF-8, or give its --encoding.")
    return str(best), best.encoding == "cp1252"


def delimited_rows(path: Path, text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from ([_tidy(cell) for cell in row] for row in reader)
    except csv.Error as error:
        raise DrillsError(f"{path}, line {reader.line_num}: {error}.") from error


def worksheets(path: Path, content: bytes, *, tidied: bool = True) -> dict[str, Grid]:
    from python_calamine import CalamineWorkbook

    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(b"PK") else []
        if sum(part.file_size for part in parts) > LARGEST_UNPACKED_MB << 20:
            raise DrillsError(f"{path} unpacks to more than the limit of {LARGEST_UNPACKED_MB} MB.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: _values(path, book.get_sheet_by_name(name, load_merged_cells=False)) for name in book.sheet_names
        }
        if any(part.filename == "xl/workbook.xml" for part in parts):
            _restore_what_was_typed(sheets, content)
    except DrillsError:
        raise
    except Exception as error:  # the readers share no error class for a broken file
        raise DrillsError(f"{path} is not a readable {path.suffix} file: {error}.") from error
    return {name: [[_cell_text(value, tidied) for value in row] for row in rows] for name, rows in sheets.items()}


def _values(path: Path, sheet: Any) -> list[list[Any]]:
    rows, columns = sheet.end or (0, 0)
    if (rows + 1) * (columns + 1) > MOST_CELLS:
        place = f"row {rows + 1:,} and column {columns + 1:,}"
        raise DrillsError(f"{path}: the sheet {sheet.name!r} reaches {place}, past the limit of {MOST_CELLS:,} cells.")
    return list(sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True))


def _restore_what_was_typed(sheets: dict[str, list[list[Any]]], content: bytes) -> None:
    """Values alone would lose the zeros of a 7 shown as 007, and take a formula never calculated for a blank."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that are not read
        for sheet in load_workbook(io.BytesIO(content), read_only=True).worksheets:
            sheet.reset_dimensions()
            for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
                rows, (row, column) = sheets[sheet.title], (cell.row - 1, cell.column - 1)
                if cell.data_type == "f" and _at(rows, row, column) is None:
                    rows[row][column] = str(getattr(cell.value, "text", cell.value))
                elif isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
                    rows[row][column] = str(cell.value).zfill(len(cell.number_format))


def _at(rows: list[list[Any]], row: int, column: int) -> Any:
    """Makes room for the cell, if it lies beyond the values."""
    rows.extend([] for _ in range(row + 1 - len(rows)))
    rows[row].extend([None] * (column + 1 - len(rows[row])))
    return rows[row][column]


def _cell_text(value: Any, tidied: bool) -> str:
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateText(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    text = "" if value is None else str(getattr(value, "value", value))  # an error cell has a `value`
    return _tidy(text) if tidied else text


def _tidy(text: str) -> str:
    """Less invisible marks and a spreadsheet's ways of guarding text: `'007` and `="007"`."""
    if not text.isascii():
        text = re.sub("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]", "", text)
    return (
        re.sub(r"""^'(?=[-+=@.\d])|^="(.*)"$""", r"\1", text.strip())
        if text.lstrip()[:1] in ("'", "=")
        else text.strip()
    )

"""A text file as a grid of cells, before any row is taken for a header."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from drills.support.errors import DrillsError, UsageError

MOST_COLUMNS = 2000  # that are read
LONGEST_CELL = 131_072  # as the csv module has it
_MOST_LINES = 2_000_000  # Excel may save a million empty ones
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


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
        for row in reader:
            if reader.line_num > _MOST_LINES:
                raise DrillsError(f"{path} has too many lines; the limit is {_MOST_LINES:,}.")
            yield [cell and tidy(cell) for cell in row[:MOST_COLUMNS]] if any(row) else row[:MOST_COLUMNS]
    except csv.Error as error:
        raise too_long(path, f"line {reader.line_num}", " A quote may have been left open.") from error


def too_long(path: Path, place: str, advice: str = "") -> DrillsError:
    return DrillsError(f"{path}, {place}: a cell is too long; the limit is {LONGEST_CELL:,} characters.{advice}")


def tidy(text: str) -> str:
    """Less invisible marks, no-break spaces and a spreadsheet's ways of guarding text: `'007` and `="007"`."""
    if isinstance(text, DateText):
        return text
    text = (text if text.isascii() else _INVISIBLE.sub("", text).replace("\xa0", " ")).strip()
    return re.sub(r"""^'(?=[-+=@.\d])|^="(.*)"$""", r"\1", text) if text.startswith(("'", "=")) else text

"""The worksheets of an xlsx, xls or ods file as grids of text."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from drills.classroom.cells import DateText, tidy
from drills.support.confined import confined
from drills.support.errors import DrillsError

T = TypeVar("T")

LARGEST_UNPACKED_MB = 200
WIDEST_REACH = 10_000_000  # cells, from A1 to each worksheet's last used row and column
_SECONDS, _MEMORY_MB = 60, 1024


def within_limits(read: Callable[[], T], path: Path) -> T:
    """For any work that opens a workbook."""
    return confined(read, path, seconds=_SECONDS, megabytes=_MEMORY_MB)


class Workbook:
    def __init__(self, path: Path, content: bytes) -> None:
        self._path, self._content = path, content
        with self._explained():
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(b"PK") else []
            if (size := sum(part.file_size for part in parts)) > LARGEST_UNPACKED_MB << 20:
                raise DrillsError(f"{path} unpacks to {-(-size >> 20):,} MB; the limit is {LARGEST_UNPACKED_MB} MB.")
            self._is_xlsx = any(part.filename == "xl/workbook.xml" for part in parts)
            self._values = dict(self._read_values())

    @property
    def names(self) -> list[str]:
        return list(self._values)

    def grid(self, name: str) -> Iterator[list[str]]:
        """By the values alone, which is quick."""
        return ([tidy(_cell_text(value)) for value in row] for row in self._values[name])

    def as_typed(self, name: str) -> Iterator[list[str]]:
        """Untidied. Values alone lose the zeros of a 7 shown as 007, and take an uncalculated formula for a blank."""
        if self._is_xlsx:
            with self._explained(), warnings.catch_warnings(action="ignore"):  # about styles that are not read
                self._restore(name)
        return ([*map(_cell_text, row)] for row in self._values[name])

    def _read_values(self) -> Iterator[tuple[str, list[list[Any]]]]:
        book, reach = CalamineWorkbook.from_filelike(io.BytesIO(self._content)), 0
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows, columns = (last + 1 for last in sheet.end or (0, 0))
            if (reach := reach + rows * columns) > WIDEST_REACH:
                raise DrillsError(
                    f"{self._path} has {reach:,} cells, up to row {rows:,} and column {columns:,} of {name[:40]!r}; "
                    f"the limit is {WIDEST_REACH:,}."
                )
            yield name, sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)

    def _restore(self, name: str) -> None:
        rows = self._values[name]
        sheet, width = load_workbook(io.BytesIO(self._content), read_only=True)[name], len(rows[0])
        for number, row in enumerate(sheet.iter_rows(max_row=WIDEST_REACH // width, max_col=width)):
            for column, cell in ((column, cell) for column, cell in enumerate(row) if cell.value is not None):
                rows.extend([None] * width for _ in range(number + 1 - len(rows)))
                if cell.data_type == "f" and rows[number][column] is None:
                    rows[number][column] = str(getattr(cell.value, "text", cell.value))
                elif isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
                    rows[number][column] = str(cell.value).zfill(len(cell.number_format))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DrillsError, MemoryError):
            raise
        except Exception as error:  # the readers share no error class for a broken file
            if "Cell limit" in str(error):  # calamine's own, which is above ours
                raise DrillsError(f"{self._path} reaches too far; the limit is {WIDEST_REACH:,} cells.") from error
            raise DrillsError(f"{self._path} is not a readable {self._path.suffix} file: {error}.") from error


def _cell_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateText(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    return str(getattr(value, "value", value))  # an error cell has a `value`

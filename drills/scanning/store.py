"""The sheet of answers, and the folder beside it that has the crops and what was read."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from drills.classroom.tables import LARGEST_TABLE_MB
from drills.export.bubbles.pages import pages_of
from drills.papers.paper import Paper
from drills.scanning.bundles import bundle_of, gathered, with_odd_ids_doubted
from drills.scanning.readings import Record, ScannedPage
from drills.scanning.review import Query, gaps, queries, review_page
from drills.scanning.sheet import ScanSheet, read_scan_sheet
from drills.support.errors import DrillsError, UsageError
from drills.support.files import read_bytes
from drills.support.spreadsheets import csv_bytes, xlsx_bytes
from drills.support.writing import Moves, locked, write_files

_LARGEST_RECORD_MB = 200


@dataclass(frozen=True)
class Scanned:
    pages: int  # of answers, that this run added
    rows: int
    problems: list[str]  # with whole pages
    queries: list[Query]  # cells that await a person
    review: Path
    moves: Moves


def review_folder(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.stem}-review")


class Store:
    def __init__(self, paper: Paper, path: Path) -> None:
        if path.suffix.lower() not in (".csv", ".xlsx"):
            raise UsageError(f"the answers are written as .csv or .xlsx, unlike {path}.")
        self._paper, self._path = paper, path
        self._folder = review_folder(path)
        self._record_path = self._folder / "pages.json"

    def page_ids(self) -> set[str]:
        return {page.id for bundle in self._sheet(self._record()).bundles for page in bundle.pages}

    def scanned_pages(self) -> dict[str, ScannedPage]:
        """By id, whether or not the sheet still has them."""
        return {page.id: page for page in self._record().pages}

    def crop(self, page: ScannedPage, heading: str) -> bytes | None:
        """A JPEG, which only a doubtful cell has."""
        path = self._folder / page.crop_name(heading)
        return read_bytes(path, _LARGEST_RECORD_MB) if path.exists() else None

    def add(self, pages: Sequence[ScannedPage], crops: Mapping[str, bytes], problems: Sequence[str]) -> Scanned:
        """The sheet is read afresh, since someone may have been typing in it while the pages were read."""
        with locked(self._path):
            record = self._record()
            sheet = self._sheet(record)
            done = {page.id: page for bundle in sheet.bundles for page in bundle.pages}
            fresh, trials = self._apart_from_trials([page for page in pages if page.id not in done], [*done.values()])
            fresh = with_odd_ids_doubted(fresh, done.values())
            sheet.bundles = gathered(sheet.bundles, [bundle_of(page, self._paper) for page in fresh], self._paper)
            numbers = {b.box.heading: page.number for page in pages_of(self._paper) for b, *_ in page.blocks if b.box}
            problems, found = [*problems, *trials, *gaps(sheet, numbers)], [*queries(sheet)]
            review, names = self._folder / "index.html", {*crops, *(file.name for file in self._folder.glob("*.jpg"))}
            files = {self._folder / name: crop for name, crop in crops.items()}
            files[review] = review_page(sheet, self._path.name, found, problems, names)
            moves = self._write(sheet, files, record, fresh)
        return Scanned(len(fresh), len(sheet.bundles), problems, found, review, moves)

    def _apart_from_trials(
        self, fresh: list[ScannedPage], done: list[ScannedPage]
    ) -> tuple[list[ScannedPage], list[str]]:
        """Among real scripts, a sheet that was printed with the keys would give an absentee full marks."""
        if not any(page.is_a_student_s for page in (*fresh, *done)):
            return fresh, ["A trial: these sheets were printed with the keys filled in."] * any(p.keyed for p in fresh)
        if any(page.keyed for page in done):
            raise DrillsError(f"{self._path} holds a trial with the keys filled in. Give the scripts another sheet.")
        refusals = [f"Not read: {page.source}: it was printed with the keys filled in." for page in fresh if page.keyed]
        return [page for page in fresh if not page.keyed], refusals

    def _write(self, sheet: ScanSheet, files: dict[Path, bytes], old: Record, fresh: Sequence[ScannedPage]) -> Moves:
        """A sheet that someone has saved is set aside, since its formats and other worksheets are not carried over."""
        content = (
            csv_bytes(sheet.rows()) if self._path.suffix.lower() == ".csv" else xlsx_bytes({"Answers": sheet.rows()})
        )
        pages = {page.id: page for page in (*old.pages, *fresh)}
        record = Record(pages=tuple(pages.values()), sheet_digest=_digest(content))
        files |= {self._record_path: record.model_dump_json().encode()}
        is_ours = self._path.exists() and _digest(read_bytes(self._path, LARGEST_TABLE_MB)) == old.sheet_digest
        updated = [*files, *[self._path] * is_ours]
        return write_files(files | {self._path: content}, force=True, private=[*files, self._path], updated=updated)

    def _record(self) -> Record:
        if not self._record_path.exists():
            return Record()
        try:
            return Record.model_validate_json(read_bytes(self._record_path, _LARGEST_RECORD_MB))
        except ValidationError as error:
            raise DrillsError(f"{self._record_path} is damaged. Delete it; the sheet keeps its answers.") from error

    def _sheet(self, record: Record) -> ScanSheet:
        if not self._path.exists():
            return ScanSheet(self._paper, [])
        return read_scan_sheet(self._paper, self._path, {page.id: page for page in record.pages})


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

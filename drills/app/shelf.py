"""The mocks that one person has made in a browser."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from drills.app.slates import MockSlate
from drills.model.marking import award
from drills.papers.paper import Paper, load_paper
from drills.practice.finished import Finished, latest_finished
from drills.practice.history import History
from drills.practice.sitting import is_begun, store_self_mark
from drills.support.errors import UsageError
from drills.support.writing import update_private

MOST_MOCKS = 200
_LISTED = 20


@dataclass(frozen=True)
class Mock:
    paper: Paper
    made: datetime
    is_begun: bool
    finished: Finished | None  # the latest attempt


class Shelf:
    """A mock goes by its paper's code."""

    def __init__(self, folder: Path, history: History) -> None:
        self._folder, self._history = folder, history
        self._slates: dict[str, MockSlate] = {}

    def require_room(self) -> None:
        if len(self._files()) >= MOST_MOCKS:
            raise UsageError(f"you have {MOST_MOCKS} mocks, which is the limit. Remove one.")

    def add(self, paper: Paper) -> str:
        """Its first variant alone."""
        path, single = self._folder / f"{paper.code}.json", paper.changed(variants=paper.variants[:1])
        update_private(path, single.to_bytes())
        return paper.code

    def latest(self) -> list[Mock]:
        return [*map(self._mock, sorted(self._files().values(), key=lambda file: -file.stat().st_mtime)[:_LISTED])]

    def get(self, code: str) -> Mock | None:
        return self._mock(file) if (file := self._files().get(code)) else None

    def remove(self, mock: Mock) -> None:
        """Its answers stay in the history."""
        self._files()[mock.paper.code].unlink()

    def begin(self, mock: Mock) -> None:
        """Or resumes it. The time away is not counted."""
        self._slates = {mock.paper.code: MockSlate(self._history, mock.paper)}

    def slate(self, code: str) -> MockSlate | None:
        """Of an attempt that is under way, or has only just ended."""
        if code not in self._slates and (mock := self.get(code)) and mock.is_begun:
            self.begin(mock)
        return self._slates.get(code)

    def self_mark(self, mock: Mock, number: int, entry: str) -> None:
        done = mock.finished
        if done and 1 <= number <= len(done.results) and (graded := done.results[number - 1]).pending:
            store_self_mark(self._history, done.sitting, mock.paper, number, award(graded, entry))

    def _files(self) -> dict[str, Path]:
        return {file.stem: file for file in self._folder.glob("*.json")}

    def _mock(self, file: Path) -> Mock:
        paper, database = load_paper(file), self._history.database
        made = datetime.fromtimestamp(file.stat().st_mtime)
        return Mock(paper, made, is_begun(database, paper.variants[0]), latest_finished(database, paper))

"""Whether a sheet's answers were written to this paper, and not to another from the same blueprint."""

import re
from collections.abc import Iterable, Sequence

from drills.answers.spelling import quoted
from drills.classroom.results import Script
from drills.classroom.tables import Row, Table
from drills.model.marking import Marked
from drills.papers.code import CODE_PATTERN
from drills.papers.paper import Paper, Variant
from drills.support.errors import DrillsError

_FEWEST_TYPED, _LARGEST_SHARE = 3, 0.25
_FEWEST_CHOICES, _LARGEST_EDGE = 12, 0.1  # above the share that guessing gets


class EarlierCodeError(DrillsError):
    def __init__(self, subject: str, code: str) -> None:
        super().__init__(f"{subject} the code {code}, which this paper had before it was edited.")
        self.code = code


def code_column(table: Table) -> int | None:
    """A column headed only `code` or `paper` may be a course's, so it must also hold something of a code's form."""
    for column, name in enumerate(table.header):
        holds_one = ("code" in name or "paper" in name) and any(_is_a_code(code_in(row, column)) for row in table.rows)
        if holds_one or name == "papercode":
            return column
    return None


def code_in(row: Row, column: int | None) -> str:
    return re.sub(r"^PAPER|[\W_]", "", row[column].upper())


def require_own_code(paper: Paper, table: Table, rows: Sequence[Row], column: int | None) -> bool:
    """Whether the sheet has a code. One row with another is that row's problem."""
    codes = [code for row in rows if (code := code_in(row, column))]
    if edited := [code for code in codes if code in paper.earlier]:
        if paper.code not in codes and not any(paper.earlier[code] for code in edited):
            raise EarlierCodeError(f"{table.path} has", edited[0])
    elif codes and paper.code not in codes:
        raise DrillsError(
            f"{table.path} has the paper code {quoted(codes[0])}, but this paper's is {paper.code}. "
            "Grade it against the paper whose code is printed at the foot of the scripts."
        )
    return bool(codes)


def foreign(paper: Paper, code: str, variant: Variant | None) -> str:
    """Why a script with this code is not one of this paper's, or nothing."""
    if code in ("", paper.code) or (variant and variant.id in paper.earlier.get(code, ())):
        return ""
    if code in paper.earlier:
        return f"the paper code {code} is from before an edit to this variant, so use the paper that was kept"
    return f"the paper code is {quoted(code)}, not {paper.code}"


def misfit(scripts: Iterable[Script]) -> str:
    """Why the class seems to have sat another paper, or nothing. Options are guessable, so typed answers come first."""
    given = [marked for script in scripts if script.is_marked for marked in script.parts if marked.judgement.read_as]
    # Another paper's parts follow just as well, and it may ask for the same formulas and written answers.
    given = [marked for marked in given if marked.verdict != "carried" and not marked.part.is_free_text]
    typed = [marked for marked in given if marked.part.type == "nat"]
    telling = [marked for marked in typed if len(marked.part.key) > 2]  # a small count often matches by chance
    typed = telling if len(telling) >= _FEWEST_TYPED else typed
    if len(typed) >= _FEWEST_TYPED:
        fitting = sum(marked.verdict != "wrong" or bool(marked.judgement.mistakes) for marked in typed)
        finding = f"only {fitting} of {len(typed)} typed answers match a key or a named mistake"
        return finding if fitting <= _LARGEST_SHARE * len(typed) else ""
    right = sum(marked.verdict == "correct" for marked in given)
    if len(given) >= _FEWEST_CHOICES and right <= sum(map(_chance, given)) + _LARGEST_EDGE * len(given):
        return f"only {right} of {len(given)} answers are right, as by guessing"
    return ""


def _chance(marked: Marked) -> float:
    options = len(marked.part.options)
    answers = (1 << options) - 1 if marked.part.type == "msq" else options
    return 1 / answers if answers else 0


def _is_a_code(text: str) -> bool:
    return bool(re.fullmatch(CODE_PATTERN, text))

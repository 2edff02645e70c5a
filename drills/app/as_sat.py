"""Keeps an exam's answers with the paper that was sat, when a command has changed or replaced that paper's file."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from drills.app.saving import answers_path, earlier_codes, earlier_path, regrade_path
from drills.hosting.exam import Exam
from drills.papers.paper import LARGEST_PAPER_MB, current_paper
from drills.scanning.store import review_folder
from drills.support.errors import DrillsError
from drills.support.files import explained, read_bytes, signature
from drills.support.writing import ASIDE, write_files


def grades(path: Path, exam: Exam) -> bool:
    """Whether this file has the questions that were sat. Only its keys may have been mended."""
    return _grades(path, signature(path), exam.code, exam.copy)


@lru_cache(maxsize=256)  # many pages ask it of every exam, and a class's paper is slow to load
def _grades(path: Path, signature: object, code: str, copy: Path) -> bool:
    with suppress(DrillsError):
        paper = current_paper(path)
        return paper.code == code or {each.id for each in current_paper(copy).variants} <= {
            *paper.earlier.get(code, ())
        }
    return False


def move_apart(exam: Exam) -> Path:
    """To a name of its own, with its decisions and its answers. While the folder is locked."""
    old = exam.path
    new = old.with_stem(f"{old.stem}-as-sat-{exam.code}")
    replaced = sorted(old.parent.glob(f"{ASIDE}*.json"), key=lambda file: -file.stat().st_mtime_ns)
    kept = [*replaced, *(earlier_path(old, code) for code in earlier_codes(old))]
    source = next((path for path in kept if grades(path, exam)), exam.copy)
    _copy(source, new)
    carry_marking(exam, new, decided_on=old if source == exam.copy else source)
    return new


def carry_marking(exam: Exam, new: Path, decided_on: Path) -> None:
    """Puts the exam's answers, and the decisions of that paper, beside its `new` file. Nothing there is replaced."""
    _copy(regrade_path(decided_on), regrade_path(new))
    answers, moved = answers_path(exam.path), answers_path(new)
    with explained("move", answers):
        if answers.exists() and exam.code.encode() in answers.read_bytes() and not moved.exists():
            answers.rename(moved)
            if review_folder(answers).exists() and not review_folder(moved).exists():
                review_folder(answers).rename(review_folder(moved))


def _copy(file: Path, to: Path) -> None:
    if file.exists() and not to.exists():
        write_files({to: read_bytes(file, LARGEST_PAPER_MB)}, force=False, private=[to])

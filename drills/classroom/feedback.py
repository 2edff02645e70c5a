"""A PDF for each student who sat the paper, in a folder that holds no older one."""

from dataclasses import dataclass
from pathlib import Path

from drills.classroom.results import Results, Script
from drills.export.contents import Document
from drills.export.formats import file_names
from drills.export.pdf import MissingFontError, to_pdf
from drills.export.printed import is_feedback
from drills.support.parallel import in_parallel
from drills.support.tracking import Tracker
from drills.support.writing import Moves, locked, set_aside, write_files


@dataclass(frozen=True)
class Delivery:
    written: int
    withheld: list[str]  # students who have marks, but may not have sat this paper
    unnamed: list[str]  # students whose names no font has
    moves: Moves


def write_feedback(results: Results, folder: Path, track: Tracker, *, force: bool) -> Delivery:
    """It holds the keys, so none goes to anyone who may yet sit the paper."""
    names = file_names(script.student.id for script in results.scripts)
    scripts = {folder / f"{name}.pdf": s for name, s in zip(names, results.scripts, strict=True) if s.surely_sat}
    pdfs = list(in_parallel(lambda script: _pdf(script, results), [*scripts.values()], track, "Writing feedback"))
    contents = {path: pdf for path, (pdf, _) in zip(scripts, pdfs, strict=True)}
    with locked(folder / "feedback.pdf"):
        write_files(contents, force=force, private=contents)
        stale = [path for path in folder.glob("*.pdf") if path not in contents and is_feedback(path)]
        moves = set_aside(stale, _out_of_the_folder)
    return Delivery(
        written=len(contents),
        withheld=[script.student.id for script in results.scripts if script.is_marked and not script.surely_sat],
        unnamed=[script.student.id for script, (_, named) in zip(scripts.values(), pdfs, strict=True) if not named],
        moves=moves,
    )


def _out_of_the_folder(path: Path, prefix: str) -> Path:
    """The folder may be sent as a whole."""
    folder = path.parent
    is_here = folder.name in ("", "..")
    aside = folder / f"{prefix}feedback" if is_here else folder.with_name(prefix + folder.name)
    return aside / path.name


def _pdf(script: Script, results: Results) -> tuple[bytes, bool]:
    """And whether it bears the student's name."""
    id, name = script.student.id, script.student.name
    try:
        return to_pdf(_document(script, results, id, name)), True
    except MissingFontError as error:
        if error.text not in f"{id} {name}":
            raise
        return to_pdf(_document(script, results, id.encode("ascii", "backslashreplace").decode(), "")), False


def _document(script: Script, results: Results, id: str, name: str) -> Document:
    assert script.variant
    own = script.variant.model_copy(update={"student": id, "name": name})
    return Document(results.paper, "solutions", chosen=[own], marked=script.answers, result=results.outcome(script))

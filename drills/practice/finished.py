"""Mocks that were handed in."""

from collections.abc import Sequence
from dataclasses import dataclass

from drills.model.marking import Graded, award
from drills.papers.paper import Paper, Variant
from drills.practice.sitting import grade_all, name_of
from drills.support.database import AMONG, Database, listed


@dataclass(frozen=True)
class Finished:
    variant: Variant
    results: list[Graded]
    sitting: int


def store_finished(database: Database, variant: Variant, answers: Sequence[str]) -> None:
    """One that was answered all at once."""
    with database.transaction():
        id = database.insert("INSERT INTO sittings VALUES (NULL, ?, 0, 1, 0, 1)", name_of(variant))
        for number, (part, typed) in enumerate(zip(variant.boxes.values(), answers, strict=True), 1):
            statement = "INSERT INTO sitting_answers (sitting, number, typed) VALUES (?, ?, ?)"
            database.execute(statement, id, number, part.kept(typed))


def latest_finished(database: Database, paper: Paper) -> Finished | None:
    variants = {name_of(variant): variant for variant in reversed(paper.variants)}
    query = f"SELECT id, paper FROM sittings WHERE submitted AND paper {AMONG} ORDER BY id DESC LIMIT 1"
    for id, name in database.execute(query, listed(variants)):
        rows = database.execute("SELECT number, typed, award FROM sitting_answers WHERE sitting = ?", id)
        typed = {number: text for number, text, _ in rows}
        awards = {paper.boxes[number - 1].number: entry for number, _, entry in rows if entry}
        results = grade_all(paper, variants[name], [typed.get(n, "") for n in range(1, len(paper.boxes) + 1)])
        marked = [award(graded, awards[n]) if n in awards else graded for n, graded in enumerate(results, 1)]
        return Finished(variants[name], marked, id)
    return None

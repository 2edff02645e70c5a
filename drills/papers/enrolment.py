"""Brings a paper's class up to date with a later roster. No question changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from drills.papers.paper import Paper, Variant
from drills.papers.students import Found, Register, Student, id_key, loose_key, name_words
from drills.support.errors import UsageError

_SHORTEST_TELLING_ID = 4  # a shorter one may be a row's number, which passes from one student to another


@dataclass(frozen=True)
class Enrolment:
    variants: list[Variant]
    newcomers: list[Student]
    changes: list[str]


@dataclass(frozen=True)
class Extension:
    paper: Paper
    changes: Sequence[str]  # to the class, for the instructor to check


def owner_fields(student: Student, id: str) -> dict[str, Any]:
    """For the variant of `student`, whom the paper knows as `id`."""
    others = {heading: other for heading, other in student.ids.items() if loose_key(other) != loose_key(id)}
    return {"student": id, "name": student.name, "other_ids": others, "section": student.section}


def recognised(register: Register, roster: Sequence[Student], holder: str = "paper") -> dict[str, Student]:
    """The roster's students, by the ids that `register` has for them. Refused where ids seem to have changed hands."""
    known = _matched(register, roster, holder)
    if known:
        _refuse_renumbering(register, known, holder)
    else:
        _refuse_other_ids(register, roster, holder)
    return known


def enrol(paper: Paper, roster: Sequence[Student]) -> Enrolment:
    known = recognised(paper.register, roster)
    matched = {student.id for student in known.values()}
    newcomers = [student for student in roster if student.id not in matched]
    if not known:
        note = "The roster has nobody whom the paper had, so it is taken to list only those who joined."
        return Enrolment(list(paper.variants), newcomers, [note])
    variants = [_updated(variant, known.get(variant.student or "")) for variant in paper.variants]
    changes = [
        change
        for old, new in zip(paper.variants, variants, strict=True)
        for change in _changes(old, new, known.get(old.student or ""))
    ]
    return Enrolment(variants, newcomers, changes)


def _matched(register: Register, roster: Sequence[Student], holder: str) -> dict[str, Student]:
    """By the paper's id. The surest matches come first, so that `9` is new if `009` is on the roster as well."""

    def exactly(student: Student) -> Found:
        return frozenset(id for id in register.main_ids.find(student.id) if id_key(id) == id_key(student.id))

    def by_another_id(student: Student) -> Found:
        ids = [id for id in (student.id, *student.ids.values()) if len(id) >= _SHORTEST_TELLING_ID]
        owners = {owner for id in ids for owner in register.with_id(id)}
        return frozenset(owner for owner in owners if _may_be_one(student.name, register.students[owner].name))

    ways: list[Callable[[Student], Found]] = [exactly, by_another_id, lambda s: register.main_ids.find(s.id)]
    known: dict[str, Student] = {}
    for way in ways:
        taken = {student.id for student in known.values()}
        for student in (student for student in roster if student.id not in taken):
            found = [id for id in way(student) if id not in known]
            if len(found) > 1:
                raise UsageError(f"the roster's {student} can be the {holder}'s {' or '.join(sorted(found))}.")
            known |= dict.fromkeys(found, student)
    return known


def _may_be_one(name: str, other: str) -> bool:
    return not name or not other or bool({*name_words(name)} & {*name_words(other)})


def _refuse_other_ids(register: Register, roster: Sequence[Student], holder: str) -> None:
    """The same class under ids of another kind would get a second paper each."""
    if sum(bool(register.names.find(student.name)) for student in roster) > max(len(roster) // 2, 1):
        example = next(iter(register.students))
        raise UsageError(f"the roster has the {holder}'s names, but no ids like {example!r}. Give the --id-column.")


def _refuse_renumbering(register: Register, known: dict[str, Student], holder: str) -> None:
    """Under an id that has passed to someone else, a script would be graded against another student's paper."""
    renamed = {id: new for id, new in known.items() if name_words(new.name) != name_words(register.students[id].name)}
    displaced = (register.students.keys() - known.keys()) | renamed.keys()
    moved = [id for id, new in renamed.items() if register.names.find(new.name) & displaced]
    moved += [id for id, new in known.items() if _has_a_namesake_s_ids(register, id, new)]
    strangers = [id for id, new in renamed.items() if not _may_be_one(new.name, register.students[id].name)]
    another_list = len(strangers) == len(known) and (len(known) > 1 or strangers == ["1"])  # numbered from 1 again
    if moved or another_list:
        id = (moved or strangers)[0]
        other = "another " * (id not in renamed)
        raise UsageError(
            f"the {holder} has {register.students[id]}, but the roster gives that id to {other}{known[id].name}. "
            "Papers and links go by id, so keep each student's id as it was, and give newcomers new ones."
        )


def _has_a_namesake_s_ids(register: Register, id: str, new: Student) -> bool:
    """Names cannot show that two students of one name have changed places."""
    indexes = ((register.other_ids.get(heading), other) for heading, other in new.ids.items())
    owners = [index.find(other) for index, other in indexes if index and len(other) >= _SHORTEST_TELLING_ID]
    return any(id not in found and found & register.names.find(new.name) for found in owners)


def _updated(variant: Variant, student: Student | None) -> Variant:
    if student is None:
        return variant.model_copy(update={"left": True})
    others = variant.other_ids | owner_fields(student, variant.student or "")["other_ids"]
    details = {"name": student.name or variant.name, "section": student.section or variant.section}
    return variant.model_copy(update=details | {"other_ids": others, "left": False})


def _changes(old: Variant, new: Variant, student: Student | None) -> Iterator[str]:
    if new.left and not old.left:
        yield f"Left: {old.owner} is no longer on the roster. Their paper is kept, and no answers are expected."
    if old.left and not new.left:
        yield f"Back: {new.owner} is on the roster again."
    if student and id_key(student.id) != id_key(old.owner.id):
        yield f"Took the roster's {student.id} for {old.owner}."
    if old.name and name_words(old.name) != name_words(new.name):
        yield f"Renamed: {old.student} was {old.name}, and is now {new.name}."

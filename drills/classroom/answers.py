"""Grades a sheet of answers. Whatever cannot be graded for certain is listed, never zeroed in silence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from drills.answers.judgement import Judgement
from drills.answers.spelling import quoted
from drills.classroom import attendance, provenance
from drills.classroom.cells import DateText
from drills.classroom.identity import id_in, identity_of
from drills.classroom.owners import Owner, Owners, RosterMatch, owners_as_written
from drills.classroom.remembered import remembered_grade
from drills.classroom.results import Problem, Results, Script
from drills.classroom.rulings import ruled
from drills.classroom.sheet import TO_REVIEW, Sheet, read_sheet
from drills.classroom.tables import Row, Source
from drills.classroom.written import marked_by_hand
from drills.model.marking import Graded, Marked, grade, judge
from drills.model.question import Question
from drills.papers.code import CODE_HEADING
from drills.papers.paper import Box, Paper, Variant
from drills.papers.students import id_key
from drills.support.numbers import counted, lettered

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a date becomes in a CSV. 3/4/2026 and 2026-03-04 would otherwise pass for arithmetic.
_DATE = re.compile(
    rf"(?:\d\d?([-/.])\d\d?\1(?:\d\d){{1,2}}|\d{{4}}([-/.])\d\d?\2\d\d?)(?:[ T]\d\d?:\d\d.*)?"
    rf"|\d\d?[-/. ]+{_MONTH}.*|{_MONTH}[-/. ]+\d+.*|0\d/\d\d",
    re.IGNORECASE,
)
_DATED = Judgement(
    "unreadable", problem="the spreadsheet turned it into a date; format the cell as text and type it again"
)
_UNSEEN = Judgement("unreadable", problem="look at the script, and type the answer in its place")
_BLANK = Judgement("blank")
_CONFIRMED = "confirmed"  # after a variant that is not the roster's
_UNANSWERED = re.compile(r"\W*(?:unanswered|not answered|no answer|not attempted|blank)\W*", re.IGNORECASE)
_NO_ANSWER = re.compile(rf"(?is){re.escape(TO_REVIEW)}.*|{_DATE.pattern}|{_UNANSWERED.pattern}")
_LONGEST_REMARK = 80  # characters that are searched for either


def grade_sheet(paper: Paper, source: Source) -> Results:
    sheet = read_sheet(paper, source)
    rows = _students_rows(paper, sheet)
    has_code = provenance.require_own_code(paper, sheet.table, rows, sheet.code)
    identity = identity_of(sheet.table, rows, source.id_column, sheet.taken)
    if paper.by_student:
        owners = RosterMatch(paper.register, identity, rows, sheet.taken).owners(chosen=source.id_column is not None)
    else:
        owners = owners_as_written(identity, rows)
    results = _Grader(paper, sheet).results(rows, owners)
    results.has_code = has_code
    results.notes += [*sheet.table.notes, *_notes(sheet, rows, owners)]
    results.notes += [
        f"Note: {script.student} had left the roster, but has answers."
        for script in results.scripts
        if script.is_marked and script.variant and script.variant.left
    ]
    if owners.doubt:
        results.doubt_all(owners.doubt)
    if misfit := provenance.misfit(results.scripts):
        check = f"{misfit}, so the class may have sat another paper; check that the scripts have the code {paper.code}"
        if has_code:
            results.notes.append(f"Note: {check}.")
        else:
            results.doubt_all(f"{check}, and put it in a column headed `{CODE_HEADING}`")
    return results


def _students_rows(paper: Paper, sheet: Sheet) -> list[Row]:
    """Less totals and the like, and the rows of a blank sheet that were never used."""

    def is_known(row: Row) -> bool:
        cells = (id_in(row, column) for column in range(len(row.cells)) if column not in taken)
        return any(paper.register.with_id(cell) for cell in cells if not cell.isdigit() or len(cell) > 4)

    taken = sheet.taken
    return [row for row in sheet.used_rows if not attendance.is_no_student(sheet.table, row) or is_known(row)]


def _notes(sheet: Sheet, rows: list[Row], owners: Owners) -> Iterator[str]:
    if owners.source:
        yield f"{sheet.table.path}: students are read from {owners.source}."
    graded = {row.number for row in rows}
    for row in sheet.table.rows:
        if row.number not in graded and attendance.is_no_student(sheet.table, row):
            yield f"No student, so passed over: row {row.number} ({next(filter(None, row.cells))[:30]})."


class _Grader:
    def __init__(self, paper: Paper, sheet: Sheet) -> None:
        self._paper, self._sheet = paper, sheet
        self._variants = {id_key(variant.id): variant for variant in paper.variants}
        parts = paper.variants[0].boxes.values()
        self._written = [column for part, column in zip(parts, sheet.answers, strict=True) if part.rubric]

    def results(self, rows: list[Row], owners: Owners) -> Results:
        scripts: dict[str, Script] = {}
        first_rows: dict[str, int] = {}
        strays = [
            Problem("", f"the paper has no {box.heading}, so this column was ignored", column=lettered(column))
            for box, column in self._sheet.surplus.items()
        ]
        for row, owner in zip(rows, owners.by_row, strict=True):
            key = id_key(owner.student.id)
            if not key:
                strays.append(_problem(owner, row, "there is no student id, so the row was not graded"))
            elif key in scripts:
                cause = f"repeated student; only row {first_rows[key]} was graded"
                scripts[key].problems += [_problem(owner, row, each) for each in (cause, *owner.doubts)]
            else:
                scripts[key], first_rows[key] = self._script(owner, row), row.number
        enrolled = {
            id_key(id): scripts.get(id_key(id)) or _without_a_row(v) for id, v in self._paper.by_student.items()
        }
        return Results(self._paper, self._sheet.table.path, list((enrolled | scripts).values()), strays)

    def _script(self, owner: Owner, row: Row) -> Script:
        script = Script(owner.student, None, problems=[_problem(owner, row, doubt) for doubt in owner.doubts])
        script.row = row.number
        variant, doubts = self._variant(owner, row)
        if cause := provenance.foreign(self._paper, provenance.code_in(row, self._sheet.code), variant):
            variant, doubts = None, [_problem(owner, row, f"{cause}; not graded", self._sheet.code)]
        script.variant, script.problems = variant, script.problems + doubts
        if script.variant is None:
            return script
        cells = script.variant.by_question([row[column] for column in self._sheet.answers])
        script.answers = [
            self._marked(question, number, own, row)
            for number, (question, own) in enumerate(zip(script.variant.questions, cells, strict=True), 1)
        ]
        is_absent, contradictions = self._attendance(script, row)
        if is_absent:
            script.answers, script.absent = _blanks(script.variant), True
            absence = replace(_problem(owner, row, "absent, or every answer is blank"), is_an_absence=True)
            script.problems += [] if script.left else [absence]
        else:
            script.problems += self._unmarkable(script, row)
            script.problems += (_problem(owner, row, cause, column) for column, cause in contradictions)
            script.problems += self._misplaced(script, owner, row)
        return script

    def _attendance(self, script: Script, row: Row) -> tuple[bool, Iterable[tuple[int, str]]]:
        """Whether the row is an absentee's, and else the cells that say so. What was typed online is an answer."""
        columns = self._sheet.answers
        if self._sheet.was_sat_online(row):
            return not any(row[column] for column in columns) and attendance.is_absent(script.parts), ()
        is_unseen = any(row[column].startswith(TO_REVIEW) for column in self._written)
        return not is_unseen and attendance.is_absent(script.parts), attendance.contradictions(script, row, columns)

    def _unmarkable(self, script: Script, row: Row) -> Iterator[Problem]:
        for box, marked, own in zip(self._paper.boxes, script.parts, self._sheet.answers, strict=True):
            judgement, column = marked.judgement, self._sheet.marks.get(box, own)
            if judgement.problem and judgement.verdict in ("unreadable", "pending") and column is not None:
                cause = f"{judgement.refusal} {quoted(row[column])}: {judgement.problem}"
                yield Problem(script.student.id, cause, row.number, f"{lettered(column)} ({box.heading})", *box)

    def _misplaced(self, script: Script, owner: Owner, row: Row) -> Iterator[Problem]:
        if self._spills(script.answers[-1].question, row):
            cause = "it has an answer under no heading, so answers may be in the wrong columns"
            yield _problem(owner, row, cause, self._sheet.spare)
        elif row.misaligned:
            counts = f"it has {counted(len(row.cells), 'cell')} under {len(self._sheet.table.titles)} headings"
            cause = f"{counts}, so answers may be in the wrong columns; put quotes around any that holds a comma"
            yield Problem(owner.student.id, cause, row.number)

    def _spills(self, last: Question, row: Row) -> bool:
        """A comma that split an answer leaves this trace in a sheet that was then saved with even rows."""
        cell = row[self._sheet.spare]
        return (
            bool(cell) and not row.misaligned and bool(judge(last, [*[""] * (len(last.parts) - 1), cell])[-1].read_as)
        )

    def _variant(self, owner: Owner, row: Row) -> tuple[Variant | None, list[Problem]]:
        """The variant written in the row, which is the one on the student's paper, before the roster's."""
        written, roster = row[self._sheet.variant], self._paper.by_student
        own = roster.get(owner.student.id)
        named = self._variants.get(
            re.sub("^(?:variant|version|set)(?=.)", "", id_key(written).removesuffix(_CONFIRMED))
        )
        is_confirmed = named is not None and id_key(written).endswith(_CONFIRMED)
        named = own if own and named and named.source == own.source else named
        variant = named or own or (self._paper.variants[0] if len(self._variants) == 1 and not roster else None)
        outcome = f"graded as variant {variant.source}" if variant else "not graded"
        if roster and own is None:
            return variant, [_problem(owner, row, f"unknown student, not on the roster; {outcome}")]
        outcome += f"; if they sat that one, write `{named.source} {_CONFIRMED}`" if own and named else ""
        if variant is None or (written and named is None) or (own and variant is not own and not is_confirmed):
            cause = f"the roster gives variant {own.source}" if own else "the paper has no such variant"
            cause = f"the variant is {quoted(written)} but {cause}" if written else "the variant is missing"
            return variant, [_problem(owner, row, f"{cause}; {outcome}", self._sheet.variant)]
        return variant, []

    def _marked(self, question: Question, number: int, cells: Sequence[str], row: Row) -> Graded:
        if question.parts[0].rubric:
            graded = marked_by_hand(question, Box(number), cells[0], self._sheet, row)
        else:
            graded = self._graded(question, cells)
        if not self._sheet.rulings:
            return graded
        entries = (row[self._sheet.rulings.get(Box(number, marked.part.label))] for marked in graded.parts)
        return Graded(graded.question, tuple(map(ruled, graded.parts, cells, entries)))

    def _graded(self, question: Question, cells: Sequence[str]) -> Graded:
        if not any(map(_may_be_no_answer, cells)):
            return remembered_grade(question, cells, self._paper.marking)
        answers = ["" if _UNANSWERED.fullmatch(cell[:_LONGEST_REMARK]) else cell for cell in cells]
        voids = [*map(_no_answer, cells, remembered_grade(question, answers, self._paper.marking).parts)]
        # Nothing is carried forward from them.
        rest = grade(
            question, ["" if void else text for void, text in zip(voids, answers, strict=True)], self._paper.marking
        )
        parts = zip(voids, cells, rest.parts, strict=True)
        return Graded(question, tuple(Marked(m.part, cell, void, Fraction()) if void else m for void, cell, m in parts))


def _may_be_no_answer(cell: str) -> bool:
    return isinstance(cell, DateText) or bool(_NO_ANSWER.fullmatch(cell[:_LONGEST_REMARK]))


def _no_answer(cell: str, marked: Marked) -> Judgement | None:
    """For a cell that holds something other than what the student answered."""
    if cell.startswith(TO_REVIEW):
        return _UNSEEN
    is_a_date = isinstance(cell, DateText) or (marked.verdict != "correct" and _DATE.fullmatch(cell[:_LONGEST_REMARK]))
    return _DATED if is_a_date else None


def _blanks(variant: Variant) -> list[Graded]:
    return [Graded(q, tuple(Marked(part, "", _BLANK, Fraction()) for part in q.parts)) for q in variant.questions]


def _without_a_row(variant: Variant) -> Script:
    absence = Problem(variant.owner.id, "absent: on the roster, but has no row", is_an_absence=True)
    return Script(variant.owner, variant, _blanks(variant), True, [] if variant.left else [absence])


def _problem(owner: Owner, row: Row, cause: str, column: int | None = None) -> Problem:
    return Problem(owner.student.id, cause, row.number, lettered(owner.column if column is None else column))

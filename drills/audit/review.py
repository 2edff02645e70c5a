"""Draws one skill many times and gathers its figures and faults."""

from drills.audit import inspection
from drills.audit.report import Report, Tally
from drills.authoring.blame import place
from drills.authoring.compose import compose
from drills.authoring.drawing import TemplateSkill
from drills.authoring.givens import UnsuitableError
from drills.authoring.skills import Request, Skill
from drills.authoring.solved import Solved
from drills.model.question import Question
from drills.support.errors import DisagreementError, DrillsError, TemplateError
from drills.support.rng import Rng
from drills.support.tracking import Tracker, untracked
from drills.support.user_code import shown

_INSPECTED_DRAWS = 20
_CONCLUSIVE_DRAWS = 50
_MOST_FAULTS = 3


def review(skill: Skill, draws: int, track: Tracker = untracked) -> Report:
    report = Report(skill.profile.id)
    reviewer = _TemplateReview(skill, report) if isinstance(skill, TemplateSkill) else _ConceptReview(skill, report)
    for _ in track(range(draws), f"Checking {report.id}", draws):
        if len(report.faults) >= _MOST_FAULTS:
            break
        report.draws += 1
        try:
            reviewer.draw(Rng("check", report.id, report.draws))
        except DrillsError as error:
            report.disagreements += isinstance(error, DisagreementError)
            report.faults.append(str(error))
    reviewer.finish()
    report.faults = list(dict.fromkeys(report.faults))
    return report


class _ConceptReview:
    def __init__(self, skill: Skill, report: Report) -> None:
        self._skill, self._report, self._tally = skill, report, Tally()
        self._inspected: set[str] = set()

    def draw(self, rng: Rng) -> None:
        mcq, msq = (self._skill.question(rng, Request(type)) for type in ("mcq", "msq"))
        self._tally.add(mcq, mcq.options[mcq.letters.index(mcq.key)])
        for question in (mcq, msq):
            if not self._inspected.issuperset(question.statements):
                self._inspected.update(question.statements)
                for finding in inspection.question_faults(question):
                    raise TemplateError(f"{self._report.id}: {finding.text} ({shown(self._skill.file)})")

    def finish(self) -> None:
        """A group has only so many statements, so variety is not held against it."""
        findings = self._tally.conclude(self._report)
        self._report.faults += [
            f"{self._report.id}: {f.text} ({shown(self._skill.file)})" for f in findings if not f.excuse
        ]


class _TemplateReview:
    def __init__(self, skill: TemplateSkill, report: Report) -> None:
        self._skill, self._report, self._tally = skill, report, Tally()
        self._declared: dict[str, str] = {}  # each mistake, with givens that show it
        self._exposed: set[str] = set()
        self._unmade = dict.fromkeys(skill.profile.types, "")

    def draw(self, rng: Rng) -> None:
        solved, mcq = self._verified_mcq(rng)
        self._tally.add(mcq, solved.kind.key(solved.key))
        questions = [mcq, *self._other_types(solved, rng)]
        for question in questions:
            self._unmade.pop(question.type, None)
        if self._report.draws <= _INSPECTED_DRAWS:
            inspection.inspect(solved, questions, rng)

    def _verified_mcq(self, rng: Rng) -> tuple[Solved, Question]:
        seen: list[Solved] = []

        def verify(solved: Solved) -> None:
            solved.verify()
            seen.append(solved)
            for mistake in solved.declared_mistakes:
                if mistake.id not in self._declared:
                    self._declared[mistake.id] = solved.template.command()
            self._exposed.update(mistake.id for mistake in solved.mistakes)

        mcq = self._skill.question(rng, Request("mcq", verify=verify, rejected=self._report.rejected))
        return seen[-1], mcq

    def _other_types(self, solved: Solved, rng: Rng) -> list[Question]:
        questions = []
        for type in self._skill.profile.types:
            try:
                questions += [compose(solved, type, rng)] if type != "mcq" else []
            except UnsuitableError as reason:
                self._report.rejected[f"as {type.upper()}: {reason}"] += 1
                if type in self._unmade:
                    self._unmade[type] = str(reason)
        return questions

    def finish(self) -> None:
        report, template = self._report, self._skill.template
        for shortfall in self._tally.conclude(report):
            if reason := getattr(template, shortfall.excuse, ""):
                report.notes.append(f"{report.id}, by nature: {reason}")
            else:
                self._fault(shortfall.text, "def draw" if shortfall.excuse else "def mistakes")
        if report.draws >= _CONCLUSIVE_DRAWS or report.rejected.total() >= _CONCLUSIVE_DRAWS * 5:
            for id in sorted(self._declared.keys() - self._exposed):
                self._fault(f"the mistake '{id}' always equals the key, as in {self._declared[id]}.", f'"{id}"', id)
            for type, reason in self._unmade.items():
                if reason:
                    self._fault(f"no draw makes an {type.upper()}: {reason}.", "def claims")
        if not template.has_witness():
            report.notes.append(f"{report.id} has no witness, so its keys are unchecked.")

    def _fault(self, finding: str, *clues: str) -> None:
        self._report.faults.append(f"{self._report.id}: {finding} ({place(self._skill.template, *clues)})")

"""What every printed format says around the questions, worded once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from drills.export.bubbles.pages import Page, pages_of
from drills.export.bubbles.stamp import QUESTIONS, Stamp
from drills.model.marking import RULES, Graded
from drills.model.question import FIXED, QuestionType
from drills.papers.paper import Paper, Variant
from drills.render.figures.figure import Figure
from drills.render.prose import line_by_line
from drills.support.numbers import counted, in_runs, trimmed

Version = Literal["sheet", "key", "solutions"]
PageSize = Literal["a4", "letter"]
AnswerSheet = Literal["alone", "bound"]  # the one that can be scanned

TYPE_HINTS: dict[QuestionType, str] = {
    "mcq": "exactly one option is right",
    "msq": "one or more options are right",
    "nat": "write the value itself",
    "formula": "write one expression, which may use functions such as max and floor",
    "written": "answer on the lines",
    "multi": "a later part earns its marks if it follows correctly from your own earlier answers",
}
_LONGEST_IN_FOOTER = 40
_LOGO_CM = (6, 1.6)  # at most


@dataclass(frozen=True)
class Document:
    paper: Paper
    part: Version = "sheet"
    page_size: PageSize = "a4"
    chosen: Sequence[Variant] = ()  # all of them when empty
    marked: Sequence[Graded] = ()  # one student's answers, for feedback
    result: str = ""
    answer_sheet: AnswerSheet | None = None

    @property
    def everyone(self) -> Sequence[Variant]:
        return self.chosen or self.paper.variants

    @property
    def variants(self) -> Sequence[Variant]:
        """Students who were dealt one version share its key and its solutions."""
        return self.everyone if self.chosen or self.part == "sheet" or self.answer_sheet else self.paper.versions

    @cached_property
    def answer_pages(self) -> list[Page]:
        return pages_of(self.paper) if self.answer_sheet else []

    def stamp(self, variant: Variant, page: int = QUESTIONS) -> Stamp:
        return Stamp(self.paper.code, variant.id, page, keyed=self.part == "key")

    @property
    def figures(self) -> list[Figure]:
        """Those that it prints."""
        questions = [question for variant in self.variants for question in variant.questions if self.part != "key"]
        own = [f for q in questions for f in (*q.figures, *(q.solution_figures if self.part == "solutions" else ()))]
        return [*filter(None, [self.logo]), *own]

    @property
    def duplex(self) -> bool:
        return len(self.variants) > 1 or self.answer_sheet == "bound"

    @property
    def subtitle(self) -> str:
        return "Feedback" if self.marked else {"sheet": "", "key": "Answer key", "solutions": "Solutions"}[self.part]

    def footer(self, variant: Variant | None = None) -> list[str]:
        """What every page says it is. A long id or name is cut short, since it stands in full at the top."""
        owner = dict.fromkeys(filter(None, [variant.student, variant.name])) if variant else {}
        short = [text if len(text) <= _LONGEST_IN_FOOTER else text[:_LONGEST_IN_FOOTER] + "…" for text in owner]
        return [f"Paper {self.paper.code}", variant.title if variant else "Answer key", *short]

    @property
    def facts(self) -> list[tuple[str, str]]:
        """A fact with no value is a line for the student to fill in."""
        paper = self.paper
        facts = [
            ("Date", paper.date),
            ("Duration", counted(paper.duration, "minute") if paper.duration else ""),
            ("Score", self.result) if self.result else ("Total marks", trimmed(paper.variants[0].total, 2)),
        ]
        return [fact for fact in facts if fact[1] or self.part == "sheet"]

    @cached_property
    def own_instructions(self) -> str:
        """Markdown."""
        return line_by_line(self.paper.instructions)

    @cached_property
    def formula_sheet(self) -> str:
        return line_by_line(self.paper.formula_sheet) if self.part == "sheet" else ""

    @property
    def logo(self) -> Figure | None:
        """At the size that it is printed."""
        logo = self.paper.logo
        scale = min(_LOGO_CM[0] / logo.width, _LOGO_CM[1] / logo.height) if logo else 1
        return logo and logo.model_copy(update={"width": logo.width * scale, "height": logo.height * scale})

    @property
    def instructions(self) -> list[str]:
        """Those that follow the instructor's own."""
        types = {question.type for question in self.paper.variants[0].questions}
        hints = {type: hint for type, hint in (TYPE_HINTS | {"multi": self.carrying}).items() if type in types and hint}
        legend = " ".join(f"{type.upper()}: {hint}." for type, hint in hints.items())
        where = "Give each answer on the answer sheet." if self.answer_sheet else "Write each answer in its box."
        return [
            f"{where} {legend}".strip(),
            self.rules,
            *["A formula sheet follows the questions."] * bool(self.formula_sheet),
        ]

    @property
    def carrying(self) -> str:
        """What students are promised about parts, which an author's question keeps only if it says how they follow."""
        problems = {n: q for n, q in enumerate(self.paper.variants[0].questions, 1) if q.type == "multi"}
        apart = [n for n, q in problems.items() if q.form == FIXED and not any(part.rule for part in q.parts)]
        exception = f", except in question{'s' * (len(apart) > 1)} {in_runs(apart)}" * bool(apart)
        return TYPE_HINTS["multi"] + exception if len(apart) < len(problems) else ""

    @property
    def rules_on_screen(self) -> str:
        """Where no legend of the types tells of follow-through."""
        return self.rules + f" In a question with parts, {self.carrying}." * bool(self.carrying)

    @property
    def rules(self) -> str:
        """Less the rule for MSQs, if it has none."""
        has_one = any(question.type == "msq" for question in self.paper.variants[0].questions)
        return RULES[self.paper.marking] if has_one else RULES[self.paper.marking].partition(" An MSQ")[0]

"""A variant's questions and their parts, in their places on the page."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drills.answers.judgement import diagnoses
from drills.answers.key import LETTERS
from drills.answers.kinds import KINDS
from drills.export.contents import Version
from drills.model.question import FIXED, Part, Question
from drills.papers.paper import Box, Variant
from drills.render.figures.figure import Figure
from drills.support.numbers import counted, in_runs, trimmed

KEY_COLUMNS = ("Question", "Type", "Marks", "Key", "Accepted", "Template")
_HEIGHTS_CM = {"\n": 0.5, "|\n": 0.3, "\\\\": 0.8, "$$": 0.6}  # a line, more for a table's, a matrix's row, a display
_SHORT_NUMBER = re.compile(r"\$?-?[\d.]{1,9}\$?")
_MATHS = re.compile(r"\$[^$]*\$")
_HALF_A_LINE = 52  # characters of prose, with some to spare
_LINE_CM = 0.8
_SURELY_FITS_CM = 18  # of some 24


@dataclass(frozen=True)
class Space:
    """One part of a question, or the whole of one that has no parts, in its place on the page."""

    box: Box
    question: Question
    part: Part

    @property
    def marks(self) -> str:
        return counted(self.part.marks, "mark")

    @property
    def options(self) -> list[tuple[str, str]]:
        return list(zip(self.part.letters, self.part.options, strict=True))

    @property
    def has_block_options(self) -> bool:
        return any("\n" in option or "$$" in option for option in self.part.options)

    @property
    def option_columns(self) -> int:
        """0 where the options must be measured, which lays each out twice."""
        options = self.part.options
        if len(options) <= 5 and all(map(_SHORT_NUMBER.fullmatch, options)):
            return len(options)
        return int(any(len(_MATHS.sub("", option)) > _HALF_A_LINE for option in options))

    @property
    def working_cm(self) -> float:
        """By marks alone, so that the space says nothing about the key."""
        if self.question.statements or (self.question.form == FIXED and self.part.options and not self.part.label):
            return 0
        return min(float(self.part.marks), 4) * 1.25 + (0 if self.part.label else 0.75)

    @property
    def lines(self) -> int:
        """Ruled for a written answer, in place of a box."""
        return min(2 + 3 * math.ceil(self.part.marks), 20) if self.part.rubric else 0

    @property
    def room_cm(self) -> float:
        return self.lines * _LINE_CM or self.working_cm + self.box_cm[1]

    @property
    def rubric(self) -> list[tuple[str, str]]:
        """Each point's letter, and Markdown."""
        points = zip(LETTERS, self.part.rubric, strict=False)
        return [(letter, point.with_its_marks) for letter, point in points]

    @property
    def solution_figures(self) -> Sequence[Figure]:
        return self.question.solution_figures if self.part is self.question.parts[-1] else ()

    @property
    def box_cm(self) -> tuple[float, float]:
        """Wide and high. The prompt states an array's size, so its box tells nothing more."""
        if self.part.type == "formula":
            return 9, 1.3
        rows = KINDS[self.part.answer].cells(self.part)
        return min(max(4.5, 2.0 * len(rows[0])), 13), min(2 + 7 * len(rows), 80) / 10

    @property
    def stated_key(self) -> str:
        return self.question.stated_key(self.part)

    @property
    def typeset_key(self) -> str:
        """Markdown, for a formula, which is hard to read as it is typed. Other keys are plain text."""
        return KINDS["formula"].shown(self.part.key) + self.question.caveat if self.part.type == "formula" else ""

    @property
    def key_title(self) -> str:
        return "Model answer" if self.part.rubric else "Answer"

    @property
    def pitfalls(self) -> list[str]:
        """Markdown. A concept question's solution already says why each option fails."""
        if self.question.statements:
            return []
        return [f"{self._named(key)} {message}" for key, message in diagnoses(self.part.mistakes).items()]

    def _named(self, key: str) -> str:
        if self.part.type == "formula":
            return f"{KINDS['formula'].shown(key)}:"
        return f"({key})" if self.part.options else f"`{key}`:"

    @property
    def key_row(self) -> tuple[str, ...]:
        part, question = self.part, self.question
        marks = trimmed(part.marks, 2)
        return (
            str(self.box),
            part.type.upper(),
            marks,
            "by the rubric" if part.rubric else part.spaced_key + question.caveat,
            part.accepted,
            question.template,
        )


@dataclass(frozen=True)
class Entry:
    """A question in its place on the page."""

    number: int
    question: Question
    opens_section: str
    sharers: Sequence[int] = ()  # the questions that have its preamble, itself among them

    @property
    def stem(self) -> str:
        """Where the whole paper is printed."""
        if len(self.sharers) < 2:
            return self.question.stem
        is_apart = self.number > self.sharers[0] and self.number - 1 not in self.sharers
        return f"*See the text before question {self.sharers[0]}.*\n\n" * is_apart + self.question.own_stem

    @property
    def preamble_title(self) -> str:
        """Empty unless a preamble is to be printed before it."""
        is_first = len(self.sharers) > 1 and self.number == self.sharers[0]
        return f"For questions {in_runs(self.sharers)}" * is_first

    @property
    def label(self) -> str:
        return f"{self.question.type.upper()}, {counted(self.question.marks, 'mark')}"

    @property
    def spaces(self) -> list[Space]:
        return [Space(Box(self.number, part.label), self.question, part) for part in self.question.parts]

    def is_long(self, version: Version) -> bool:
        """Whether it might not fit on a page. Measuring that costs a second layout, so most are spared it."""
        parts = self.question.parts
        text = "\n".join([self.stem, *(text for part in parts for text in (part.prompt, *part.options))])
        room = sum(space.room_cm + 0.5 for space in self.spaces) if version == "sheet" else 0
        room += sum(figure.height + 0.5 for figure in self.question.figures)
        return len(text) / 160 + sum(cm * text.count(mark) for mark, cm in _HEIGHTS_CM.items()) + room > _SURELY_FITS_CM


def entries(variant: Variant) -> Iterator[Entry]:
    section, sharers = "", defaultdict(list)
    for number, question in enumerate(variant.questions, 1):
        if question.preamble:
            sharers[question.preamble].append(number)
    for number, question in enumerate(variant.questions, 1):
        yield Entry(number, question, question.section * (question.section != section), sharers[question.preamble])
        section = question.section


def spaces(variant: Variant) -> list[Space]:
    return [space for entry in entries(variant) for space in entry.spaces]

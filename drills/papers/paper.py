"""A paper: questions and keys, frozen in one file that everything else reads."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Final, Literal, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator
from pydantic_core import from_json

from drills.model.question import Part, Question
from drills.papers.blueprint import MOST_QUESTIONS, Blueprint, Heading
from drills.papers.code import CODE_PATTERN, code_for
from drills.papers.item import Item, VariantId
from drills.papers.migration import migrate
from drills.papers.students import Register, Student, id_key
from drills.render.figures.figure import IMAGES
from drills.support.errors import DrillsError, UsageError, unknown
from drills.support.files import read_bytes, signature
from drills.support.schema import Line, Model, describe

FORMAT: Final = 2
LARGEST_PAPER_MB = 400
MOST_VARIANTS = 5000
_MOST_ID_HEADINGS = 50  # over all the rosters that it has had
RANDOM_SEED = "[0-9a-f]{32}"

Code = Annotated[str, Field(pattern=f"^{CODE_PATTERN}$")]


class Box(NamedTuple):
    """The place of one answer: a question's number, and its part's label if it has several."""

    number: int
    label: str = ""

    def __str__(self) -> str:
        return f"{self.number}{self.label}"

    @property
    def heading(self) -> str:
        return f"Q{self}"


class Variant(Model):
    id: VariantId
    version: VariantId | None = None  # where a few versions are dealt to a class: the first variant with its questions
    student: Line | None = None
    name: Line = ""
    other_ids: dict[Line, Line] = Field(default_factory=dict)  # by the roster's heading
    section: Line = ""
    left: bool = False  # the student is no longer on the roster
    questions: Annotated[tuple[Question, ...], Field(min_length=1, max_length=MOST_QUESTIONS, fail_fast=True)]

    @property
    def owner(self) -> Student:
        return Student(self.student or "", self.name, self.other_ids, self.section)

    @property
    def source(self) -> str:
        """The id of the variant whose questions it has: its own, unless it was dealt a version."""
        return self.version or self.id

    @property
    def title(self) -> str:
        return f"Version {self.version}" if self.version else f"Variant {self.id}"

    @property
    def label(self) -> str:
        return " · ".join(filter(None, dict.fromkeys([self.title, self.student, self.name])))

    @property
    def boxes(self) -> dict[Box, Part]:
        numbered = enumerate(self.questions, 1)
        return {Box(number, part.label): part for number, question in numbered for part in question.parts}

    def by_question(self, answers: Sequence[str]) -> list[list[str]]:
        """From one for each box."""
        each = iter(answers)
        return [[next(each) for _ in question.parts] for question in self.questions]

    @property
    def total(self) -> Fraction:
        return sum((question.marks for question in self.questions), Fraction())


def _code(fields: Mapping[str, Any]) -> str:
    """From what is printed alone. Once stored, it stays as the paper is extended."""
    pages = [
        (v.student, [(q.stem, q.options, q.marks, *(f.file_name for f in q.figures)) for q in v.questions])
        for v in fields["variants"]
    ]
    return code_for([fields["title"], fields["marking"], pages])


def _layout(variant: Variant) -> list[Any]:
    return [[(part.type, part.marks) for part in question.parts] for question in variant.questions]


class Paper(Heading):
    format: Literal[2]
    seed: Line = Field(repr=False)
    blueprint: Blueprint
    items: Annotated[tuple[Item, ...], Field(max_length=MOST_QUESTIONS, fail_fast=True)]
    variants: Annotated[tuple[Variant, ...], Field(min_length=1, max_length=MOST_VARIANTS, fail_fast=True)]
    # The codes before each edit, with the variants that are still printed as they were under it.
    earlier: dict[Code, tuple[VariantId, ...]] = Field(default_factory=dict)
    code: Code = Field(default_factory=_code)

    @model_validator(mode="after")
    def _variants_match(self) -> Self:
        if len({variant.id for variant in self.variants}) < len(self.variants):
            raise ValueError("two variants have the same id")
        students = [id_key(variant.student) for variant in self.variants if variant.student]
        if len(set(students)) < len(students):
            raise ValueError("two variants have the same student")
        if len({heading for variant in self.variants for heading in variant.other_ids}) > _MOST_ID_HEADINGS:
            raise ValueError(f"its students have too many kinds of id; the limit is {_MOST_ID_HEADINGS}")
        first = _layout(self.variants[0])
        if any(_layout(variant) != first for variant in self.variants):
            raise ValueError("the variants differ in their questions' types or marks")
        if not {variant.source for variant in self.variants} <= {v.id for v in self.variants if v.source == v.id}:
            raise ValueError("a variant was dealt a version that it lacks")
        if len({item.id for item in self.items}) != len(first) or len(self.items) != len(first):
            raise ValueError("its items are not one for each question")
        return self

    @cached_property
    def by_student(self) -> dict[str, Variant]:
        """Empty without a roster."""
        return {variant.student: variant for variant in self.variants if variant.student}

    @cached_property
    def versions(self) -> tuple[Variant, ...]:
        """One for each set of questions. A version that was dealt to several students names none of them."""
        sources = (variant for variant in self.variants if variant.source == variant.id)
        return tuple(Variant(id=v.id, version=v.id, questions=v.questions) if v.version else v for v in sources)

    @cached_property
    def boxes(self) -> list[Box]:
        return list(self.variants[0].boxes)

    @cached_property
    def register(self) -> Register:
        return Register(variant.owner for variant in self.by_student.values())

    @property
    def is_guessable(self) -> bool:
        """Whether its seed is one that a person chose, from which anyone could make it again."""
        return not re.fullmatch(RANDOM_SEED, self.seed)

    def typical(self, index: int) -> Question:
        """In this place, the question that a late student's is modelled on."""
        usual = (variant for variant in self.versions if variant.id not in self.items[index].apart)
        return next(usual, self.variants[0]).questions[index]

    def changed(self, **fields: Any) -> Self:
        """Validated again."""
        return self.model_validate({name: getattr(self, name) for name in type(self).model_fields} | fields)

    def chosen(self, variants: Sequence[str] = (), students: Sequence[str] = ()) -> tuple[Variant, ...]:
        """All of them when none is named."""
        if students and not self.by_student:
            raise UsageError("this paper has no roster, so name a --variant and not a --student.")
        wanted = {self._variant_id(typed) for typed in variants}
        wanted |= {self.by_student[self.register.find(typed).id].id for typed in students}
        return tuple(self.variants[place] for place in sorted(self._places[id] for id in wanted)) or self.variants

    def _variant_id(self, typed: str) -> str:
        if (id := id_key(typed).upper()) not in self._places:
            raise UsageError(unknown("variant", typed, [version.id for version in self.versions]))
        return id

    @cached_property
    def _places(self) -> dict[str, int]:
        return {variant.id: place for place, variant in enumerate(self.variants)}

    def repeats(self) -> dict[str, int]:
        """For each template that ran out, how many of its questions repeat an earlier one."""
        drawn = (q for variant in self.versions for q in variant.questions if q.is_drawn)
        seen = Counter((q.template, q.identity) for q in drawn)
        repeats: Counter[str] = Counter()
        for (template, _), times in seen.items():
            repeats[template] += times - 1
        return dict(+repeats)

    def to_bytes(self) -> bytes:
        images: dict[str, str] = {}
        text = self.model_dump_json(indent=1, context={IMAGES: images})
        table = f',\n "{IMAGES}": {json.dumps(images)}' if images else ""
        return (text.removesuffix("\n}") + table + "\n}\n").encode()


def current_paper(path: Path) -> Paper:
    """For a server: it is loaded again only once the file has changed."""
    return _loaded(path, signature(path))


@lru_cache(maxsize=8)
def _loaded(path: Path, signature: object) -> Paper:
    return load_paper(path)


def load_paper(path: str | Path) -> Paper:
    try:
        fields = from_json(read_bytes(Path(path), LARGEST_PAPER_MB).removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise DrillsError(f"{path} is not a paper, or is cut short: {error}.") from error
    format = fields.get("format") if isinstance(fields, dict) else None
    if type(format) is not int or format < 1:
        raise DrillsError(f"{path} is not a paper: it has no format number.")
    if format > FORMAT:
        raise DrillsError(f"{path} has format {format}, from a newer drills. Upgrade drills to open it.")
    migrate(fields)
    if isinstance(fields.get("variants"), list):
        fields["variants"] = _drained(fields["variants"])
    try:
        return Paper.model_validate(fields, context={IMAGES: fields.pop(IMAGES, None)})
    except ValidationError as error:
        raise DrillsError(f"{path} is damaged: {describe(error, Paper)}") from error


def _drained(entries: list[Any]) -> Iterator[Any]:
    """Lets go of each once it has been read, so that a large class is never in memory twice."""
    entries.reverse()
    while entries:
        yield entries.pop()

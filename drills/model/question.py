"""A finished question: all that taking, grading and exporting need, with no template behind it."""

from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    WrapValidator,
    model_serializer,
    model_validator,
)

from drills.answers.decorations import Wording
from drills.answers.key import Key, KindName, KnownMistake
from drills.answers.kinds import require_well_formed
from drills.render.figures.figure import Figure
from drills.support.numbers import json_number
from drills.support.schema import Id, Line, Marks, Model, Text

QuestionType = Literal["nat", "formula", "mcq", "msq", "written", "multi"]
PART_LABELS = "abcde"
FIXED = "as written"  # the form of a question that its author wrote whole
MOST_FIGURES = 8
LONGEST_FORMULA, MOST_CASES, MOST_CONDITIONS = 2000, 100, 200

Formula = Annotated[Text, Field(max_length=LONGEST_FORMULA)]


def _with_its_picture_checked_once(fields: Any, validate: Callable[[Any], Figure], info: ValidationInfo) -> Figure:
    """Every variant of a paper may name the same one, of megabytes."""
    name = fields.get("image") if isinstance(fields, dict) else None
    if not isinstance(name, str) or info.context is None:
        return validate(fields)
    checked = info.context.setdefault("checked pictures", {})
    if name in checked:
        return validate(fields | {"image": ""}).model_copy(update={"image": checked[name]})
    figure = validate(fields)
    checked[name] = figure.image
    return figure


Figures = Annotated[
    tuple[Annotated[Figure, WrapValidator(_with_its_picture_checked_once)], ...], Field(max_length=MOST_FIGURES)
]


class Case(Model):
    """A part's answer in terms of the earlier ones, which are `a`, `b`, or `a_1`, `a_2` for the cells of an array."""

    when: Annotated[tuple[Formula, ...], Field(max_length=MOST_CONDITIONS)] = ()  # such as `a-3 > 0`
    values: Annotated[tuple[Formula, ...], Field(max_length=200)]  # one for each number of the key, or a letter


class Part(Key):
    """What one answer box asks. The only part of a question has no label, and its prompt ends the stem."""

    label: Annotated[str, Field(pattern=f"^[{PART_LABELS}]?$")] = ""
    prompt: Text = ""
    marks: Marks
    solution: tuple[Text, ...] = Field(repr=False)
    rulings: Annotated[int, Field(ge=0)] = 0  # how many of the last steps each rule on an option
    follows: Annotated[tuple[Case, ...], Field(max_length=MOST_CASES)] = Field(default=(), repr=False)
    in_order: bool = False  # its author would not have its options shuffled
    rule: Formula = Field(default="", repr=False)  # how it follows from a formula, such as `diff({a}, x)`

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        require_well_formed(self)
        if self.rubric and sum(point.marks for point in self.rubric) != self.marks:
            raise ValueError("its marks are not those of its rubric")
        return self

    @property
    def option_verdicts(self) -> tuple[str, ...]:
        return self.solution[len(self.working) :]

    @property
    def working(self) -> tuple[str, ...]:
        return self.solution[: max(len(self.solution) - self.rulings, 0)]


class Question(Model):
    """In a paper's file, a question of one part has that part's fields at its top."""

    template: Id
    topic: Id
    form: Line = ""  # empty in a paper that was made before there were forms
    section: Line = ""
    stem: Text
    preamble: Text = ""  # how the stem begins, where other questions begin alike; a sheet prints it once
    figures: Figures = ()  # they follow the stem
    solution_figures: Figures = Field(default=(), repr=False)
    parts: Annotated[tuple[Part, ...], Field(min_length=1, max_length=len(PART_LABELS), fail_fast=True)]
    givens: dict[Line, Text] = Field(default_factory=dict)
    statements: tuple[Id, ...] = Field(default=(), repr=False)  # of a concept question: FACT-true or FACT-false
    check: Literal["witness", "source", "author", "none"] = "witness"  # what the key rests on
    reworded: bool = False  # by the instructor, since its key was checked
    reveals: tuple[Line, ...] = Field(default=(), repr=False)  # facts that it prints
    hinges_on: tuple[Line, ...] = Field(default=(), repr=False)  # facts that would give its answer away

    @model_validator(mode="before")
    @classmethod
    def _from_the_file(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or ("parts" in fields and "type" not in fields):
            return fields
        if fields.get("type") == "multi":
            _require_agreeing_summary(fields)
            return {name: value for name, value in fields.items() if name not in ("type", "marks", "key")}
        part = fields | {"key": ""} if fields.get("type") == "written" and fields.get("key") is None else dict(fields)
        own = {name: part.pop(name) for name in _OWN_FIELDS if name in part}
        own["parts"] = (part,)
        return own

    @model_validator(mode="after")
    def _parts_are_lettered(self) -> Self:
        if [part.label for part in self.parts] != _LABELS[len(self.parts)]:
            raise ValueError("its parts are not lettered in order from a")
        return self

    @model_serializer(mode="wrap")
    def _for_the_file(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields: dict[str, Any] = dump(self)
        if self.type == "multi":
            parts = [_without_unused(part, _OF_SOME_KINDS) for part in fields["parts"]]
            summary = {"parts": parts, "type": self.type, "marks": json_number(self.marks), "key": self.key}
            return _without_unused(fields | summary, _OF_SOME_KINDS)
        (part,) = fields.pop("parts")
        return _without_unused(fields | part | {"key": self.key or None}, _ONLY_IF_SET)

    def _repr_html_(self) -> str:
        """For Jupyter: the question without its key."""
        from drills.render.figures.images import html_figure
        from drills.render.html import to_html

        def asked(part: Part) -> str:
            options = "".join(f"<li>{to_html(option)}</li>" for option in part.options)
            prompt = to_html(f"({part.label}) {part.prompt}") if part.label else ""
            return prompt + (f'<ol type="A">{options}</ol>' if options else "")

        return "".join([to_html(self.stem), *map(html_figure, self.figures), *map(asked, self.parts)])

    @property
    def type(self) -> QuestionType:
        return "multi" if len(self.parts) > 1 else self.parts[0].type

    @property
    def marks(self) -> Fraction:
        return sum((part.marks for part in self.parts[1:]), self.parts[0].marks)

    @property
    def key(self) -> str:
        """A line for each part."""
        return "\n".join(part.key for part in self.parts)

    @property
    def solution(self) -> tuple[str, ...]:
        return tuple(step for part in self.parts for step in part.solution)

    @property
    def options(self) -> tuple[str, ...]:
        return self.parts[0].options if len(self.parts) == 1 else ()

    @property
    def mistakes(self) -> tuple[KnownMistake, ...]:
        return self.parts[0].mistakes if len(self.parts) == 1 else ()

    # The rest of what the file has at the top of a question with one part. With several, they are the last one's.

    @property
    def answer(self) -> KindName:
        return self.parts[-1].answer

    @property
    def places(self) -> int:
        return self.parts[-1].places

    @property
    def log_base(self) -> str:
        return self.parts[-1].log_base

    @property
    def low(self) -> str | None:
        return self.parts[-1].low

    @property
    def high(self) -> str | None:
        return self.parts[-1].high

    @property
    def printed(self) -> str:
        """All that a student is shown but the options, as Markdown."""
        texts = (self.stem, *(figure.description for figure in self.figures), *(part.prompt for part in self.parts))
        return "\n\n".join(filter(None, texts))

    @property
    def is_drawn(self) -> bool:
        """Whether each student should have another."""
        return self.type != "written" and self.form != FIXED

    @property
    def own_stem(self) -> str:
        return self.stem.removeprefix(self.preamble).lstrip("\n")

    def wording(self, part: Part) -> Wording:
        return Wording(f"{self.stem}\n\n{part.prompt}" if part.prompt else self.stem, self.template, part.log_base)

    @property
    def caveat(self) -> str:
        """Follows a key wherever it is shown."""
        return {"none": " [unchecked]", "author": " [author's key]"}.get(self.check, " [reworded]" * self.reworded)

    def stated_key(self, part: Part) -> str:
        return part.spaced_key + (f" (accepted: {part.accepted})" if part.accepted else "") + self.caveat

    @property
    def identity(self) -> str:
        """Equal for two questions that have the same numbers or statements."""
        return identity(self.template, self.givens or dict.fromkeys(self.statements, ""))

    @property
    def facts(self) -> tuple[str, ...]:
        """Of its statements, in their order."""
        return tuple(statement.partition("-")[0] for statement in self.statements)

    @property
    def rules_out(self) -> frozenset[str]:
        """What no other question of the same paper may be, state, print or ask."""
        return frozenset({self.identity, *self.facts, *exposure(self.hinges_on, self.reveals)})


_OWN_FIELDS = tuple(Question.model_fields)
_LABELS = {1: [""]} | {count: [*PART_LABELS[:count]] for count in range(2, len(PART_LABELS) + 1)}
_OF_SOME_KINDS = {"variables", "points", "rubric", "rule", "solution_figures", "preamble", "in_order", "reworded"}
_ONLY_IF_SET = _OF_SOME_KINDS | {"label", "prompt", "follows", "rulings", "low", "high", "least", "most", "nature"}
_ONLY_IF_SET |= {"reveals", "hinges_on"}


def _without_unused(fields: Mapping[str, Any], optional: Set[str]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value or name not in optional}


def _require_agreeing_summary(fields: Mapping[str, Any]) -> None:
    """An edit to the marks or the key at the top would otherwise be lost without a word."""
    with suppress(KeyError, TypeError):  # validation names what is malformed
        marks, key = sum(part["marks"] for part in fields["parts"]), "\n".join(part["key"] for part in fields["parts"])
        if abs(fields["marks"] - marks) > 1e-9 or fields["key"] != key:
            raise ValueError("its marks or its key are not those of its parts")


def identity(template: str, givens: Mapping[str, str]) -> str:
    return f"{template} {sorted(item for item in givens.items() if item[0] != 'setting')}"


def exposure(reveals: Iterable[str], hinges_on: Iterable[str]) -> set[str]:
    """What a question does with facts, as `rules_out` names it."""
    return {*(f"prints {fact}" for fact in reveals), *(f"asks {fact}" for fact in hinges_on)}


def revealed_by(ruled_out: Iterable[str]) -> set[str]:
    """What no question may ask any more."""
    return {mark.removeprefix("asks ") for mark in ruled_out if mark.startswith("asks ")}

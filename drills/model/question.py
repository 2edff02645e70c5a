"""A finished question: all that taking, grading and exporting need, with no template behind it."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from drills.support.numbers import fixed
from drills.support.schema import Id, Line, Marks, Model, Text

QuestionType = Literal["nat", "mcq", "msq"]
LETTERS = "ABCDEFGH"
INFINITIES = ("inf", "-inf")
MOST_PLACES = 28

_KEY_FORMS = {"whole": r"-?\d+", "decimal": r"-?(\d+(\.\d+)?|inf)", "shape": r"\d+(x\d+)*"}


@cache
def _key_form(answer: str, type: str, options: int) -> re.Pattern[str]:
    letter = f"[{LETTERS[:options]}]"
    return re.compile(
        _KEY_FORMS.get(answer, letter if type == "mcq" else rf"(?!.*(\w).*\1){letter}(,{letter})*"), re.ASCII
    )


class KnownMistake(Model):
    """`key` is what the mistake makes a student type, or the letter that it makes them tick."""

    id: Id
    message: Text
    key: Line


class Question(Model):
    template: Id
    topic: Id
    type: QuestionType
    marks: Marks
    section: Line = ""
    stem: Text
    options: Annotated[tuple[Text, ...], Field(max_length=len(LETTERS))] = ()
    key: Line = Field(repr=False)  # a notebook stores the repr beside the page that it shows
    answer: Literal["whole", "decimal", "shape", "choice"]
    places: Annotated[int, Field(ge=0, le=MOST_PLACES)] = 0
    log_base: Literal["e", "2", "10"] = "e"
    mistakes: tuple[KnownMistake, ...] = Field((), repr=False)
    solution: tuple[Text, ...] = Field(repr=False)
    givens: dict[Line, Text] = Field(default_factory=dict)
    statements: tuple[Id, ...] = Field((), repr=False)  # of a concept question: FACT-true or FACT-false
    check: Literal["witness", "source", "none"] = "witness"  # what the key rests on besides its author

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        if (self.type == "nat") != (self.answer != "choice") or (self.type == "nat") == bool(self.options):
            raise ValueError(f"its options and its kind of answer do not fit the type {self.type}")
        form = _key_form(self.answer, self.type, len(self.options))
        for key in (self.key, *(mistake.key for mistake in self.mistakes)):
            if not form.fullmatch(key):
                raise ValueError(f"{key!r} cannot be a key of this question")
        return self

    def _repr_html_(self) -> str:
        """For Jupyter: the question without its key."""
        from drills.render.html import to_html

        options = "".join(f"<li>{to_html(option)}</li>" for option in self.options)
        return to_html(self.stem) + (f'<ol type="A">{options}</ol>' if options else "")

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.options)]

    @property
    def option_verdicts(self) -> tuple[str, ...]:
        """The last steps of the solution, where it rules on each statement in turn."""
        count = len(self.statements) or (len(self.options) if self.type == "msq" else 0)
        return self.solution[max(len(self.solution) - count, 0) :]

    @property
    def working(self) -> tuple[str, ...]:
        return self.solution[: len(self.solution) - len(self.option_verdicts)]

    @property
    def margin(self) -> Fraction:
        """How far a typed number may lie from the key."""
        return Fraction(1, 10**self.places) if self.answer == "decimal" else Fraction()

    @property
    def accepted_range(self) -> tuple[str, str] | None:
        if self.answer != "decimal" or self.key in INFINITIES:
            return None
        key = Fraction(self.key)
        return fixed(key - self.margin, self.places), fixed(key + self.margin, self.places)

    @property
    def accepted(self) -> str:
        """`0.510 to 0.512`, or nothing where only the key is accepted."""
        return " to ".join(self.accepted_range or ())

    @property
    def caveat(self) -> str:
        """Follows the key wherever it is shown."""
        return " [unchecked]" if self.check == "none" else ""

    @property
    def stated_key(self) -> str:
        return self.key + (f" (accepted: {self.accepted})" if self.accepted else "") + self.caveat

    @property
    def identity(self) -> str:
        """Equal for two questions that have the same numbers or statements."""
        return identity(self.template, self.givens or dict.fromkeys(self.statements, ""))

    @property
    def fingerprints(self) -> frozenset[str]:
        """What one paper must not hold twice."""
        return frozenset({self.identity, *(statement.partition("-")[0] for statement in self.statements)})


def identity(template: str, givens: Mapping[str, str]) -> str:
    return f"{template} {sorted(item for item in givens.items() if item[0] != 'setting')}"

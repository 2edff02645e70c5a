"""What an author writes: one class for one skill."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

from drills.answers.kind import Answer
from drills.authoring.givens import as_text
from drills.support.rng import Rng
from drills.support.schema import Model

# Named values, one of them "answer".
Quantities: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Mistake:
    """A slip that students make, and the answer it leads to (None where it leads to none)."""

    id: str
    message: str
    value: Any


@dataclass(frozen=True)
class Claim:
    """A statement for an MSQ about one witnessed quantity.

    `text` shows the quantity as `<< value >>`, outside maths; the engine puts in the true value, one of
    `wrong`, or a filler. A truth value has no such place: `text` says that it holds, and `opposite` that it
    does not. `why` is the working. A claim about "answer" takes the template's own kind and mistakes.
    """

    quantity: str
    text: str
    why: str = ""
    kind: Answer | None = None
    wrong: Sequence[Any] = ()
    opposite: str = ""


class Template(Model):
    """Subclass it, declare the givens as fields, and fill in the rest. The docstring is the summary.

    A given named `setting` may change only the wording, so it does not count as variety.
    """

    id: ClassVar[str]
    topic: ClassVar[str]
    answer: ClassVar[Answer]
    setup: ClassVar[str]
    ask: ClassVar[str]
    steps: ClassVar[Sequence[str]]

    difficulty: ClassVar[int] = 1  # 1 easy, 2 medium, 3 hard
    marks: ClassVar[float] = 1
    minutes: ClassVar[float] = 2
    few_questions: ClassVar[str] = ""  # why there are few sets of givens by nature
    few_answers: ClassVar[str] = ""  # why a few answers recur by nature

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        """Random givens that make a good question. `require` throws a draw away."""
        raise NotImplementedError("the template has no draw()")

    def check(self) -> None:
        """Turns down, with `require`, givens that have no answer or are too large to witness."""

    def solve(self) -> Any:
        """The exact answer, or `Quantities` that the steps and claims can name."""
        raise NotImplementedError("the template has no solve()")

    def witness(self) -> Any:
        """The answer, or some of the same `Quantities`, reached by another road. Without it, keys are unchecked."""
        raise NotImplementedError("the template has no witness()")

    @classmethod
    def has_witness(cls) -> bool:
        return cls.witness is not Template.witness

    def mistakes(self) -> Iterable[Mistake]:
        return ()

    def claims(self) -> Iterable[Claim]:
        """At least four, for a template that also comes as MSQ."""
        return ()

    def answer_kind(self) -> Answer:
        """Override where bounds, axes or the log base depend on the givens."""
        return self.answer

    def model_post_init(self, context: Any, /) -> None:
        self.check()

    def varied(self, **changes: Any) -> Self:
        """With some givens changed and not checked again: for a mistake's value, or a what-if claim."""
        return self.model_copy(update=changes)

    def givens(self) -> dict[str, str]:
        """As `drills solve` takes them."""
        return {name: as_text(value) for name, value in self if value is not None}

    def command(self) -> str:
        return " ".join([self.id, *(f"{name}={text}" for name, text in self.givens().items())])

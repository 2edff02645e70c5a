"""What every question about a model shares, and how one keeps another's answer hidden."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self

from drills import Answer, Form, Mistake, Rng, Shape, Template, Whole
from templates.models.network import Network

IN_PARTS = (Form("standard", types=("multi",)),)


def fact(value: Sequence[int] | Fraction | int) -> str:
    """The name of a count or a shape. A shape is given away in whatever order its axes come."""
    return "the model's " + "x".join(map(str, sorted(value) if isinstance(value, Sequence) else [value]))


# A mistake often gives another question's answer. It is still diagnosed, but it is never an option.
@dataclass(frozen=True)
class DiscreetWhole(Whole):
    withheld: frozenset[str] = frozenset()
    credible: range | None = None  # an option outside it would be struck out at a glance

    def possible(self, value: Fraction) -> bool:
        is_credible = self.credible is None or int(value) in self.credible
        return super().possible(value) and is_credible and fact(value) not in self.withheld


@dataclass(frozen=True)
class DiscreetShape(Shape):
    withheld: frozenset[str] = frozenset()

    def possible(self, value: tuple[int, ...]) -> bool:
        return super().possible(value) and fact(value) not in self.withheld


class ModelTemplate(Template):
    topic = "model"
    answer: ClassVar[Answer] = Whole(low=1)
    setup = ""
    difficulty = 2
    marks = 2
    minutes = 4
    few_questions = few_answers = "One model has only so many layers."

    network: ClassVar[Network]
    description: ClassVar[str]
    offered: ClassVar[Sequence[Self]] = ()  # the questions that are drawn
    answers: ClassVar[frozenset[str]] = frozenset()  # of those, and of the model's other templates

    @classmethod
    def fit(cls) -> None:
        """Settles whatever in the declaration depends on the network."""

    @classmethod
    def candidates(cls) -> list[Self]:
        raise NotImplementedError

    @property
    def kind(self) -> str:
        """Of the layer that it is about, if there is one."""
        return ""

    @classmethod
    def draw(cls, rng: Rng, form: Form | None = None) -> Self:
        return rng.choice(cls.offered)

    def preamble(self) -> str:
        return self.description

    @property
    def withheld(self) -> frozenset[str]:
        return self.answers.difference(self.hinges_on())

    def answer_kind(self) -> Answer:
        return DiscreetWhole(low=1, withheld=self.withheld)

    @cached_property
    def facts(self) -> dict[str, str]:
        """Of all that it asks. Every draw wants them, and most draws late in a paper are thrown away."""
        q = self.solve()
        return {name: fact(q[name]) for name in getattr(self, "parts", ["answer"])}

    def hinges_on(self) -> Iterator[str]:
        yield from self.facts.values()

    def reveals(self) -> Iterator[str]:
        """What the table shows is left out, since no question that is offered asks for it."""
        yield from self.hinges_on()  # as an option

    def slips(self) -> Iterator[Mistake]:
        """Each with its wrong answer alone, which this model may leave equal to the right one."""
        raise NotImplementedError

    def mistakes(self) -> list[Mistake]:
        answer = self.solve().answer
        return [mistake for mistake in self.slips() if mistake.value != answer]

"""Questions about a whole model."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import ClassVar, Self

from drills import Mistake, Natural, Step, Working
from templates.models.base import PRODUCT_RULE, ModelTemplate, fact

MOST_LAYERS = 45  # with parameters; beyond it, adding them up is drudgery

_NETWORK = "<< this.network.printed() >>"
_PARAMETERS = """ <% if this.network.trace.other_names %> Apart from those described, the network holds
    << this.network.trace.other_trainable >> trainable and << this.network.trace.other_frozen >> frozen parameters.
    <% endif %> << this.counting >>"""


@dataclass(frozen=True)
class _Tensor:
    step: int
    name: str
    size: int
    frozen: bool
    repeated: bool
    normalises: bool


def _named(steps: list[int]) -> str:
    *first, last = steps
    return f"steps {', '.join(map(str, first))} and {last}" if first else f"step {last}"


class AboutWhole(ModelTemplate):
    difficulty = 3
    marks = 3
    minutes = 7

    rule: ClassVar[str]

    @classmethod
    def candidates(cls) -> list[Self]:
        return [cls()] if 1 < len(cls.network.weighted) <= MOST_LAYERS else []

    @property
    def counts(self) -> dict[int, int]:
        """By step."""
        raise NotImplementedError

    @property
    def others(self) -> int:
        """What the text states, since no step holds it."""
        return 0

    def workload(self) -> object:
        return len(self.counts)

    def solve(self) -> Working:
        q = self.working()
        q.terms = [*self.counts.values(), self.others]
        q.answer = sum(q.terms)
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield self.rule
        yield from (Step("Step <<n>>: $<<count>>$.", n=number, count=count) for number, count in self.counts.items())
        yield """In all: $<< terms | select | join(" + ") or 0 >> = <<answer>>$."""


class ModelParams(AboutWhole):
    """Parameters of the whole model."""

    setup = _NETWORK + _PARAMETERS
    ask = "How many parameters does the network hold in all, trainable or not?"
    rule = "Follow the shapes to find each layer's input, and add up the layers' weights and biases."

    @property
    def counting(self) -> str:
        notes = {
            "Count a shared parameter once.": any(tensor.repeated for tensor in self.tensors),
            "Running statistics are not parameters.": bool(self.network.numbers("norm")),
        }
        return " ".join(note for note, applies in notes.items() if applies)

    @property
    def tensors(self) -> list[_Tensor]:
        return [
            _Tensor(
                number,
                part.name,
                self.network.sizes(number)[part.name],
                part.frozen,
                part.shared_with is not None,
                step.kind == "norm",
            )
            for number, step in enumerate(self.network.steps)
            for part in step.parts
        ]

    @property
    def counted(self) -> list[_Tensor]:
        return [tensor for tensor in self.tensors if not tensor.repeated]

    @property
    def others(self) -> int:
        return self.network.trace.other_trainable + self.network.trace.other_frozen

    @property
    def counts(self) -> dict[int, int]:
        counted = self.counted
        return {t.step: sum(other.size for other in counted if other.step == t.step) for t in counted}

    def reveals(self) -> Iterator[str]:
        yield from super().reveals()
        yield from map(fact, filter(None, (self.network.trace.other_trainable, self.network.trace.other_frozen)))

    def witness(self) -> int:
        return sum(size for size, _ in self.network.trace.all_parameters.values())

    def slips(self) -> Iterator[Mistake]:
        total, counted = self.solve().answer, self.counted
        yield Mistake(
            "no-biases",
            "You left out the biases.",
            total - sum(t.size for t in counted if t.name.startswith("bias") and not t.normalises),
        )
        yield Mistake(
            "shared-twice",
            "You counted shared parameters at each use.",
            total + sum(t.size for t in self.tensors if t.repeated),
        )
        norms = sum(tensor.size for tensor in counted if tensor.normalises)
        yield Mistake("no-normalisation", "You left out the normalisation layers' parameters.", total - norms)
        yield Mistake("running-statistics", "You counted running statistics as parameters.", total + norms)
        yield Mistake("no-last-layer", "You left out the last layer.", total - list(self.counts.values() or [0])[-1])


class ModelTrainable(ModelParams):
    """Trainable parameters of the model, with some layers frozen."""

    setup = (
        ModelParams.setup
        + """ <% if frozen_through %> For fine-tuning, every parameter used by <<this.frozen_steps>> is frozen,
        and no other. <% endif %>"""
    )
    ask = "How many trainable parameters does the network have?"
    rule = "A frozen parameter is not trainable, so add up only the others, layer by layer."

    frozen_through: Natural = 0

    @classmethod
    def candidates(cls) -> list[Self]:
        """The model's own frozen layers where it has them; otherwise each way of freezing its first layers."""
        network = cls.network
        has_frozen = network.trace.other_frozen or any(part.frozen for step in network.steps for part in step.parts)
        ways = [0] if has_frozen else network.weighted[:-1]
        return [way for n in ways if (way := cls(frozen_through=n)).counted] if super().candidates() else []

    @property
    def frozen_steps(self) -> str:
        """A range could take in a step that was passed over, whose parameters are counted with the others."""
        if self.network.trace.other_names or self.frozen_through == 1:
            return _named([number for number in self.network.weighted if number <= self.frozen_through])
        return f"steps 1 to {self.frozen_through}"

    @property
    def counted(self) -> list[_Tensor]:
        return [tensor for tensor in super().counted if not tensor.frozen and tensor.step > self.frozen_through]

    @property
    def others(self) -> int:
        return self.network.trace.other_trainable

    def witness(self) -> int:
        trace = self.network.trace
        early = {identity for step in trace.measured[: self.frozen_through + 1] for identity in step.parameters}
        return sum(
            size for identity, (size, trains) in trace.all_parameters.items() if trains and identity not in early
        )

    def slips(self) -> Iterator[Mistake]:
        everything = sum(t.size for t in self.tensors if not t.repeated) + self.others + self.network.trace.other_frozen
        yield Mistake("frozen-too", "You counted the frozen parameters too.", everything)
        yield Mistake(
            "frozen-only",
            "You counted the frozen parameters, not the trainable ones.",
            everything - self.solve().answer,
        )
        yield from (mistake for mistake in super().slips() if mistake.id in ("no-biases", "no-normalisation"))


class ModelMacs(AboutWhole):
    """Multiply-accumulates of the whole model."""

    setup = _NETWORK + PRODUCT_RULE
    ask = "How many multiply-accumulates do << this.named_steps >> perform in all, for one example?"
    rule = "Each weight is used once at every position where its layer is applied."

    @classmethod
    def candidates(cls) -> list[Self]:
        return super().candidates() if len(cls.network.numbers("conv", "tconv", "linear")) > 1 else []

    @property
    def kinds(self) -> set[str]:
        return {step.kind for step in self.network.steps}

    @property
    def counts(self) -> dict[int, int]:
        return {number: self.network.products(number) for number in self.network.numbers("conv", "tconv", "linear")}

    @property
    def named_steps(self) -> str:
        return _named(list(self.counts))

    def witness(self) -> int:
        return sum(step.products for step in self.network.trace.measured)

    def slips(self) -> Iterator[Mistake]:
        network = self.network
        outputs = sum(prod(network.shapes[number]) for number in self.counts if "bias" in network.sizes(number))
        yield Mistake("flops", "You counted each multiplication and its addition apart.", 2 * self.solve().answer)
        yield Mistake(
            "once",
            "You used each weight once, not once at every position.",
            sum(network.sizes(n)["weight"] for n in self.counts),
        )
        yield Mistake("biases", "You counted the biases.", self.solve().answer + outputs)

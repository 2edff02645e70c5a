"""Questions of one answer about a whole model."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import prod
from typing import Self

from drills import Answer, Mistake, Natural, require
from solvers.traces import MULTIPLYING, Sizes, is_bias
from templates.models.base import DiscreetWhole, fact
from templates.models.layer_slips import FLOPS, NO_PAIRS, ONCE
from templates.models.network import Tensor
from templates.models.rows import steps_in
from templates.models.totals import MOST_LAYERS, AboutWhole, layers_to_add

_OTHERS = """<% if this.network.trace.other_names %> The network also holds
    << this.network.trace.other_trainable >> trainable and << this.network.trace.other_frozen >> frozen parameters
    that the table does not describe. Take them to belong to no step. <% endif %>"""
_KINDS = {
    "convolutions": ("conv", "tconv"),
    "linear layers": ("linear",),
    "attention steps": ("attention", "dot_product"),
    "matrix products": ("matmul",),
}
_WEIGHTED = (*MULTIPLYING, "embedding", "recurrent")
_FURTHEST_OPTION = 10  # times the trainable parameters, or that fraction of them
# Nobody would take these for a layer that multiplies.
_WITHOUT_PRODUCTS = {
    "pad", "roll", "flip", "cat", "stack", "repeat", "expand", "pixel_shuffle", "pixel_unshuffle", "interpolate",
    "mean", "sum", "max", "amax", "one_hot",
}  # fmt: skip


class ModelParams(AboutWhole):
    """Parameters of the whole model."""

    setup = _OTHERS
    ask = "How many parameters does the network hold in all, trainable or not?"
    rule = "Follow the shapes to find each layer's input, and add up the layers' weights and biases."

    @classmethod
    def candidates(cls) -> list[Self]:
        return [] if cls.network.trace.unbuilt else super().candidates()

    def is_counted(self, tensor: Tensor) -> bool:
        return not tensor.repeated

    @cached_property
    def counted(self) -> list[Tensor]:
        return list(filter(self.is_counted, self.network.tensors))

    @property
    def others(self) -> int:
        return self.network.trace.other_trainable + self.network.trace.other_frozen

    @cached_property
    def counts(self) -> Mapping[int, int]:
        counts: Counter[int] = Counter()
        for tensor in self.counted:
            counts[tensor.step] += tensor.size
        return counts

    def factors(self, number: int) -> list[Sizes]:
        return [self.network.factors(number)[tensor.name] for tensor in self.counted if tensor.step == number]

    def reveals(self) -> Iterator[str]:
        yield from super().reveals()
        yield from map(fact, filter(None, (self.network.trace.other_trainable, self.network.trace.other_frozen)))

    def witness(self) -> object:
        return sum(size for size, _ in self.network.trace.all_parameters.values())

    def slips(self) -> Iterator[Mistake]:
        total, steps = self.solve().answer, self.network.steps
        shared = sum(tensor.size for tensor in self.network.tensors if tensor.repeated)
        batch = sum(tensor.size for tensor in self.counted if steps[tensor.step].settings.get("style") == "batch")
        yield from self.omissions()
        yield Mistake("shared-twice", "You counted shared parameters at each use.", total + shared)
        yield Mistake("running-statistics", "You counted running statistics as parameters.", total + batch)
        yield Mistake("no-last-layer", "You left out the last layer.", total - self.total([max(self.counts)]))

    def omissions(self) -> Iterator[Mistake]:
        norms = [tensor for tensor in self.counted if self.network.steps[tensor.step].kind == "norm"]
        biases = [t for t in self.counted if is_bias(t.name) and self.network.steps[t.step].kind != "norm"]
        if biases:
            yield Mistake("no-biases", "You left out the biases.", self.without(biases))
        if absent := self.absent_biases():
            yield Mistake("added-biases", "You counted biases where there are none.", self.solve().answer + absent)
        if norms:
            yield Mistake("no-normalisation", "You left out the normalisation layers' parameters.", self.without(norms))
        yield from super().slips()

    def absent_biases(self) -> int:
        """How many the counted convolutions and linear layers go without."""
        layers = (self.network.steps[number] for number in self.counts)
        bare = (step for step in layers if not any(is_bias(part.name) for part in step.parts))
        return sum(step.settings["width"] for step in bare if step.kind in ("conv", "tconv", "linear"))

    def without(self, tensors: list[Tensor]) -> object:
        """A mistake's value."""
        return self.solve().answer - sum(tensor.size for tensor in tensors)


class ModelTrainable(ModelParams):
    """Trainable parameters of the model, with some layers frozen."""

    setup = (
        _OTHERS
        + """ <% if frozen_through %> For fine-tuning, every parameter used by <<this.frozen_steps>> is frozen,
        and no other. <% endif %>"""
    )
    ask = "How many trainable parameters does the network have?"
    rule = "A frozen parameter is not trainable, so add up only the others, layer by layer."

    frozen_through: Natural = 0

    @classmethod
    def candidates(cls) -> list[Self]:
        """The model's own frozen layers where it has them; otherwise one way of freezing that leaves a sum to do."""
        network = cls.network
        if network.trace.unbuilt or not network.is_whole or layers_to_add(network) > MOST_LAYERS:
            return []
        has_frozen = network.trace.other_frozen or any(tensor.frozen for tensor in network.tensors)
        if has_frozen:
            return [cls()] if cls().counted else []
        ways = (cls(frozen_through=cut) for cut in network.cuts if any(t.step <= cut for t in network.tensors))
        fit = [way for way in ways if sum(network.steps[number].kind in _WEIGHTED for number in way.counts) >= 2]
        return fit[len(fit) // 2 :][:1]  # with more on offer, a paper would set this exercise twice

    def answer_kind(self) -> Answer:
        key = int(self.solve().answer)
        credible = range(key // _FURTHEST_OPTION, key * _FURTHEST_OPTION + 1)
        return DiscreetWhole(low=1, withheld=self.withheld, credible=credible)

    def check(self) -> None:
        require(self.frozen_through in (0, *self.network.cuts), "the table cannot be divided after that step")

    @property
    def frozen_steps(self) -> str:
        return steps_in(range(1, self.frozen_through + 1))

    def is_counted(self, tensor: Tensor) -> bool:
        return not (tensor.repeated or tensor.frozen) and tensor.step > self.frozen_through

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
        network = self.network
        everything = sum(t.size for t in network.tensors if not t.repeated) + self.others + network.trace.other_frozen
        frozen = everything - self.solve().answer
        yield Mistake("frozen-too", "You counted the frozen parameters too.", everything)
        yield Mistake("frozen-only", "You counted the frozen parameters, not the trainable ones.", frozen)
        tied = sum(t.size for t in network.tensors if t.repeated and not t.frozen and t.step > self.frozen_through)
        yield Mistake(
            "shared-as-own", "You counted shared parameters as a later step's own.", everything - frozen + tied
        )
        yield from self.omissions()


class ModelMacs(AboutWhole):
    """Multiply-accumulates of the whole model."""

    setup = """Count multiply-accumulates only in the << this.counted_kinds | listed >> of the table.
        <% if this.left_out %> Leave out step<< "s" if this.left_out[1:] else "" >> << this.left_out | listed >>
        <<- ", and any repeats of them" if this.network.folds else "" >>. <% endif %>"""
    ask = "How many multiply-accumulates does the network perform in all?"
    rule = "Work out each row from the shape of its input. A weight is used once wherever its layer is applied."

    @property
    def counted_kinds(self) -> list[str]:
        return [name for name, kinds in _KINDS.items() if self.network.numbers(*kinds)]

    @property
    def left_out(self) -> list[int]:
        """Steps that might be taken for one of those kinds."""
        steps = self.network.steps
        unclear = [
            number for number in self.network.opaque if steps[number].settings["operation"] not in _WITHOUT_PRODUCTS
        ]
        return sorted([*unclear, *self.network.numbers("recurrent")])

    @property
    def counts(self) -> Mapping[int, int]:
        return self.network.products

    def factors(self, number: int) -> list[Sizes]:
        return list(self.network.product_factors(number).values())

    def witness(self) -> object:
        return sum(step.products for step in self.network.trace.measured)

    def slips(self) -> Iterator[Mistake]:
        network, total = self.network, self.solve().answer
        factors = [network.product_factors(number) for number in self.counts]
        outputs = sum(prod(network.shapes[number]) for number in self.counts if "bias" in network.sizes(number))
        pairs = sum(prod(each[name]) for each in factors for name in ("scores", "sums") if name in each)
        yield Mistake("flops", FLOPS, 2 * total)
        if all("weights" in each for each in factors):
            yield Mistake("once", ONCE, sum(prod(each["weights"][1:]) for each in factors))
        if not network.numbers("attention"):
            yield Mistake("biases", "You counted the biases.", total + outputs)
        yield Mistake("no-pairs", NO_PAIRS, total - pairs)
        yield from super().slips()

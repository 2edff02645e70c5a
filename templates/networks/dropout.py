"""Dropout's scaling, and what it does to a unit that reads the layer."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any, Self

from drills import Ask, Claim, Decimal, Form, Lesson, Mistake, Quantities, Rng, Step, Whole, Working, greatest, require
from solvers.exact.reals import dot, total
from templates.common.array_entries import kind_for, listed, squeezed, stated
from templates.common.paired_claims import paired
from templates.common.sources_networks import dive
from templates.common.worked_vectors import signed
from templates.networks.dropout_givens import DropoutGivens

_MOST_COUNTED = 40  # units whose masks are counted


class DropoutScale(DropoutGivens):
    """Dropout's scale, its output under a mask, and the mean and variance that it gives the next unit."""

    id, topic = "dropout-scale", "networks"
    answer = Decimal()
    difficulty, marks, minutes = 2, 2, 4
    asks = {
        "scale": Ask("the factor by which the rescaling multiplies an activation", Decimal(low=0)),
        "kept": Ask("the expected number of units kept", Decimal(low=0)),
        "dropped": Ask("the expected number of units dropped", Decimal(low=0)),
        "subnetworks": Ask("the number of different masks", Whole(low=1)),
        "mask_chance": Ask("the probability of this mask", Decimal(0, 1, places=4)),
        "output": Ask(kind=lambda t: kind_for(len(t.x)), question="What is $h$ in this pass?"),
        "z": Ask("$z$ in this pass"),
        "test_output": Ask(kind=lambda t: kind_for(len(t.x)), question="What is $h$ at test time?"),
        "test_z": Ask("$z$ at test time"),
        "mean": Ask("the mean of $z$ in training"),
        "variance": Ask("the variance of $z$ in training", Decimal(low=0)),
        "expected_loss": Ask("the expected loss in training", Decimal(low=0)),
        "expected_relu": Ask(r"the mean of $\mathrm{ReLU}(z)$ in training", Decimal(low=0)),
    }
    forms = (
        Form("given-mask", when=lambda t: t.mask, difficulty=1, marks=1, minutes=2, parts=("scale", "output", "z")),
        Form("through-relu", {"relu": True}, parts=("scale", "expected_relu")),
        Form("loss", when=lambda t: t.target is not None, difficulty=3, parts=("mean", "variance", "expected_loss")),
        Form("moments", parts=("scale", "mean", "variance")),
    )
    lesson = Lesson(
        """Dropout zeroes units at random in training, so that none can be relied on. That lowers the mean signal,
        and rescaling makes training and testing agree again. They agree only in the mean: the noise adds variance,
        which raises a squared loss and shifts a ReLU's mean.""",
        formula=r"""A unit is kept with probability $k = 1 - p$.

        - Inverted dropout multiplies by $1 / k$ in training; classic dropout by $k$ at test time.
        - If a kept unit adds $a_i$ to $z$, after any rescaling, $z$ has mean $k \sum_i a_i + b$ and variance
        $k (1 - k) \sum_i a_i^2$.
        - $\mathbb{E}[(z - y)^2] = (\mathbb{E}[z] - y)^2 + \mathrm{Var}(z)$. Through a ReLU, average over all the
        masks.""",
        conventions=[
            """`p` is the chance of dropping, as in PyTorch. The original paper and some notes write $p$ for the
            chance of keeping (`keep`).""",
            "Libraries use inverted dropout, as we do. The original rescales at test time (`inverted=false`).",
        ],
        names=["inverted dropout", "keep probability", "drop rate"],
        source=dive("Dropout"),
    )

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        count = {"given-mask": 4, "through-relu": 2}.get(form.id, 3)
        givens: dict[str, Any] = {**form.givens, rng.choice(("p", "keep")): rng.choice(("0.2", "0.6", "0.75", "0.8"))}
        if form.id == "given-mask":
            givens["mask"] = rng.shuffled([1, 1, 0, rng.integer(0, 1)])
        elif form.id == "loss":
            givens["target"] = rng.integer(1, 6)
        givens |= {"inverted": form.id == "given-mask" or rng.chance(0.75), "b": signed(rng, 1, 3, 1)[0]}
        return cls.model_validate(
            {"x": [rng.integer(1, 5) for _ in range(count)], "w": signed(rng, count, 2, 0.5), **givens}
        )

    def vet(self) -> None:
        q = self.solve()
        require(q.mean and q.mean != self.b and abs(q[self.sought]) >= 0.1, "the terms cancel")
        require(not self.relu or min(q.outcomes) < 0 < max(q.outcomes), "the ReLU cuts all or nothing")

    @property
    def sought(self) -> str:
        if self.mask:
            return "z" if self.w else "output"
        wanted = {"expected_relu": self.relu, "expected_loss": self.target is not None, "variance": self.x}
        return next((name for name, applies in wanted.items() if applies), "scale")

    def solve(self) -> Working:
        q, keep = self.working(), self.kept_share
        q.slip, q.scale = None, 1 / keep if self.inverted else keep
        if count := self.units or len(self.x or ()):
            q.kept, q.dropped = keep * count, (1 - keep) * count
            q.subnetworks = 2**count if count <= _MOST_COUNTED and keep < 1 else None
        if not self.x:
            return q
        train, test = (q.scale, 1) if self.inverted else (1, q.scale)
        w = self.w or [Fraction(1)] * len(self.x)
        q.terms = [train * weight * each for weight, each in zip(w, self.x, strict=True)]
        if self.mask:
            q.mask_chance = keep ** sum(self.mask) * (1 - keep) ** self.mask.count(0)
            q.output = squeezed([train * each * on for each, on in zip(self.x, self.mask, strict=True)])
            q.z = dot(w, listed(q.output)) + self.b
        q.test_output = squeezed([test * each for each in self.x])
        q.test_z, q.mean = dot(w, listed(q.test_output)) + self.b, keep * total(q.terms) + self.b
        squares = total(q.terms) ** 2 if q.slip == "one-coin" else total(term**2 for term in q.terms)
        q.variance = keep * (1 - keep) * squares
        q.expected_loss = None if self.target is None else (q.mean - self.target) ** 2 + q.variance
        if self.relu:
            masks = list(product((0, 1), repeat=len(w)))
            q.outcomes = [dot(mask, q.terms) + self.b for mask in masks]
            q.chances = [keep ** sum(mask) * (1 - keep) ** mask.count(0) for mask in masks]
            q.expected_relu = dot(q.chances, [greatest(z, 0) for z in q.outcomes])
        q.matches = True
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "The rescaling makes an activation at test time equal its mean in training."
        factor = "1 / k" if self.inverted else "k"
        text = f"The chance of keeping is $k = <<this.kept_share>>$, so the factor is ${factor} << scale | equals >>$."
        yield Step(text, "scale")
        if self.mask:
            yield Step(f"Mask{' and rescale' * self.inverted}: $h <<h>>$.", "output", h=stated(q.output))
            yield Step("So $z << z | equals >>$.", "z")
        if self.x:
            yield "In training, a kept unit adds $a_i$ to $z$, where $a = << terms | point >>$."
        if self.relu:
            yield "Over the masks, $z$ takes the values $<<outcomes>>$, with probabilities $<<chances>>$."
            text = "Set the negative values to 0, and weight by the probabilities: $<< expected_relu | approx >>$."
            yield Step(text, "expected_relu")
        if self.x:
            yield Step(r"The mean of $z$ is $k \sum_i a_i + <<b>> << mean | equals >>$.", "mean")
            text = r"The masks are independent, so variances add: $k (1 - k) \sum_i a_i^2 << variance | equals >>$."
            yield Step(text, "variance")
        if self.target is not None:
            text = """The expected loss is the squared error of the mean, plus the variance:
                $(<< mean | approx >> - <<target>>)^2 + << variance | approx >> << expected_loss | equals >>$."""
            yield Step(text, "expected_loss")
        if self.x:
            text = "At test time nothing is dropped: $h <<h>>$ and $z << test_z | equals >>$."
            yield Step(text, ("test_output", "test_z"), h=stated(q.test_output))
        if "kept" in q:
            text = "On average, dropout keeps $<< kept | approx >>$ units and drops $<< dropped | approx >>$."
            yield Step(text, ("kept", "dropped"))
            if q.subnetworks:
                yield Step("Each unit doubles the number of masks, which is <<subnetworks>>.", "subnetworks")
        if self.mask:
            text = (
                "Take $k$ for each kept unit and $1 - k$ for each other. The product is $<< mask_chance | approx >>$."
            )
            yield Step(text, "mask_chance")

    def witness(self) -> Quantities:
        import torch

        from solvers.witness.dropout_masks import chance_of, every_mask, kept_factor
        from solvers.witness.numerics import tensor
        from solvers.witness.set_layers import linear

        p = float(self.p) if self.p is not None else 1 - float(self.keep or 0)
        factor, count = kept_factor(p), self.units or len(self.x or ())
        train, test = (factor, 1) if self.inverted else (1, 1 / factor)
        found: dict[str, Any] = {"scale": train * test}
        if count:
            dropped = torch.distributions.Binomial(count, tensor(p), validate_args=False).mean
            found |= {"dropped": dropped, "kept": count - dropped}
        if 0 < count <= _MOST_COUNTED and p:
            found["subnetworks"] = sum(math.comb(count, kept) for kept in range(count + 1))
        if not self.x:
            return found
        x, unit, masks = tensor(self.x), linear(self.w or [1] * count, self.b), every_mask(count)
        z, chances = unit(train * x * masks)[:, 0], chance_of(masks, p)
        found |= {"test_output": (test * x).squeeze(), "test_z": unit(test * x)[0], "mean": chances @ z}
        found["variance"] = chances @ (z - found["mean"]).square()
        found["matches"] = bool(torch.isclose(found["mean"], found["test_z"], atol=1e-6))
        if self.mask:
            h = train * x * tensor(self.mask)
            found |= {"output": h.squeeze(), "z": unit(h)[0], "mask_chance": chance_of(tensor(self.mask), p)}
        if self.target is not None:
            found["expected_loss"] = chances @ (z - float(self.target)).square()
        return found | ({"expected_relu": chances @ z.relu()} if self.relu else {})

    def claims(self) -> Iterator[Claim]:
        if self.x:
            why = "The rescaling matches the mean of each activation, and $z$ is linear in them."
            yield paired(
                "matches", "At test time, $z$", "equals its mean in training", "differs from its mean in training", why
            )

    def mistakes(self) -> Iterator[Mistake]:
        q, keep = self.solve(), self.kept_share
        yield Mistake(
            "swapped-rate", "You swapped the chances of keeping and dropping.", self.varied(p=keep, keep=None)
        )
        yield Mistake("no-rescaling", "You left out the rescaling.", self.varied(scale=1))
        yield Mistake("upside-down", "You turned the rescaling factor upside down.", self.varied(scale=1 / q.scale))
        if not self.x:
            return
        yield Mistake("other-scheme", "You rescaled in the wrong phase.", self.varied(inverted=not self.inverted))
        yield Mistake("one-coin", "You dropped all the units together.", self.varied(slip="one-coin"))
        if self.mask:
            yield Mistake("inverted-mask", "You kept the units marked 0.", self.varied(mask=[1 - m for m in self.mask]))
        if self.target is not None:
            yield Mistake(
                "loss-of-mean", "You took the loss at the mean.", {"expected_loss": (q.mean - self.target) ** 2}
            )
        if self.relu:
            yield Mistake("relu-of-mean", "You applied the ReLU to the mean.", {"expected_relu": max(q.mean, 0)})

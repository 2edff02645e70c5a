"""How often the optimiser and the scheduler step when gradients are accumulated."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Self

from drills import (
    Ask,
    Count,
    Decimal,
    Form,
    Lesson,
    Listing,
    Mistake,
    Quantities,
    Rng,
    Step,
    Whole,
    Working,
    also,
    at_most,
    require,
)
from templates.pytorch.listings import IMPORTED, CodeTemplate, run

_MOST_BATCHES = 5000
_RATE = Fraction(4, 5)


class StepCount(CodeTemplate):
    """Optimiser and scheduler steps with a DataLoader and gradient accumulation."""

    id = "code-step-count"
    answer = Whole(0)
    difficulty, marks, minutes = 2, 2, 3
    setup = f"""In this code, {IMPORTED} So << "are `StepLR` and" if period else "is" >> `DataLoader`. The
        data set `data` holds
        <<examples>> examples, `loss_on` gives a model's loss on a batch, and `opt` is its optimiser, with a learning
        rate of {float(_RATE)}. << this.listing >>"""
    asks = {
        "batches": Ask("the value of `len(loader)`", Whole(0)),
        "updates": Ask("the number of calls of `opt.step()` in the whole run", Whole(0)),
        "ticks": Ask("the number of calls of `sched.step()` in the loop, over the whole run", Whole(0)),
        "rate": Ask("the learning rate at the end", Decimal(0, _RATE, places=4)),
    }
    forms = (
        Form("updates", when=lambda t: not t.period, parts=("batches", "updates"), types=("nat", "mcq", "multi")),
        Form("scheduler", difficulty=3, marks=3, minutes=5, parts=("batches", "updates", "ticks", "rate")),
    )
    lesson = Lesson(
        """Count the batches in an epoch first, and then the times that the `if` passes. The batch index starts
        again in each epoch, so round within one epoch before you multiply. A scheduler counts its own calls,
        whatever the optimiser does, so look at how its line is indented.""",
        formula=r"""- $N$ examples in batches of $B$ make $m = \lceil N / B \rceil$ batches, or
        $\lfloor N / B \rfloor$ with `drop_last`.
        - Stepping every $k$ batches gives $\lfloor m / k \rfloor$ steps an epoch if the test is on `i + 1`, and
        $\lceil m / k \rceil$ if it is on `i`.
        - After $c$ calls, `StepLR` with period $s$ has multiplied the rate by $\gamma^{\lfloor c / s \rfloor}$.""",
        names=["iterations per epoch", "StepLR", "drop_last", "optimizer steps"],
        source="PyTorch documentation, DataLoader and StepLR",
    )

    examples: Annotated[Count, at_most(100_000), also("n", "samples")]
    """The size of the data set."""
    batch: Annotated[Count, at_most(10_000), also("b", "batch_size")]
    """The batch size."""
    epochs: Annotated[Count, at_most(100)]
    """The number of epochs."""
    every: Annotated[Count, at_most(100), also("accumulation", "accumulation_steps")]
    """The number of batches whose gradients are accumulated for one step."""
    drop_last: bool = False
    """Whether an epoch's last, smaller batch is dropped."""
    from_zero: bool = False
    """Whether the code tests i, not i + 1, and so steps on an epoch's first batch."""
    period: Annotated[Annotated[Count, at_most(10_000)] | None, also("step_size")] = None
    """The batches between a scheduler's halvings of the rate. With it, the final rate is asked."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        batch, epochs = rng.choice((8, 10, 12, 16, 20, 32)), rng.integer(2, 6)
        examples = 10 * rng.integer(batch * 7 // 10, 2 * batch)
        period = rng.choice((5, 8, 10, 12, 15, 20)) if form.id == "scheduler" else None
        choices = {"drop_last": rng.chance(0.5), "from_zero": rng.chance(0.5)}
        return cls(examples=examples, batch=batch, epochs=epochs, every=rng.integer(2, 5), period=period, **choices)

    def check(self) -> None:
        q = self.solve()
        require(
            q.batches * self.epochs <= _MOST_BATCHES, f"the run has more batches than the limit of {_MOST_BATCHES:,}"
        )
        require(q.batches >= self.every, "an epoch is too short to accumulate that many batches")
        require(not self.period or q.halvings <= 10, "the rate is halved more often than the limit of 10 times")

    def vet(self) -> None:
        q = self.solve()
        require(self.examples % self.batch and q.batches % self.every, "nothing is left over")
        require(not self.period or 2 <= q.halvings <= 6, "the rate hardly moves, or nearly vanishes")

    @property
    def sought(self) -> str:
        return "rate" if self.period else "updates"

    @property
    def listing(self) -> Listing:
        lines = [
            f"loader = DataLoader(data, batch_size={self.batch}{', drop_last=True' * self.drop_last})",
            f"sched = StepLR(opt, step_size={self.period}, gamma=0.5)",
            f"for epoch in range({self.epochs}):",
            "    for i, batch in enumerate(loader):",
            f"        (loss_on(batch) / {self.every}).backward()",
            f"        if {'i' if self.from_zero else '(i + 1)'} % {self.every} == 0:",
            "            opt.step()",
            "            opt.zero_grad()",
            "        sched.step()",
        ]
        return Listing("\n".join(line for line in lines if self.period or "sched" not in line))

    def solve(self) -> Working:
        q = self.working()
        q.batches = (self.examples + (0 if self.drop_last else self.batch - 1)) // self.batch
        q.each = (q.batches + (self.every - 1 if self.from_zero else 0)) // self.every
        q.updates = self.epochs * q.each
        if self.period:
            q.ticks = self.epochs * q.batches
            q.halvings = q.ticks // self.period
            q.rate = _RATE / 2**q.halvings
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield Step(
            """The loader << "drops" if drop_last else "keeps" >> a short last batch, so <<examples>> examples in
            batches of <<batch>> make <<batches>>.""",
            "batches",
        )
        yield Step(
            r"""`i` starts again from 0 in each epoch. The test first passes at
            `i = << 0 if from_zero else every - 1 >>`, and passes << each | counted("time") >> in an epoch. That makes
            $<<epochs>> \times <<each>> = <<updates>>$ << "update" if updates == 1 else "updates" >> in all.""",
            "updates",
        )
        if self.period:
            yield Step(
                r"`sched.step()` is outside the `if`, so it gets $<<epochs>> \times <<batches>> = <<ticks>>$ calls.",
                "ticks",
            )
            yield Step(
                r"""`StepLR` halves the rate once in every <<period>> calls, which is << halvings | counted("time") >>:
                $<<start>> / 2^<<halvings>> << rate | equals >>$.""",
                "rate",
                start=_RATE,
            )

    def witness(self) -> Quantities:
        import warnings

        import torch

        calls: list[None] = []
        weight = torch.zeros((), requires_grad=True)
        opt = torch.optim.SGD([weight], lr=float(_RATE))
        opt.register_step_post_hook(lambda *_: calls.append(None))
        tools = {"DataLoader": torch.utils.data.DataLoader, "StepLR": torch.optim.lr_scheduler.StepLR}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Detected call of `lr_scheduler.step")  # before the first update
            left = run(self.listing, data=range(self.examples), loss_on=lambda _: weight, opt=opt, **tools)
        found = {"batches": len(left["loader"]), "updates": len(calls)}
        return found | ({"ticks": left["sched"].last_epoch, "rate": opt.param_groups[0]["lr"]} if self.period else {})

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        last = "You << 'kept' if drop_last else 'dropped' >> the short last batch."
        yield Mistake("last-batch", last, self.varied(drop_last=not self.drop_last))
        edge = (
            "The test also passes at `i = 0`."
            if self.from_zero
            else "No step follows the batches left over in an epoch."
        )
        yield Mistake("left-over", edge, self.varied(from_zero=not self.from_zero))
        across = -(-self.epochs * q.batches // self.every) if self.from_zero else self.epochs * q.batches // self.every
        yield Mistake("across-epochs", "`i` starts again in each epoch.", self.varied(updates=across))
        yield Mistake("every-batch", "You counted an update for every batch.", self.varied(each=q.batches))
        if self.period:
            yield Mistake("with-updates", "`sched.step()` is outside the `if`.", self.varied(ticks=q.updates))
            yield Mistake("with-epochs", "`StepLR` counts its calls, not the epochs.", self.varied(ticks=self.epochs))
            yield Mistake(
                "part-period",
                "An unfinished period does not halve the rate.",
                self.varied(halvings=-(-q.ticks // self.period)),
            )

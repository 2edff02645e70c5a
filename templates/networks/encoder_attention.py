"""A decoder's attention over the states of an encoder."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from drills import (
    Array,
    Ask,
    Decimal,
    Exact,
    Form,
    Lesson,
    Matrix,
    Mistake,
    Phrase,
    Probability,
    Quantities,
    Rng,
    Row,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.activations import softmax, tanh
from solvers.exact.backpropagation import affine
from solvers.exact.reals import dot, shares, sqrt, total
from solvers.exact.spectra import transposed
from templates.common.whole_values import are_whole, decimal_unless
from templates.common.worked_vectors import Batch, draw_row
from templates.gradients.routes import Routed, array, require_modest

_LIMIT = at_most(100, entries=12)
Vector = Annotated[Row[Exact] | None, _LIMIT]
Weights = Annotated[Batch[Exact] | None, _LIMIT]

_NEEDS = {"dot": "s", "scaled": "s", "bilinear": "s w", "additive": "s w_s w_h v", "concat": "s w v"}
_RULES = {
    "dot": r"s^\top h_j",
    "scaled": r"s^\top h_j / \sqrt{<< s | length >>}",
    "bilinear": r"s^\top W h_j",
    "additive": r"v^\top \tanh(W_s s + W_h h_j<< ' + b' if b else '' >>)",
    "concat": r"v^\top \tanh(W [s; h_j]<< ' + b' if b else '' >>)",
}
_STATES = r"""A decoder attends to an encoder's states $h_j$, which are the rows of $$H = << h | matrix >>.$$"""
_SCORED = r"""The decoder's state is $s = << s | point >>$. All vectors act as columns. State $j$ has the score
    $e_j = RULE$. <% for name, rows in (("W", w), ("W_s", w_s), ("W_h", w_h)) if rows %>
    $$<<name>> = << rows | matrix >>$$ <% endfor %> <% if v %> Here $v = << v | point >>$<% if b %> and
    $b = << b | point >>$<% endif %>. <% endif %>"""


class EncoderAttention(Routed):
    """Dot-product, bilinear (Luong) or additive (Bahdanau) attention over encoder states, and the context vector."""

    id, topic = "encoder-attention", "networks"
    difficulty, marks, minutes = 2, 3, 6
    rule = "The context vector is the sum of the encoder's states, each times its attention weight."
    asks = {
        "e": array(
            "the list of the scores $e_j$",
            "<<this.scoring>> The scores are $e = << e | point >>$.",
            lambda t: decimal_unless(t.score in ("dot", "bilinear") and are_whole(t.h, t.s, t.w)),
        ),
        "alpha": Ask(
            kind=Array(Decimal(0, 1), nature="distribution"),
            question="What attention weight does each state get?",
            why=r"The softmax of the scores is $\alpha = << alpha | point >>$.",
        ),
        "context": array("the context vector", r"So $\sum_j \alpha_j h_j = << context | point >>$."),
    }
    parts = ("e", "alpha", "context")
    forms = (
        Form("additive", when=lambda t: t.v, difficulty=3, minutes=8, types=("nat", "multi")),
        Form("bilinear", {"score": "bilinear"}, types=("nat", "multi")),
        Form("dot", types=("nat", "multi")),
    )
    lesson = Lesson(
        """At each step a decoder scores every encoder state against its own state. A softmax turns the scores into
        weights, and the context vector is the weighted mean of the encoder's states. The kinds of attention differ
        only in the score.""",
        formula=r"""For decoder state $s$, encoder state $h_j$ has the score $e_j$:

        - dot product, $s^\top h_j$; bilinear, $s^\top W h_j$;
        - additive, $v^\top \tanh(W_s s + W_h h_j)$.

        Then $\alpha_j = \exp(e_j) / \sum_i \exp(e_i)$, and the context is $\sum_j \alpha_j h_j$.""",
        conventions=[
            """Bahdanau scores with the decoder's previous state, and Luong with its current one. Give the one that
            your course uses as `s`."""
        ],
        names=["seq2seq attention", "alignment scores", "multiplicative attention", "encoder-decoder"],
        source="Luong et al. (2015), Effective Approaches to Attention-based Neural Machine Translation",
    )

    h: Annotated[Matrix[Exact], _LIMIT, also("encoder_states", "H")]
    """The encoder's states, one row each, as in `1,2;3,4`."""
    s: Annotated[Vector, also("decoder_state", "query")] = None
    """The decoder's state."""
    score: Literal["dot", "scaled", "bilinear", "additive", "concat"] = "dot"
    """s.h; s.h / sqrt(d); s W h; v.tanh(W_s s + W_h h + b); or v.tanh(W [s; h] + b)."""
    w: Weights = None
    """The matrix of the bilinear or concat score."""
    w_s: Weights = None
    """The additive score's matrix for the decoder's state."""
    w_h: Weights = None
    """Its matrix for an encoder's state."""
    v: Annotated[Vector, also("v_a")] = None
    """The output vector of the additive or concat score."""
    b: Vector = None
    """Their bias."""
    scores: Annotated[Vector, also("e")] = None
    """In place of s: each state's score, before the softmax."""
    weights: Annotated[Row[Probability] | None, also("alpha")] = None
    """In place of s: each state's attention weight."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        def rows(count: int, pool: Sequence[int] = (-1, 0, 1, 1)) -> tuple[tuple[Fraction, ...], ...]:
            return tuple(draw_row(rng, pool, 2) for _ in range(count))

        givens: dict[str, Any] = {"score": form.id, "s": draw_row(rng, (-1, 1, 2), 2)}
        if form.id == "additive":
            givens |= {"w_s": rows(2), "w_h": rows(2), "v": draw_row(rng, (-1, 1, 2), 2)}
        givens["w"] = rows(2) if form.id == "bilinear" else None
        return cls(**givens, h=rows(2 if form.id == "additive" else 3, range(-1, 4)))

    def check(self) -> None:
        require(sum(map(bool, (self.s, self.scores, self.weights))) == 1, "give one of s, scores and weights")
        require(len(self.scores or self.weights or self.h) == len(self.h), "each row of h needs one score or weight")
        require(not self.weights or abs(total(self.weights) - 1) <= Fraction(1, 50), "the weights must sum to 1")
        needed = _NEEDS[self.score].split() if self.s else []
        given = {name for name in ("s", "w", "w_s", "w_h", "v") if getattr(self, name)}
        require(given == {*needed}, f"score={self.score} takes {', '.join(needed) or 'no matrices without s'}")
        require(not self.b or len(self.b) == len(self.v or ()), "b needs one entry for each of v")
        query, state, inner = len(self.s or ()), len(self.h[0]), len(self.v or ())
        require(not self.s or self.w or self.v or query == state, "s needs as many entries as a row of h")
        shapes = {
            "w": (inner, query + state) if inner else (query, state),
            "w_s": (inner, query),
            "w_h": (inner, state),
        }
        for name, (height, width) in shapes.items():
            rows = getattr(self, name)
            require(not rows or (len(rows), len(rows[0])) == (height, width), f"{name} must be {height} by {width}")
        require_modest(self.solve())

    def vet(self) -> None:
        q = self.solve()
        require(min(q.alpha) >= 0.03 and len({*q.e}) == len(self.h), "a weight is tiny, or two scores tie")
        require(max(q.alpha) - min(q.alpha) >= 0.15, "the weights are nearly equal")
        identity = (Fraction(1), Fraction()), (Fraction(), Fraction(1))
        require(identity not in (self.w, self.w_s, self.w_h), "a matrix changes nothing")

    @property
    def setup(self) -> str:
        if self.weights:
            return _STATES + " Their attention weights are $<<weights>>$."
        scored = _SCORED.replace("RULE", _RULES[self.score]) if self.s else "Their scores are $<<scores>>$."
        return f"{_STATES} {scored} A softmax turns the scores into weights."

    @property
    def route(self) -> Sequence[str]:
        return "e", "alpha", "context"

    @property
    def scoring(self) -> Phrase:
        """What lies between the givens and the scores."""
        if self.v:
            text = r"With a row for each state, the $\tanh$ receives $<< rows | matrix >>$."
            return Phrase(text, rows=[*map(self.received, self.h)])
        if self.w:
            text = r"With a row for each state, $W h_j$ is $<< rows | matrix >>$. Take each row's dot product with $s$."
            return Phrase(text, rows=[affine(self.w, state, None) for state in self.h])
        return Phrase("Take the dot product of $s$ with each row of $H$.")

    def received(self, state: Sequence[Fraction]) -> Sequence[Fraction]:
        joined = self.w or [(*a, *b) for a, b in zip(self.w_s or (), self.w_h or (), strict=True)]
        return affine(joined, (*(self.s or ()), *state), self.b)

    def scored(self, state: Sequence[Fraction], squashed: bool = True) -> Fraction:
        s = self.s or ()
        if self.v:
            return dot(self.v, [tanh(z) if squashed else z for z in self.received(state)])
        if self.w:
            return dot(s, affine(self.w, state, None))
        return dot(s, state) / sqrt(len(s)) if self.score == "scaled" else dot(s, state)

    def solve(self) -> Working:
        q = self.working()
        if self.s:
            q.e = [self.scored(state) for state in self.h]
        if not self.weights:
            q.alpha = softmax(self.scores or q.e)
        q.context = [dot(self.weights or q.alpha, column) for column in transposed(self.h)]
        return q

    def witness(self) -> Quantities:
        import torch
        from torch.nn import functional

        from solvers.witness.numerics import tensor
        from solvers.witness.set_layers import linear

        h, found = tensor(self.h), {}
        if self.s:
            s = tensor([self.s] * len(h))
            if self.score == "concat":
                found["e"] = linear(self.w, self.b)(torch.cat([s, h], 1)).tanh() @ tensor(self.v)
            elif self.score == "additive":
                found["e"] = (linear(self.w_s, self.b)(s) + linear(self.w_h)(h)).tanh() @ tensor(self.v)
            else:
                w = tensor(self.w) if self.w else torch.eye(len(self.s), dtype=h.dtype)
                found["e"] = functional.bilinear(s, h, w[None])[:, 0] / len(self.s) ** (0.5 * (self.score == "scaled"))
        if not self.weights:
            found["alpha"] = (found["e"] if self.s else tensor(self.scores)).softmax(0)
        return found | {"context": (tensor(self.weights) if self.weights else found["alpha"]) @ h}

    def mistakes(self) -> Iterator[Mistake]:
        scores = self.solve().e if self.s else self.scores
        if scores:
            yield Mistake("no-softmax", "You used the scores as the weights.", self.varied(alpha=scores))
            even = [Fraction(1, len(scores))] * len(scores)
            yield Mistake("even", "You gave every state the same weight.", self.varied(alpha=even))
        if scores and total(scores):
            yield Mistake(
                "no-exp", "You normalised the scores without exponentiating.", self.varied(alpha=shares(scores))
            )
        if self.v:
            yield Mistake(
                "no-tanh", r"You left out the $\tanh$.", self.varied(e=[self.scored(h, False) for h in self.h])
            )
        elif self.w and len(self.w) == len(self.w[0]):
            yield Mistake("transposed", r"You used $W^\top$ in place of $W$.", self.varied(w=transposed(self.w)))

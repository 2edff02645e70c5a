"""Beam search, against greedy decoding and the best sequence of all."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import exp as float_exp
from typing import Annotated, Any, Literal, Self

from drills import (
    Array,
    Ask,
    Choice,
    Claim,
    Count,
    Decimal,
    Form,
    Lesson,
    Mistake,
    NonNegative,
    Phrase,
    Quantities,
    Rng,
    Step,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.beams import Path, best_first
from solvers.exact.reals import either, exp, log, total
from templates.common.paired_claims import paired
from templates.language_models.prefix_trees import USUAL_ENDS, ScoredPrefixes, spelt
from templates.language_models.tree_draws import draw_givens

_FOUND = "the sequence that beam search returns"


def _score(template: "BeamSearch") -> Decimal:
    return Decimal(high=0) if template.logs else Decimal(0, 1)


def _sequences(template: "BeamSearch") -> Choice:
    return Choice([spelt(path) for path in template.complete[:12]])


class BeamSearch(ScoredPrefixes):
    """What beam search returns from a tree or a table of next tokens."""

    id = "beam-search"
    answer = Decimal()
    difficulty, marks, minutes = 2, 2, 5
    setup = r"""
        <% if tree %> Each edge of the figure gives a language model's <<this.measure>> of a token, given the tokens
        above it. Ignore tokens that are not shown. <% else %> A language model looks only at the last token. Each row
        gives its <<this.measure>> of each next token. << this.table >> <% endif %>
        A sequence is finished <% if this.end_tokens %> at << this.end_tokens | join(" or ") >>, or <% endif %> after
        << this.prefixes.depth | counted("token") >>. Beam search with width <<width>> ranks sequences by their
        <<this.measure>>. <% if this.end_tokens %><% if finished == "stay" %> A finished sequence stays in the beam, and
        competes with longer ones. <% else %> A finished sequence that enters the beam is set aside, and later steps
        << "keep one sequence fewer" if finished == "shrink" else "still keep up to " ~ width | counted("new one") >>.
        <% endif %> The search stops when no unfinished sequence is left. <% endif %>
        It returns the finished sequence with the highest
        <% if length_penalty %> normalised score: its natural log-probability divided by
        $n<% if length_penalty != 1 %>^{<<length_penalty>>}<% endif %>$, where $n$ counts its tokens
        <%- if this.end_tokens %>, << this.end_tokens | join(" or ") >> included<% endif %>.
        <% else %> <<this.measure>>. <% endif %> <% if this.has_ties %> Ties go by alphabetical order. <% endif %>
    """
    asks = {
        "greedy": Ask("the <<this.measure>> of the sequence that greedy decoding gives", _score),
        "greedy_sequence": Ask(kind=_sequences, question="Which sequence does greedy decoding give?"),
        **{
            f"beam_{step}": Ask(
                kind=lambda t: Array(_score(t)),
                question=f"What is the <<this.measure>> of each sequence kept at step {step}, highest first?",
            )
            for step in range(1, 9)
        },
        "sequence": Ask(kind=_sequences, question="Which sequence does beam search return?"),
        "score": Ask(f"the <<this.measure>> of {_FOUND}", _score),
        "probability": Ask(kind=Decimal(0, 1), question=f"What is the probability of {_FOUND}?"),
        "log_probability": Ask(kind=Decimal(high=0), question=f"What is the natural log-probability of {_FOUND}?"),
        "normalised": Ask(f"the normalised score of {_FOUND}", Decimal(high=0)),
        "best": Ask(
            "the highest <<this.measure>> of any finished sequence",
            _score,
            why="Of all the finished sequences, <<best_sequence>> is highest, with $<< best | approx >>$.",
        ),
    }
    forms = (
        Form("end-tokens", when=lambda t: t.length_penalty, difficulty=3, parts=("beam_2", "score", "normalised")),
        Form("table", when=lambda t: t.transitions, parts=("greedy", "beam_2", "score")),
        Form("tree", parts=("greedy", "beam_2", "score")),
    )
    lesson = Lesson(
        """Greedy decoding takes the best token each time, and can miss a sequence that starts less well. Beam search
        keeps several prefixes, ranked by their whole probability so far. It can still miss the best one. Every token
        lowers a probability, so scores are often normalised by length.""",
        formula=r"""At each step, extend every kept prefix by every token, and keep the best $k$ of them all, for the
        width $k$. Probabilities multiply, and log-probabilities add. With a length penalty $\alpha$, a finished
        sequence of $n$ tokens and probability $P$ scores
        $(\ln P) / n^\alpha$.""",
        conventions=[
            """By default a finished sequence stays in the beam and competes. Others set it aside (`finished=aside`), or
            also narrow the beam (`finished=shrink`).""",
            """We normalise only with `length_penalty`, and only for the final choice. The end token counts towards the
            length.""",
        ],
        names=["greedy decoding", "beam width", "length normalisation", "sequence decoding"],
        source="Zhang, Lipton, Li and Smola, Dive into Deep Learning, Beam Search",
    )

    width: Annotated[Count, also("k", "beam_width", "beam_size", "num_beams")] = 2
    """How many sequences the beam holds. 1 is greedy decoding."""
    length_penalty: Annotated[NonNegative, at_most(5), also("alpha")] = Fraction()
    """The power of its length by which a finished sequence's log-probability is divided, for the final choice."""
    finished: Literal["stay", "aside", "shrink"] = "stay"
    """A finished sequence stays in the beam, is set aside, or is set aside and narrows the beam by one."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        return cls(**draw_givens(rng, form.id))

    def check(self) -> None:
        super().check()
        require(won := self.winner(self.width), "the beam keeps a prefix that is not finished and has no next token")
        require(won == self.winner(self.width, backwards=True), "a tie decides the result")

    def vet(self) -> None:
        won = self.winner(self.width)
        rival = self.varied(length_penalty=Fraction()).winner(self.width) if self.length_penalty else self.winner(1)
        require(won != rival, "a simpler method gives the same sequence")
        require(not self.has_ties, "there is a tie")
        done = self.prefixes.search(self.width, self.finished)[1]
        first, second, *_ = sorted((self.prefixes.merit(path, self.length_penalty) for path in done), reverse=True)
        require(first - second > 0.01, "the best two are close")

    @property
    def sought(self) -> str:
        return "normalised" if self.length_penalty else "score"

    @property
    def has_ties(self) -> bool:
        """That change what is kept."""
        runs = (
            [self.prefixes.search(w, self.finished, backwards=b)[0] for b in (False, True)] for w in (1, self.width)
        )
        return any([*map(set, one)] != [*map(set, other)] for one, other in runs)

    def winner(self, width: int, key: Callable[[Path], Fraction] | None = None, *, backwards: bool = False) -> Path:
        """Empty if the search breaks off."""
        tree = self.prefixes
        done = tree.search(width, self.finished, key, backwards=backwards)[1]
        order = best_first(done, key or (lambda path: tree.merit(path, self.length_penalty)), backwards=backwards)
        return order[0] if order else ()

    def solve(self) -> Working:
        q, tree, greedy, complete = self.working(), self.prefixes, self.winner(1), self.complete
        if greedy:
            q.greedy, q.greedy_sequence = tree.score(greedy), spelt(greedy) if complete[1:] else None
        for step, beam in enumerate(tree.search(self.width, self.finished)[0], 1):
            q[f"beam_{step}"] = [tree.score(path) for path in beam]
        q.path = self.winner(self.width)
        require(q.path, "the search breaks off")
        path = q.path
        q.sequence = spelt(path) if complete[1:] else None
        q.score = tree.score(path)
        q.probability = exp(q.score) if self.logs else q.score
        q.log_probability = q.score if self.logs else either(log(q.score), total(map(log, tree.along(path))))
        if power := self.length_penalty:
            q.normalised = q.log_probability / (len(path) if power == 1 else exp(power * log(len(path))))
        q.best, q.best_sequence = tree.score(complete[0]), spelt(complete[0])
        q.finds_best = tree.score(path) == tree.score(complete[0])
        q.starts_greedily = path[0] == best_first(tree.children[()], tree.score)[0][0]
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        tree = self.prefixes

        def listed(paths: list[Path], value: Callable[[Path], Any]) -> list[Phrase]:
            return [Phrase("<<s>> ($<< v | approx >>$)", s=spelt(path), v=value(path)) for path in paths]

        yield f"A sequence's <<this.measure>> is the {'sum' if self.logs else 'product'} of those of its tokens."
        if "greedy" in q:
            text = "Greedy decoding takes the best token each time, and gives <<found>>."
            yield Step(text, ("greedy", "greedy_sequence"), found=listed([self.winner(1)], tree.score))
        beams, done = tree.search(self.width, self.finished)
        for step, beam in enumerate(beams, 1):
            yield Step("Step <<n>> keeps << kept | listed >>.", f"beam_{step}", n=step, kept=listed(beam, tree.score))
        if self.length_penalty:
            merits = listed(done, lambda path: tree.merit(path, self.length_penalty))
            yield Step("The normalised scores of the finished sequences are << merits | listed >>.", merits=merits)
        text = """It returns <<won>>, with the <<this.measure>> $<< score | approx >>$<% if length_penalty %> and the
            normalised score $<< normalised | approx >>$<% endif %>."""
        yield Step(text, ("sequence", "score", self.sought), won=spelt(q.path))

    def witness(self) -> Quantities:
        from solvers.witness.beam_paths import Elimination, chain_edges

        ends, edges = {self.end} if self.end else USUAL_ENDS, {b.path: Fraction(b.printed) for b in self.tree or ()}
        if self.transitions:
            names = self.tokens or [f"w{n + 1}" for n in range(len(self.transitions[0]))]
            edges = chain_edges(self.transitions, names, self.max_length or 1, ends)
        paths, power = Elimination(edges, ends), float(self.length_penalty)
        (beams, won), (_, greedy) = paths.run(self.width, self.finished, power), paths.run(1, "stay")
        assert won
        best = min(paths.complete, key=paths.standing)
        found: dict[str, Any] = {f"beam_{step}": beam for step, beam in enumerate(beams, 1)}
        found |= {"score": paths.shown(won), "log_probability": paths.sums[won], "best": paths.shown(best)}
        found |= {
            "probability": float_exp(paths.sums[won]),
            "finds_best": paths.standing(won)[0] == paths.standing(best)[0],
        }
        found["starts_greedily"] = won[:1] == min((path for path in paths.sums if not path[1:]), key=paths.standing)
        found |= {"normalised": paths.sums[won] / len(won) ** power} if power else {}
        texts = {"sequence": won, "greedy_sequence": greedy} if len(paths.complete) > 1 else {}
        found |= {name: f"`{' '.join(path)}`" for name, path in texts.items() if path}
        return found | ({"greedy": paths.shown(greedy)} if greedy else {})

    def claims(self) -> Iterator[Claim]:
        opening, why = "The sequence that beam search returns", "The most probable is <<best_sequence>>."
        yield paired(
            "finds_best",
            opening,
            "is the most probable finished one",
            "is less probable than another finished one",
            why,
        )
        holds, fails = "begins with the likeliest first token", "does not begin with the likeliest first token"
        yield paired("starts_greedily", opening, holds, fails, "Compare it with the best of step 1.")

    def mistakes(self) -> Iterator[Mistake]:
        tree, varied, q = self.prefixes, self.varied, self.solve()
        yield Mistake("greedy", "You took the best token at each step.", varied(width=1), ("sequence", self.sought))
        local = varied(path=self.winner(self.width, lambda path: tree.edges[path]))
        yield Mistake("last-token", "You ranked sequences by their last token alone.", local)
        yield Mistake("last-edge", "You gave the last token's value alone.", {"score": tree.edges[q.path]})
        if greedy := self.winner(1):
            yield Mistake("greedy-edge", "You gave the last token's value alone.", {"greedy": tree.edges[greedy]})
            yield Mistake("greedy-is-best", "You took greedy decoding to find the best.", {"greedy": q.best})
            yield Mistake("best-is-greedy", "You took the best token at each step.", {"best": q.greedy})
        if self.length_penalty:
            plain = varied(path=varied(length_penalty=Fraction()).winner(self.width))
            yield Mistake("unnormalised-choice", "You chose the sequence before dividing by the lengths.", plain)
            yield Mistake("undivided", "You did not divide by the length.", {"normalised": q.log_probability})
        else:
            yield Mistake(
                "exhaustive", "You searched every sequence, not just the beam.", varied(path=self.complete[0])
            )

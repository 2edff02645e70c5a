"""How alike two vectors are."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from drills import (
    Array,
    Ask,
    Claim,
    Decimal,
    Exact,
    Form,
    Lesson,
    Mistake,
    Quantities,
    Rng,
    Row,
    Step,
    Template,
    Whole,
    Working,
    at_most,
    require,
)
from solvers.exact.proximity import distance
from solvers.exact.reals import PI, dot, ratio, sqrt, total
from templates.common.paired_claims import paired
from templates.common.whole_values import are_whole, decimal_unless

Vector = Annotated[Row[Exact], at_most(10_000)]

_SIZE, _SHARE = Decimal(low=0), Decimal(0, 1)


def _arccos(cosine: Fraction) -> Fraction:
    """In degrees. A cosine worked from rounded lengths may lie just beyond 1."""
    return Fraction(round(math.degrees(math.atan2(math.sqrt(max(float(1 - cosine**2), 0.0)), cosine)), 12))


def _of_entries(t: Any) -> Decimal:
    return decimal_unless(are_whole(t.u, t.v, t.minus, t.plus))


class CosineSimilarity(Template):
    """Cosine similarity and distances of vectors, word analogies, and Jaccard and matching coefficients."""

    id, topic = "cosine-similarity", "nlp"
    answer = Decimal(-1, 1)
    setup = r"""
        <% if minus %> Four words have the embeddings $a = (<<minus>>)$, $b = (<<u>>)$, $c = (<<plus>>)$ and
        $v = (<<v>>)$. To complete "$a$ is to $b$ as $c$ is to what?", the parallelogram method forms a vector $u$ from
        the first three, as they stand, and compares it with $v$.
        <% else %> Two << "items have the binary features" if this.is_binary else "words have the embeddings" >>
        $u = (<<u>>)$ and $v = (<<v>>)$. <% endif %>
    """
    asks = {
        "query": Ask(kind=lambda t: Array(_of_entries(t)), question="What is $u$?"),
        "dot_product": Ask(r"$u \cdot v$", _of_entries),
        "norm_u": Ask(r"$\lVert u \rVert_2$", _SIZE),
        "norm_v": Ask(r"$\lVert v \rVert_2$", _SIZE),
        "cosine": Ask("the cosine similarity of $u$ and $v$"),
        "angle": Ask("the angle between $u$ and $v$, in degrees", Decimal(0, 180)),
        "radians": Ask("the angle between $u$ and $v$, in radians", _SIZE),
        "euclidean": Ask("the Euclidean distance from $u$ to $v$", _SIZE, why="The differences are $<<gaps>>$."),
        "manhattan": Ask("the Manhattan distance from $u$ to $v$", _SIZE, why="The differences are $<<gaps>>$."),
        "mismatches": Ask("the number of features in which $u$ and $v$ differ", lambda t: Whole(0, len(t.u))),
        "jaccard": Ask("the Jaccard similarity of $u$ and $v$", _SHARE),
        "smc": Ask("the simple matching coefficient of $u$ and $v$", _SHARE),
    }
    forms = (
        Form("analogy", when=lambda t: t.minus, difficulty=2, minutes=3, parts=("query", "dot_product", "cosine")),
        Form("cosine", {"find": "cosine"}, parts=("dot_product", "norm_u", "norm_v", "cosine")),
        Form("binary", when=lambda t: t.is_binary, parts=("mismatches", "jaccard", "smc")),
    )
    lesson = Lesson(
        """The cosine compares the directions of two vectors and ignores their lengths, so a frequent word and a rare
        one can still be alike. For binary features, Jaccard ignores what both items lack, while simple matching counts
        that as agreement.""",
        formula=r"""- The cosine is $u \cdot v / (\lVert u \rVert_2 \lVert v \rVert_2)$.
        - For “$a$ is to $b$ as $c$ is to what?”, use $u = b - a + c$.
        - Of $n$ binary features, let $s$ be 1 in both and $m$ differ. Jaccard is $s / (s + m)$, and simple matching is
          $1 - m / n$.""",
        conventions=[
            "We give similarities. SciPy's `cosine` and `jaccard` give distances, which are 1 less the similarity.",
            "In an analogy we use the vectors as they stand. Some libraries first scale each to length 1.",
        ],
        names=["dot product", "parallelogram method", "SMC", "Euclidean distance", "embedding similarity"],
        source="Zhang, Lipton, Li and Smola, Dive into Deep Learning, Word Similarity and Analogy",
    )

    u: Vector
    """The first vector, as in 1,2,0. In an analogy it is king, of king - man + woman."""
    v: Vector
    """The vector that it is compared with."""
    minus: Vector | None = None
    """In an analogy, the vector taken from u."""
    plus: Vector | None = None
    """In an analogy, the vector added to u."""
    find: Literal["cosine", "angle", "euclidean", "jaccard", "smc"] = "cosine"
    """What is asked. The angle is in degrees, and also gives radians. The last two need vectors of 0 and 1."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        names = ("u", "v", "minus", "plus")[: 4 if form.id == "analogy" else 2]
        size, low, high = (rng.integer(7, 12), 0, 1) if form.id == "binary" else (rng.integer(3, 4), -2, 5)
        givens: dict[str, Any] = {name: [rng.integer(low, high) for _ in range(size)] for name in names}
        return cls(find=rng.choice(("jaccard", "smc")) if form.id == "binary" else "cosine", **givens)

    def vet(self) -> None:
        require(0.05 < abs(self.solve().cosine or 0) < 0.99, "the vectors are nearly parallel or orthogonal")

    def check(self) -> None:
        require(bool(self.minus) == bool(self.plus), "minus and plus go together")
        require(len({len(each) for each in (self.u, self.v, self.minus, self.plus) if each}) == 1, "the lengths differ")
        require(
            self.is_binary or self.find in ("cosine", "angle", "euclidean"), f"{self.find} needs two vectors of 0 and 1"
        )

    @property
    def sought(self) -> str:
        return self.find

    @property
    def is_binary(self) -> bool:
        return not self.minus and {*self.u, *self.v} <= {0, 1}

    def solve(self) -> Working:
        q, u, v = self.working(), self.u, self.v
        if self.minus and self.plus:
            q.query = [b - a + c for a, b, c in zip(self.minus, u, self.plus, strict=True)]
            u = q.query
        q.dot_product, q.norm_u, q.norm_v = dot(u, v), sqrt(dot(u, u)), sqrt(dot(v, v))
        q.cosine = ratio(q.dot_product, q.norm_u * q.norm_v)
        q.gaps = [abs(a - b) for a, b in zip(u, v, strict=True)]
        q.euclidean, q.manhattan, q.chebyshev = distance(u, v), total(q.gaps), max(q.gaps)
        q.extended_jaccard = ratio(q.dot_product, dot(u, u) + dot(v, v) - q.dot_product)
        if q.cosine is not None:
            q.cosine_distance, q.scale_free = 1 - q.cosine, True
            q.degrees = Fraction(math.degrees(math.atan2(sqrt(dot(u, u) * dot(v, v) - dot(u, v) ** 2), dot(u, v))))
        if self.find == "angle":
            q.angle = None if q.cosine is None else _arccos(q.cosine)
            q.radians = None if q.angle is None else q.angle * PI / 180
        if self.is_binary:
            q.mismatches = q.manhattan
            q.jaccard, q.smc = ratio(q.dot_product, q.dot_product + q.mismatches), 1 - q.mismatches / len(u)
            q.dice, q.zeros_count = ratio(2 * q.dot_product, 2 * q.dot_product + q.mismatches), u != v
        require(q[self.find] is not None, "it is not defined for a vector of zeros")
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        if self.minus:
            yield Step("The offset from $a$ to $b$ is added to $c$: $u = b - a + c = (<<query>>)$.", "query")
        left = q.query if self.minus else self.u
        yield Step(r"$u \cdot v = << dot(left, v) >> = <<dot_product>>$.", "dot_product", left=left)
        if self.find == "euclidean":
            yield "The differences are $<<gaps>>$, and the root of their summed squares is $<< euclidean | approx >>$."
        elif self.find in ("cosine", "angle"):
            yield Step(
                r"$\lVert u \rVert_2 = \sqrt{<<square>>} << norm_u | equals >>$.", "norm_u", square=dot(left, left)
            )
            yield Step(
                r"$\lVert v \rVert_2 = \sqrt{<<square>>} << norm_v | equals >>$.", "norm_v", square=dot(self.v, self.v)
            )
            text = r"The cosine is $<<dot_product>> / (<<norm_u>> \times <<norm_v>>) << cosine | equals >>$."
            yield Step(text, "cosine")
            if self.find == "angle":
                text = "Its inverse cosine is $<< angle | approx >>$ degrees, or $<< radians | approx >>$ radians."
                yield Step(text, ("angle", "radians"))
        else:
            yield Step(
                "So both have a 1 in <<dot_product>> of the features. They differ in <<mismatches>>.", "mismatches"
            )
            if q.jaccard is not None:
                text = """Jaccard ignores shared zeros:
                    $<<dot_product>> / << dot_product + mismatches >> << jaccard | equals >>$."""
                yield Step(text, "jaccard")
            yield Step(
                "Simple matching counts them: $1 - <<mismatches>> / << u | length >> << smc | equals >>$.", "smc"
            )

    def witness(self) -> Quantities:
        from torch import dist
        from torch.nn.functional import cosine_similarity

        from solvers.witness.numerics import tensor

        query = (
            [b + c - a for a, b, c in zip(self.minus, self.u, self.plus or (), strict=True)] if self.minus else self.u
        )
        u, v = tensor(query), tensor(self.v)
        found: dict[str, Any] = {"dot_product": u @ v, "norm_u": u.norm(), "norm_v": v.norm()}
        found |= {"euclidean": dist(u, v), "manhattan": dist(u, v, 1)} | ({"query": u} if self.minus else {})
        if u.any() and v.any():
            found["cosine"] = cosine_similarity(u, v, 0, 1e-100)
            found["scale_free"] = abs(cosine_similarity(u, 2 * v, 0, 1e-100) - found["cosine"]) < 1e-9
            if self.find == "angle":  # from the diagonals of the rhombus on the two unit vectors
                found["radians"] = 2 * dist(u / u.norm(), v / v.norm()).atan2(dist(u / u.norm(), -v / v.norm()))
                found["angle"] = found["radians"].rad2deg()
        if not self.minus and all(entry in (0, 1) for entry in self.u + self.v):
            first, second = ({at for at, entry in enumerate(each) if entry} for each in (self.u, self.v))
            agreed = [a == b for a, b in zip(self.u, self.v, strict=True)]
            found |= {"mismatches": len(first ^ second), "smc": sum(agreed) / len(agreed)}
            found["zeros_count"] = sum([*agreed, True]) / (len(agreed) + 1) > found["smc"]
            found |= {"jaccard": len(first & second) / len(first | second)} if first | second else {}
        return found

    def claims(self) -> Iterator[Claim]:
        if self.is_binary:
            opening = "One more feature that is 0 in both would"
            why = "Simple matching counts a shared zero as agreement."
            yield paired(
                "zeros_count",
                opening,
                "raise the simple matching coefficient",
                "preserve the simple matching coefficient",
                why,
            )
        if self.solve().cosine:
            why = "The dot product and the length of $v$ would both double."
            yield paired(
                "scale_free",
                "Doubling $v$ would",
                "preserve the cosine similarity",
                "double the cosine similarity",
                why,
            )

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        squared = {"cosine": ratio(q.dot_product, (q.norm_u * q.norm_v) ** 2), "euclidean": q.euclidean**2}
        yield Mistake("no-root", "You left out the square root.", squared)
        yield Mistake("added", "You added the lengths.", {"cosine": ratio(q.dot_product, q.norm_u + q.norm_v)})
        distances = {name: 1 - q[name] for name in ("cosine", "jaccard", "smc") if name in q and q[name] is not None}
        yield Mistake("distance", "You gave 1 minus the similarity.", distances)
        if self.find == "angle":
            yield Mistake("units", "You mixed up degrees and radians.", {"angle": q.radians, "radians": q.angle})
        if self.minus:
            yield Mistake("reversed", "You formed $a - b + c$.", self.varied(u=self.minus, minus=self.u))
        if self.is_binary:
            yield Mistake(
                "zeros", "You mixed up which measure counts shared zeros.", {"jaccard": q.smc, "smc": q.jaccard}
            )
            ones = q.dot_product / len(self.u)
            yield Mistake("ones", "You divided the shared ones by all the features.", {"jaccard": ones, "smc": ones})

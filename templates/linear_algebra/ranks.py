"""Rank, nullity, determinant and the solutions of a linear system."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import prod
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from drills import (
    Ask,
    Choice,
    Claim,
    Decimal,
    Exact,
    Form,
    Lesson,
    Matrix,
    Mistake,
    Quantities,
    Rng,
    Row,
    Whole,
    Working,
    also,
    at_most,
    only_root,
    require,
)
from solvers.exact import row_reduction as exact
from solvers.exact.reals import dot, ratio, sqrt, total
from solvers.exact.spectra import Rows, applied, diagonal, product, transposed
from templates.common.kinds import NO_MSQ
from templates.common.paired_claims import paired
from templates.common.sources_classical import mml
from templates.common.whole_values import are_whole, decimal_unless
from templates.common.worked_vectors import draw_row, require_short
from templates.gradients.routes import Routed, array, require_modest

Entry = Annotated[Annotated[Exact, at_most(1000)] | Literal["k"], Field(union_mode="left_to_right")]

_COUNTS = ("None", "Exactly one", "Exactly two", "Infinitely many")
_FARTHEST = 10**4


def _put(rows: Sequence[Sequence[Fraction | str]], k: int) -> Rows:
    return tuple(tuple(Fraction(k) if isinstance(entry, str) else entry for entry in row) for row in rows)


def _of_entries(t: Any) -> Decimal:
    return decimal_unless(are_whole(t.a))


class RankNullity(Routed):
    """Rank, nullity and determinant; the solutions of a system; the entry that makes a matrix singular."""

    id, topic = "rank-nullity", "linear-algebra"
    difficulty, marks, minutes = 2, 2, 4
    setup = r"""Let $$A = << a | matrix >> <% if b %>, \quad b = << b | matrix >> <% endif %>.$$"""
    rule = """<% if this.unknowns %> A square matrix is singular where its determinant is 0, and the determinant is
        linear in any one entry. <% elif find == "determinant" and not b %> Expand along a row, with alternating signs.
        <% else %> Row operations change neither the rank nor the solutions of a system. <% endif %>"""
    asks = {
        "rref": array("the reduced row echelon form of $A$", "$A$ reduces to $<< rref | matrix >>$."),
        "rank": Ask("the rank of $A$", Whole(0), why="The rank is the number of pivots, <<rank>>."),
        "nullity": Ask(
            "the dimension of the null space of $A$",
            Whole(0),
            why="The nullity is the number of columns less the rank: $<< a[0] | length >> - <<rank>> = <<nullity>>$.",
        ),
        "left_nullity": Ask(
            r"the dimension of the null space of $A^\top$",
            Whole(0),
            why="It is the number of rows less the rank: $<< a | length >> - <<rank>> = <<left_nullity>>$.",
        ),
        "null_vector": array(
            """the vector $x$ with $A x = 0$ <% if scale == "unit" %> and length 1 whose first non-zero entry is
            positive<% else %> whose << scale or "last" >> non-zero entry is 1<% endif %>""",
            """Set the free variable to 1 and read the others from the reduced form. Scaled as asked,
            $x = << null_vector | point >>$.""",
        ),
        "determinant": Ask(
            r"$\det A$",
            _of_entries,
            why=r"""The first row's entries times their cofactors give
            $\det A = << dot(a[0], this.cofactors) >> = <<determinant>>$.""",
        ),
        "inverse": array("$A^{-1}$", r"Reducing $[A \mid I]$ gives $<< inverse | matrix >>$."),
        "augmented_rank": Ask(r"the rank of $[A \mid b]$", Whole(0), why=r"$[A \mid b]$ has rank <<augmented_rank>>."),
        "solutions": Ask(
            kind=Choice(_COUNTS),
            question="How many solutions has $A x = b$?",
            why="There are none if $b$ raises the rank; otherwise one, or infinitely many if a column has no pivot.",
        ),
        "solution": array("the solution of $A x = b$", r"Reducing $[A \mid b]$ gives $x = << solution | point >>$."),
        "first": Ask("$x_1$ in the solution of $A x = b$", why="So $x_1 << first | equals >>$."),
        "cofactor": Ask(
            r"the coefficient of $k$ in $\det A$", _of_entries, why=r"The cofactor of the entry $k$ is $<<cofactor>>$."
        ),
        "singular_at": Ask(
            question="For which $k$ is $A$ singular?",
            why=r"""$\det A = << linear([cofactor, constant], ["k", ""]) >>$,
            which is 0 at $k << singular_at | equals >>$.""",
        ),
    }
    forms = (
        Form(
            "singular-entry", when=lambda t: t.unknowns, types=NO_MSQ, parts=("cofactor", "singular_at"), backwards=True
        ),
        Form("system", when=lambda t: t.b, types=NO_MSQ, parts=("determinant", "solution")),
        Form("determinant", {"find": "determinant"}, difficulty=1, marks=1, minutes=3, types=("nat", "mcq"), parts=()),
        Form("nullity", minutes=5, types=("nat", "msq", "multi"), parts=("rank", "nullity", "left_nullity")),
    )
    lesson = Lesson(
        """The rank counts a matrix's independent columns, and row reduction shows it as the number of pivots. Each
        column without a pivot gives a free variable, and so one dimension of the null space. A square matrix loses rank
        exactly when its determinant is 0.""",
        formula=r"""
            - The nullity is the number of columns less the rank. For $A^\top$, use the rows.
            - $A x = b$ has no solution if $[A \mid b]$ has a higher rank than $A$. Otherwise it has one if the nullity
              is 0, and infinitely many if not.
            - $\det A = \sum_j (-1)^{1 + j} A_{1j} M_{1j}$, where the minor $M_{1j}$ is the determinant without row 1
              and column $j$. For $2 \times 2$ it is $a d - b c$.
        """,
        conventions=[
            """A null vector is scaled so that its last non-zero entry is 1. `scale=first` and `scale=unit` give other
            multiples.""",
        ],
        names=["Gaussian elimination", "RREF", "null space", "kernel", "linear independence"],
        source=mml("Linear Algebra"),
    )

    a: Annotated[Matrix[Entry], at_most(entries=9), also("matrix")]
    """The matrix, as in `1,2;3,4`. One entry may be the letter k."""
    b: Annotated[Row[Exact] | None, at_most(10**4), also("rhs")] = None
    """The right-hand side of A x = b."""
    find: Literal["nullity", "rank", "determinant", "null_vector"] = "rank"
    """What is asked where there is no b and no k. A null vector needs a nullity of 1."""
    scale: Literal["last", "first", "unit"] | None = None
    """Whether the null vector has 1 as its last non-zero entry (if left out) or its first, or has length 1."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        pool = (-2, -1, 0, 1, 1, 2, 3, 4)
        rows: list[Any] = [draw_row(rng, pool, 3) for _ in range(3)]
        if form.id == "singular-entry":
            i, j = rng.integer(0, 2), rng.integer(0, 2)
            rows[i] = (*rows[i][:j], "k", *rows[i][j + 1 :])
        elif form.id == "system":
            require(0 < abs(exact.determinant(tuple(rows))) <= 8, "the fractions would be awkward")
            return cls(a=tuple(rows), b=draw_row(rng, (-4, -3, -2, -1, 1, 2, 3, 4, 5), 3))
        elif form.id == "nullity":
            rank, width = rng.integer(2, 3), rng.integer(4, 6)
            mixes = tuple(draw_row(rng, (-1, 0, 1, 1, 2), rank) for _ in range(4))
            return cls(a=product(mixes, tuple(draw_row(rng, pool[:6], width) for _ in range(rank))), find="nullity")
        return cls(a=tuple(rows), **form.givens)

    def check(self) -> None:
        require_short(columns=len(self.a[0]))
        require(not self.b or len(self.b) == len(self.a), "b needs one entry for each row of a")
        require(
            self.unknowns <= 1 and not (self.unknowns and self.b), "only one entry can be k, and then there is no b"
        )
        is_square = len(self.a) == len(self.a[0])
        require(is_square or not (self.unknowns or self.find == "determinant"), "the matrix must be square")
        if self.unknowns:
            at_0, at_1 = (exact.determinant(_put(self.a, k)) for k in (0, 1))
            require(at_0 != at_1, "the determinant does not depend on k, so every k or none makes it singular")
            require(abs(at_0 / (at_1 - at_0)) < _FARTHEST, f"k is beyond the limit of {_FARTHEST:,}")
        q = self.solve()
        require_modest(q)
        if self.find == "null_vector" or self.scale:
            require("null_vector" in q, "a null vector is fixed by its scale only where the nullity is 1")
            require(all(abs(x) >= 1e-6 for x in q.null_vector if x), "the null vector has an entry below 1e-6")

    def vet(self) -> None:
        q = self.solve()
        require(
            self.sought in q and not isinstance(q[self.sought], str) and q[self.sought], "the answer is 0 or missing"
        )
        require(all(map(any, self.a)) and all(map(any, zip(*self.a, strict=True))), "a row or a column is 0")
        if not self.unknowns:
            rows = _put(self.a, 0)
            require(all(u not in (v, exact.scaled(v, -1)) for u, v in combinations(rows, 2)), "a row is repeated")

    @property
    def unknowns(self) -> int:
        return sum(isinstance(entry, str) for row in self.a for entry in row)

    @property
    def cofactors(self) -> list[Fraction]:
        """Those of the first row."""
        rest = _put(self.a, 0)[1:]
        return [exact.determinant((unit, *rest)) for unit in exact.diagonal_matrix([Fraction(1)] * len(self.a))]

    @property
    def route(self) -> Sequence[str]:
        if self.unknowns:
            return "cofactor", "singular_at"
        if self.b:
            is_unique = "solution" in self.solve()
            return (
                ("determinant", "solution", "first") if is_unique else ("rref", "rank", "augmented_rank", "solutions")
            )
        return {"determinant": ("determinant",), "nullity": ("rref", "rank", "nullity")}.get(
            self.find, ("rref", self.find)
        )

    def null_vector(self, rows: Rows) -> Sequence[Fraction]:
        (vector,) = exact.null_space(rows, len(rows[0]))
        first, *_ = entries = [entry for entry in vector if entry]
        length = sqrt(dot(vector, vector)) * (1 if first > 0 else -1) if self.scale == "unit" else None
        return exact.scaled(vector, 1 / (length or (first if self.scale == "first" else entries[-1])))

    def solve(self) -> Working:
        q, rows = self.working(), _put(self.a, 0)
        if self.unknowns:
            q.constant = exact.determinant(rows)
            q.cofactor = exact.determinant(_put(self.a, 1)) - exact.determinant(rows)
            q.singular_at = -q.constant / q.cofactor
            return q
        height, width, (q.rref, pivots) = len(rows), len(rows[0]), exact.reduced(rows)
        q.rank = len(pivots)
        q.nullity, q.left_nullity, q.has_free_columns = width - q.rank, height - q.rank, len(pivots) < width
        if len(pivots) == width - 1:
            q.null_vector = self.null_vector(rows)
        if height == width:
            q.determinant = exact.determinant(rows)
            if len(pivots) == width:
                q.inverse = exact.inverse(rows)
        if self.b:
            echelon, bound = exact.reduced(exact.beside(rows, transposed((self.b,))))
            q.augmented_rank = len(bound)
            q.solutions = _COUNTS[0 if bound != pivots else 1 if len(pivots) == width else 3]
            if bound == pivots and len(pivots) == width:
                q.solution = [row[-1] for row in echelon[:width]]
                q.first = q.solution[0]
        return q

    def witness(self) -> Quantities:
        from torch import linalg

        from solvers.witness.decompositions import null_vector, system
        from solvers.witness.numerics import slope_at, tensor

        known = tensor([[0 if entry == "k" else entry for entry in row] for row in self.a])
        place = tensor([[entry == "k" for entry in row] for row in self.a])
        if place.any():
            root = only_root(lambda k: float(linalg.det(known + k * place)), -_FARTHEST, _FARTHEST, 4)
            return {"singular_at": root, "cofactor": slope_at(lambda k: linalg.det(known + k * place), root + 1)}
        found = system(known, tensor(self.b) if self.b else None)
        if found["nullity"] == 1:
            found["null_vector"] = null_vector(known, self.scale)
        found["has_free_columns"] = linalg.eigvalsh(known.T @ known)[0] <= 1e-13 * known.square().sum()
        return found | ({"first": found["solution"][0]} if "solution" in found else {})

    def claims(self) -> Iterator[Claim]:
        if not self.unknowns:
            why = "The nullity is <<nullity>>."
            yield paired("has_free_columns", "The columns of $A$ are linearly", "dependent", "independent", why)

    def mistakes(self) -> Iterator[Mistake]:
        q, rows = self.solve(), _put(self.a, 0)
        if self.unknowns:
            yield Mistake("cofactor-sign", "You reversed the sign of the cofactor.", self.varied(cofactor=-q.cofactor))
            yield Mistake("upside-down", "You divided the wrong way.", {"singular_at": ratio(1, q.singular_at)})
            return
        yield Mistake(
            "full-rank",
            "You took the rank to be as large as it can be.",
            self.varied(rank=min(len(rows), len(rows[0]))),
        )
        yield Mistake("rows", "You mixed up rows and columns.", {"nullity": q.left_nullity, "left_nullity": q.nullity})
        yield Mistake("rank", "You gave the rank.", {"nullity": q.rank})
        if "determinant" in q:
            yield Mistake(
                "diagonal", "You multiplied the diagonal entries only.", {"determinant": prod(diagonal(rows))}
            )
            minors = (tuple(row[:j] + row[j + 1 :] for row in rows[1:]) for j in range(len(rows)) if rows[1:])
            unsigned = total(entry * exact.determinant(minor) for entry, minor in zip(rows[0], minors, strict=False))
            yield Mistake("no-signs", "You did not alternate the signs of the minors.", {"determinant": unsigned})
        if self.b and "inverse" in q:
            yield Mistake("product", "You worked out $A b$.", self.varied(solution=applied(rows, self.b)))
            yield Mistake("transposed", r"You solved $A^\top x = b$.", self.varied(a=transposed(rows)))

"""Clustering by density."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from drills import (
    Array,
    Ask,
    Count,
    Form,
    Lesson,
    Mistake,
    Positive,
    Quantities,
    Rng,
    Step,
    Whole,
    Working,
    also,
    require,
)
from solvers.exact.proximity import tied
from templates.classical.point_sets import Table, grid, labels
from templates.common.kinds import NO_MSQ
from templates.evaluation.spaced_points import Spaced

_LISTED = "Which points are %s? Give their numbers in rising order."
_WHY = "The table shows them."


class Dbscan(Spaced):
    """DBSCAN's core, border and noise points and its clusters, from points or distances."""

    id, topic = "dbscan", "classical"
    answer = Whole(0)
    difficulty, marks, minutes = 2, 2, 5
    few_answers = "It counts among a handful of points."
    setup = r"""DBSCAN is run on these points: << table(*this.data) >> << this.metric_note >>
        A point's neighbourhood holds the points at a distance << "below" if strict else "of at most" >>
        $\varepsilon = <<eps>>$, << "itself included" if count_self else "itself excluded" >>.
        A core point has at least <<min_points>> in its neighbourhood."""
    asks = {
        "sizes": Ask(kind=Array(Whole(0)), question="How many points are in each neighbourhood, from $P_1$ on?"),
        "cores": Ask("the number of core points"),
        "borders": Ask("the number of border points"),
        "noise": Ask("the number of noise points"),
        "clusters": Ask("the number of clusters"),
        "core_points": Ask(kind=Array(Whole(1)), question=_LISTED % "core points", why=_WHY),
        "border_points": Ask(kind=Array(Whole(1)), question=_LISTED % "border points", why=_WHY),
        "noise_points": Ask(kind=Array(Whole(1)), question=_LISTED % "noise", why=_WHY),
        "assignment": Ask(
            kind=Array(Whole(0)),
            question="""What is each point's cluster, from $P_1$ on? Number the clusters from 1 in the order of their
                first core points, and give 0 for noise.""",
            why="Each border point joins the cluster of a core point in its neighbourhood.",
        ),
    }
    forms = (
        Form("on-a-line", when=lambda t: t.x and len(t.x[0]) == 1, parts=("cores", "borders", "noise")),
        Form("in-the-plane", minutes=7, parts=("cores", "borders", "noise"), types=NO_MSQ),
    )
    lesson = Lesson(
        """DBSCAN grows clusters through crowded regions, so it needs no number of clusters and can leave outliers out.
        Only core points pass a cluster on. A border point joins one, but never links two together.""",
        formula=r"""
            - A core point has at least MinPts points within $\varepsilon$.
            - A border point is not core, but has a core point within $\varepsilon$.
            - Every other point is noise.
            - Core points within $\varepsilon$ of each other share a cluster.
        """,
        conventions=[
            """A point counts in its own neighbourhood, as in scikit-learn. Some courses count only the others
            (`count_self=false`).""",
            r"A point at exactly $\varepsilon$ is inside. With `strict=true` it is outside.",
        ],
        names=["density-based clustering", "MinPts", "epsilon neighbourhood", "density-reachable"],
        source="""Ester et al. (1996), A Density-Based Algorithm for Discovering Clusters in Large Spatial Databases
            with Noise""",
    )

    eps: Annotated[Positive, also("epsilon", "radius")]
    """The radius of a neighbourhood."""
    min_points: Annotated[Count, also("min_pts", "min_samples")]
    """MinPts: how many points a core point's neighbourhood must hold."""
    count_self: bool = True
    """Whether a point counts in its own neighbourhood."""
    strict: bool = False
    """Whether a point at exactly eps is outside the neighbourhood."""
    find: Literal["noise", "cores", "borders", "clusters"] = "noise"
    """What is counted."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        if form.id == "on-a-line":
            return cls.model_validate(
                {"x": sorted(rng.sample(grid(1, 32, 1), 11)), "eps": rng.integer(2, 3), "min_points": rng.integer(3, 4)}
            )
        return cls.model_validate(
            {"x": sorted(rng.sample(grid(0, 6), 9)), "metric": "manhattan", "eps": 2, "min_points": 3}
        )

    def vet(self) -> None:
        q = self.solve()
        require(q.cores and q.borders and q.noise, "one kind of point is missing")

    def check(self) -> None:
        self.check_spacing(len(self.x or self.distances or ()))
        is_clear = all(gap == self.eps or not tied(gap, self.eps) for row in self.gaps for gap in row)
        require(is_clear, "a distance is too near eps to tell on which side it lies")

    @property
    def sought(self) -> str:
        return self.find

    @property
    def data(self) -> Table:
        return self.tabulated({})

    def solve(self) -> Working:
        q = self.working()
        near = [
            {at for at, gap in enumerate(row) if gap < self.eps or (gap == self.eps and not self.strict)}
            for row in self.gaps
        ]
        q.sizes = [len(each) - (not self.count_self) for each in near]
        cores = {at for at, size in enumerate(q.sizes) if size >= self.min_points}
        groups: list[set[int]] = []
        for core in cores:
            joined = {core}.union(*(group for group in groups if group & near[core]))
            groups = sorted([joined, *(group for group in groups if not group & joined)], key=min)
        homes = [[n for n, group in enumerate(groups, 1) if group & each] for each in near]
        q.roles = ["core" if at in cores else "border" if own else "noise" for at, own in enumerate(homes)]
        q.cores, q.borders = len(cores), q.roles.count("border")
        q.noise, q.clusters = len(near) - q.cores - q.borders, len(groups)
        q.core_points, q.border_points, q.noise_points = (
            [n for n, own in enumerate(q.roles, 1) if own == role] or None for role in ("core", "border", "noise")
        )
        q.assignment = [sum(own) for own in homes] if max(map(len, homes)) < 2 else None
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "A point that is not core is a border point if a core point is in its neighbourhood, and otherwise noise."
        rows = [*zip(labels(range(len(q.roles))), q.sizes, q.roles, strict=True)]
        yield Step('Count each neighbourhood: << table(["Point", "Size", "Kind"], rows) >>', "sizes", rows=rows)
        yield Step("The data have << cores | counted('core point') >>.", "cores")
        yield Step("The data have << borders | counted('border point') >>.", "borders")
        yield Step("That leaves <<noise>> as noise.", "noise")
        text = """Core points in each other's neighbourhoods share a cluster, so there
            << "is" if clusters == 1 else "are" >> << clusters | counted("cluster") >>."""
        yield Step(text, "clusters")

    def witness(self) -> Quantities:
        from solvers.witness.density_estimates import dbscan

        return dbscan(self)

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        own = self.varied(count_self=not self.count_self)
        yield Mistake("self", "You misjudged whether a point counts in its own neighbourhood.", own)
        yield Mistake("edge", r"You misjudged points at exactly $\varepsilon$.", self.varied(strict=not self.strict))
        yield Mistake("no-border", "You took every point that is not core for noise.", self.varied(borders=0))
        alone = sum(size == self.count_self for size in q.sizes)
        yield Mistake("isolated", "You took only points with no neighbour for noise.", {"noise": alone})

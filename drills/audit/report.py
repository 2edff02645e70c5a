"""One skill's figures and faults, and the limits they are held to."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from drills.audit.guessing import Guessing
from drills.model.question import Question

FULL_DRAWS = 1000
FEWEST_DISTINCT = 200
LARGEST_SHARE = 20
LARGEST_EDGE = 10
LEAST_FAIR_SHARE = 99


@dataclass
class Report:
    id: str
    draws: int = 0
    disagreements: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    distinct: int = 0
    commonest_share: float = 0
    edges: dict[str, float] = field(default_factory=dict)
    fair_share: float | None = None  # of typed questions, in which every student who rounds on the way passes
    carried_share: float | None = None  # of later parts worked correctly from a made-up error, which are credited
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def best_guess(self) -> tuple[str, float]:
        return max(self.edges.items(), key=lambda item: item[1], default=("none", 0))


@dataclass(frozen=True)
class Shortfall:
    text: str
    member: str  # to look at
    excuse: str = ""  # the member by which a template can say that it is so by nature


class Tally:
    """Counts a skill's questions and their answers."""

    def __init__(self) -> None:
        self._guessing = Guessing()
        self._identities: set[str] = set()
        self._answers: Counter[str] = Counter()
        self.fair: Counter[bool] = Counter()
        self.carried: Counter[bool] = Counter()

    def add(self, question: Question, answer: str) -> None:
        self._identities.add(question.identity)
        self._answers[answer] += 1
        if question.type == "mcq":
            self._guessing.add(question)

    def conclude(self, report: Report) -> list[Shortfall]:
        """Enters the figures in `report`, and says which limits they miss."""
        report.distinct = len(self._identities)
        report.commonest_share = 100 * max(self._answers.values(), default=0) / max(self._answers.total(), 1)
        report.edges = self._guessing.edges()
        report.fair_share, report.carried_share = _share(self.fair), _share(self.carried)
        return [] if report.faults else list(self._shortfalls(report))

    def _shortfalls(self, report: Report) -> Iterator[Shortfall]:
        # Fewer draws give noisier shares, so the limits widen and only a full run holds them exactly.
        slack = 200 * max(1 / math.sqrt(report.draws) - 1 / math.sqrt(FULL_DRAWS), 0)
        if report.distinct < FEWEST_DISTINCT * min(report.draws / FULL_DRAWS, 1):
            yield Shortfall(
                f"too little variety: {report.distinct} distinct sets of givens.", "def draw", "few_questions"
            )
        if report.commonest_share > LARGEST_SHARE + slack:
            finding = f"{report.commonest_share:.0f}% of answers are {self._answers.most_common(1)[0][0]}"
            yield Shortfall(f"too little variety: {finding}.", "def draw", "few_answers")
        strategy, edge = report.best_guess
        if edge > LARGEST_EDGE + slack:
            yield Shortfall(f"the MCQ is guessable: '{strategy}' is {edge:.0f} points above chance.", "def mistakes")
        if report.fair_share is not None and report.fair_share < LEAST_FAIR_SHARE - slack / 4:
            finding = f"a student who keeps three decimals passes in only {report.fair_share:.1f}% of draws."
            yield Shortfall(finding, "def solve")


def _share(outcomes: Counter[bool]) -> float | None:
    return 100 * outcomes[True] / outcomes.total() if outcomes else None

"""What a class's practice shows, summed over its students' histories."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from drills.practice.history import History
from drills.practice.memory import WEAK_BELOW

_SHOWN = 15


@dataclass(frozen=True)
class Weakness:
    skill: str
    weak: int  # students
    met: int
    accuracy: float  # their mean, of late


@dataclass(frozen=True)
class SharedMistake:
    skill: str
    message: str  # Markdown, as one of them was told
    students: int


@dataclass(frozen=True)
class Cohort:
    practising: int
    attempts: int
    weaknesses: list[Weakness]
    mistakes: list[SharedMistake]


def cohort(histories: Iterable[History]) -> Cohort:
    """A student counts once for a mistake, however often they made it."""
    accuracies, counts = defaultdict[str, list[float]](list), list[int]()
    makers, messages = Counter[tuple[str, str]](), dict[tuple[str, str], str]()
    for history in histories:
        counts.append(history.count())
        for skill, memory in history.memories().items():
            accuracies[skill].append(memory.accuracy)
        messages |= (made := history.mistakes_made())
        makers.update(made.keys())
    skills = (Weakness(id, sum(a < WEAK_BELOW for a in own), len(own), fmean(own)) for id, own in accuracies.items())
    weaknesses = sorted((each for each in skills if each.weak), key=lambda each: (-each.weak, each.accuracy))
    mistakes = [SharedMistake(name[0], messages[name], students) for name, students in makers.most_common(_SHOWN)]
    return Cohort(sum(map(bool, counts)), sum(counts), weaknesses[:_SHOWN], mistakes)

"""A base for templates with many quantities, whose solution works through only those that lead to the one sought."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, ClassVar

from drills import Answer, Array, Ask, Decimal, Step, Template, Working, require

_LARGEST = 10**9


class Routed(Template):
    """Each ask's `why` is the step that gives it."""

    answer: ClassVar[Answer] = Decimal()
    rule: ClassVar[Any]  # the first step; may be a property

    @property
    def route(self) -> Sequence[str]:
        """The quantities on the way, and last the one sought."""
        raise NotImplementedError

    @property
    def sought(self) -> str:
        return self.route[-1]

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield self.rule
        yield from (Step(self.asks[name].why, name) for name in self.route if name in q)


def array(subject: str, why: str, cell: Callable[[Any], Decimal] = lambda _: Decimal()) -> Ask:
    """A subject that begins "the list of" is asked in the plural. `cell` is a function of the template."""
    rest = subject.removeprefix("the list of ")
    return Ask(kind=lambda t: Array(cell(t)), question=f"What {'is' if rest == subject else 'are'} {rest}?", why=why)


def written(name: str) -> str:
    """Wording for a quantity that is a number, a vector or a matrix."""
    shapes = f"<% if {name} is not sequence %><<{name}>><% elif {name}[0] is sequence %><< {name} | matrix >>"
    return f"{shapes}<% else %><< {name} | point >><% endif %>"


def cells(value: Any) -> list[Fraction]:
    if isinstance(value, tuple | list):
        return [cell for each in value for cell in cells(each)]
    return [Fraction(value)] if isinstance(value, Fraction | int) else []


def require_clear_of_kinks(sums: Any) -> None:
    """Of what ReLUs receive."""
    require(all(abs(z) >= 1e-9 for z in cells(sums) if z), "a ReLU receives a value within 1e-9 of 0 that is not 0")


def require_modest(q: Working) -> None:
    """Beyond it, a float64 witness loses the digits that a key shows."""
    for name, value in vars(q).items():
        require(all(abs(cell) <= _LARGEST for cell in cells(value)), f"{name} is beyond the limit of {_LARGEST:,}")

"""Fractions that let an observer see each operation done on them.

A solver is plain arithmetic. Run on these, the same code tells how far rounding can move its result, or gives its
formula in terms of an earlier answer.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

Operation = Callable[..., Any]

_current: ContextVar["Observer | None"] = ContextVar("observer", default=None)


class Observer(ABC):
    @abstractmethod
    def applied(self, name: str, operation: Operation, operands: Sequence[Any]) -> Any:
        """The result of `operation`, which takes plain operands."""

    def compared(self, left: Any, relation: str, right: Any) -> None:  # noqa: B027
        """The solver went on because this holds."""

    def named(self, name: str, value: Any) -> Any:
        """What the solver is to go on with, now that it has found this quantity."""
        return value

    def given(self, value: Any) -> Any:
        return value

    def note_on(self, value: Any) -> Any:
        """None unless this observer made the number. A solver's cache may hand back another's."""
        return value.note if type(value) is Observed and value.observer is self else None

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


def apply(name: str, operation: Operation, *operands: Any) -> Any:
    observer = _current.get()
    if observer and _RATIONAL.issuperset(map(type, operands)):
        return observer.applied(name, operation, operands)
    return operation(*map(bare, operands))


def bare(value: Any) -> Any:
    return value.exact if type(value) is Observed else value


def _binary(name: str, operation: Operation) -> tuple[Any, Any]:
    return lambda a, b: apply(name, operation, a, b), lambda b, a: apply(name, operation, a, b)


def _relation(holds: str, fails: str, test: Operation) -> Any:
    def compare(left: "Observed", right: Any) -> bool:
        result = bool(test(left.exact, bare(right)))
        if (observer := _current.get()) and isinstance(right, int | float | Fraction):
            observer.compared(left, holds if result else fails, right)
        return result

    return compare


def _read_out(convert: Operation) -> Any:
    """What follows from the result holds only for this very value."""

    def read(number: "Observed") -> Any:
        if observer := _current.get():
            observer.compared(number, "==", number.exact)
        return convert(number.exact)

    return read


class Observed(Fraction):
    __slots__ = ("exact", "note", "observer")
    exact: Fraction
    note: Any
    observer: Observer

    def __new__(cls, value: Fraction | int, observer: Observer, note: Any) -> "Observed":
        number = super().__new__(cls, value.numerator)
        number._denominator = value.denominator  # type: ignore[attr-defined]  # it is in lowest terms already
        number.exact, number.observer, number.note = (
            value if type(value) is Fraction else Fraction(value),
            observer,
            note,
        )
        return number

    __add__, __radd__ = _binary("+", operator.add)
    __sub__, __rsub__ = _binary("-", operator.sub)
    __mul__, __rmul__ = _binary("*", operator.mul)
    __truediv__, __rtruediv__ = _binary("/", operator.truediv)
    __floordiv__, __rfloordiv__ = _binary("//", operator.floordiv)
    __mod__, __rmod__ = _binary("%", operator.mod)
    __pow__, __rpow__ = _binary("^", operator.pow)
    __lt__, __ge__ = _relation("<", ">=", operator.lt), _relation(">=", "<", operator.ge)
    __gt__, __le__ = _relation(">", "<=", operator.gt), _relation("<=", ">", operator.le)
    __eq__ = _relation("==", "!=", operator.eq)
    __int__ = __index__ = __trunc__ = _read_out(int)
    __float__, __hash__ = _read_out(float), _read_out(hash)

    def __bool__(self) -> bool:
        return self != 0

    def __neg__(self) -> Any:
        return apply("neg", operator.neg, self)

    def __abs__(self) -> Any:
        return apply("abs", abs, self)

    def __floor__(self) -> Any:
        return apply("floor", math.floor, self)

    def __ceil__(self) -> Any:
        return apply("ceil", math.ceil, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fraction, (self.numerator, self.denominator)

    def __deepcopy__(self, memo: Any) -> "Observed":
        return self


_RATIONAL = frozenset({int, bool, Fraction, Observed})

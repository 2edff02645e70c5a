"""Fills a template's text with its values. Jinja leaves every number between two marks, for `printing` to set."""

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import jinja2

from drills.answers.formula import latex_of
from drills.authoring.equations import MOST_FURTHER_DIGITS
from drills.authoring.givens import FINEST_DENOMINATOR
from drills.authoring.marks import MARKED, marked, marked_as_rounded
from drills.authoring.printing import with_numbers_printed
from drills.support.numbers import exactly, fixed, places_needed
from drills.support.schema import refuse_lost_backslash
from drills.support.values import plain

_NEXT_STEP = "\ue002"
_FENCE = re.compile(r"(```.*?```)", re.DOTALL)
_SOFT_BREAK = re.compile(r"(?<=[^\n|])\n(?![\n|]|- |\Z)[ \t]*")
_HALF = re.compile(r"\.\d*50+$")
_SPARE_DIGITS = 2
_SMALLEST_POWER = 10  # below ten to minus this, a rounded value is written with a power of ten


class Phrase:
    """A piece of wording with values of its own, for what a Python loop writes. It prints wherever a value can."""

    def __init__(self, source: str, /, **values: Any) -> None:
        self.source, self.values = source, values


class Step(Phrase):
    """A step of the solution. `gives` names the quantity, or quantities, that it arrives at."""

    def __init__(self, source: str, /, gives: str | Sequence[str] = (), **values: Any) -> None:
        super().__init__(source, **values)
        self.gives = (gives,) if isinstance(gives, str) else tuple(gives)


class FormulaText(str):
    """A formula that a solver gave as text, which prints as one from SymPy does."""


def is_constant(source: str) -> bool:
    return "<<" not in source and "<%" not in source


def fill(source: str, values: Mapping[str, Any], places: int = 3) -> str:
    """Markdown from `source`. Inexact numbers show two more decimals than `places`."""
    if is_constant(source):
        return _constant(source)
    digits = max(places, 3) + _SPARE_DIGITS
    return with_numbers_printed(_rendered(source, {**_environment().globals, **values, "_digits": digits}))


def _rendered(source: str, names: dict[str, Any]) -> str:
    """`render` would copy the names twice more, which takes longer than most texts do."""
    template = _compiled(source)
    return "".join(template.root_render_func(template.new_context(names, shared=True)))


@lru_cache(maxsize=4096)
def _constant(source: str) -> str:
    return with_numbers_printed(_unwrapped(source))


def fill_steps(sources: Iterable[Phrase], values: Mapping[str, Any], places: int) -> list[str]:
    """A source may yield no step, or several with `<< next_step >>` between them."""
    steps = (
        step for each in sources for step in fill(each.source, {**values, **each.values}, places).split(_NEXT_STEP)
    )
    return [step.strip() for step in steps if step.strip()]


def in_pieces(step: Phrase, values: Mapping[str, Any], places: int) -> list[list[str]]:
    """Each step that it yields, as texts with the numbers that were filled in between them."""
    names = {**_environment().globals, **values, **step.values, "_digits": max(places, 3) + _SPARE_DIGITS}
    return [MARKED.split(text) for text in _rendered(step.source, names).split(_NEXT_STEP) if text.strip()]


def from_pieces(pieces: Sequence[str]) -> str:
    """Markdown. Any maths may stand in the place of a number."""
    return with_numbers_printed("".join(marked(piece) if index % 2 else piece for index, piece in enumerate(pieces)))


@lru_cache(maxsize=4096)
def _compiled(source: str) -> jinja2.Template:
    return _environment().from_string(_unwrapped(source))


def _unwrapped(source: str) -> str:
    parts = _FENCE.split(inspect.cleandoc(refuse_lost_backslash(source)))
    return "".join(part if index % 2 else _SOFT_BREAK.sub(" ", part) for index, part in enumerate(parts))


@jinja2.pass_context
def _printed(context: jinja2.runtime.Context, value: Any) -> str:
    """Rational numbers exactly, other numbers with spare digits, lists with commas."""
    if isinstance(value, FormulaText):
        return latex_of(value)
    if isinstance(value, str | bool | jinja2.Undefined):
        return str(value)
    if isinstance(value, Phrase):
        return _rendered(value.source, context.get_all() | value.values)
    if isinstance(value, tuple | list | range):
        return _join(context, value, ", ")
    if getattr(value, "free_symbols", None):
        return latex_of(value)
    if type(value) is int:
        return marked(str(value))
    rational = isinstance(value, int | Fraction) or getattr(value, "is_Rational", False)
    if rational and value.denominator <= FINEST_DENOMINATOR:
        return marked(exactly(Fraction(int(value.numerator), int(value.denominator))))
    if rational or isinstance(value, float) or hasattr(value, "evalf"):
        return _approx(context, value)
    return str(value)


def _digits_for(context: jinja2.runtime.Context, number: Fraction) -> int:
    """Small values get further decimals, so that a quotient of two of them still comes out right."""
    digits: int = context["_digits"]
    return digits + next((zeros for zeros in range(_SMALLEST_POWER) if abs(number) * 10 ** (zeros + 1) >= 1), 0)


def _is_short(context: jinja2.runtime.Context, number: Fraction) -> bool:
    places = places_needed(number)
    return places is not None and places <= _digits_for(context, number) + 1


@jinja2.pass_context
def _approx(context: jinja2.runtime.Context, value: Any) -> str:
    number = plain(value)
    if not isinstance(number, Fraction):
        return marked(str(number))
    if 0 < abs(number) < 10**-_SMALLEST_POWER:
        return marked_as_rounded(f"{float(number):.4e}", "")
    return marked(exactly(number)) if _is_short(context, number) else _rounded(number, _digits_for(context, number))


def _rounded(number: Fraction, digits: int) -> str:
    """Never up to a half: 0.331497 has the key 0.331, to which 0.33150 would not round."""
    finer, text = fixed(number, digits + MOST_FURTHER_DIGITS), fixed(number, digits)
    while _HALF.search(text) and not finer.startswith(text) and len(text) < len(finer):
        digits += 1
        text = fixed(number, digits)
    return marked_as_rounded(text, finer)


@jinja2.pass_context
def _equals(context: jinja2.runtime.Context, value: Any) -> str:
    number = plain(value)
    rounded = isinstance(number, Fraction) and not _is_short(context, number)
    return (r"\approx " if rounded else "= ") + _approx(context, value)


@jinja2.pass_context
def _join(context: jinja2.runtime.Context, values: Iterable[Any], separator: str = ", ") -> str:
    return separator.join(_printed(context, value) for value in values)


@jinja2.pass_context
def _matrix(context: jinja2.runtime.Context, rows: Sequence[Any]) -> str:
    lines = (_join(context, row if isinstance(row, tuple | list) else [row], " & ") for row in rows)
    return r"\begin{bmatrix} " + r" \\ ".join(lines) + r" \end{bmatrix}"


@jinja2.pass_context
def _table(context: jinja2.runtime.Context, header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n\n" + "".join(f"| {_join(context, line, ' | ')} |\n" for line in lines) + "\n"


def _counted(number: int | Fraction, noun: str, plural: str = "") -> str:
    return f"{marked(exactly(Fraction(number)))} {noun if number == 1 else plural or noun + 's'}"


@jinja2.pass_context
def _listed(context: jinja2.runtime.Context, values: Iterable[Any]) -> str:
    *first, last = values
    return " and ".join(filter(None, [_join(context, first), _printed(context, last)]))


@jinja2.pass_context
def _dot(context: jinja2.runtime.Context, left: Iterable[Any], right: Iterable[Any]) -> str:
    return " + ".join(_join(context, pair, r" \times ") for pair in zip(left, right, strict=True))


@jinja2.pass_context
def _linear(context: jinja2.runtime.Context, coefficients: Iterable[Any], symbols: Iterable[str]) -> str:
    """As it would be written by hand: no zero terms, no factor of 1, no `+ -`. The symbol "" marks a constant."""
    terms = (
        f"{'-' if factor < 0 else '+'} {'' if abs(factor) == 1 and symbol else _printed(context, abs(factor))} {symbol}"
        for factor, symbol in zip(coefficients, symbols, strict=True)
        if factor
    )
    return " ".join(terms).removeprefix("+ ") or "0"


@jinja2.pass_context
def _point(context: jinja2.runtime.Context, values: Sequence[Any]) -> str:
    """In brackets, unless it is a single number."""
    return _join(context, values) if len(values) == 1 else f"({_join(context, values)})"


@jinja2.pass_context
def _bullets(context: jinja2.runtime.Context, lines: Iterable[Any]) -> str:
    return "\n\n" + "".join(f"- {_printed(context, line)}\n" for line in lines) + "\n"


@cache
def _environment() -> jinja2.Environment:
    # Jinja's own delimiters would swallow LaTeX's braces.
    environment = jinja2.Environment(
        "<%", "%>", "<<", ">>", "<#", "#>", undefined=jinja2.StrictUndefined, finalize=_printed
    )
    environment.filters.update(
        approx=_approx,
        equals=_equals,
        join=_join,
        matrix=_matrix,
        formula=latex_of,
        text=_printed,
        frac=lambda value: marked(str(Fraction(str(value)))),
        shape=lambda sizes: r" \times ".join(map(str, sizes)),
        counted=_counted,
        listed=_listed,
        point=_point,
        sentence=lambda text: text[:1].upper() + text[1:],
        bullets=_bullets,
    )
    environment.globals.update(table=_table, dot=_dot, linear=_linear, zip=zip, next_step=_NEXT_STEP)
    return environment

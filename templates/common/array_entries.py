"""Numbers, vectors and arrays of any depth: reading them, reshaping them, and asking for one entry."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter

from drills import Answer, Array, Decimal, Exact, Phrase, Row, Whole, require


@cache
def _readers() -> tuple[TypeAdapter[Any], TypeAdapter[Any]]:
    return TypeAdapter(Exact), TypeAdapter(Row[Any])


def _read(value: Any) -> Any:
    number, row = _readers()
    if not (isinstance(value, tuple | list) or (isinstance(value, str) and {*value.strip()} & {*",;[( "})):
        return number.validate_python(value)
    items = tuple(map(_read, row.validate_python(value)))
    require(len({sizes_of(item) for item in items}) == 1, "must have rows of one length")
    return items


def _read_array(value: Any) -> Any:
    return listed(_read(value))


Numbers = Annotated[Any, PlainValidator(_read)]  # a number, or an array
Nested = Annotated[tuple[Any, ...], PlainValidator(_read_array)]  # a lone number is a vector of one


def sizes_of(array: Any) -> tuple[int, ...]:
    return (len(array), *sizes_of(array[0])) if isinstance(array, tuple | list) else ()


def flat(array: Any) -> list[Any]:
    return [cell for item in array for cell in flat(item)] if isinstance(array, tuple | list) else [array]


def in_rows(array: Any, width: int) -> list[list[Any]]:
    cells = flat(array)
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def listed(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (value,)


def squeezed(array: Any) -> Any:
    """Without its axes of size 1."""
    if not isinstance(array, tuple | list):
        return array
    return squeezed(array[0]) if len(array) == 1 else [squeezed(item) for item in array]


def kind_for(count: int, cell: Decimal | Whole | None = None) -> Answer:
    """Of a squeezed array with so many entries."""
    return (cell or Decimal()) if count == 1 else Array(cell or Decimal())


def typeset(array: Any) -> Phrase:
    """A number, a vector in brackets, or a matrix, within maths."""
    return Phrase(("<<a>>", "<< a | point >>", "<< a | matrix >>")[len(sizes_of(array))], a=array)


def stated(array: Any) -> Phrase:
    """Likewise after an equals sign, which it brings."""
    return Phrase("= <<a>>", a=typeset(array)) if sizes_of(array) else Phrase("<< a | equals >>", a=array)


def require_entry(at: Sequence[int] | None, array: Any) -> None:
    sizes = sizes_of(array)
    fits = not at or (len(at) == len(sizes) and all(place <= size for place, size in zip(at, sizes, strict=True)))
    wanted = ("left out for one number", "one place", "row,column")[len(sizes)]
    require(fits, f"at is {wanted}" + f", counted from 1, up to {','.join(map(str, sizes))}" * bool(sizes))


def entry_at(at: Sequence[int] | None, array: Any) -> Any:
    require_entry(at, array)
    for place in at or ():
        array = array[place - 1]
    return array if at else None


def place_named(at: Sequence[int] | None) -> str:
    return f"the entry in row {at[0]}, column {at[1]}" if at and at[1:] else f"entry {at[0]}" if at else ""

"""Parts a typed list into its entries. Each fault is a `ValueError`, which pydantic reports under the given's name."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import Any

from pydantic import ValidationError, ValidatorFunctionWrapHandler

from drills.support.values import cells_of

LONGEST_ROW = 200
DEEPEST_NESTING = 8

_ONLY_NUMBERS = re.compile(r"[-+−\d.eE/%\[\]();,\s]*")
_PARTING_SPACE = re.compile(r"(?<=[\d.%])[ \t]++(?=[-+−]?\.?\d)|(?<=[\])])\s++(?=[\[(])")
_IN_DOUBT = re.compile(r"(?<![\d./])(?:\d{1,3} 0\d\d?|[1-9]\d{0,9} \d{1,9}/\d{1,9})(?![\d.])")  # 10 000, or 1 1/2


def read_row(value: object, validate: ValidatorFunctionWrapHandler) -> Any:
    """Spaces may part numbers. Where the entries are texts, `1 2 3` is one of them."""
    if not (isinstance(value, str) and _ONLY_NUMBERS.fullmatch(value) and _PARTING_SPACE.search(value)):
        return validate(_entries(value))
    with suppress(ValidationError):
        row = validate(_entries(value))
        if not any(isinstance(cell, int | Fraction) for cell in cells_of(row)):
            return row
    return validate(_entries(_with_commas_for_spaces(value)))


def _with_commas_for_spaces(text: str) -> str:
    if found := _IN_DOUBT.search(text):
        raise ValueError(f"{found[0]} can be one number or two; put commas between entries, and no space in a number")
    if any("," in row and _PARTING_SPACE.search(row) for row in re.split(r"[\[\]();]", text)):
        raise ValueError("has both commas and spaces between numbers; use one of them, and ; between rows")
    return _PARTING_SPACE.sub(",", text)


def _entries(value: object) -> object:
    if isinstance(value, str):
        _refuse_commas_in_numbers(value)
        value = _rows(value.strip()) if ";" in value else _split(value.strip())
    elif isinstance(value, int | float | Fraction):
        value = [value]
    if isinstance(value, list | tuple) and not 0 < len(value) <= LONGEST_ROW:
        raise ValueError(f"has {len(value):,} entries; the limit is {LONGEST_ROW}" if value else "is empty")
    return value


def _refuse_commas_in_numbers(text: str) -> None:
    """In a list, `1,024` would pass for two entries. So would `1,280` or `1,5` where other commas have a space."""
    for row in re.split(r"[\[\]()]", text):
        after = r"\d" if re.search(r"\d, +[-+.\d]", row) else r"0\d"
        if found := re.search(rf"\d{{1,3}},{after}\d{{0,9}}", row):
            raise ValueError(f"{found[0]} can be one number or two; write each number without a comma in it")


def _rows(text: str) -> list[str]:
    """The rows of `1,2;3,4` or `[1, 2; 3, 4]`, left as text."""
    return [row.strip() for row in (text[1:-1] if _is_one_list(text) else text).split(";")]


def _split(text: str) -> list[str]:
    """The entries of `1,2`, `[1, 2]` or `[[1,2],[3,4]]`, inner lists left as text."""
    entries, start, depth = [], 0, 0
    for place, char in enumerate(text):
        depth += (char in "[(") - (char in "])")
        if depth > DEEPEST_NESTING:
            raise ValueError(f"nests deeper than the limit of {DEEPEST_NESTING} brackets")
        if char == "," and depth == 0:
            entries.append(text[start:place].strip())
            start = place + 1
    if depth:
        raise ValueError("has unbalanced brackets")
    if not entries and text.startswith(("[", "(")) and text.endswith(("]", ")")):
        inner = text[1:-1].strip()
        return [inner] if _is_one_list(inner) else _split(inner)
    return [*entries, text[start:].strip()] if text else []


def _is_one_list(text: str) -> bool:
    return bool(re.fullmatch(r"[\[(][^\[\]()]*[\])]", text))

"""What the stored models share: strictness, safe text, exact marks and readable errors."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, StrictInt, ValidationError

from drills.support.errors import unknown
from drills.support.numbers import json_number

MOST_MARKS = 1000

_TEXT = r"^[^\x00-\x08\x0b-\x1f\x7f-\x9f]*$"
_LINE = r"^[^\x00-\x1f\x7f-\x9f]*$"
_ID = r"^[a-z0-9][a-z0-9-]*$"
_LOST_BACKSLASH = re.compile(r"[\a\b\f\v\r][a-zA-Z]|[^\t\n]\t[a-z]|\n(?:abla|e[qg]?|ot|otin|u)[ $_{\\]")
_LOST = "a LaTeX command has lost its backslash; write r\"...\" in Python, and '...' in TOML"
_PATTERN_CAUSES = {
    _TEXT: "holds a control character",
    _LINE: "holds a control character or a line break",
    _ID: "must be lower-case letters, digits and hyphens",
}


def _signed_marks(value: object) -> Fraction:
    if isinstance(value, (int, float, Fraction)) and type(value) is not bool and -MOST_MARKS <= value <= MOST_MARKS:
        return _as_written(value)
    raise ValueError(f"must be a number, at most {MOST_MARKS:,}")


@lru_cache(maxsize=256, typed=True)
def _as_written(number: float | Fraction) -> Fraction:
    return Fraction(str(number))


def _marks(value: object) -> Fraction:
    marks = _signed_marks(value)
    if marks.numerator <= 0:
        raise ValueError("must be above 0")
    return marks


def refuse_lost_backslash(text: str) -> str:
    """In a plain Python or TOML string, `\\frac` begins with a form feed, and would print as `rac`."""
    if _LOST_BACKSLASH.search(text):
        raise ValueError(_LOST)
    return text


Text = Annotated[str, Field(max_length=20_000, pattern=_TEXT)]
Line = Annotated[str, Field(max_length=200, pattern=_LINE)]
Difficulty = Annotated[StrictInt, Field(ge=1, le=4)]
Id = Annotated[str, Field(max_length=80, pattern=_ID)]
Marks = Annotated[Fraction, PlainValidator(_marks), PlainSerializer(json_number)]
SignedMarks = Annotated[Fraction, PlainValidator(_signed_marks), PlainSerializer(json_number)]


class Model(BaseModel):
    """Immutable, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def describe(error: ValidationError, model: type[BaseModel], *, suggest: bool = True) -> str:
    """One fault as `place: cause`, with lists counted from 1. A misspelt key explains a missing one, so it is first.

    `suggest` names the choice that is spelt most alike. Among givens, that can mean the opposite.
    """
    fault = min(error.errors(include_url=False), key=lambda fault: fault["type"] != "extra_forbidden")
    path = fault["loc"]
    if fault["type"] == "extra_forbidden":
        path, cause = path[:-1], unknown("key", str(path[-1]), _model_at(model, path[:-1]).model_fields)
    else:
        cause = _cause(fault, suggest)
    place = "".join(f" {part + 1}" if isinstance(part, int) else f", {_shown(part)}" for part in path).lstrip(", ")
    return f"{place}: {cause}".removeprefix(": ").rstrip(".") + "."


def _shown(key: str) -> str:
    return key[:60] if key.isprintable() else repr(key[:60])


def _cause(fault: Mapping[str, Any], suggest: bool) -> str:
    cause: str = fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
    match fault["type"]:
        case "missing":
            return "is missing"
        case "string_pattern_mismatch":
            return (
                _LOST if _LOST_BACKSLASH.search(fault["input"]) else _PATTERN_CAUSES.get(fault["ctx"]["pattern"], cause)
            )
        case "int_type":
            return "must be a whole number, with no quotes or decimals"
        case "string_type":
            return "must be text, in quotes"
        case "model_type" | "dict_type":
            return "must be a table"
        case "tuple_type":
            return "must be a list (in TOML, a list of tables is written with [[double brackets]])"
        case "literal_error":
            given = str(fault["input"])[:40]
            nearest = get_close_matches(given.lower(), re.findall(r"'(.*?)'", cause), n=1)
            return f"{cause}, not {given!r}" + (f". The nearest is '{nearest[0]}'" if nearest and suggest else "")
        case "too_long":
            return f"has too many entries; the limit is {fault['ctx']['max_length']:,}"
        case "string_too_long":
            return f"has {len(fault['input']):,} characters; the limit is {fault['ctx']['max_length']:,}"
    return cause


def _model_at(model: type[BaseModel], path: Sequence[str | int]) -> type[BaseModel]:
    for name in (part for part in path if isinstance(part, str)):
        model = _model_in(model.model_fields[name].annotation) or model
    return model


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)

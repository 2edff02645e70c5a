"""TOML files read into strict models."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from drills.support.errors import DrillsError
from drills.support.files import read_text
from drills.support.schema import Model, describe

M = TypeVar("M", bound=Model)

LARGEST_TOML_MB = 2
_SECONDS, _MEMORY_MB = 5, 256
# A key of many dots takes tomllib quadratic time and memory. A text may look like one, so that alone refuses nothing.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){8}""")


class _Written(float):
    """It prints as it was written, since a key of 0.50 is not one of 0.5."""

    def __init__(self, text: str) -> None:
        self._text = text if re.fullmatch(r"-?\d+\.\d+", text) else repr(self)

    def __str__(self) -> str:
        return self._text


def load_toml(path: Path, model: type[M]) -> M:
    return validated(read_toml(path), model, path)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, LARGEST_TOML_MB)
    if not _DEEP_KEY.search(text):
        return _parsed(text, path)
    from drills.support.confined import confined

    return confined(lambda: _parsed(text, path), path, seconds=_SECONDS, megabytes=_MEMORY_MB)


def _parsed(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=_Written)
    except RecursionError as error:
        raise DrillsError(f"{path} nests too deeply.") from error
    except ValueError as error:
        raise DrillsError(f"{path} is not valid TOML: {error}.{_advice(text, str(error))}") from error


def _advice(text: str, fault: str) -> str:
    """A word processor's quotes and a web page's spaces cannot be told from the plain ones on a screen."""
    if fault.startswith(("Unescaped '\\'", "Invalid hex value")):
        return " Put text with LaTeX in single quotes, '...'."
    place = re.search(r"line (\d+), column (\d+)\)$", fault)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    name = "" if found.isascii() else unicodedata.name(found, "").lower()
    return f" Type a plain character in place of the {name} there." if name else ""


def validated(fields: dict[str, Any], model: type[M], path: Path) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise DrillsError(f"{path}: {describe(error, model)}") from error

"""Adding to a regrade file and taking from it, so that every line that its author wrote stays where it is."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from drills.classroom.regrade import Decision, Regrade
from drills.support.errors import DrillsError, UsageError
from drills.support.files import read_text
from drills.support.toml import LARGEST_TOML_MB, load_toml, validated


@dataclass(frozen=True)
class Decided:
    kind: str
    decision: Decision

    @property
    def seal(self) -> str:
        return f"{self.kind} {self.decision.model_dump_json(exclude_defaults=True)}"


def decisions_in(path: Path) -> list[Decided]:
    return _listed(load_toml(path, Regrade) if path.exists() else Regrade())


def with_decision(path: Path, kind: str, fields: Mapping[str, object]) -> tuple[bytes, Regrade]:
    """The file as it would be, and what it would then hold."""
    if kind not in Regrade.model_fields:
        raise UsageError("that is no kind of decision.")
    validated({kind: [fields]}, Regrade, path)
    lines = [f"[[{kind}]]", *(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items())]
    text = "\n".join([_text(path).rstrip(), "", *lines, ""]).lstrip("\n")
    return text.encode(), _read_back(text, path)


def without_decision(path: Path, seal: str) -> bytes:
    """It is made a comment."""
    kept = decisions_in(path)
    if (gone := next((each for each in kept if each.seal == seal), None)) is None:
        raise UsageError("that decision is no longer there.")
    kept.remove(gone)
    tables = re.split(r"(?m)^(?=[ \t]*\[\[)", _text(path))
    for place, table in ((place, table) for place, table in enumerate(tables) if _holds(table, gone, path)):
        text = "".join([*tables[:place], re.sub(r"(?m)^(?=[ \t]*[^#\s])", "# ", table), *tables[place + 1 :]])
        with suppress(UsageError):
            if _listed(_read_back(text, path)) == kept:
                return text.encode()
    raise _by_hand(path)


def _holds(table: str, decided: Decided, path: Path) -> bool:
    with suppress(DrillsError):
        return decided in _listed(_read_back(table, path))
    return False


def _listed(regrade: Regrade) -> list[Decided]:
    return [Decided(kind, decision) for kind, decisions in regrade for decision in decisions]


def _text(path: Path) -> str:
    decisions_in(path)  # names any fault that it has already
    return read_text(path, LARGEST_TOML_MB) if path.exists() else ""


def _read_back(text: str, path: Path) -> Regrade:
    try:
        return validated(tomllib.loads(text), Regrade, path)
    except tomllib.TOMLDecodeError as error:
        raise _by_hand(path) from error


def _by_hand(path: Path) -> UsageError:
    return UsageError(f"{path} does not have each decision as a table such as [[accept]], so change it in an editor.")

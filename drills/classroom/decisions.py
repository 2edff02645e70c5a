"""Adding to a regrade file and taking from it, so that what its author wrote there stays as it is."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from drills.classroom.regrade import Decision, Regrade
from drills.support.errors import UsageError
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
    regrade = load_toml(path, Regrade) if path.exists() else Regrade()
    return [Decided(kind, decision) for kind, decisions in regrade for decision in decisions]


def with_decision(path: Path, kind: str, fields: Mapping[str, object]) -> tuple[bytes, Regrade]:
    """The file as it would be, and what it would then hold."""
    if kind not in Regrade.model_fields:
        raise UsageError("that is no kind of decision.")
    document = _document(path)
    document.setdefault(kind, tomlkit.aot()).append(dict(fields))
    text = tomlkit.dumps(document)
    return text.encode(), validated(tomllib.loads(text), Regrade, path)


def without_decision(path: Path, seal: str) -> bytes:
    found = decisions_in(path)
    gone = next((each for each in found if each.seal == seal), None)
    if gone is None:
        raise UsageError("that decision is no longer there.")
    document = _document(path)
    if len(alike := [each for each in found if each.kind == gone.kind]) == 1:
        del document[gone.kind]
    else:
        document.get(gone.kind, []).pop(alike.index(gone))
    return tomlkit.dumps(document).encode()


def _document(path: Path) -> tomlkit.TOMLDocument:
    decisions_in(path)  # names any fault in the file
    return tomlkit.parse(read_text(path, LARGEST_TOML_MB) if path.exists() else "")

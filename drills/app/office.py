"""An instructor's folder of papers, on a server."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from drills.app.dossier import Dossier
from drills.app.hall import Hall
from drills.app.library import Library
from drills.app.papers import make_paper
from drills.app.saving import Destination, save_new
from drills.app.uploads import run_job
from drills.app.watching import Note, Watcher
from drills.papers.paper import RANDOM_SEED, Paper
from drills.support.errors import UsageError, unknown
from drills.support.writing import ASIDE

_HEAD = 100_000  # bytes, within which a paper's file has its format and its seed


@dataclass(frozen=True)
class Order:
    """What `make_paper` is asked for. With one seed, the paper that is saved is the one that was shown."""

    seed: str
    blueprint: str | None = None
    options: dict[str, Any] = field(default_factory=dict)


class Office:
    def __init__(self, library: Library, paper: Path | None, hall: Hall | None) -> None:
        """`paper` is there too, wherever it lies."""
        assert library.home
        self.library, self.folder, self.named, self._hall = library, library.home, paper, hall
        self._dossiers: dict[Path, Dossier] = {}

    def papers(self) -> dict[str, Dossier]:
        """The latest first, by `id_of`."""
        paths = {*filter(_is_a_paper, [*self.folder.glob("*.json"), *filter(None, [self.named])])}
        return {id_of(path): self.dossier(path) for path in sorted(paths, key=lambda path: -path.stat().st_mtime)}

    def dossier(self, path: Path) -> Dossier:
        return self._dossiers.setdefault(path, Dossier(path, self.library.folders, self._hall))

    def preview(self, order: Order, note: Note) -> Paper:
        if not re.fullmatch(RANDOM_SEED, order.seed):
            raise UsageError("the page has lost its seed. Load it again.")
        known = self.library.blueprints()
        if order.blueprint and order.blueprint not in known:
            raise UsageError(unknown("blueprint", order.blueprint, known))
        return run_job(partial(_made, replace(order, blueprint=known.get(order.blueprint or "")), self.library), note)

    def save(self, order: Order, note: Note) -> Path:
        """Under a free name like its title."""
        paper = self.preview(order, note)
        stem = re.sub(r"[\W_]+", "-", paper.title.lower())[:40].strip("-").removeprefix(ASIDE) or "paper"
        stems = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        taken = ("{}.json", "{}.pdf", "{}-solutions.pdf", "{}-regrade.toml", "{}-answers.csv", "{}-earlier")
        free = next(each for each in stems if not any((self.folder / name.format(each)).exists() for name in taken))
        return save_new(paper, Destination(self.folder / f"{free}.json")).path


def id_of(paper: Path) -> str:
    return hashlib.sha256(bytes(paper)).hexdigest()[:12]


def _made(order: Order, library: Library, files: list[Path], watcher: Watcher) -> Paper:
    return make_paper(order.blueprint, seed=order.seed, folders=library.folders, watcher=watcher, **order.options)


def _is_a_paper(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD)
    except OSError:
        return False
    return b'"format"' in head and b'"seed"' in head and not path.name.startswith(ASIDE)

"""A paper's files: their names, and saving them without losing an older paper or mixing its files with the new."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from drills.app.exports import printed
from drills.app.watching import LOGGED, Watcher
from drills.export.contents import PageSize
from drills.export.entries import Entry, entries
from drills.papers.paper import LARGEST_PAPER_MB, Paper, Variant, load_paper
from drills.support.errors import DrillsError, UsageError
from drills.support.files import explained, read_bytes
from drills.support.toml import LARGEST_TOML_MB
from drills.support.writing import ASIDE, Moves, differs, locked, refuse_existing, write_files

Pdfs = Mapping[str, bytes]  # by part


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None for the next free name
    pdf: bool = False
    page_size: PageSize = "a4"
    force: bool = False

    def check(self, *, in_place: bool = False) -> None:
        """Before any question is drawn, so that a refusal comes at once. `in_place` frees only the paper's name."""
        if self.path is None:
            return
        if self.path.suffix.lower() != ".json":
            raise UsageError(f"a paper's name ends in .json, unlike {self.path}. Add --pdf to get PDFs beside it.")
        pdfs = pdf_paths(self.path).values() if self.pdf else ()
        for path in () if self.force else (*pdfs,) if in_place else (self.path, *pdfs):
            refuse_existing(path)

    def pdfs_of(self, paper: Paper, watcher: Watcher) -> Pdfs:
        return printed(paper, self.page_size, watcher) if self.pdf else {}


@dataclass(frozen=True)
class Saved:
    paper: Paper
    path: Path
    moves: Moves
    added: Sequence[Variant] = ()
    copied_decisions: bool = False
    changed: Sequence[tuple[Variant, Entry]] = ()  # an example of each question that an edit changed
    earlier: Path | None = None  # where the paper before the edit is kept


def regrade_path(paper: Path) -> Path:
    return paper.with_name(f"{paper.stem}-regrade.toml")


def answers_path(paper: Path) -> Path:
    """Where a server keeps the class's answers."""
    return paper.with_name(f"{paper.stem}-answers.csv")


def earlier_path(paper: Path, code: str) -> Path:
    """Where an edit keeps the paper that had this code."""
    return paper.parent / f"{paper.stem}-earlier" / code / paper.name


def pdf_paths(paper: Path) -> dict[str, Path]:
    return {"sheet": paper.with_suffix(".pdf"), "solutions": paper.with_name(f"{paper.stem}-solutions.pdf")}


def save_paper(paper: Paper, path: str | Path, *, force: bool = False) -> None:
    """As JSON, with its keys. A different file of that name is set aside, and only with `force`."""
    save_new(paper, Destination(Path(path), force=force))


def save_new(paper: Paper, to: Destination, pdfs: Pdfs | None = None) -> Saved:
    """The next free name is chosen only once no other run can take it."""
    with locked(to.path or _free_name()):
        path = to.path or _free_name()
        return Saved(paper, path, _save(paper, path, pdfs or {}, force=to.force))


def save_extended(source: Path, extend: Callable[[Paper], Paper], to: Destination, watcher: Watcher = LOGGED) -> Saved:
    path = to.path or source
    in_place = path.resolve() == source.resolve()
    replace(to, path=path).check(in_place=in_place)
    with _changing(source, extend, to, watcher) as (old, paper, pdfs):
        decisions = None if in_place else _decisions(source)
        moves = _save(paper, path, pdfs, force=to.force, regrade=decisions, update=in_place)
        return Saved(paper, path, moves, paper.variants[len(old.variants) :], decisions is not None)


def save_edited(source: Path, edit: Callable[[Paper], Paper], to: Destination, watcher: Watcher = LOGGED) -> Saved:
    """In place, the paper as it was is always kept, since nothing shows whether it has been printed."""
    path = to.path or source
    in_place = path.resolve() == source.resolve()
    if not in_place:
        to.check()
    with _changing(source, edit, to, watcher) as (old, paper, pdfs):
        # Decisions go by number, so they hold only while the old scripts can be graded against the new paper.
        decisions = _decisions(source) if paper.earlier[old.code] else None
        kept = _keep(source, old, with_decisions=decisions is not None) if in_place else None
        moves = _save(paper, path, pdfs, force=to.force, regrade=None if in_place else decisions, update=in_place)
        return Saved(paper, path, moves, changed=[*_examples(old, paper)], earlier=kept)


def earlier_codes(path: Path) -> list[str]:
    """Of the papers that edits have kept, the latest first."""
    kept = (earlier_path(path, folder.name) for folder in earlier_path(path, "code").parent.parent.glob("*"))
    return [file.parent.name for file in sorted(filter(Path.is_file, kept), key=lambda file: -file.stat().st_mtime_ns)]


def restore_earlier(path: Path, code: str) -> None:
    """The paper that it replaces is kept in its turn."""
    with locked(path):
        restored = load_paper(earlier_path(path, code))
        _keep(path, load_paper(path), with_decisions=False)
        _save(restored, path, {}, force=False, update=True)


@contextmanager
def _changing(
    source: Path, change: Callable[[Paper], Paper], to: Destination, watcher: Watcher
) -> Iterator[tuple[Paper, Paper, Pdfs]]:
    """Holds the lock. If another run changes the paper meanwhile, the work starts again from what that one saved."""
    while True:
        original, old = read_bytes(source, LARGEST_PAPER_MB), load_paper(source)
        paper = change(old)
        pdfs = to.pdfs_of(paper, watcher)
        with locked(to.path or source):
            if read_bytes(source, LARGEST_PAPER_MB) == original:
                yield old, paper, pdfs
                return


def _decisions(paper: Path) -> bytes | None:
    return read_bytes(regrade_path(paper), LARGEST_TOML_MB) if regrade_path(paper).exists() else None


def _keep(path: Path, old: Paper, *, with_decisions: bool) -> Path:
    """Its PDFs go with it, so that none is printed by mistake. `with_decisions` leaves a copy of those behind."""
    kept, decisions = earlier_path(path, old.code), _decisions(path)
    copies = {kept: read_bytes(path, LARGEST_PAPER_MB)} | ({regrade_path(kept): decisions} if decisions else {})
    write_files(copies, force=True, private=copies)
    for file in {*_files_of_the_old_paper(path)} - ({regrade_path(path)} if with_decisions else set()):
        with explained("move aside", file):
            (place := kept.parent / file.relative_to(path.parent)).parent.mkdir(exist_ok=True)
            file.replace(place)
    return kept


def _examples(old: Paper, new: Paper) -> Iterator[tuple[Variant, Entry]]:
    shown = set()
    for was, version in zip(old.versions, new.versions, strict=False):
        before = {(q.printed, q.options, q.key) for q in was.questions}
        for entry in entries(version):
            q = entry.question
            if entry.number not in shown and (q.printed, q.options, q.key) not in before:
                shown.add(entry.number)
                yield version, entry


def _free_name() -> Path:
    names = (Path(f"paper-{number}.json") for number in count(1))
    return next(path for path in names if not any(map(Path.exists, [path, *_companions(path)])))


def _save(
    paper: Paper, path: Path, pdfs: Pdfs, *, force: bool, regrade: bytes | None = None, update: bool = False
) -> Moves:
    """While the folder is locked. `update`: the file is this same paper, before it was extended."""
    contents = {path: paper.to_bytes()} | {pdf_paths(path)[part]: pdf for part, pdf in pdfs.items()}
    if regrade is not None:
        contents[regrade_path(path)] = regrade
    if not (force or path.exists()) and regrade is None and regrade_path(path).exists():
        raise DrillsError(f"{regrade_path(path)} would be applied to the new paper. Move it, or choose another name.")
    replaces = force and not update and (not path.exists() or differs(path, contents[path]))
    return write_files(
        contents,
        force=force,
        private=contents.keys() - {pdf_paths(path)["sheet"]},
        updated=[path] if update else [],
        stale=[*_files_of_the_old_paper(path)] if replaces else [],
    )


def _companions(paper: Path) -> list[Path]:
    return [regrade_path(paper), *pdf_paths(paper).values()]


def _files_of_the_old_paper(path: Path) -> Iterator[Path]:
    from drills.export.printed import is_of

    yield from filter(Path.is_file, _companions(path))
    with suppress(DrillsError):
        old = load_paper(path)
        yield from (pdf for pdf in _unclaimed_pdfs(path) if is_of(pdf, old))


def _unclaimed_pdfs(path: Path) -> Iterator[Path]:
    """Beside the paper or one folder down, unless they go with another paper's file, such as a copy of this one."""
    folder = path.parent
    claimed = {pdf for other in folder.glob("*.json") for pdf in pdf_paths(other).values()}
    below = (pdf for pdf in folder.glob("*/*.pdf") if not (pdf.parent / path.name).exists())
    for pdf in (*folder.glob("*.pdf"), *below):
        if pdf not in claimed and not any(part.startswith(ASIDE) for part in pdf.relative_to(folder).parts):
            yield pdf

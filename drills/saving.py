"""A paper's files: their names, and saving them without losing an older paper or mixing its files with the new."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from drills.errors import DrillsError
from drills.papers.paper import Paper, load_paper
from drills.writing import ASIDE, Moves, differs, locked, write_files


def regrade_path(paper: Path) -> Path:
    return paper.with_name(f"{paper.stem}-regrade.toml")


def pdf_paths(paper: Path) -> dict[str, Path]:
    return {"sheet": paper.with_suffix(".pdf"), "solutions": paper.with_name(f"{paper.stem}-solutions.pdf")}


def free_name() -> Path:
    names = (Path(f"paper-{number}.json") for number in count(1))
    return next(path for path in names if not any(map(Path.exists, [path, *_companions(path)])))


def save(
    paper: Paper,
    path: Path,
    pdfs: Mapping[str, bytes],
    *,
    force: bool,
    regrade: bytes | None = None,
    update: bool = False,
) -> Moves:
    """`pdfs` are by part. `update`: the file is this same paper, before it was extended."""
    contents = {path: paper.to_bytes()} | {pdf_paths(path)[part]: pdf for part, pdf in pdfs.items()}
    if regrade is not None:
        contents[regrade_path(path)] = regrade
    with locked(path):
        is_new = not update and (not path.exists() or differs(path, contents[path]))
        if is_new and not force and regrade is None and not path.exists() and regrade_path(path).exists():
            raise DrillsError(
                f"{regrade_path(path)} would be applied to the new paper. Move it, or choose another name."
            )
        return write_files(
            contents,
            force=force,
            private=contents.keys() - {pdf_paths(path)["sheet"]},
            updated=[path] if update else [],
            stale=[*_files_of_the_old_paper(path)] if is_new and force else [],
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

"""Chooses the format from a file's name."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from drills.export.answer_sheet import blank_sheet
from drills.export.bubbles.keyed import too_long_to_mark
from drills.export.contents import AnswerSheet, Document, Version
from drills.export.key_table import to_csv
from drills.export.lms import canvas, moodle
from drills.export.pdf import to_pdf
from drills.export.sources import to_md, to_tex
from drills.support.errors import UsageError
from drills.support.parallel import in_parallel
from drills.support.spreadsheets import csv_bytes, xlsx_bytes
from drills.support.tracking import Tracker, untracked
from drills.support.writing import Moves, write_files


@dataclass(frozen=True)
class Format:
    write: Callable[[Document], bytes]
    holds: str = ""  # where that is not the part asked for
    differences: Callable[[Document], Iterable[str]] = lambda document: ()
    always_has_keys: bool = False


def _blank_workbook(document: Document) -> bytes:
    return xlsx_bytes({"Answers": blank_sheet(document)})


def _blank_csv(document: Document) -> bytes:
    return csv_bytes(blank_sheet(document))


def _for_every_part(format: Format) -> dict[Version, Format]:
    return dict.fromkeys(get_args(Version), format)


_BLANK = "blank answer sheet"
_FORMATS: dict[str, dict[Version, Format]] = {
    ".pdf": _for_every_part(Format(to_pdf)),
    ".tex": _for_every_part(Format(to_tex)),
    ".md": _for_every_part(Format(to_md)),
    ".csv": {"sheet": Format(_blank_csv, _BLANK), "key": Format(to_csv)},
    ".xlsx": {"sheet": Format(_blank_workbook, _BLANK)},
    ".xml": _for_every_part(Format(moodle.to_moodle, "Moodle question bank, with its keys", moodle.differences, True)),
    ".zip": _for_every_part(Format(canvas.to_canvas, "Canvas quiz, with its keys", canvas.differences, True)),
}


_TO_SCAN: dict[tuple[AnswerSheet, Version], str] = {
    ("alone", "sheet"): "answer sheet",
    ("alone", "key"): "answer sheet, filled in with the keys",
    ("bound", "sheet"): "paper with its answer sheet",
}


def format_of(path: Path, document: Document) -> Format:
    formats, part = _FORMATS.get(path.suffix.lower()), document.part
    if document.answer_sheet:
        if path.suffix.lower() != ".pdf":
            raise UsageError("an answer sheet to scan is a .pdf. A .xlsx or .csv to type into needs no option.")
        if (document.answer_sheet, part) not in _TO_SCAN:
            raise UsageError("an answer sheet comes alone, alone with --key, or bound into the students' paper.")
        return Format(to_pdf, _TO_SCAN[document.answer_sheet, part], lambda each: too_long_to_mark(each.paper))
    if formats is None:
        raise UsageError(f"cannot tell the format of {path}. End its name with one of: {', '.join(_FORMATS)}.")
    if part not in formats:
        raise UsageError(f"a {path.suffix} file cannot hold the {part}. Export that as .pdf, .tex or .md.")
    return formats[part]


def write_exports(document: Document, files: Mapping[Path, bytes], *, force: bool) -> Moves:
    """Whatever holds a key is for its owner alone."""
    keyed = {path for path in files if document.part != "sheet" or format_of(path, document).always_has_keys}
    return write_files(files, force=force, private=keyed)


def exported(document: Document, path: Path, track: Tracker = untracked) -> bytes:
    write = format_of(path, document).write
    return to_pdf(document, track) if write is to_pdf else write(document)


def exported_apart(document: Document, path: Path, track: Tracker = untracked) -> dict[Path, bytes]:
    """A file for each variant, named after its student."""
    names = file_names(variant.student or variant.id for variant in document.everyone)
    singles = [replace(document, chosen=[variant]) for variant in document.everyone]
    contents = in_parallel(lambda single: exported(single, path), singles, track, f"Printing the {document.part}")
    return {path.with_stem(f"{path.stem}-{name}"): content for name, content in zip(names, contents, strict=True)}


def file_names(ids: Iterable[str]) -> Iterator[str]:
    """Safe on every system, and distinct even where letter case is not."""
    used: set[str] = set()
    for id in ids:
        name = safe = re.sub(r"[^\w@.-]|^\.", "_", id)[:60]
        while name.casefold() in used:
            name = f"{safe}-{len(used)}" if name == safe else f"{name}_"
        used.add(name.casefold())
        yield name

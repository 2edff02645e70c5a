"""Jobs that read what was uploaded, or write what is downloaded. Each has a process and a folder of its own."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, Protocol, TypeVar

from drills.app.watching import Note, Watcher
from drills.export.formats import file_names
from drills.support.apart import apart
from drills.support.files import explained

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

SECONDS_FOR_A_CLASS = 1800


@dataclass(frozen=True)
class Upload:
    name: str
    content: BinaryIO


class Job(Protocol[T_co]):
    def __call__(self, files: list[Path], watcher: Watcher, /) -> T_co: ...


def run_job(job: Job[T], note: Note, uploads: Sequence[Upload] = ()) -> T:
    """`job` gets the uploads under names like their own, which is how its messages speak of them."""
    names = [PureWindowsPath(upload.name) for upload in uploads]
    stems = file_names(name.stem or "upload" for name in names)
    files = [Path(stem + re.sub(r"[^\w.]", "", name.suffix)[:8]) for stem, name in zip(stems, names, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        for file, upload in zip(files, uploads, strict=True):
            with explained("take", file), Path(folder, file).open("xb") as copy:
                shutil.copyfileobj(upload.content, copy)
        result, notes = apart(partial(_noted, job, files), SECONDS_FOR_A_CLASS, Path(folder))
    for each in notes:
        note(each)
    return result


def _noted(job: Job[T], files: list[Path]) -> tuple[T, list[str]]:
    notes: list[str] = []
    return job(files, Watcher(notes.append)), notes

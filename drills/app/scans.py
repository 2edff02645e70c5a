"""Scanning a class's answer sheets."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from drills.app.classes import naming_the_earlier_paper
from drills.app.watching import LOGGED, Watcher
from drills.papers.paper import Paper, load_paper
from drills.support.errors import DrillsError

if TYPE_CHECKING:
    from drills.scanning.store import Scanned


def scan_scripts(
    paper: Paper | str | Path, scans: Iterable[str | Path], output: str | Path, *, watcher: Watcher = LOGGED
) -> "Scanned":
    """What `drills scan` does: adds the pages of these files and folders to the sheet `output`."""
    if not isinstance(paper, Paper):
        with naming_the_earlier_paper(Path(paper)):
            return scan_scripts(load_paper(paper), scans, output, watcher=watcher)
    if not all(map(find_spec, ("cv2", "pypdfium2"))):
        raise DrillsError("scanning needs OpenCV and PDFium. In your clone of drills, run `pip install '.[scan]'`.")
    from drills.scanning.batch import read_batch
    from drills.scanning.store import Store

    store = Store(paper, Path(output))
    batch = read_batch(paper, [*map(Path, scans)], store.page_ids(), watcher.track)
    for note in batch.notes:
        watcher.note(note)
    return store.add(batch.pages, batch.crops, batch.problems)

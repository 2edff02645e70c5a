"""Reads the files of one run, and says what became of each page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from drills.classroom.provenance import EarlierCodeError
from drills.export.bubbles.pages import pages_of
from drills.papers.paper import Paper
from drills.scanning.readings import ScannedPage
from drills.scanning.vision.files import Leaf, leaves_of, require_few_pages
from drills.scanning.vision.pages import Sighting, read_leaf
from drills.scanning.vision.tone import Tone
from drills.support.errors import DrillsError
from drills.support.files import explained
from drills.support.numbers import counted, in_runs
from drills.support.parallel import in_parallel
from drills.support.tracking import Tracker

_SUFFIXES = (".pdf", ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".heic")


@dataclass(frozen=True)
class Batch:
    pages: list[ScannedPage]
    crops: dict[str, bytes]
    problems: list[str]
    notes: list[str]


def read_batch(paper: Paper, places: Sequence[Path], done: Set[str], track: Tracker) -> Batch:
    """`done` are the ids of the pages that the sheet has."""
    leaves = _leaves(places)
    first = {leaf.id: leaf for leaf in reversed(leaves)}
    fresh, pages = [leaf for leaf in leaves if first[leaf.id] is leaf and leaf.id not in done], pages_of(paper)
    sightings = [*in_parallel(lambda leaf: read_leaf(leaf, paper, pages), fresh, track, "Reading pages")]
    seen = list(zip(fresh, sightings, strict=True))
    problems = [*_by_file("Not read", ((leaf, _fault(each, paper)) for leaf, each in seen if each.fault))]
    copies = ((leaf, f"it is a copy of {first[leaf.id].path}") for leaf in leaves if first[leaf.id] is not leaf)
    problems += _by_file("Repeated", copies)
    read = [each.page for each in sightings if each.page]
    if not read and not done:
        raise _nothing_read(sightings, paper, problems)
    crops = {name: crop for each in sightings for name, crop in each.crops.items()}
    return Batch(read, crops, problems, [*_notes(sightings, len(first.keys() & done))])


def _leaves(places: Sequence[Path]) -> list[Leaf]:
    leaves: list[Leaf] = []
    for file in dict.fromkeys(file for place in places for file in _files_in(place)):
        leaves += leaves_of(file)
        require_few_pages(len(leaves), "these files")
    return leaves


def _files_in(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    with explained("read", place):
        files = sorted(f for f in place.rglob("*") if f.suffix.lower() in _SUFFIXES and not f.name.startswith("."))
    if not files:
        raise DrillsError(f"{place} holds no PDF, JPEG, PNG or TIFF.")
    return files


def _fault(sighting: Sighting, paper: Paper) -> str:
    stamp = sighting.stamp
    own = next((v for v in paper.variants if stamp and (paper.code, v.id) == (stamp.code, stamp.variant)), None)
    return sighting.fault + (f" (page {stamp.page} of {own.student})" if stamp and own and own.student else "")


def _by_file(title: str, causes: Iterable[tuple[Leaf, str]]) -> Iterator[str]:
    numbers = defaultdict(list)
    for leaf, cause in causes:
        numbers[leaf.path, leaf.count > 1, cause].append(leaf.index + 1)
    for (path, has_pages, cause), pages in numbers.items():
        yield f"{title}: {path}{f' page {in_runs(pages)}' * has_pages}: {cause}."


def _nothing_read(sightings: Sequence[Sighting], paper: Paper, problems: Sequence[str]) -> DrillsError:
    if earlier := [each.stamp.code for each in sightings if each.stamp and each.stamp.code in paper.earlier]:
        return EarlierCodeError("the scans have", earlier[0])
    refusal = DrillsError(f"no answer page of the paper {paper.code} was read, so nothing was written.")
    for problem in problems:
        refusal.add_note(problem)
    return refusal


def _notes(sightings: Sequence[Sighting], known: int) -> Iterator[str]:
    if known:
        yield f"Already in the sheet, so not read again: {counted(known, 'page')}."
    if plain := sum(not each.page and not each.fault for each in sightings):
        yield f"Blank or of questions, so passed over: {counted(plain, 'page')}."
    if two_tone := sum(each.tone is not Tone.GREY for each in sightings):
        yield (
            f"Scanned without light greys, which can lose a faint mark or blacken an erased one: "
            f"{counted(two_tone, 'page')}. Scan in grey or colour, at normal contrast."
        )

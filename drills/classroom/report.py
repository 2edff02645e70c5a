"""The class report: one HTML file that needs no network and holds no script."""

import html
import math
from collections import Counter
from dataclasses import dataclass
from statistics import NormalDist

from drills.classroom.analysis import Analysis, Item, analyse
from drills.classroom.results import Results
from drills.classroom.versions import compare_versions
from drills.export.layout import layout
from drills.render.figures.images import html_figure
from drills.render.html import to_html
from drills.support.errors import DrillsError
from drills.support.spreadsheets import without_controls

_FEWEST_TO_JUDGE = 20  # students; below it, a correlation is mostly noise
_WORTH_A_FLAG = -0.1  # however large the class


@dataclass(frozen=True)
class Bin:
    start: int
    students: int


def report_file(results: Results) -> bytes:
    if not any(script.is_marked for script in results.scripts):
        raise DrillsError("no student has an answer to report on.")
    analysis = analyse(results)
    width, bins = _histogram(analysis)
    page = layout("report.html", lambda text: html.escape(without_controls(text)), markup=to_html, pictured=html_figure)
    advice = {item.box: _advice(item, len(analysis.scores)) for item in analysis.items}
    figures = {"analysis": analysis, "bins": bins, "bin_width": width, "versions": compare_versions(results)}
    return page.render(results=results, advice=advice, **figures).encode()


def _histogram(analysis: Analysis) -> tuple[int, list[Bin]]:
    """Bins a whole number of marks wide, so that none covers more possible scores than another."""
    lowest = min(*analysis.scores, 0)
    width = max(math.ceil((analysis.total - lowest + 1) / 18), 1)
    counts = Counter(math.floor(score / width) for score in analysis.scores)
    places = range(math.floor(lowest / width), math.floor(analysis.total / width) + 1)
    return width, [Bin(place * width, counts[place]) for place in places]


def _below_chance(students: int) -> float:
    """A question that tells nothing of ability falls under this correlation in one class of 20 (Fisher's z)."""
    return min(math.tanh(NormalDist().inv_cdf(0.05) / math.sqrt(students - 3)), _WORTH_A_FLAG)


def _advice(item: Item, students: int) -> str:
    if item.dropped:
        return "dropped"
    if item.pending:
        return f"{item.pending} pending"
    if students < _FEWEST_TO_JUDGE:
        return ""
    if item.discrimination is not None and item.discrimination < _below_chance(students):
        return "stronger students did worse"
    return "very hard" if item.facility < 0.2 else "very easy" if item.facility > 0.9 else ""

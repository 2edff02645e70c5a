"""Where a platform keeps the images of figures."""

from collections.abc import Iterable
from dataclasses import dataclass

from drills.render.figures.figure import Figure
from drills.render.figures.images import html_figure, image_of
from drills.support.parallel import in_parallel
from drills.support.tracking import untracked

_A_TASK = 8  # figures


@dataclass(frozen=True)
class Folder:
    address: str
    is_private: bool  # else students may browse it, and no solution's figure may go there

    def html(self, figures: Iterable[Figure], *, keyed: bool = False) -> str:
        return "".join(html_figure(f, self.address + f.file_name) for f in figures if self.is_private or not keyed)


def images_of(figures: Iterable[Figure]) -> dict[str, bytes]:
    """By their files' names. They are most of an export's work, and may all be one slot's."""
    named = {figure.file_name: figure for figure in figures}
    return dict(zip(named, in_parallel(image_of, [*named.values()], untracked, "Drawing", _A_TASK), strict=True))


MOODLE = Folder("@@PLUGINFILE@@/", is_private=True)
CANVAS = Folder("%24IMS-CC-FILEBASE%24/images/", is_private=False)

"""The pages of a scan's file, as grey pixels."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageSequence
import pypdfium2 as pdfium
from PIL import JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from drills.scanning.vision.pixels import Image
from drills.support.confined import confined
from drills.support.errors import DrillsError
from drills.support.files import explained

LARGEST_SCAN_MB, MOST_PAGES, MOST_PIXELS = 2000, 5000, 80_000_000
_SECONDS_TO_OPEN, _SECONDS_TO_DRAW, _MEMORY_MB = 60, 20, 2048  # for a file, and for a page
_READERS = (JpegImagePlugin.JpegImageFile, PngImagePlugin.PngImageFile, TiffImagePlugin.TiffImageFile)
_FORMATS = [reader.format for reader in _READERS]
_LONG_SIDE = 3000  # pixels, to which a PDF's page is drawn; a picture of twice that is reduced


@dataclass(frozen=True)
class Leaf:
    """One page of one file."""

    path: Path
    index: int
    count: int
    digest: str  # of the file
    is_pdf: bool

    @property
    def id(self) -> str:
        """The same however the file is named, and nothing that a spreadsheet would take for a number."""
        return f"p{self.digest[:10]}-{self.index + 1}"

    def __str__(self) -> str:
        return f"{self.path}" + f" page {self.index + 1}" * (self.count > 1)

    def image(self) -> tuple[Image, bool]:
        """And whether it was scanned in black and white, with no greys."""
        read = _reading(self.path)(self._drawn if self.is_pdf else self._decoded)
        return confined(read, self, seconds=_SECONDS_TO_DRAW, megabytes=_MEMORY_MB)

    def _drawn(self) -> tuple[Image, bool]:
        """With what a student drew on a tablet, which a PDF holds as annotations."""
        with pdfium.PdfDocument(self.path) as document:
            page = document[self.index]
            depths = {picture.get_metadata().bits_per_pixel for picture in _pictures_on(page)}
            drawn = page.render(_LONG_SIDE / max(page.get_size()), grayscale=True)
            return np.array(drawn.to_pil().convert("L")), depths == {1}

    def _decoded(self) -> tuple[Image, bool]:
        with PIL.Image.open(self.path, formats=_FORMATS) as picture:
            picture.seek(self.index)
            picture.draft("L", (max(_LONG_SIDE * picture.width // max(picture.size), 1),) * 2)
            grey = _grey(picture)
            return np.array(grey.reduce(max(max(grey.size) // _LONG_SIDE, 1))), grey.getcolors(2) is not None


def leaves_of(path: Path) -> list[Leaf]:
    """Reads no pixel, so that a refusal is quick."""
    with explained("read", path), path.open("rb") as file:
        if path.stat().st_size > LARGEST_SCAN_MB << 20:
            raise DrillsError(f"{path} is too large; the limit is {LARGEST_SCAN_MB:,} MB.")
        is_pdf = b"%PDF-" in file.read(1024)
        pages_in = _reading(path)(_pages_of_pdf if is_pdf else _pages_of_picture)
        count = confined(lambda: pages_in(path), path, seconds=_SECONDS_TO_OPEN, megabytes=_MEMORY_MB)
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return [Leaf(path, index, count, digest, is_pdf) for index in range(count)]


def require_few_pages(count: int, where: str) -> None:
    if count > MOST_PAGES:
        raise DrillsError(f"there are too many pages in {where}; the limit is {MOST_PAGES:,}. Scan them in turns.")


def _pages_of_pdf(path: Path) -> int:
    with pdfium.PdfDocument(path) as document:
        require_few_pages(len(document), str(path))
        for picture in (picture for page in document for picture in _pictures_on(page)):
            _require_few_pixels(path, *picture.get_px_size())
        return len(document)


def _pictures_on(page: pdfium.PdfPage) -> Iterator[pdfium.PdfImage]:
    yield from page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])


def _pages_of_picture(path: Path) -> int:
    """A phone's JPEG may hold further pictures, which are no pages."""
    with PIL.Image.open(path, formats=_FORMATS) as picture:
        most = MOST_PAGES + 1 if picture.format == "TIFF" else 1
        sizes = [frame.size for frame in islice(PIL.ImageSequence.Iterator(picture), most)]
    require_few_pages(len(sizes), str(path))
    for size in sizes:
        _require_few_pixels(path, *size)
    return len(sizes)


def _grey(picture: PIL.Image.Image) -> PIL.Image.Image:
    if picture.mode.startswith("I;16"):  # converting would clip it, not scale it
        return PIL.Image.fromarray((np.array(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("L")


def _require_few_pixels(path: Path, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise _too_many_pixels(path)


def _too_many_pixels(path: Path) -> DrillsError:
    return DrillsError(f"{path} has too large a page; the limit is {MOST_PIXELS:,} pixels. Scan it at 300 dpi.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's own limit is below ours
            yield
    except PIL.Image.DecompressionBombError as error:
        raise _too_many_pixels(path) from error
    except PIL.UnidentifiedImageError as error:
        advice = " Save a phone's HEIC as JPEG." * (path.suffix.lower() == ".heic")
        raise DrillsError(f"{path} is not a PDF, a JPEG, a PNG or a TIFF.{advice}") from error
    except (pdfium.PdfiumError, OSError, ValueError, EOFError, SyntaxError) as error:
        raise DrillsError(f"{path} is damaged or locked: {str(error).rstrip('.')}.") from error

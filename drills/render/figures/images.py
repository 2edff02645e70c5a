"""A figure as an image for a page, and an author's file as a figure."""

import base64
import io
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from pathlib import Path

from drills.render.figures.figure import Figure
from drills.render.figures.typst import typst_figure
from drills.render.plain import to_plain
from drills.render.typesetter import typeset
from drills.support.errors import RenderError
from drills.support.files import read_bytes

LARGEST_PICTURE_MB, MOST_PIXELS = 10, 50_000_000
_LARGEST_PNG = 500_000  # bytes; beyond it, it is a photograph, which JPEG suits
_PICTURE_PPI, _DRAWING_PPI, _SCREEN_PIXELS_IN_A_CM = 250, 192, 48
_BARE_PAGE = '#set page(width: auto, height: auto, margin: 0pt, fill: white)\n#set text(font: "New Computer Modern")\n'
_FITTED = """#context {
  let (width, height) = measure(image("picture"))
  image("picture", width: width * calc.min(1, 12cm / width, 9cm / height))
}"""


@lru_cache(maxsize=256)
def image_of(figure: Figure) -> bytes:
    """The content of its `file_name`."""
    return base64.b64decode(figure.image) or typeset(_BARE_PAGE + typst_figure(figure), format="png", ppi=_DRAWING_PPI)


def pictures_in(figures: Iterable[Figure]) -> dict[str, Figure]:
    return {figure.file_name: figure for figure in figures if figure.image}


def data_address(figure: Figure, *, vector: bool = False) -> str:
    is_svg = vector and not figure.image
    content = typeset(_BARE_PAGE + typst_figure(figure), format="svg") if is_svg else image_of(figure)
    kind = "svg+xml" if is_svg else "jpeg" if figure.is_jpeg else "png"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def alt_text(figure: Figure) -> str:
    lines = (line.strip().removeprefix("- ") for line in to_plain(figure.description).splitlines())
    return " ".join(line if line.endswith((".", ":")) else f"{line};" for line in lines if line).removesuffix(";")


def screen_width(figure: Figure) -> int:
    return round(figure.width * _SCREEN_PIXELS_IN_A_CM)


def html_figure(figure: Figure, address: str = "") -> str:
    """It holds its own image, unless that is at `address`."""
    source, width = address or data_address(figure, vector=True), screen_width(figure)
    size = f'width="{width}" style="max-width: 100%; height: auto"'
    return f'<p style="text-align: center"><img src="{escape(source)}" alt="{escape(alt_text(figure))}" {size}></p>'


def read_picture(path: Path, description: str) -> Figure:
    """Only its pixels are kept, so nothing in an SVG is ever run or fetched, and no metadata reaches a student."""
    return _picture(read_bytes(path, LARGEST_PICTURE_MB), path, description)


@lru_cache(maxsize=32)
def _picture(content: bytes, path: Path, description: str) -> Figure:
    from PIL import Image, UnidentifiedImageError

    try:
        is_svg = path.suffix.lower() == ".svg"
        source = None if is_svg else Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
        if source and source.width * source.height > MOST_PIXELS:
            raise ValueError(f"it has more than the limit of {MOST_PIXELS:,} pixels")
        name = "picture.svg" if is_svg else "picture"
        drawn = typeset(_BARE_PAGE + _FITTED.replace("picture", name), {name: content}, format="png", ppi=_PICTURE_PPI)
    except UnidentifiedImageError as error:
        raise RenderError(f"{path} is not a PNG, a JPEG or an SVG.") from error
    except (OSError, ValueError, RenderError, Image.DecompressionBombError) as error:
        raise RenderError(f"cannot use the picture {path}: {str(error).rstrip('.')}.") from error
    picture, saved = Image.open(io.BytesIO(drawn)).convert("RGB"), io.BytesIO()
    picture.save(saved, "JPEG" if len(drawn) > _LARGEST_PNG else "PNG", quality=90)
    width, height = (round(side / _PICTURE_PPI * 2.54, 2) for side in picture.size)
    return Figure(
        description=description, width=width, height=height, image=base64.b64encode(saved.getvalue()).decode()
    )

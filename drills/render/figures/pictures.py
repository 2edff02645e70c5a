"""An author's picture as a figure. Only its pixels are kept, so no script, link or metadata reaches a student."""

import base64
import io
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import ParseError, fromstring

from drills.render.figures.figure import Figure
from drills.render.figures.images import BARE_PAGE
from drills.render.typesetter import typeset
from drills.support.errors import RenderError
from drills.support.files import read_bytes

LARGEST_PICTURE_MB, MOST_PIXELS, LONGEST_SIDE, SLOWEST_SVG_SECONDS = 10, 50_000_000, 20_000, 20
_LARGEST_PNG = 500_000  # bytes; beyond it, it is a photograph, which JPEG suits
_PPI = 250
_FITTED = """#context {
  let (width, height) = measure(image("picture"))
  image("picture", width: width * calc.min(1, 12cm / width, 9cm / height))
}"""


def read_picture(path: Path, description: str) -> Figure:
    width, height, image = _picture(read_bytes(path, LARGEST_PICTURE_MB), path)
    return Figure(description=description, width=width, height=height, image=image)


@lru_cache(maxsize=32)
def _picture(content: bytes, path: Path) -> tuple[float, float, str]:
    from PIL import Image, UnidentifiedImageError

    try:
        is_svg = path.suffix.lower() == ".svg"
        pixels = _pixels_in_svg(content) if is_svg else _pixels(content, "PNG", "JPEG")
        if pixels > MOST_PIXELS:
            raise ValueError(f"it has {pixels:,} pixels; the limit is {MOST_PIXELS:,}")
        drawn = _drawn_apart(content) if is_svg else _drawn(content, "picture")
    except UnidentifiedImageError as error:
        raise RenderError(f"{path} is not a PNG, a JPEG or an SVG.") from error
    except (OSError, ValueError, ParseError, RenderError, Image.DecompressionBombError) as error:
        raise RenderError(f"cannot use the picture {path}: {str(error).rstrip('.')}.") from error
    picture, saved = Image.open(io.BytesIO(drawn)).convert("RGB"), io.BytesIO()
    picture.save(saved, "JPEG" if len(drawn) > _LARGEST_PNG else "PNG", quality=90)
    width, height = (round(side / _PPI * 2.54, 2) for side in picture.size)
    return width, height, base64.b64encode(saved.getvalue()).decode()


def _pixels(content: bytes, *formats: str) -> int:
    from PIL import Image

    width, height = Image.open(io.BytesIO(content), formats=formats).size
    if max(width, height) > LONGEST_SIDE:
        raise ValueError(f"it has a side of {max(width, height):,} pixels; the limit is {LONGEST_SIDE:,}")
    return width * height


def _pixels_in_svg(content: bytes) -> int:
    """Of the pictures that are embedded in it."""
    images = (node for node in fromstring(content).iter() if node.tag.lower().endswith("image"))
    links = (link for node in images for name, link in node.items() if name.endswith("href"))
    pixels = 0
    for kind, _, data in (link.partition(",") for link in links if "," in link):
        embedded = base64.b64decode(unquote_to_bytes(data)) if "base64" in kind.lower() else unquote_to_bytes(data)
        pixels += _pixels_in_svg(embedded) if "svg" in kind.lower() else _pixels(embedded, "PNG", "JPEG", "GIF", "WEBP")
    return pixels


def _drawn(content: bytes, name: str) -> bytes:
    return typeset(BARE_PAGE + _FITTED.replace("picture", name), {name: content}, format="png", ppi=_PPI)


def _drawn_apart(svg: bytes) -> bytes:
    """A few lines of filters can keep the renderer busy for hours, and only a process can be stopped."""
    command, root = [sys.executable, "-m", __name__], Path(__file__).parents[3]
    try:
        run = subprocess.run(command, input=svg, capture_output=True, timeout=SLOWEST_SVG_SECONDS, cwd=root, check=True)
    except subprocess.TimeoutExpired as error:
        raise ValueError(f"it takes over the limit of {error.timeout:.0f} seconds to draw; save it as a PNG") from error
    except subprocess.CalledProcessError as error:
        raise ValueError(
            error.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it is damaged"
        ) from error
    return run.stdout


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(_drawn(sys.stdin.buffer.read(), "picture.svg"))
    except RenderError as refusal:
        sys.exit(str(refusal))

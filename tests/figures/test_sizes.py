"""Drawings and pictures past their limits."""

import base64
import gzip
import io
from pathlib import Path

import pytest
from PIL import Image

from drills import Diagram, Grid, Plot
from drills.authoring.figures.finishing import finished
from drills.render.figures.pictures import read_picture
from drills.support.errors import RenderError

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">%s</svg>'


def network(width, label=""):
    layers = [[f"{layer}{row}" for row in range(width)] for layer in "ab"]
    return Diagram.layered("A network", layers, {(a, b): label for a in layers[0] for b in layers[1]})


def zigzag():
    plot = Plot("A path", (0, 9), (0, 9), 1)
    plot.path([(0, 0), (1, 1)] * 501)
    return plot


@pytest.mark.parametrize(
    ("drawing", "flaw"),
    [
        (lambda: network(32), "1,024 edges; the limit is 1,000"),
        (lambda: network(11, "w"), "121 labelled edges; the limit is 100"),
        (lambda: Grid("A mask", [[""] * 40] * 40), "1,600 cells; the limit is 1,500"),
        (zigzag, "1,002 points and labels; the limit is 1,000"),
    ],
)
def test_a_drawing_past_a_limit_leaves_only_its_twin(drawing, flaw):
    (result,) = finished(drawing(), in_full=True)
    assert result.figure is None and result.flaws == [f"the figure has {flaw}"]


def png(width, height):
    content = io.BytesIO()
    Image.new("1", (width, height)).save(content, "PNG")
    return content.getvalue()


def embedding(content, kind):
    return (SVG % f'<image href="data:image/{kind};base64,{base64.b64encode(content).decode()}"/>').encode()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("thin.png", png(20_001, 1), "a side of 20,001 pixels"),
        ("outer.svg", embedding(embedding(png(20_001, 1), "png"), "svg+xml"), "a side of 20,001 pixels"),
        ("packed.svg", gzip.compress((SVG % "").encode()), "not well-formed"),
    ],
    ids=["thin", "embedded", "packed"],
)
def test_a_small_file_that_unpacks_to_much_is_refused(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(RenderError, match=cause):
        read_picture(Path(name), "A picture")


def test_an_svg_that_is_slow_to_draw_is_stopped(monkeypatch):
    monkeypatch.setattr("drills.render.figures.pictures.SLOWEST_SVG_SECONDS", 0.01)
    noise = '<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="999"/></filter>'
    Path("slow.svg").write_text(SVG % f'{noise}<rect width="400" height="300" filter="url(#f)"/>')
    with pytest.raises(RenderError, match="seconds to draw"):
        read_picture(Path("slow.svg"), "Noise")

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from drills.export.bubbles.blocks import WIDTH
from drills.export.bubbles.pages import HEIGHT, pages_of
from scripts.scans.intentions import WRITTEN
from tests.scanning.helpers import ANSWERS, DPI, answers_in, filled, rows, saved, scan


def read(image):
    scan(image)
    return answers_in(rows()[0])


def on_the_page(image, x, y):
    return image.width / 2 + (x - WIDTH / 2) * DPI / 25.4, image.height / 2 + (y - HEIGHT / 2) * DPI / 25.4


@pytest.mark.parametrize(
    "hand",
    [
        ("felt tip", "spiral"),
        ("hard pencil", "scribble"),
        ("blue ballpoint", "tick"),
        ("gel", "cross"),
        ("HB pencil", "part fill"),
    ],
)
def test_each_way_of_marking_is_read(hand):
    assert read(filled(saved(), hand=hand)) == ANSWERS


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("faint", "faint or erased"),
        ("erased, new mark", "faint or erased"),
        ("erased, no new mark", "faint or erased"),
        ("crossed out, new mark", "crossed out"),
        ("crossed out, no new mark", "crossed out"),
    ],
)
def test_a_doubtful_mark_is_never_guessed(kind, cause):
    for variant, headings in enumerate([("Q1", "Q2"), ("Q3",)]):
        spoilt = {heading: (ANSWERS[heading], kind) for heading in headings}
        scan(filled(saved(), ANSWERS | spoilt, variant, hand=("HB pencil", "scribble")))
        assert answers_in(rows()[variant]) == ANSWERS | dict.fromkeys(spoilt, f"? {cause}")


def test_doubled_circled_and_unbubbled_answers_and_handwriting_go_to_review():
    answers = {"Q1": ("B", "doubled"), "Q2": ("A", "circled"), "Q3": ("0.25", "not bubbled"), "Q4": WRITTEN}
    assert [*read(filled(saved(), answers)).values()] == [
        "? two marks",
        "? stray marks",
        "? not wholly bubbled",
        "? handwritten",
    ]


@pytest.mark.parametrize("number", ["1.2.3", "-", "."])
def test_bubbles_that_make_no_number_go_to_review(number):
    assert read(filled(saved(), {"Q3": number}))["Q3"] == "? not wholly bubbled"


def test_a_fill_among_crosses_may_cancel():
    paper = saved()
    image, (block, x, y) = filled(paper, hand=("black ballpoint", "cross")), pages_of(paper)[0].blocks[1]
    bubble = block.bubbles[3]
    ImageDraw.Draw(image).circle(on_the_page(image, x + bubble.x, y + bubble.y), 11, (40, 40, 40))
    assert read(image)["Q2"] == "? unlike their other marks"


def tilted(image):
    desk = ImageOps.expand(image, 150, (90, 60, 40))
    photo = desk.transform(
        desk.size, Image.Transform.PERSPECTIVE, (1.1, 0.08, -70, 0.02, 1.12, -40, 4e-5, 7e-5), Image.Resampling.BICUBIC
    )
    light = np.where(np.add(*np.indices(photo.size[::-1])) < 1100, 0.55, 0.95)
    return Image.fromarray((np.array(photo.convert("L")) * light).astype(np.uint8)).filter(
        ImageFilter.GaussianBlur(0.6)
    )


def streaked(image):
    for x in (310, 365, 402):
        ImageDraw.Draw(image).line([(x, 0), (x, image.height)], (90, 90, 90), 2)
    return image


def torn(image):
    ImageDraw.Draw(image).rectangle([(0, 0), on_the_page(image, 8, 8)], "white")
    return image


@pytest.mark.parametrize(
    "spoil",
    [
        tilted,
        streaked,
        torn,
        ImageOps.mirror,
        lambda image: image.rotate(180),
        lambda image: image.rotate(93, Image.Resampling.BICUBIC, True, fillcolor="white"),
    ],
)
def test_a_page_is_read_however_it_was_taken(spoil):
    assert read(spoil(filled(saved()))) == ANSWERS


def test_glare_over_a_mark_is_no_blank():
    paper = saved()
    image, (block, x, y) = filled(paper), pages_of(paper)[0].blocks[0]
    ImageDraw.Draw(image).circle(on_the_page(image, x + block.bubbles[1].x, y + block.bubbles[1].y), 19, "white")
    assert read(image)["Q1"] == "? unclear scan"


@pytest.mark.parametrize("name", ["mono.png", "mono.pdf", "mono.tiff"])
def test_blanks_and_msqs_on_a_black_and_white_scan_wait_for_a_grey_one(name):
    image = filled(saved(), ANSWERS | {"Q1": ""}, hand=("felt tip", "spiral"))
    image.convert("L").point(lambda grey: 255 * (grey > 190)).convert("1").save(name)
    assert "Scan in grey or colour" in scan(name)
    assert answers_in(rows()[0]) == dict.fromkeys(ANSWERS, "? unsure on a black-and-white scan") | {"Q3": "-12.5"}
    assert read(image) == ANSWERS | {"Q1": ""}

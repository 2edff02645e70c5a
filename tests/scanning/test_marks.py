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


def test_a_scan_that_blackens_light_greys_is_not_trusted_at_all():
    image = filled(saved(), ANSWERS | {"Q1": ("B", "erased, no new mark")}).convert("L")
    assert all(cell.startswith("?") for cell in read(image.point(lambda grey: 255 * (grey > 215))).values())


def test_a_scan_that_loses_light_greys_is_not_trusted_with_a_blank():
    image = filled(saved(), hand=("hard pencil", "scribble")).convert("L")
    assert set(read(image.point(lambda grey: min(max(4 * grey - 160, 0), 255))).values()) == {
        "? unsure on a scan without greys"
    }


def drawn_on(hand, answers, heading, *lines):
    """Each line is four lengths in mm from the block's corner."""
    paper = saved()
    image = filled(paper, answers, hand=hand)
    _, x, y = next(placed for placed in pages_of(paper)[0].blocks if placed.block.title == heading)
    for x1, y1, x2, y2 in lines:
        ImageDraw.Draw(image).line([on_the_page(image, x + x1, y + y1), on_the_page(image, x + x2, y + y2)], "black", 2)
    return read(image)[heading]


@pytest.mark.parametrize(
    ("habit", "heading", "lines", "cause"),
    [
        ("tick", "Q2", [(25.9, 4, 28.9, 7), (25.9, 7, 28.9, 4)], "unlike their other marks"),
        ("tick", "Q2", [(25.6, 5.5, 29.2, 5.5)], "unlike their other marks"),
        ("spiral", "Q1", [(25.1, 7.8, 29.7, 3.2)], "crossed out"),
        ("part fill", "Q1", [(24, 8.9, 30.8, 2.1)], "crossed out"),
        ("spiral", "Q3", [(2, 8, 28, 8.6)], "crossed out"),
        ("spiral", "Q3", [(63, 20, 63, 30), (64, 20, 64, 30)], "stray marks"),
        ("spiral", "Q3", [(3.5, 6.2, 3.5, 10.5)], "not wholly bubbled"),
    ],
    ids=[
        "a cross for false",
        "a dash for false",
        "a short line",
        "a struck part fill",
        "a struck number",
        "a remark",
        "a digit as minus",
    ],
)
def test_what_students_add_goes_to_review(habit, heading, lines, cause):
    assert drawn_on(("gel", habit), ANSWERS, heading, *lines) == f"? {cause}"


def test_glare_over_a_mark_is_no_blank():
    paper = saved()
    image, (block, x, y) = filled(paper), pages_of(paper)[0].blocks[0]
    ImageDraw.Draw(image).circle(on_the_page(image, x + block.bubbles[1].x, y + block.bubbles[1].y), 19, "white")
    assert read(image)["Q1"] == "? unclear scan"


@pytest.mark.parametrize("name", ["mono.png", "mono.pdf", "mono.tiff"])
def test_blanks_and_msqs_on_a_black_and_white_scan_wait_for_a_grey_one(name):
    image = filled(saved(), ANSWERS | {"Q1": ""}, hand=("felt tip", "spiral"))
    image.convert("L").point(lambda grey: 255 * (grey > 170)).convert("1").save(name)
    assert "Scan in grey or colour" in scan(name)
    assert answers_in(rows()[0]) == dict.fromkeys(ANSWERS, "? unsure on a scan without greys") | {"Q3": "-12.5"}
    assert read(image) == ANSWERS | {"Q1": ""}

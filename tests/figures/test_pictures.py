"""Authors' own pictures are stored in the paper, and nothing in them is fetched or run."""

import base64
import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader

from drills import load_paper
from tests.support import needs_tex, pdflatex, run

BANK = """
[[group]]
id = "pictured"
topic = "pictured"
about = "pictures"
source = "The lecture notes"
written = [{ id = "one", question = '''%s''', answer = "It is red.", rubric = [{ text = "Says red." }] }]
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40">%s<rect width="80" height="40" fill="red"/></svg>'
RED = (255, 0, 0)


def made(question, status=0, options=""):
    Path("my").mkdir(exist_ok=True)
    Path("my/bank.toml").write_text(BANK % question)
    return run(f"paper --from my --template pictured -n 1 -o p.json --force {options}", status=status)


def save(name):
    path = Path("my", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if name.endswith(".svg"):
        path.write_text(SVG % "<script>alert('secret')</script>")
    else:
        Image.new("RGB", (80, 40), RED).save(path, comment="secret")


def is_red(picture):
    middle = picture.convert("RGB").getpixel((picture.width // 2, picture.height // 2))
    return max(abs(a - b) for a, b in zip(middle, RED, strict=True)) < 8


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("fig.png", "fig.png"),
        ("fig.JPG", 'fig.JPG "A title"'),
        ("fig.svg", "./fig.svg"),
        ("more/my fig (1).png", "more/my fig (1).png"),
        ("more/my fig.png", r"<more\my%20fig.png>"),
    ],
)
def test_a_picture_is_stored_once_and_needs_its_file_no_more(name, link):
    save(name)
    assert "A red box" in made(f"Look: ![A red box]({link}) What colour is it?", options="--variants 3").stdout
    shutil.rmtree("my")
    (image,) = json.loads(Path("p.json").read_text())["images"].values()
    assert Path("p.json").read_text().count(image) == 1 and b"secret" not in base64.b64decode(image)
    assert load_paper("p.json").variants[2].questions[0].stem == "Look: What colour is it?"
    run("export p.json -o p.pdf")
    assert is_red(PdfReader("p.pdf").pages[0].images[0].image)


@needs_tex
@pytest.mark.parametrize("is_a_photograph", [False, True])
def test_the_tex_file_holds_its_picture(is_a_photograph):
    picture = Image.effect_noise((1200, 900), 80 * is_a_photograph).convert("RGB")
    picture.paste(RED, (400, 300, 800, 600))
    Path("my").mkdir()
    picture.save("my/fig.png")
    made("![](fig.png)\n\nWhat colour is its middle?")
    assert load_paper("p.json").variants[0].questions[0].figures[0].is_jpeg == is_a_photograph
    run("export p.json -o out/p.tex")
    pdflatex("out/p.tex")
    subprocess.run(["pdfimages", "-png", "out/p.pdf", "seen"], check=True)
    assert is_red(Image.open("seen-000.png"))


def test_a_phone_s_turned_photograph_stands_upright():
    Path("my").mkdir()
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (80, 40), RED).save("my/fig.jpg", exif=exif)
    made("![](fig.jpg) What is it?")
    (figure,) = load_paper("p.json").variants[0].questions[0].figures
    assert figure.height > 1.9 * figure.width


def test_code_and_maths_hold_no_picture():
    text = "Is `![a](b.png)` an image, and is $n![x](y)$ large?"
    made(text)
    assert load_paper("p.json").variants[0].questions[0].stem == text


def bomb():
    content = io.BytesIO()
    Image.new("1", (9000, 9000)).save(content, "PNG")
    return content.getvalue()


@pytest.mark.parametrize(
    ("link", "content", "cause"),
    [
        ("https://example.org/a.png", None, "nothing is fetched"),
        ("absent.png", None, "No such file"),
        ("fig.png", b"GIF89a", "not a PNG, a JPEG or an SVG"),
        ("fig.png", bomb(), "81,000,000 pixels; the limit is 50,000,000"),
        ("fig.png", bytes(11 << 20), "limit is 10 MB"),
        ("fig.svg", b"<svg", "cannot use the picture"),
        ("fig.svg", (SVG % '<image href="../p.png" width="9" height="9"/>').encode(), "cannot use the picture"),
    ],
    ids=["address", "absent", "gif", "pixels", "bytes", "broken", "linked"],
)
def test_what_cannot_be_used_is_refused_with_its_cause(link, content, cause):
    save("../p.png")
    if content:
        Path("my", link).write_bytes(content)
    assert cause in made(f"![]({link}) What is it?", status=1).stderr


def test_a_paper_cannot_pass_commands_off_as_a_figure():
    save("fig.png")
    made("![](fig.png) What is it?")
    stored = json.loads(Path("p.json").read_text())
    for damage in ({"image": "/etc/passwd"}, {"image": "", "strokes": [{"path": r"0,0) \input{x}"}]}):
        stored["variants"][0]["questions"][0]["figures"][0] |= damage
        Path("p.json").write_text(json.dumps(stored))
        assert "damaged" in run("export p.json -o p.tex", status=1).stderr

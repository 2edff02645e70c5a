import csv
import json
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pypdf import PdfReader

from drills.papers.paper import load_paper
from tests.support import needs_tex, paper_of, pdf_pages, pdflatex, run, sample

SEED = "zebra-314159"
TITLES = [
    "Top 25% λ_max & C# for $5",
    r'<b>*a*</b> [0, 1] \input{x} ~ ^ "q" -- $1 $2 #x @y // z',
    "Épreuve nº 2 – x² ≤ Ω",
]


def make(title="Quiz", options="-n 12"):
    run(f"paper --seed {SEED} -o p.json --course 'ML 101' --date '3 May' --title '{title}' {options}")
    return load_paper(Path("p.json"))


def pages(suffix, flags=""):
    run(f"export p.json -o out{suffix} --force {flags}")
    return pdflatex("out.tex", passes=2) if suffix == ".tex" else pdf_pages("out.pdf")


both_ways = pytest.mark.parametrize("suffix", [".pdf", pytest.param(".tex", marks=needs_tex)])


def squeezed(text):
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))


@both_ways
def test_a_sheet_has_all_that_an_examiner_expects(suffix):
    paper = make(options="-n 12 --marking gate")
    sheet = pages(suffix)
    total = paper.variants[0].total
    for expected in [
        "ML 101",
        "Date: 3 May",
        f"{paper.duration} minutes",
        f"marks: {total}",
        "Name:",
        "ID:",
        "one third",
    ]:
        assert squeezed(expected) in squeezed(sheet[0])
    for number, page in enumerate(sheet, 1):
        assert squeezed(f"Paper {paper.code} · Variant A Page {number} of {len(sheet)}") in squeezed(page)
        starting = [paper.variants[0].questions[int(n) - 1] for n in re.findall(r"Question (\d+)", page)]
        assert sum(len(question.parts) for question in starting) == page.count("Answer:")  # none is split
    labels = re.findall(r"\[([A-Z]+), (\d) marks?\]", " ".join(sheet))
    assert labels == [(q.type.upper(), str(q.marks)) for q in paper.variants[0].questions]


@both_ways
@pytest.mark.parametrize("title", TITLES)
def test_a_title_prints_as_typed(suffix, title):
    make(title, "-n 1")
    assert squeezed(title) in squeezed(pages(suffix)[0])


@pytest.mark.parametrize("title", TITLES)
def test_a_title_reads_as_typed_in_markdown_and_the_terminal(title):
    make(title, "-n 1")
    run("export p.json -o p.md")
    inline = MarkdownIt().use(dollarmath_plugin).parse(Path("p.md").read_text())[1]
    assert [(child.type, child.content) for child in inline.children] == [("text", title)]
    assert title in run("take p.json", input="").stdout


@pytest.mark.parametrize("suffix", [".pdf", ".tex", ".md", ".csv"])
def test_a_sheet_is_the_same_whatever_the_keys_and_the_seed(suffix):
    make()
    run(f"export p.json -o one{suffix}")
    fields = json.loads(Path("p.json").read_text()) | {"seed": "another"}
    for question in fields["variants"][0]["questions"]:
        parts = question.get("parts", [question])
        for part in parts:
            other_key = "B" if part["options"] else re.sub(r"-?[\d.]+", "1", part["key"] or "")
            other_key = "1" if part["type"] == "formula" else other_key
            rubric = [point | {"text": "Another."} for point in part.get("rubric", [])]
            part.update(key=other_key, low=None, high=None, solution=[], mistakes=[], rubric=rubric)
        question.update(solution_figures=[])
        question.update(key="\n".join(part["key"] for part in parts), givens={}, template="kl", topic="gan")
    Path("q.json").write_text(json.dumps(fields))
    run(f"export q.json -o two{suffix}")
    assert Path(f"one{suffix}").read_bytes() == Path(f"two{suffix}").read_bytes()


@both_ways
@pytest.mark.parametrize("flag", ["--key", "--solutions"])
def test_key_and_solutions_give_every_accepted_range(suffix, flag):
    paper = make(options="--topic divergences --type nat -n 4")
    text = squeezed(" ".join(pages(suffix, flag)))
    assert all(squeezed(question.parts[0].accepted or question.key) in text for question in paper.variants[0].questions)


def test_the_csv_key_matches_the_paper():
    parts = make().variants[0].boxes.values()
    run("export p.json -o key.csv --key")
    rows = list(csv.DictReader(Path("key.csv").read_text().splitlines()))
    assert [row["key"] for row in rows] == [part.key for part in parts]
    assert [(r["low"], r["high"]) for r in rows if r["low"] != r["high"]] == [
        (part.low, part.high) for part in parts if part.low
    ]


@pytest.mark.parametrize(("size", "width"), [("a4", 595), ("letter", 612)])
def test_page_sizes(size, width):
    make(options=f"-n 1 --pdf --page-size {size}")
    assert round(PdfReader("p.pdf").pages[0].mediabox.width) == width


def test_a_character_with_no_font_stops_the_export():
    make("Quiz \U00010fb0", "-n 1")
    assert "no installed font" in run("export p.json -o p.pdf", status=1).stderr
    assert "pdflatex has no font" in run("export p.json -o p.tex", status=1).stderr
    assert [path.name for path in Path().iterdir()] == ["p.json"]


def test_an_edited_export_is_not_overwritten():
    make(options="-n 1")
    run("export p.json -o p.tex")
    run("export p.json -o p.tex")
    Path("p.tex").write_text("edited")
    assert "--force" in run("export p.json -o p.tex", status=1).stderr
    assert Path("p.tex").read_text() == "edited"


@pytest.mark.parametrize("arguments", ["-o p.docx", "-o p.json", "-o k.csv --solutions", "-o p.pdf --key --solutions"])
def test_wrong_usage(arguments):
    make(options="-n 1")
    assert "Error" in run(f"export p.json {arguments}", status=2).stderr


def changed(question=(), variant=(), **heading):
    make(options="-n 1 --template kl --type nat")
    fields = json.loads(Path("p.json").read_text()) | heading
    fields["variants"][0].update(variant)
    fields["variants"][0]["questions"][0].update(question)
    Path("p.json").write_text(json.dumps(fields))


def placed(page=0):
    """Each piece of text in out.pdf, with how far right and how far up it begins."""
    pieces = []

    def note(text, outer, inner, *_):
        pieces.append((text, inner[4] * outer[0] + outer[4], inner[5] * outer[3] + outer[5]))

    PdfReader("out.pdf").pages[page].extract_text(visitor_text=note)
    return [piece for piece in pieces if piece[0].strip()]


@both_ways
@pytest.mark.parametrize("flag", ["", "--solutions"])
def test_a_long_table_and_long_instructions_stay_on_their_pages(suffix, flag):
    table = "| i | x |\n| --- | --- |\n" + "".join(f"| row{n}. | {n} |\n" for n in range(90))
    changed({"stem": table, "solution": [table]}, instructions="".join(f"Rule {n}.\n" for n in range(80)))
    printed = pages(suffix, flag)
    assert all(" ".join(printed).count(f"row{n}.") == 1 + bool(flag) for n in range(90))
    assert (
        min(y for page in range(len(printed)) for text, _, y in placed(page) if re.match(r"\W*R(ow|ule)", text, re.I))
        > 50
    )


def test_matrices_in_neighbouring_lines_do_not_touch():
    column = r"\begin{bmatrix} 1 \\ 2 \end{bmatrix}"
    changed({"stem": f"- Upper ${column}$\n- Lower ${column}$"})
    pages(".pdf")
    upper, lower = (next(y for text, _, y in placed() if word in text) for word in ("Upper", "Lower"))
    assert upper - lower > 26  # points; the column is about 24 high


@both_ways
def test_a_wide_table_is_shrunk_to_the_page(suffix):
    changed({"stem": "|" + " wide |" * 30 + "\n|" + " --- |" * 30 + "\n|" + " 0.125 |" * 30})
    assert pages(suffix)[0].count("0.125") == 30
    sizes = set()
    PdfReader("out.pdf").pages[0].extract_text(
        visitor_text=lambda text, outer, inner, font, size: "0.125" in text and sizes.add(abs(size * outer[0]))
    )
    assert max(sizes) < 6


@both_ways
def test_a_long_name_keeps_clear_of_the_page_number(suffix):
    changed(variant={"student": "s" * 60, "name": "Wm " * 60})
    assert squeezed(pages(suffix)[0]).count("Wm") > 60  # whole at the top
    foot = [(text, x) for text, x, y in placed() if y < 60]
    assert sum(text.count("Wm") for text, _ in foot) <= 14
    assert "Page 1 of 1" in "".join(text for text, _ in foot)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.parametrize("place", ["instructions", "title", "stem"])
def test_hebrew_clauses_around_a_latin_word_run_from_the_right(place):
    text = "אאא Casio בבב"
    changed({"stem": text}) if place == "stem" else changed(**{place: text})
    run("export p.json -o out.pdf")
    shown = subprocess.run(["pdftotext", "-bbox", "out.pdf", "-"], capture_output=True, text=True).stdout
    left = {word: float(x) for x, word in re.findall(r'xMin="([\d.]+)"[^>]*>\W*(אאא|Casio|בבב)', shown)}
    assert left["בבב"] < left["Casio"] < left["אאא"]


def with_a_preamble():
    questions = [sample("kl", "nat", seed) for seed in range(4)]
    shared = "The **network** is:\n\n| Step | Layer |\n|--|--|\n| 1 | zigzag |"
    for place in (0, 1, 3):
        questions[place] = questions[place].model_copy(
            update={"preamble": shared, "stem": f"{shared}\n\n{questions[place].stem}"}
        )
    Path("p.json").write_bytes(paper_of(questions).to_bytes())


@pytest.mark.parametrize("name", ["p.pdf", "p.md", pytest.param("p.tex", marks=needs_tex)])
def test_a_shared_preamble_is_printed_once_and_pointed_to(name):
    with_a_preamble()
    run(f"export p.json -o {name}")
    text = " ".join({"p.pdf": pdf_pages, "p.tex": pdflatex}.get(name, lambda md: [Path(md).read_text()])(name))
    assert text.count("zigzag") == text.count("For questions 1, 2, 4") == text.count("before question 1") == 1

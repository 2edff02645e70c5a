"""Problems in parts, and arrays, in each format."""

import csv
import re
import zipfile
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

from drills import grade
from tests.problems import boost, layer
from tests.support import needs_tex, paper_of, pdf_pages, pdflatex, run, solve

MATRIX = "kmeans-step x=[[0,0],[1,3],[9,8]] centroids=[[0,0],[9,9]]"
QTI = "{http://www.imsglobal.org/xsd/ims_qtiasiv1p2}"


@pytest.fixture(autouse=True)
def questions(own_folder):
    questions = [boost(), layer(), solve(MATRIX, ask="centres")[0]]
    Path("p.json").write_bytes(paper_of(questions).to_bytes())
    return questions


def text_of(suffix, flag=""):
    run(f"export p.json -o out.{suffix} {flag} --force")
    if suffix == "md":
        return Path("out.md").read_text()
    return " ".join(pdflatex("out.tex") if suffix == "tex" else pdf_pages("out.pdf"))


@pytest.mark.parametrize("suffix", ["pdf", "md", pytest.param("tex", marks=needs_tex)])
def test_a_sheet_has_a_box_for_each_part_and_only_the_solutions_have_keys(suffix):
    sheet, solutions, key = (text_of(suffix, flag) for flag in ("", "--solutions", "--key"))
    assert sheet.count("Answer:") == solutions.count("Answer:") == 8
    assert all(text in sheet for text in ("(c)", "What is alpha?", "2 marks", "follows correctly"))
    assert "0.693" not in sheet
    assert all("0.692 to 0.694" in text for text in (solutions, key))
    assert "1c" in key


def test_the_csv_key_has_a_row_for_each_part():
    run("export p.json -o key.csv --key")
    rows = list(csv.DictReader(Path("key.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["question"], row["marks"], row["key"]) for row in rows[2:4]] == [
        ("Q1c", "2", "0.693"),
        ("Q2a", "1", "[5,-3,2]"),
    ]


def test_moodle_gets_a_cloze_with_each_part_s_weight_and_range(questions):
    said = run("export p.json -o m.xml").stderr
    texts = [q.findtext("questiontext/text") for q in ElementTree.parse("m.xml").findall("question[@type='cloze']")]
    fields = [re.findall(r"\{(\d+):([A-Z]+):(.*?)\}", text) for text in texts]
    assert fields[0] == [
        ("1", "NUMERICAL", "=0.200:0.001"),
        ("1", "NUMERICAL", "=4:0.001"),
        ("2", "NUMERICAL", "=0.693:0.001"),
    ]
    assert [(weight, kind) for weight, kind, _ in fields[1]] == [("1", "NUMERICAL")] * 3 + [("3", "NUMERICAL")] * 2 + [
        ("3", "MULTICHOICE")
    ]
    assert f"={questions[1].parts[3].key}" in fields[1][-1][2]
    assert [answer for *_, answer in fields[2]] == [f"={value}:0.001" for value in ("0.5", "1.5", "9", "8")]
    assert all(text in said for text in ("cannot carry an error forward", "each right entry"))


def test_canvas_lists_for_each_blank_just_what_is_accepted(questions):
    said = run("export p.json -o c.zip").stderr
    with zipfile.ZipFile("c.zip") as archive:
        item = next(ElementTree.fromstring(archive.read(archive.namelist()[-1])).iter(f"{QTI}item"))
    stem, blanks = item.findtext(f".//{QTI}mattext"), item.findall(f".//{QTI}response_lid")
    assert all(f"[{blank.get('ident').removeprefix('response_')}]" in stem for blank in blanks)
    listed = [[label.findtext(f".//{QTI}mattext") for label in blank.iter(f"{QTI}response_label")] for blank in blanks]
    assert {"0.2", ".2", "0.20", "0.200", "0.199", "0.201"} <= set(listed[0])
    assert {Fraction(text) for text in listed[2]} == {Fraction(n, 1000) for n in (692, 693, 694)}
    assert {grade(questions[0], ["", text]).parts[1].verdict for text in listed[1]} == {"correct"}
    assert "compares them as text" in said

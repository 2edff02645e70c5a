from pathlib import Path

import pytest
from openpyxl import load_workbook

from drills.export import pdf
from drills.papers.paper import load_paper
from drills.papers.students import Student
from tests.classroom.helpers import class_paper, save_csv, save_xlsx
from tests.support import needs_tex, pdf_pages, pdflatex, run


def made(options):
    result = run(f"paper -o p.json --seed 1 {options}")
    return load_paper(Path("p.json")), result.stderr


def test_variants_share_their_slots_but_not_their_numbers():
    paper, said = made("--variants 30 --template coin-mle --template conv-output --template gan-game -n 3")
    assert paper.variants[-1].id == "AD"
    for slot in zip(*(variant.questions for variant in paper.variants), strict=True):
        assert len({(q.template, q.type, q.marks, len(q.options)) for q in slot}) == 1
        assert len({q.identity for q in slot}) == 30
    assert "ran out" not in said


def test_running_out_is_said():
    assert "f-generator ran out" in made("--variants 60 --template f-generator -n 1")[1]


def test_late_students_leave_the_other_papers_as_they_were():
    before, _ = made(f"--roster {save_csv([['id'], ['007'], ['8']])} -n 4 --pdf")
    extend = f"paper --extend p.json --pdf --roster {save_xlsx([['id'], [9], [7], [8]])}"
    assert "p.pdf already exists" in run(extend, status=1).stderr
    run(f"{extend} --force")
    after = load_paper(Path("p.json"))
    assert after.variants[:2] == before.variants
    assert [(v.id, v.student) for v in after.variants[2:]] == [("C", "9")]
    assert "Variant C" in pdf_pages("p.pdf")[-1]
    assert "--roster" in run("paper --extend p.json --variants 9", status=2).stderr


@pytest.mark.parametrize("suffix", [".pdf", pytest.param(".tex", marks=needs_tex)])
def test_one_print_file_is_duplex_safe_and_named(suffix, monkeypatch):
    monkeypatch.setattr(pdf, "_QUESTIONS_AT_ONCE", 10)  # so that parts are joined
    paper = class_paper()
    run(f"export p.json -o all{suffix}")
    pages = pdflatex("all.tex", passes=2) if suffix == ".tex" else pdf_pages("all.pdf")
    for variant in paper.variants:
        own = [number for number, page in enumerate(pages) if f"Variant {variant.id}" in page]
        assert (own[0] % 2, len(own) % 2) == (0, 0)
        assert f"Name: {variant.name}".replace(" ", "") in pages[own[0]].replace(" ", "")
        assert all(f"Page {k} of {len(own)}" in pages[n] and variant.student in pages[n] for k, n in enumerate(own, 1))


def test_a_file_for_each_student_holds_only_theirs():
    class_paper((Student("../x"), Student("a/b"), Student("A_B")))
    run("export p.json -o sheets/quiz.pdf --per-student")
    files = sorted(Path("sheets").iterdir())
    assert len({file.name.lower() for file in files}) == 3
    assert sorted({id for id in "ABC" if f"Variant {id}" in " ".join(pdf_pages(f))}.pop() for f in files) == list("ABC")


def test_a_name_with_no_font_stops_the_export_and_names_the_student():
    class_paper((Student("1", "Plain"), Student("2", "\U00010fb0\U00010fb1")))
    error = run("export p.json -o all.pdf", status=1).stderr
    assert "student 2" in error
    assert "font for Chorasmian" in error
    assert "student 2" in run("export p.json -o all.tex", status=1).stderr


def test_greek_and_cyrillic_names_print():
    class_paper((Student("1", "Ωμέγα"), Student("2", "Жёлтый")))
    run("export p.json -o all.pdf")
    assert all(name in " ".join(pdf_pages("all.pdf")) for name in ("Ωμέγα", "Жёлтый"))


def test_the_blank_answer_sheet_is_all_text():
    code = class_paper().code
    run("export p.json -o a.xlsx")
    sheet = load_workbook("a.xlsx").active
    assert [cell.value for cell in sheet[3]] == ["s2", "=SUM(A1)", "B", *[None] * 5, code]
    assert {cell.number_format for row in sheet for cell in row} == {"@"}
    assert sheet["B3"].data_type == "s"

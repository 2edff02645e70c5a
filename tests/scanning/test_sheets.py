import re
from dataclasses import astuple
from pathlib import Path

import pytest
import zxingcpp
from PIL import Image
from pypdf import PdfWriter

from drills import load_paper
from drills.app import scans
from drills.export.bubbles.pages import HEIGHT, pages_of
from drills.scanning.vision import files
from tests.scanning.helpers import ANSWERS, answers_in, filled, printed, rows, save_rows, saved, scan
from tests.support import made_from, pdf_pages, run, run_json

TWO_PAGES = [("kl", "mcq"), *[("coin-mle", "nat")] * 7]


@pytest.mark.parametrize(("size", "output"), [("a4", "a.csv"), ("letter", "a.xlsx")])
def test_the_keys_scan_to_full_marks(size, output):
    made_from(['{template="kl", type="multi"}', '{template="jsd", type="msq"}'], "--variants 2")
    run(f"export p.json -o key.pdf --answer-sheet --key --page-size {size}")
    assert "printed with the keys filled in" in scan("key.pdf", output=output)
    marks = run_json(f"grade p.json {output}")
    assert [(s["student"], s["score"], s["provisional"]) for s in marks["students"]] == [
        (id, marks["total"], False) for id in "12"
    ]
    assert Path("key.pdf").stat().st_mode & 0o077 == Path(output).stat().st_mode & 0o077 == 0


def test_a_sheet_with_the_keys_never_passes_for_a_student_s():
    image = filled(saved())
    run("export p.json -o key.pdf --answer-sheet --key --student 009")
    assert "A trial" in scan("key.pdf", output="trial.csv")
    assert "holds a trial" in scan(image, output="trial.csv", status=1)
    assert "Not read: key.pdf: it was printed with the keys" in scan(image, "key.pdf")
    assert [row["student"] for row in rows()] == ["007"]


def test_the_sheet_says_nothing_of_the_keys():
    one, other = saved(seed="one"), saved(seed="other")
    assert one.variants[0].questions != other.variants[0].questions
    assert pages_of(one) == pages_of(other)
    (symbol,) = zxingcpp.read_barcodes(printed(one, 1))
    assert symbol.text == f"DRILLS {one.code} B 1"


@pytest.mark.parametrize("takers", ["", "--roster r.csv"])
def test_every_answer_has_a_place_of_its_own_within_the_frame(takers):
    Path("r.csv").write_text("student\n007\n")
    run(f"paper --topic networks --type nat --type multi --type written --type mcq -n 14 --seed 1 -o p.json {takers}")
    paper = load_paper("p.json")
    assert sorted(block.box for page in pages_of(paper) for block, *_ in page.blocks if block.box) == paper.boxes
    for page in pages_of(paper):
        areas = [(x, y, x + block.width, y + block.height) for block, x, y in page.blocks]
        assert all(right <= 186.01 and bottom <= HEIGHT - 8 for _, _, right, bottom in areas)
        assert all(a == b or a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1] for a in areas for b in areas)


def test_a_bound_sheet_starts_on_a_front_and_whole_scripts_can_be_scanned():
    saved()
    run("export p.json -o bound.pdf --with-answer-sheet --student 008")
    pages = pdf_pages("bound.pdf")
    assert len(pages) % 2 == 0 and "Answer page 1 of 1" in pages[-2] and "Second Student" in pages[-2]
    assert "on the answer sheet" in pages[0] and "Answer:" not in " ".join(pages)
    said = scan("bound.pdf")
    assert "Not read" not in said and f"passed over: {len(pages) - 1} pages" in said
    assert [row["student"] for row in rows()] == ["008"]


def test_a_key_that_does_not_fit_is_announced_and_the_grid_keeps_its_size():
    Path("own.toml").write_text("[[question]]\nid = 'long'\ntext = 'How many?'\nkey = 12345678901\n")
    run("paper own.toml -o p.json")
    paper = load_paper("p.json")
    assert "keys of Q1 do not fit" in run("export p.json -o a.pdf --answer-sheet").stderr
    assert len(pages_of(paper)[0].blocks[-1].block.columns) == 11


def test_missing_repeated_and_foreign_pages_are_named():
    other, paper = saved(seed="other", name="other.json"), saved(slots=TWO_PAGES)
    noise = Image.effect_noise((800, 1100), 80)
    said = scan(
        filled(paper, {"Q1": "A"}), filled(paper, {"Q1": "B"}), printed(other), noise, Image.new("L", (800, 1100), 250)
    )
    assert f"scan-2.jpg: the paper code is '{other.code}'" in said and "scan-3.jpg: no answer sheet's code" in said
    assert "Missing: page 2 of 007." in said and "Missing: every page of 008, 009." in said
    assert "Repeated: page 1 of 007 is in scan-0.jpg and scan-1.jpg." in said and "scan-4" not in said
    assert (rows()[0]["Q1"], rows()[0]["Q8"]) == ("? two scans differ", "? missing page")


def test_a_doubt_has_a_picture_and_keeps_the_total_provisional():
    scan(filled(saved(), ANSWERS | {"Q1": ("B", "doubled")}))
    page = Path("a-review/index.html").read_text()
    (picture,) = re.findall(r'<img src="(.*?)"', page)
    assert "Cell D2" in page and Image.open(Path("a-review", picture)).width > 400
    student = run_json("grade p.json a.csv")["students"][0]
    assert student["provisional"] and student["answers"][0]["verdict"] == "unreadable"


def test_a_written_answer_stays_pending_until_it_is_marked():
    paper = made_from(['{topic="gan", type="written"}', '{template="kl", type="mcq"}'])
    scan(filled(paper, {"id": "42", "Q2": "A"}))
    assert run_json("grade p.json a.csv")["students"][0]["answers"][0]["verdict"] == "pending"
    save_rows([rows()[0] | {"Q1": "1"}])
    assert run_json("grade p.json a.csv")["students"][0]["answers"][0]["marks"] == 1


def test_scanning_again_adds_rows_and_keeps_corrections():
    paper = saved()
    first = filled(paper, ANSWERS | {"Q1": ("B", "doubled"), "Q2": ("A", "faint")})
    scan(first)
    corrected = rows()[0] | {"student": "7", "Q1": "C", "Q2": "", "Q3": "12.5", "seat": "A4"}
    save_rows([corrected, {"student": "009", "Q1": "D"}])
    said = scan("scan-0.jpg", first.rotate(180), filled(paper, variant=1))
    assert "not read again: 1 page" in said and Path("replaced-1-a.csv").exists()
    by_student = {row["student"]: row for row in rows()}
    assert answers_in(by_student["7"]) == answers_in(corrected) and by_student["7"]["seat"] == "A4"
    assert answers_in(by_student["008"]) == ANSWERS
    assert answers_in(by_student["009"]) == {"Q1": "D", "Q2": "", "Q3": "", "Q4": ""}
    assert "No cell" in Path("a-review/index.html").read_text()


def test_a_missing_page_is_filled_in_later_even_without_the_review_folder():
    paper = saved(slots=TWO_PAGES)
    scan(filled(paper, {"Q1": "A"}))
    Path("a-review/pages.json").unlink()
    scan(filled(paper, {"Q8": "7"}, page=2))
    assert [(row["Q1"], row["Q2"], row["Q8"]) for row in rows()] == [("A", "", "7")]


def test_the_blank_workbook_can_be_scanned_into():
    paper = saved()
    run("export p.json -o a.xlsx")
    scan(filled(paper, variant=2), output="a.xlsx")
    students = run_json("grade p.json a.xlsx")["students"]
    assert [(each["student"], each["absent"]) for each in students] == [("007", True), ("008", True), ("009", False)]


def test_unnamed_pages_meet_by_their_id_once_it_is_sure():
    paper = saved(2, TWO_PAGES)
    scan(filled(paper, {"id": ("2027", "doubled"), "Q1": "A"}, 1), filled(paper, {"id": "2027", "Q8": "5"}, 1, 2))
    assert [(row["student"], row["variant"]) for row in rows()] == [("2027", "B"), ("", "B")]
    save_rows([row | {"student": "2027"} for row in rows()])
    scan()
    assert [(row["student"], row["Q1"], row["Q8"]) for row in rows()] == [("2027", "A", "5")]


def test_an_id_of_another_length_is_not_given_to_anyone():
    paper = saved(2)
    assert "not as long as the other ids" in scan(
        *(filled(paper, {"id": id}) for id in ("011", "012", "013", "014", "01"))
    )
    assert [row["student"] for row in rows()] == ["011", "012", "013", "014", ""]


def test_a_borrowed_sheet_becomes_final_once_it_is_confirmed():
    scan(filled(saved(), variant=1))
    save_rows([rows()[0] | {"student": "7", "name": "First Student"}])
    assert "write `B confirmed`" in run("grade p.json a.csv").stderr
    save_rows([rows()[0] | {"variant": "B confirmed"}])
    assert "every page of 008, 009." in scan()
    student = run_json("grade p.json a.csv")["students"][0]
    assert (student["student"], student["variant"], student["provisional"]) == ("007", "B", False)


def test_two_students_who_give_one_id_are_not_mixed():
    paper = saved(2)
    assert "another row has this id" in scan(
        filled(paper, {"id": "11", "Q1": "A"}), filled(paper, {"id": "11", "Q1": "B"})
    )
    assert [row["Q1"] for row in rows()] == ["A", "B"]
    assert run_json("grade p.json a.csv")["students"][0]["provisional"]


def test_scripts_from_before_an_edit_go_to_the_paper_that_they_answer():
    paper = saved()
    run("edit p.json -q 3 --redraw --student 008")
    said = scan(filled(paper), filled(paper, variant=1))
    assert "scan-1.jpg" in said and "before an edit" in said and [row["student"] for row in rows()] == ["007"]
    run("edit p.json -q 1 --move 2")
    assert f"p-earlier/{paper.code}/p.json" in scan("scan-0.jpg", output="b.csv", status=1)


def test_another_paper_s_sheet_is_left_as_it_is():
    paper = saved()
    Path("a.csv").write_text(content := "student,Q1,Q2,Q3,Q4,paper code\n007,A,,,,KTB47MX\n")
    assert "KTB47MX" in scan(filled(paper), status=1)
    assert Path("a.csv").read_text() == content


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.heic", b"\0\0\0\x18ftypheic", "HEIC as JPEG"),
        ("x.pdf", b"%PDF-1.4 cut", "damaged"),
        ("x.png", b"", "not a PDF"),
    ],
)
def test_a_bad_file_is_named(name, content, cause):
    saved()
    Path(name).write_bytes(content)
    said = scan(name, status=1)
    assert name in said and cause in said and not Path("a.csv").exists()


@pytest.mark.parametrize("name", ["big.png", "big.pdf"])
def test_too_many_pixels_are_refused_before_any_is_read(name, monkeypatch):
    saved()
    Image.new("1", (9000, 9000)).save(name)
    monkeypatch.setattr(files.Leaf, "image", astuple)
    assert "80,000,000 pixels" in scan(name, status=1)


def test_too_many_pages_are_refused():
    saved()
    writer = PdfWriter()
    for _ in range(files.MOST_PAGES + 1):
        writer.add_blank_page(10, 10)
    writer.write("many.pdf")
    assert "limit is 5,000" in scan("many.pdf", status=1)


def test_without_the_extra_the_command_to_install_it_is_named(monkeypatch):
    saved()
    monkeypatch.setattr(scans, "find_spec", lambda name: None)
    assert "pip install '.[scan]'" in scan("x.pdf", status=1)

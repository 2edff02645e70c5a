"""Files that are too large, too long or packed too tightly. A stall here is a failure."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import Workbook
from PIL import Image

from drills import grade_class, load_paper
from drills.classroom import cells, tables
from drills.classroom.gradebook.systems import Blackboard, Brightspace, System
from drills.classroom.roster import read_roster
from drills.classroom.tables import Source
from drills.papers.students import Register, Student
from drills.scanning.vision import files
from drills.support.errors import DrillsError
from drills.support.toml import read_toml
from tests.support import ROOT, run

STORED = Path(__file__).parent / "fixtures" / "format-2"
HEADER, FIRST, _ = (STORED / "answers.csv").read_text(encoding="utf-8").splitlines()
ACCENTS = "a" + "\u0301" * 60_000 + "\u0316" * 60_000  # out of order, which normalising mends one swap at a time


@pytest.fixture(autouse=True)
def paper():
    shutil.copy(STORED / "paper.json", "p.json")


def saved(text, name="a.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def roster(text):
    return read_roster(Source(saved(text))).students


@pytest.mark.parametrize("heading", ["(" * 80_000, "Q9" + " -" * 40_000 + "x", ACCENTS], ids=["(", "-", "accents"])
def test_a_very_long_heading_changes_no_mark(heading):
    (script, _) = grade_class("p.json", saved(f"{HEADER},{heading}\n{FIRST},1\n")).scripts
    assert (float(script.score), script.problems) == (pytest.approx(55 / 6), [])


def test_a_very_long_answer_id_or_name_is_listed():
    long_answer = FIRST.replace("0.286", f'"1 jan{"a" * 120_000}\nx"')
    results = grade_class("p.json", saved(f"{HEADER},name\n{long_answer},\n{ACCENTS}{FIRST[2:]},{ACCENTS}\n"))
    assert [(problem.row, problem.question) for problem in results.problems] == [(2, 1), (3, None), (None, None)]
    with pytest.raises(DrillsError, match="row 2: the name is too long; the limit is 200 characters"):
        roster(f"id,name\ns1,{ACCENTS}\n")


def test_a_very_long_heading_in_a_gradebook_is_no_item():
    assert Brightspace().item("a Points Grade <" + "a" * 120_000) is None
    assert Blackboard().item("a [Total Pts: " + "1" * 120_000) is None
    notes = ("(" + "." * 380 + "x)", "(max20)", "(maximum: 20 pts)", "/20")
    assert [System().plain_item(f"Quiz {note}").maximum for note in notes] == [None, 20, 20, 20]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a.csv is empty"),
        ('id\n"' + "1" * 140_000, "line 2: a cell is too long; the limit is 131,072 characters"),
        ("id" + ",x" * 1999 + "\n" + "s\n" * 1001, "too many rows for its 2,000 columns; the limit is 2,000,000"),
        ("id\n" + "s\n" * 20_001, "too many rows; the limit is 20,000"),
    ],
    ids=["empty", "cell", "cells", "rows"],
)
def test_a_table_past_a_limit_is_refused(text, cause):
    with pytest.raises(DrillsError, match=cause):
        roster(text)


@pytest.mark.parametrize(
    ("module", "limit", "cause"), [(cells, "_MOST_LINES", "many lines"), (tables, "_MOST_CHARACTERS", "much text")]
)
def test_lines_and_text_are_limited(module, limit, cause, monkeypatch):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(DrillsError, match=f"too {cause}; the limit is 10"):
        roster("id\n" + "s1\n" * 11)


def test_only_the_best_id_columns_are_kept():
    titles = ",".join(f"code {number}" for number in range(30))
    first, _ = roster(f"{titles},student\n{'ab1,' * 30}s1\n{'ab2,' * 30}s2\n")
    assert (first.id, len(first.ids)) == ("s1", 12)


def test_the_reach_of_all_worksheets_counts_together():
    book = Workbook()
    for sheet in (book.active, book.create_sheet("Far")):
        sheet.cell(6000, 1000, 1)
    book.save("r.xlsx")
    with pytest.raises(DrillsError, match=r"12,000,000 cells, up to row 6,000 .* 'Far'; the limit is 10,000,000"):
        read_roster(Source(Path("r.xlsx")))


def test_a_gradebook_that_is_formatted_to_its_last_cell_is_filled_only_as_csv():
    book = Workbook()
    book.active.append(["student", "Mid"])
    book.active.append(["s1"])
    book.active["XFD900"].number_format = "0"
    book.save("g.xlsx")
    command = f"grade p.json '{STORED / 'answers.csv'}' --gradebook g.xlsx --column Mid -o"
    assert "formatted cells; the limit is 2,000,000" in run(f"{command} filled.xlsx", status=1).stderr
    run(f"{command} filled.csv")
    assert Path("filled.csv").read_text().splitlines() == ["student,Mid", "s1,9.17"]


def test_a_name_is_likened_to_others_however_many_share_a_word():
    register = Register([*(Student(f"s{n}", f"Student N{n}") for n in range(300)), Student("t", "Other Pupil")])
    assert register.more_like("Student N299 Junior", than="s1") == {"s299"}
    assert register.more_like("Student Unknown", than="t") and not register.more_like("Student Unknown", than="s299")


def test_decisions_on_one_question_are_limited_and_none_are_not_announced():
    command = f"grade p.json '{STORED / 'answers.csv'}'"
    saved("# none yet\n", "p-regrade.toml")
    assert "Applied" not in run(command).stderr
    saved("[[drop]]\nquestion = 2\n" * 51, "p-regrade.toml")
    assert "question 2 has 51 decisions; the limit is 50" in run(command, status=1).stderr


def test_a_picture_that_variants_share_is_still_checked():
    fields = json.loads(Path("p.json").read_bytes())
    saved(json.dumps(fields | {"images": dict.fromkeys(fields["images"], "<svg>")}), "p.json")
    with pytest.raises(DrillsError, match=r"is damaged: .* figures 1, image"):
        load_paper("p.json")


def test_a_text_that_looks_like_a_dotted_key_is_read():
    assert str(read_toml(saved(f"text = '[{'0. ' * 200}0.5]'\nkey = 0.50", "t.toml"))["key"]) == "0.50"


@pytest.mark.parametrize(("line", "name"), [("a =\xa01", "no-break space"), ("a = “b”", "left double quotation mark")])
def test_a_character_that_only_looks_like_toml_s_is_named(line, name):
    with pytest.raises(DrillsError, match=f"line 2, .* in place of the {name} there"):
        read_toml(saved(f"z = 1\r\n{line}\r\n", "t.toml"))


def test_no_break_spaces_and_separate_accents_read_as_the_plain_ones():
    assert roster("id,name\ns1,E\u0301tudiant\xa0Deux\n") == [Student("s1", "Étudiant Deux")]
    saved("Student,ID,SIS User ID,Mid (1)\nPoints\xa0Possible,,,20\nFirst Student,4,s1,\n", "g.csv")
    command = f"grade p.json '{STORED / 'answers.csv'}' --gradebook g.csv --column Mid -o filled.csv"
    assert "is out of 20, but the paper is out of 14" in run(command, status=2).stderr


def test_a_sliver_is_no_page():
    Image.new("L", (3, 60_000), "white").save("a.png")
    assert "too narrow to be a page" in run("scan p.json a.png -o a.csv", status=1).stderr


@pytest.mark.parametrize(("limit", "most"), [("MOST_PAGES", 1), ("MOST_PIXELS", 99)])
def test_every_page_of_a_tiff_is_held_to_the_limits(limit, most, monkeypatch):
    Image.new("L", (1, 1)).save("a.tif", save_all=True, append_images=[Image.new("L", (10, 10))])
    monkeypatch.setattr(files, limit, most)
    with pytest.raises(DrillsError, match=f"the limit is {most}"):
        files.leaves_of(Path("a.tif"))


_CONFINED = """
from drills.support.confined import confined
for read in (lambda: len(bytes(1 << 20)), lambda: int("x"), lambda: len(bytes(1 << 30)), lambda: any(iter(int, 1))):
    try:
        print(confined(read, "a.ods", seconds=1, megabytes=64))
    except Exception as error:
        print(type(error).__name__)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a reading confined")
def test_a_reading_is_stopped_at_its_limit_of_memory_or_time():
    shown = subprocess.check_output([sys.executable, "-c", _CONFINED], cwd=ROOT, text=True, timeout=120)
    assert shown.split() == ["1048576", "ValueError", "TooHeavyError", "TooHeavyError"]

"""Nothing that cannot be made again is lost, and what holds keys is private."""

import os
import stat
from pathlib import Path

import pytest

import drills
from drills.papers.paper import load_paper
from tests.classroom.helpers import class_paper, perfect_rows, save_csv, save_xlsx
from tests.support import pdf_pages, run, run_json

DROP = "[[drop]]\nquestion = 1\n"
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def files():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file() and ".home" not in path.parts)


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


def test_force_sets_the_old_paper_aside_with_its_decisions_and_pdfs():
    save_csv(perfect_rows(class_paper()))
    old = Path("p.json").read_bytes()
    Path("p-regrade.toml").write_text(DROP)
    Path("scan.pdf").write_text("mine")
    for export in ("p.pdf", "p-solutions.pdf --solutions", "key.pdf --key", "sheets/p.pdf --per-student --variant A"):
        run(f"export p.json -o {export}")
    run("paper -n 1 --title Quiz -o other.json --pdf")
    assert "p.json to replaced-1-p.json" in run("paper -n 1 -o p.json --force").stderr
    assert files() == [
        *["a.csv", "other-solutions.pdf", "other.json", "other.pdf", "p.json", "replaced-1-key.pdf"],
        *["replaced-1-p-regrade.toml", "replaced-1-p-solutions.pdf", "replaced-1-p.json", "replaced-1-p.pdf"],
        *["scan.pdf", "sheets/replaced-1-p-007.pdf"],
    ]
    run("paper -n 1 -o p.json --force --pdf")
    assert Path("replaced-1-p.json").read_bytes() == old != Path("replaced-2-p.json").read_bytes()
    assert run_json("grade replaced-1-p.json a.csv")["total"] == 8
    assert load_paper("p.json").code in pdf_pages("p.pdf")[0]


def test_the_same_paper_again_moves_nothing():
    run("paper -n 1 --seed 1 -o p.json --pdf")
    Path("p-regrade.toml").write_text(DROP)
    run("paper -n 1 --seed 1 -o p.json --force")
    assert files() == ["p-regrade.toml", "p-solutions.pdf", "p.json", "p.pdf"]


def test_decisions_with_no_paper_are_not_applied_to_a_new_one():
    Path("p-regrade.toml").write_text(DROP)
    assert "would be applied" in run("paper -n 1 -o p.json", status=1).stderr


def test_python_sets_the_old_paper_aside_too():
    old = class_paper()
    drills.save_paper(drills.make_paper(count=1), "p.json", force=True)
    assert load_paper("replaced-1-p.json").variants == old.variants


@pytest.mark.parametrize(
    ("save", "command"),
    [
        (save_xlsx, "export p.json -o"),
        (save_csv, "export p.json -o"),
        (save_csv, "grade p.json b.csv -o"),
        (save_csv, "progress --csv"),
    ],
)
def test_force_sets_a_filled_sheet_aside(save, command):
    rows = perfect_rows(class_paper())
    name, _ = save(rows), save_csv(rows, "b.csv")
    filled = Path(name).read_bytes()
    assert f"to replaced-1-{name}" in run(f"{command} {name} --force").stderr
    assert Path(f"replaced-1-{name}").read_bytes() == filled != Path(name).read_bytes()


def test_extending_under_another_name_takes_the_decisions_along():
    class_paper(2)
    Path("p-regrade.toml").write_text(DROP)
    assert "Copied the decisions" in run("paper --extend p.json --variants 3 -o longer/q.json").stderr
    assert run_json(f"grade longer/q.json {save_csv(perfect_rows(load_paper('longer/q.json')))}")["total"] == 8
    assert Path("p-regrade.toml").exists()


@on_posix
def test_keys_and_marks_are_for_their_owner_alone():
    run(f"paper -n 1 --roster {save_csv([['id'], ['1']], 'r.csv')} --seed 1 -o p.json --pdf")
    for export in ("k.csv --key", "s.tex --solutions", "m.xml", "c.zip", "blank.xlsx"):
        run(f"export p.json -o {export}")
    run(f"grade p.json {save_csv(perfect_rows(load_paper('p.json')))} -o m.csv --report r.html --feedback back")
    assert {mode(name) for name in files() if name not in ("a.csv", "r.csv", "blank.xlsx", "p.pdf")} == {0o600}
    assert mode("p.pdf") == mode("a.csv")
    assert mode(".home/secret") == 0o600


@on_posix
@pytest.mark.parametrize(("before", "after"), [(0o600, 0o600), (0o640, 0o640), (0o400, 0o400), (0o644, 0o600)])
def test_extending_keeps_a_paper_s_permissions_unless_everyone_could_read_it(before, after):
    class_paper(2)
    Path("p.json").chmod(before)
    run("paper --extend p.json --variants 3")
    assert mode("p.json") == after

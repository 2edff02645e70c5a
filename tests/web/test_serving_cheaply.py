"""Work that a server does only once."""

import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from drills.app.classes import grade_class
from drills.classroom import remembered
from drills.hosting import seating
from tests.support import ROOT
from tests.web.serving import SLOTS, class_paper, serving


def test_a_changed_cell_is_the_only_one_that_is_judged_again(monkeypatch):
    key = class_paper(SLOTS[:1]).by_student["008"].questions[0].key
    monkeypatch.setattr(remembered, "grade", judging := Mock(wraps=remembered.grade))
    for typed, score, judged in [("77", 0, 2), (key, 1, 3)]:
        Path("a.csv").write_text(f"student,Q1\n007,77\n008,{typed}\n")
        assert [script.score for script in grade_class("p.json", "a.csv").scripts] == [0, score, 0]
        assert judging.call_count == judged


def test_a_start_seats_its_exam_once(monkeypatch):
    class_paper(SLOTS[:1])
    monkeypatch.setattr(seating, "offer", offering := Mock(wraps=seating.offer))
    with serving("p.json", "roster.csv"):
        assert offering.call_count == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists the threads that libraries start")
def test_the_process_from_which_jobs_are_forked_has_one_thread():
    count = "import os, drills.app.warming; print(*os.listdir('/proc/self/task'))"
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    assert len(subprocess.check_output([sys.executable, "-c", count], cwd=ROOT, env=environment).split()) == 1

"""How often the model of a student's knowledge is fitted for `drills progress`."""

from datetime import UTC, datetime, timedelta

import pytest

from drills.authoring.skills import tasks_of
from drills.papers.blueprint import Blueprint
from drills.papers.syllabus import syllabus_of
from drills.practice.knowledge import Exposure, Knowledge
from drills.practice.prospects import prospects
from tests.support import CATALOGUE

NOW = datetime(2027, 1, 2, 18, tzinfo=UTC)


@pytest.mark.parametrize(("today", "sizes"), [(0, [12]), (3, [15, 12])])
def test_no_answers_are_fitted_twice(monkeypatch, today, sizes):
    """The day's target rests on earlier days' answers alone, which are a second set once some are from today."""
    fitted, fit = [], Knowledge._fit
    monkeypatch.setattr(Knowledge, "_fit", lambda self, credits: fitted.append(len(credits)) or fit(self, credits))
    syllabus = syllabus_of(Blueprint.model_validate({"section": [{"slot": [{"template": "kl"}]}]}), CATALOGUE)
    tasks = tasks_of(CATALOGUE.skill("kl"))
    past = [Exposure(tasks[0], NOW - timedelta(days=1), 1)] * 12 + [Exposure(tasks[0], NOW, 0)] * today
    prospects(tasks, syllabus, past, NOW, NOW + timedelta(days=3))
    assert fitted == sizes

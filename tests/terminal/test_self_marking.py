"""A mock's written answers, marked at any time after it."""

from pathlib import Path

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input

from drills.practice.finished import latest_finished
from drills.practice.history import open_history
from drills.terminal.screen import console
from drills.terminal.self_marking import mark_mock
from tests.support import paper_of, run, sample


@pytest.fixture
def paper():
    """Two written questions, answered and still pending."""
    paper = paper_of([sample("autoencoder-architectures", "written"), sample("autoencoder-training", "written")])
    Path("p.json").write_bytes(paper.to_bytes())
    assert "Mark your written answers:  drills show p.json" in run("take p.json", "one\ntwo\n").stderr
    return paper


def marked(paper, keys, only=(), mock=None):
    """The verdicts that are then stored, in the mock and in the attempts."""
    with open_history() as history, create_pipe_input() as pipe, create_app_session(pipe):
        pipe.send_text(keys)
        mark_mock(history, paper, mock or latest_finished(history.database, paper), console(), only)
        in_the_mock = [graded.verdict for graded in latest_finished(history.database, paper).results]
        assert [attempt[5] for attempt in history.attempts()] == in_the_mock
        return in_the_mock


def test_what_is_left_is_asked_the_next_time(paper):
    assert marked(paper, "\rnone\r") == ["pending", "wrong"]
    assert marked(paper, "all\r") == ["correct", "wrong"]


def test_only_the_questions_named_are_asked(paper):
    assert marked(paper, "all\r", only=[2]) == ["pending", "correct"]


def test_ctrl_c_leaves_the_rest_pending(paper):
    assert marked(paper, "\x03all\r") == ["pending", "pending"]


def test_a_second_terminal_does_not_count_an_answer_again(paper):
    with open_history() as history:
        stale = latest_finished(history.database, paper)
    marked(paper, "all\rall\r")
    assert marked(paper, "none\rnone\r", mock=stale) == ["correct", "correct"]

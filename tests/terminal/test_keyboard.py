"""Practice and exams through a real pseudo-terminal: 80 columns, NO_COLOR."""

import os
import re
import signal
from pathlib import Path

import pytest

from drills import Decimal
from drills.papers.paper import load_paper
from drills.practice.history import open_history
from drills.practice.sitting import Sitting
from drills.support.errors import DrillsError
from tests.derivations import asking
from tests.problems import boost, layer
from tests.support import DRILLS, ROOT, paper_of, run, run_json, sample
from tests.writing import essay_paper

pexpect = pytest.importorskip("pexpect")


class Terminal:
    def __init__(self, command):
        environment = os.environ | {"NO_COLOR": "1", "TERM": "xterm", "PYTHONPATH": str(ROOT)}
        arguments = [*DRILLS[1:], *command.split()]
        self.child = pexpect.spawn(
            DRILLS[0], arguments, env=environment, dimensions=(24, 80), encoding="utf-8", timeout=60
        )
        self.seen = ""

    def sees(self, *texts):
        for text in texts:
            self.child.expect_exact(text)
            self.seen += self.child.before + text
        return self

    def types(self, keys):
        self.sees("q ")  # the legend, which is drawn once the prompt is ready
        self.child.send(keys)
        return self

    def ends(self):
        self.child.expect(pexpect.EOF)
        self.seen += self.child.before
        self.child.close()
        assert self.child.exitstatus == 0, self.seen
        assert not re.search(r"\x1b\[[\d;]*(3[0-8]|9[0-7])(;[\d;]*)?m|Traceback", self.seen)


def attempts():
    return run_json("progress")["attempts"]


def paper(options=""):
    run(f"paper -o p.json --seed 2 --template mlp-params --type nat -n 3 {options}")
    return load_paper(Path("p.json"))


def test_practice_hints_asks_again_corrects_skips_and_quits():
    terminal = Terminal("practice --template mlp-params --type nat").sees("Question 1")
    terminal.types("?").sees("Hint:")
    terminal.types("\r").types("3/\r").sees("Cannot read that")  # Enter after ? does not skip
    terminal.types("2^3\r").sees("read as 8", "Wrong").types("\r").sees("Key:", "Layer 1")
    terminal.types("\r").sees("Question 2")
    terminal.types("\r").sees("Skipped", "Question 3")
    terminal.types("q").sees("1 question answered").ends()
    assert attempts() == 1


def test_an_answer_survives_kill_9_once_its_verdict_is_shown():
    terminal = Terminal("practice --template gan-game --type mcq").sees("Question 1").types("a\r")
    terminal.child.expect("Correct|Wrong")
    terminal.child.kill(signal.SIGKILL)
    terminal.child.wait()
    assert attempts() == 1


@pytest.mark.parametrize("key", ["\x03", "\x04"])
def test_ctrl_c_and_end_of_input_end_practice_with_a_summary(key):
    Terminal("practice --template gan-game").sees("Question 1").types(key).sees("Summary").ends()


def test_an_exam_moves_changes_flags_and_confirms():
    keys = [question.key for question in paper("--duration 30").variants[0].questions]
    terminal = Terminal("take p.json").sees("Question 1", "left")
    terminal.types("1 or 2\r").sees("Cannot read that").types("2*3\r").sees("read as 6", "Question 2")
    terminal.types("!").sees("Flagged").types("<").sees("Question 1", "so far: 2*3")
    terminal.types(f"{keys[0]}\r").sees("Question 2").types(">").sees("Question 3")
    terminal.types(f"{keys[2]}\r").sees("Review", "2 of 3 questions answered, 1 flagged")
    assert "Key" not in terminal.seen
    terminal.types("2\r").sees("Question 2").types("5\r").sees("3 of 3")
    terminal.types("y\r").sees("Key:", keys[1], "networks", "Score: 2 of 3").ends()
    assert attempts() == 3


def test_a_killed_exam_resumes_where_it_stopped():
    paper()
    first = Terminal("take p.json").sees("Question 1").types("41\r").sees("Question 2")
    first.child.kill(signal.SIGKILL)
    first.child.wait()
    again = Terminal("take p.json").sees("Resuming", "Question 2")
    again.types("#").sees("41", "1 of 3").types("\x03").sees("Paused").ends()
    assert attempts() == 0


def test_when_time_is_up_what_was_typed_is_submitted():
    timed = paper("--duration 1")
    with open_history() as history:
        readings = iter([0, 57.5])
        Sitting(history, timed, timed.variants[0], restart=False, timer=lambda: next(readings)).save()
    terminal = Terminal("take p.json").sees("Question 1", "0:0").types(timed.variants[0].questions[0].key)
    terminal.sees("Time is up", "Score: 1 of 3").ends()


def test_two_terminals_on_one_exam_pool_their_answers_and_record_them_once():
    exam = paper()
    with open_history() as one, open_history() as other:
        first, second = (Sitting(history, exam, exam.variants[0], restart=False) for history in (one, other))
        first.answer("1")
        second.move_to(2)
        second.answer("2")
        assert (
            [g.parts[0].typed for g in first.submit()] == [g.parts[0].typed for g in second.submit()] == ["1", "2", ""]
        )
        with pytest.raises(DrillsError, match="another terminal"):
            second.pause()
    assert attempts() == 2


def test_practice_asks_each_part_and_shows_no_key_before_the_last():
    terminal = Terminal("practice --template kl --type multi --seed 1").sees("(a)")
    terminal.types("0.125\r").sees("(b)").types("?").sees("Hint:").types("0.25\r").sees("(c)")
    assert "Key" not in terminal.seen
    terminal.types("0.375\r").sees("Wrong", "Key to (a)", "Wrong")
    terminal.types("\r").sees("Key to (b)", "Carried", "1 of 3 marks")
    terminal.types("q").sees("1 question answered").ends()


def test_an_exam_in_parts_is_reviewed_paused_and_resumed_part_by_part():
    Path("p.json").write_bytes(paper_of([boost(), layer()]).to_bytes())
    first = Terminal("take p.json").sees("Question 1").types("0.25\r").types("9\r").types("0.549\r")
    first.sees("Question 2").types("5, -3\r").sees("asks for 3 numbers").types("q").sees("Paused").ends()
    again = Terminal("take p.json").sees("Resuming", "Question 2").types("#").sees("1b", "3 of 7 parts answered")
    again.types("1b\r").sees("so far: 9").types("3\r").sees("so far: 0.549").types("\r").sees("Review")
    again.types("y\r").sees("Carried", "Key to (b)", "Carried", "Score: 3 of 8").ends()


def test_quitting_midway_counts_the_parts_answered_and_shows_no_other_key():
    said = run("practice --template kl --type multi --seed 1", "0.125\nq\n").stdout
    assert ("Key to (a)" in said, "Key to (b)" in said, "0 of 1 mark" in said, attempts()) == (True, False, True, 1)


def test_a_formula_may_begin_with_a_command_s_letter_and_is_echoed_as_read():
    ratio = asking("q/(p + q)", {"p": Decimal(0.1, 3), "q": Decimal(0.1, 3)})
    Path("p.json").write_bytes(paper_of([ratio]).to_bytes())
    terminal = Terminal("take p.json").types("q/(p+r)\r").sees("'r' is not a variable")
    terminal.types("q(p+q)^-1\r").sees("read as q*(p+q)^(-1)", "Review").types("y\r").sees("Score: 1 of 1").ends()


def sources():
    with open_history() as history:
        return [(row[1], row[5], row[7]) for row in history.attempts() if row[4] == "written"]


def test_practice_shows_the_rubric_after_the_answer_and_records_the_ticks_as_self_marked():
    essay_paper()
    terminal = Terminal("practice --from my --template essays -n 1").sees("Training error")
    terminal.types("quite simple: why not overfitting?\r")
    assert "memorised" not in terminal.seen
    terminal.sees("memorised", "(C)", "Points that you covered").child.send("z\r")
    terminal.sees("neither", "Points that you covered").child.send("a c\r")
    terminal.sees("Self-marked: 2.5 of 3 marks").ends()
    assert sources() == [("self-marked", "partial", "quite simple: why not overfitting?")]


def test_a_written_answer_is_self_marked_after_a_mock():
    key = essay_paper("--duration 30").variants[0].questions[0].key
    terminal = Terminal("take p.json").types(f"{key}\r").sees("Question 2").types("test > train!\r")
    terminal.sees("Review").types("y\r").sees("Points that you covered").child.send("all\r")
    terminal.sees("Score: 4 of 4").ends()
    assert sources() == [("self-marked", "correct", "test > train!")]
    assert "Score: 4 of 4" in run("show p.json").stdout


def test_a_flag_stays_on_its_question_and_so_does_a_sum():
    first, second = sample("kl", "mcq"), sample("tv", "mcq")
    Path("p.json").write_bytes(paper_of([first, second]).to_bytes())
    terminal = Terminal("take p.json").types("!").sees("Flagged").types("\r").types("=6*7\r").sees("6*7 = 42")
    terminal.types(f"{first.key}\r").sees("Question 2").types("#").sees("1 of 2 questions answered, 1 flagged")
    terminal.types("y\r").sees("Right: 1").ends()


@pytest.mark.parametrize(("option", "is_shown"), [("--duration 5", False), ("--duration 5 --show", True), ("", True)])
def test_a_mock_is_not_printed_when_it_is_made(option, is_shown):
    terminal = Terminal(f"paper --template gan-game -n 1 {option}").sees("Take it")
    terminal.ends()
    assert ("Question 1" in terminal.seen) == is_shown


def test_the_slip_is_looked_for_before_the_working_is_shown():
    terminal = (
        Terminal("practice --template entropy --type nat --seed 3").types("0.777\r").sees("Wrong", "find my slip")
    )
    terminal.types("f").types("0.1\r").sees("You had 0.1")
    assert "Key" not in terminal.seen
    terminal.types("\r").sees("Key:").types("@").sees("Worked example").types("q").sees("1 question answered").ends()

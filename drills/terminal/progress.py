"""`drills progress`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import RenderableType, group
from rich.table import Table

from drills.answers.spelling import printable
from drills.app.standing import Standing, standing
from drills.app.study import Study, Wanted
from drills.practice.history import History
from drills.practice.progress import Day, Progress
from drills.render.terminal import labelled
from drills.support.numbers import counted
from drills.support.writing import write_files
from drills.terminal import views
from drills.terminal.screen import console, print_json, say, say_moves

_HEIGHTS = "▁▂▃▄▅▆▇█"


def report(history: History, wanted: Wanted, csv: Path | None, *, force: bool, as_json: bool) -> None:
    if csv:
        say_moves(write_files({csv: history.as_csv()}, force=force))
        say(f"Wrote {counted(history.count(), 'attempt')} to {csv}.")
    else:
        _show(standing(Study(history, wanted)), as_json=as_json)


def _show(standing: Standing, *, as_json: bool) -> None:
    if as_json:
        print_json(standing.record())
    elif standing.progress.attempts or standing.exams or standing.prospects:
        console().print(_view(standing))
        print(f"Next: {printable(standing.advice)}")  # unwrapped, so that it can be copied
    else:
        print("No attempts yet. Start with: drills practice")


@group()
def _view(standing: Standing) -> Iterator[RenderableType]:
    """What matters most comes last, where it stays on the screen."""
    if standing.progress.attempts:
        yield _mastery(standing.progress, standing.misses)
    if standing.prospects and standing.prospects.forecast:
        yield views.rule("Most to gain")
        table = Table.grid(padding=(0, 2))
        for stake in standing.prospects.gains:
            table.add_row(f"  {stake.skill}", views.bar(stake.share), f"{stake.share:4.0%} of {stake.marks:.1f} marks")
        yield from (table, "")
    if lines := [*_exam_lines(standing)]:
        yield from (labelled(lines), "")


def _exam_lines(standing: Standing) -> Iterator[tuple[str, str]]:
    yield from (("Exam:", f"{printable(name)}, on {standing.when(name)}") for name in standing.exams)
    if not (ahead := standing.prospects):
        return
    if score := ahead.forecast:
        when = "on the day, if you stopped now" if standing.exams else "today"
        yield "Predicted:", f"{round(score.expected)} of {round(score.total)} marks {when}"
        yield "", f"({score.confidence:.0%} likely to be from {round(score.low)} to {round(score.high)})"
    else:
        yield "Predicted:", f"after {counted(ahead.answers_needed, 'more answer')}"
    if ahead.minutes:
        left = ahead.minutes - ahead.minutes_done
        yield "Today:", f"{ahead.minutes} minutes of questions; " + (f"{left} to go" if left > 0 else "done")


@group()
def _mastery(progress: Progress, misses: int) -> Iterator[RenderableType]:
    yield views.rule(f"Mastery, from {counted(progress.attempts, 'attempt')}")
    table = Table.grid(padding=(0, 2))
    for topic in (topic for topic in progress.topics if topic.met):
        detail = f"{topic.met} of {counted(topic.skills, 'skill')} met" + (f", {topic.due} due" if topic.due else "")
        table.add_row(f"  {topic.topic}", views.bar(topic.mastery), f"{topic.mastery:4.0%}", detail)
    yield table
    yield ""
    yield labelled([*_facts(progress), *[("To review:", f"{counted(misses, 'question')} missed")] * bool(misses)])
    if progress.mistakes:
        yield ""
        yield views.rule("Your most frequent mistakes")
        yield labelled((f"  {habit.count}×", f"{habit.mistake} ({habit.skill})") for habit in progress.mistakes)
    yield ""


def _facts(progress: Progress) -> Iterator[tuple[str, str]]:
    marks = (_HEIGHTS[round(7 * day.credit / day.attempts)] if day.attempts else "·" for day in progress.trend)
    weeks = [("this week", progress.trend[-7:]), ("the week before", progress.trend[:-7])]
    shares = ", ".join(f"{_share(days):.0%} {name}" for name, days in weeks if any(day.attempts for day in days))
    yield "Trend:", f"{''.join(marks)}  {f'right: {shares}' if shares else 'no practice in these 14 days'}"
    yield "Due:", _some(progress.due) or "nothing"
    if progress.weak:
        yield "Weak:", _some(progress.weak)
    if unmet := [topic.topic for topic in progress.topics if not topic.met]:
        yield "Not begun:", ", ".join(unmet)


def _share(days: Sequence[Day]) -> float:
    return sum(day.credit for day in days) / sum(day.attempts for day in days)


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:6]) + (f" and {len(ids) - 6} more" if len(ids) > 6 else "")

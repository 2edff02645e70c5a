"""`drills progress`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import RenderableType, group
from rich.table import Table

from drills.practice.history import COLUMNS, History
from drills.practice.progress import Day, Progress
from drills.render.terminal import labelled
from drills.support.numbers import counted
from drills.support.spreadsheets import csv_bytes
from drills.support.writing import write_files
from drills.terminal import views
from drills.terminal.screen import console, print_json, say, say_moves

_HEIGHTS = "▁▂▃▄▅▆▇█"


def show_progress(progress: Progress, *, as_json: bool) -> None:
    if as_json:
        print_json(asdict(progress))
    elif progress.attempts:
        console().print(_view(progress))
    else:
        print("No attempts yet. Start with: drills practice")


def export_history(history: History, path: Path, *, force: bool) -> None:
    attempts = history.attempts()
    say_moves(write_files({path: csv_bytes([COLUMNS, *attempts])}, force=force))
    say(f"Wrote {counted(len(attempts), 'attempt')} to {path}.")


@group()
def _view(progress: Progress) -> Iterator[RenderableType]:
    yield views.rule(f"Mastery, from {counted(progress.attempts, 'attempt')}")
    table = Table.grid(padding=(0, 2))
    for topic in (topic for topic in progress.topics if topic.met):
        detail = f"{topic.met} of {counted(topic.skills, 'skill')} met" + (f", {topic.due} due" if topic.due else "")
        table.add_row(f"  {topic.topic}", views.bar(topic.mastery), f"{topic.mastery:4.0%}", detail)
    yield table
    yield ""
    yield labelled(_facts(progress))
    if progress.mistakes:
        yield ""
        yield views.rule("Your most frequent mistakes")
        yield labelled((f"  {habit.count}×", f"{habit.mistake} ({habit.skill})") for habit in progress.mistakes)
    yield ""
    yield f"Next: {_advice(progress)}"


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


def _advice(progress: Progress) -> str:
    if progress.due:
        return f"`drills practice` starts with the {counted(len(progress.due), 'skill')} due."
    if progress.weak:
        return "`drills paper --weak` makes a paper of your weak skills."
    topic = min(progress.topics, key=lambda topic: topic.mastery)
    return f"`drills practice --topic {topic.topic}` has the most left to learn."

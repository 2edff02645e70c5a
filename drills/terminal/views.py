"""Questions, solutions and verdicts as they look in a terminal."""

from collections.abc import Iterator
from fractions import Fraction

from rich.console import Group, RenderableType, group
from rich.rule import Rule
from rich.text import Text

from drills.answers.judgement import Judgement, Verdict
from drills.answers.spelling import printable
from drills.export.contents import Document, Entry, entries
from drills.model.marking import RULES, Graded
from drills.model.question import Question
from drills.papers.paper import Paper, Variant
from drills.render.terminal import labelled, to_terminal
from drills.support.numbers import counted

VERDICT_STYLES: dict[Verdict, str] = {
    "correct": "green",
    "partial": "yellow",
    "wrong": "red",
    "blank": "yellow",
    "unreadable": "yellow",
}


def answer_label(question: Question) -> str:
    if question.options:
        span = f"{question.letters[0]}-{question.letters[-1]}"
        return f"Answer (one or more of {span}): " if question.type == "msq" else f"Answer ({span}): "
    return "Answer: "


def bar(share: float | Fraction, width: int = 20) -> Text:
    filled = round(max(share, 0) * width)
    return Text.assemble(("█" * filled, "green"), ("░" * (width - filled), "dim"))


def rule(title: str) -> Rule:
    return Rule(Text(title, style="bold"), align="left", style="dim")


@group()
def heading(paper: Paper) -> Iterator[RenderableType]:
    yield Text(" · ".join(filter(None, [paper.course, paper.title])), style="bold")
    facts = [f"{name}: {value}" for name, value in Document(paper).facts if value]
    yield Text(" · ".join([counted(len(paper.variants[0].questions), "question"), *facts]))
    yield Text(f"{paper.instructions.strip()}\n{RULES[paper.marking]}".strip(), style="dim")


@group()
def question_view(question: Question, title: str) -> Iterator[RenderableType]:
    yield ""
    yield rule(title)
    yield to_terminal(question.stem)
    if question.options:
        yield ""
        pairs = zip(question.letters, question.options, strict=True)
        yield labelled((f"  ({letter})", to_terminal(option)) for letter, option in pairs)


@group()
def entry_view(entry: Entry) -> Iterator[RenderableType]:
    if entry.opens_section:
        yield Text(f"\n{entry.opens_section}", style="bold underline")
    yield question_view(entry.question, f"Question {entry.number} · {entry.label}")


@group()
def paper_view(paper: Paper, variant: Variant) -> Iterator[RenderableType]:
    yield heading(paper)
    yield from map(entry_view, entries(variant))


def steps_view(question: Question) -> RenderableType:
    """Verdicts on options carry their own letters, and need no numbers."""
    working = labelled((f"  {number}.", to_terminal(step)) for number, step in enumerate(question.working, 1))
    verdicts = labelled((" ", to_terminal(verdict)) for verdict in question.option_verdicts)
    return Group(*(table for table in (working, verdicts) if table.rows))


def key_line(question: Question) -> Text:
    return Text.assemble("Key: ", (question.stated_key, "bold"))


@group()
def praise(question: Question) -> Iterator[RenderableType]:
    yield Text.assemble(("Correct.", "bold green"), (question.caveat, "yellow"))
    verdicts = dict(zip(question.letters, question.option_verdicts, strict=False))
    if question.key in verdicts and question.type == "mcq":  # it may have been a guess
        yield to_terminal(verdicts[question.key])


@group()
def verdict_view(judgement: Judgement, *, diagnose: bool = True, repeat: bool = True) -> Iterator[RenderableType]:
    """`repeat` says again what was answered."""
    verdict = Text(judgement.verdict.capitalize(), style=f"bold {VERDICT_STYLES[judgement.verdict]}")
    detail = judgement.problem or (f"you answered {judgement.read_as}" if repeat and judgement.read_as else "")
    yield Text.assemble(verdict, f": {detail}." if detail else ".")
    if judgement.diagnosis and diagnose:
        yield labelled([("Likely mistake:", to_terminal(judgement.diagnosis))])


@group()
def correction_view(question: Question, judgement: Judgement, *, repeat: bool = True) -> Iterator[RenderableType]:
    # For a concept question, the solution is the diagnosis.
    yield verdict_view(judgement, diagnose=not question.statements, repeat=repeat)
    yield key_line(question)
    yield ""
    yield steps_view(question)


@group()
def graded_view(number: int, graded: Graded) -> Iterator[RenderableType]:
    yield question_view(graded.question, f"Question {number} · {graded.outcome}")
    yield ""
    if graded.typed and graded.typed.strip().lower() != graded.judgement.read_as.lower():
        yield Text(f"Written: {printable(graded.typed)}")
    if graded.note:
        yield Text(graded.note, style="bold")
    yield correction_view(graded.question, graded.judgement)

"""Questions, solutions and verdicts as they look in a terminal."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from rich.console import Group, RenderableType, group
from rich.rule import Rule
from rich.text import Text

from drills.answers.judgement import Judgement, Verdict
from drills.answers.key import LETTERS
from drills.export.contents import Document
from drills.export.entries import Entry, entries
from drills.model.marking import Graded, Marked
from drills.model.question import Part, Question
from drills.papers.paper import Paper, Variant
from drills.render.terminal import labelled, to_terminal
from drills.support.numbers import counted

VERDICT_STYLES: dict[Verdict, str] = {
    "correct": "green",
    "carried": "green",
    "partial": "yellow",
    "wrong": "red",
    "blank": "yellow",
    "unreadable": "yellow",
    "pending": "cyan",
}


def answer_label(part: Part) -> str:
    name = f"Answer to ({part.label})" if part.label else "Answer"
    if part.options:
        span = f"{part.letters[0]}-{part.letters[-1]}"
        return f"{name} (one or more of {span}): " if part.type == "msq" else f"{name} ({span}): "
    return f"{name}: "


def bar(share: float | Fraction, width: int = 20) -> Text:
    filled = round(max(share, 0) * width)
    return Text.assemble(("█" * filled, "green"), ("░" * (width - filled), "dim"))


def rule(title: str) -> Rule:
    return Rule(Text(title, style="bold"), align="left", style="dim")


@group()
def heading(paper: Paper) -> Iterator[RenderableType]:
    yield Text(" · ".join(filter(None, [paper.course, paper.title])), style="bold")
    document = Document(paper)
    facts = [f"{name}: {value}" for name, value in document.facts if value]
    yield Text(" · ".join([counted(len(paper.variants[0].questions), "question"), *facts]))
    if document.own_instructions:
        yield to_terminal(document.own_instructions)
    yield Text(document.rules_on_screen, style="dim")
    if document.formula_sheet:
        yield from ("", rule("Formula sheet"), to_terminal(document.formula_sheet))


@group()
def stem_view(question: Question, title: str) -> Iterator[RenderableType]:
    yield ""
    yield rule(title)
    yield to_terminal(question.stem)
    for number, figure in enumerate(question.figures, 1):
        yield ""
        yield Text(
            "The figure, in words:" if len(question.figures) == 1 else f"Figure {number}, in words:", style="bold"
        )
        yield to_terminal(figure.description)


@group()
def part_view(part: Part) -> Iterator[RenderableType]:
    """Nothing, for a typed answer that the stem asks for."""
    if part.label:
        yield ""
        prompt = to_terminal(f"[{counted(part.marks, 'mark')}] {part.prompt}")
        yield labelled([(Text(f"({part.label})", style="bold"), prompt)])
    if part.options:
        yield ""
        pairs = zip(part.letters, part.options, strict=True)
        yield labelled((f"  ({letter})", to_terminal(option)) for letter, option in pairs)


def question_view(question: Question, title: str) -> RenderableType:
    return Group(stem_view(question, title), *map(part_view, question.parts))


@group()
def entry_view(entry: Entry) -> Iterator[RenderableType]:
    if entry.opens_section:
        yield Text(f"\n{entry.opens_section}", style="bold underline")
    yield question_view(entry.question, f"Question {entry.number} · {entry.label}")


@group()
def paper_view(paper: Paper, variant: Variant) -> Iterator[RenderableType]:
    yield heading(paper)
    for entry in entries(variant):
        if entry.preamble_title:
            yield from ("", rule(entry.preamble_title), to_terminal(entry.question.preamble))
        yield entry_view(replace(entry, question=entry.question.model_copy(update={"stem": entry.stem})))


def steps_view(part: Part) -> RenderableType:
    """Verdicts on options carry their own letters, and need no numbers."""
    working = labelled((f"  {number}.", to_terminal(step)) for number, step in enumerate(part.working, 1))
    verdicts = labelled((" ", to_terminal(verdict)) for verdict in part.option_verdicts)
    return Group(*(table for table in (working, verdicts) if table.rows))


def key_line(question: Question, part: Part) -> Text:
    return Text.assemble(f"Key to ({part.label}): " if part.label else "Key: ", (question.stated_key(part), "bold"))


def solution_view(question: Question, part: Part) -> RenderableType:
    if not part.rubric:
        return Group(key_line(question, part), "", steps_view(part))
    points = zip(LETTERS, part.rubric, strict=False)
    rubric = labelled((f"  ({letter})", to_terminal(p.with_its_marks)) for letter, p in points)
    answer = to_terminal("\n\n".join(part.solution))
    return Group(Text("Model answer:", style="bold"), answer, "", Text("Rubric:", style="bold"), rubric)


@group()
def praise(question: Question, part: Part) -> Iterator[RenderableType]:
    yield Text.assemble(
        f"({part.label}) " if part.label else "", ("Correct.", "bold green"), (question.caveat, "yellow")
    )
    verdicts = dict(zip(part.letters, part.option_verdicts, strict=False))
    if part.key in verdicts and part.type == "mcq":  # it may have been a guess
        yield to_terminal(verdicts[part.key])


@group()
def verdict_view(
    judgement: Judgement, label: str = "", *, diagnose: bool = True, repeat: bool = True
) -> Iterator[RenderableType]:
    """`repeat` says again what was answered."""
    verdict = Text(judgement.verdict.capitalize(), style=f"bold {VERDICT_STYLES[judgement.verdict]}")
    answered = f"you answered {judgement.read_as}" if repeat and judgement.read_as else ""
    detail = judgement.problem or "; ".join(filter(None, [answered, judgement.detail]))
    yield Text.assemble(f"({label}) " if label else "", verdict, f": {detail}." if detail else ".")
    if judgement.diagnosis and diagnose:
        yield labelled([("Likely mistake:", to_terminal(judgement.diagnosis))])


def marked_verdict(question: Question, marked: Marked, *, repeat: bool = True) -> RenderableType:
    # For a concept question, the solution is the diagnosis.
    repeat &= not marked.part.rubric  # what was read is the marker's entry
    return verdict_view(marked.judgement, marked.part.label, diagnose=not question.statements, repeat=repeat)


def graded_view(number: int, graded: Graded) -> RenderableType:
    return marked_view(f"Question {number} · {graded.outcome}", graded)


@group()
def marked_view(title: str, graded: Graded) -> Iterator[RenderableType]:
    yield stem_view(graded.question, title)
    for marked in graded.parts:
        yield part_view(marked.part)
        yield ""
        if marked.typed and marked.typed.strip().lower() != marked.judgement.read_as.lower():
            yield Text(f"Written: {marked.part.kept(marked.typed)}")
        if marked.note:
            yield Text(marked.note, style="bold")
        yield marked_verdict(graded.question, marked)
        yield solution_view(graded.question, marked.part)

"""A paragraph at the terminal: prose that wraps, and formulas with matrices on lines of their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from drills.render.formula_layout import Formula

# Stands for the spaces of a short formula while lines are wrapped, so that none breaks inside it.
GLUE = "\ue000"
INDENT = " " * 4
_LONGEST_UNBROKEN = 32

_OPENING_PUNCTUATION = re.compile(r"(?<![(\[“‘\"])[(\[“‘\"]*+\Z")
_CLOSING_PUNCTUATION = re.compile(r"(?: *[.,;:!?…)\]”’\"]+(?!\w))?")


@dataclass(frozen=True)
class MatrixMaths:
    formula: Formula
    display: bool
    one_line: Text  # for where the formula cannot be drawn


Run = Text | MatrixMaths


def glued_if_short(maths: str) -> str:
    return maths.replace(" ", GLUE) if len(maths) <= _LONGEST_UNBROKEN else maths


def one_line_text(run: Run) -> Text:
    return run if isinstance(run, Text) else run.one_line


def prose(runs: list[Run]) -> Text:
    """With every matrix in its one-line form."""
    content = Text().join(map(one_line_text, runs))
    lines = (line[1:] if line.plain[:1] == " " != line.plain[1:2] else line for line in content.split())
    return Text("\n").join(line for line in lines if line.plain.strip())


class MatrixParagraph:
    """Laid out only when it is printed, since the width decides what can be drawn."""

    def __init__(self, runs: list[Run]) -> None:
        self._runs = runs

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        blocks = [block for block in _blocks(self._runs, options.max_width) if block]
        fills_paragraph = len(blocks) == 1 and not any(isinstance(r, MatrixMaths) and r.display for r in self._runs)
        for previous, block in zip([None, *blocks], blocks, strict=False):
            if isinstance(previous, Formula) and isinstance(block, Formula):
                yield Text()
            yield block if isinstance(block, Text) else _drawn(block, options.max_width, indented=not fills_paragraph)


def _blocks(runs: list[Run], width: int) -> Iterator[Text | Formula]:
    before, *texts = _texts_around_maths(runs)
    for maths, after in zip((run for run in runs if isinstance(run, MatrixMaths)), texts, strict=True):
        opening, closing = _found(_OPENING_PUNCTUATION, before), _found(_CLOSING_PUNCTUATION, after)
        formula = maths.formula.punctuated(opening, closing.lstrip())
        if formula.least_width > width:
            before = before + maths.one_line + after
        elif formula.is_tall or maths.display or len(formula.equations) > 1:
            yield prose([before[: len(before) - len(opening)]])
            yield formula
            before = after[len(closing) :]
        else:
            before = before + _within_sentence(maths.formula, width - len(opening + closing)) + after
    yield prose([before])


def _texts_around_maths(runs: list[Run]) -> list[Text]:
    texts = [Text()]
    for run in runs:
        if isinstance(run, Text):
            texts[-1].append_text(run)
        else:
            texts.append(Text())
    return texts


def _found(punctuation: re.Pattern[str], text: Text) -> str:
    found = punctuation.search(text.plain)
    return found[0] if found else ""


def _within_sentence(formula: Formula, width: int) -> str:
    """One-row matrices flow with the prose, which may wrap only where the formula itself would break."""
    return " ".join(line.replace(" ", GLUE) for line in formula.lines(width))


def _drawn(formula: Formula, width: int, *, indented: bool) -> Text:
    indent = INDENT[: width - formula.least_width] if indented else ""  # the indent gives way to a wide matrix
    return Text("\n".join((indent + line).rstrip() for line in formula.lines(width - len(indent))), no_wrap=True)

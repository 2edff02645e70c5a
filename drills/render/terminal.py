"""Markdown to Rich renderables. Text is never read as Rich markup."""

from collections.abc import Iterable
from textwrap import indent

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.measure import Measurement
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from drills.render.markup import Writer
from drills.render.matrix_maths import matrix_formula
from drills.render.plain_maths import plain_maths
from drills.render.terminal_paragraph import (
    GLUE,
    INDENT,
    MatrixMaths,
    MatrixParagraph,
    Run,
    glued_if_short,
    one_line_text,
    prose,
)

_CODE_STYLE = "cyan"


class _Unglued:
    def __init__(self, content: RenderableType) -> None:
        self._content = content

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for segment in console.render(self._content, options):
            yield segment._replace(text=segment.text.replace(GLUE, " "))

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement.get(console, options, self._content)


class TerminalWriter(Writer[list[Run], RenderableType]):
    def __call__(self, markdown: str) -> RenderableType:
        return _Unglued(Group(*[part for block in self.blocks(markdown) for part in ("", block)][1:]))

    def text(self, text: str) -> list[Run]:
        return [Text(text)]

    def maths(self, latex: str, display: bool) -> list[Run]:
        text = plain_maths(latex, display)
        one_line = Text(f"\n{indent(text, INDENT)}\n" if display else glued_if_short(text))
        formula = matrix_formula(latex, display)
        return [MatrixMaths(formula, display, one_line) if formula else one_line]

    def code(self, text: str) -> list[Run]:
        return [Text(text, style=_CODE_STYLE)]

    def stressed(self, content: list[Run], strong: bool) -> list[Run]:
        for run in content:
            one_line_text(run).stylize("bold" if strong else "italic")
        return content

    def joined(self, parts: list[list[Run]]) -> list[Run]:
        return [run for part in parts for run in part]

    def paragraph(self, content: list[Run]) -> RenderableType:
        return MatrixParagraph(content) if any(isinstance(run, MatrixMaths) for run in content) else prose(content)

    def code_block(self, text: str) -> RenderableType:
        return Padding.indent(Text(text, style=_CODE_STYLE), 4)

    def items(self, items: list[list[RenderableType]], numbered: bool) -> Table:
        # To fit an inner list, Rich would measure it again at each level, which doubles the time.
        groups = (Group(*item, fit=not any(isinstance(block, Table) for block in item)) for item in items)
        return labelled((f"  {place}." if numbered else "  •", group) for place, group in enumerate(groups, 1))

    def table(self, rows: list[list[list[Run]]]) -> RenderableType:
        headers, *body = ([Text().join(map(one_line_text, cell)) for cell in row] for row in rows)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for header in headers:
            table.add_column(header, justify="center", overflow="fold")
        for row in body:
            table.add_row(*row)
        return Padding.indent(table, 2)


def labelled(rows: Iterable[tuple[str | Text, RenderableType]]) -> Table:
    """Each row's content hangs beside its label."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, content in rows:
        grid.add_row(Text(label) if isinstance(label, str) else label, content)
    return grid


to_terminal = TerminalWriter()

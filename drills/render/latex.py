"""Markdown to LaTeX. Maths stays as its author wrote it, once the strict parser has passed it."""

import re

from drills.render import mathml
from drills.render.latex_text import ascii_maths, latex_text
from drills.render.markup import SourceWriter

_LONG_TABLE, _ROWS_AT_ONCE = 24, 15
_COMMA = re.compile(r"(?<!\\), ")
_CHARACTERS_IN_A_LINE = 90
_LONG_LIST = 24  # characters
_LONG_FORMULA = 100  # characters; a shorter one fits the page, and is left as plain as its author wrote it


class LatexWriter(SourceWriter):
    def text(self, text: str) -> str:
        return latex_text(text)

    def maths(self, latex: str, display: bool) -> str:
        body = re.sub(r"\\mathbb *(?:\{1\}|1)", r"\\indicator{}", ascii_maths(mathml.checked(latex, display)))
        if len(body) > _LONG_FORMULA and (display or r"\\" in body):
            return rf"\[ \fitted{{$\displaystyle {body}$}} \]" if display else rf"\fitted{{${body}$}}"
        return rf"\[ {body} \]" if display else f"${_breakable(body)}$"

    def code(self, text: str) -> str:
        straight = latex_text(text).replace("'", r"\textquotesingle{}")
        return rf"\texttt{{{straight}}}"

    def stressed(self, content: str, strong: bool) -> str:
        return rf"\{'textbf' if strong else 'emph'}{{{content}}}"

    def code_block(self, text: str) -> str:
        # Not verbatim, which a line of the code could end.
        lines = (r"\mbox{}" + self.code(line).replace(" ", "~") for line in text.expandtabs(4).split("\n"))
        return _environment("quote", " \\\\\n".join(lines))

    def items(self, items: list[list[str]], numbered: bool) -> str:
        entries = "\n".join(rf"\item {self.stacked(item)}" for item in items)
        return _environment("enumerate" if numbered else "itemize", entries)

    def table(self, rows: list[list[str]]) -> str:
        """A tabular cannot break across pages, so a long table is several, each under the header."""
        header, *body = (" & ".join(row) + r" \\" for row in rows)
        size = _LONG_TABLE if len(body) <= _LONG_TABLE else _ROWS_AT_ONCE
        return "\n".join(
            _tabular(header, body[at : at + size], _columns(rows)) for at in range(0, len(body) or 1, size)
        )


def _breakable(maths: str) -> str:
    """TeX ends no line at a comma, so a long vector would run into the margin."""
    return _COMMA.sub(r",\\allowbreak ", maths) if len(maths) > _LONG_LIST and len(_COMMA.findall(maths)) > 1 else maths


def _columns(rows: list[list[str]]) -> str:
    """In a wide table the column with the most prose wraps, or the whole would be scaled down past reading."""
    lengths = [max(len(re.sub(r"\\[a-zA-Z]+", "", cell)) for cell in column) for column in zip(*rows, strict=True)]
    prose = [max(len(re.findall(r"[a-z]{2} [a-z]", cell)) for cell in column) for column in zip(*rows, strict=True)]
    wrapped = prose.index(max(prose))
    share = max(0.95 - (sum(lengths) - lengths[wrapped] + 3 * len(lengths)) / _CHARACTERS_IN_A_LINE, 0.4)
    if sum(lengths) < _CHARACTERS_IN_A_LINE or max(prose) < 5:
        return "c" * len(lengths)
    return (
        "c" * wrapped
        + rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
        + "c" * len(lengths[wrapped + 1 :])
    )


def _tabular(header: str, body: list[str], columns: str) -> str:
    lines = [r"\toprule", header, r"\midrule", *(re.sub(r"^\*", "{*}", line) for line in body), r"\bottomrule"]
    # Standing on its last row it has no depth, which TeX would let hang out of a solution's frame.
    tabular = _environment("tabular", "\n".join(lines), f"[b]{{{columns}}}")
    return _environment("center", rf"\fitted{{{tabular}}}")


def _environment(name: str, body: str, argument: str = "") -> str:
    return f"\\begin{{{name}}}{argument}\n{body}\n\\end{{{name}}}"


to_latex = LatexWriter()

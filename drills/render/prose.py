"""Text as instructors type it, made into the Markdown that says the same."""

import re

_DISPLAYED = r"```.*?```|\$\$.*?\$\$"
_PIECES = re.compile(
    rf"{_DISPLAYED}|`[^`]*`|\\\((?P<inline>.+?)\\\)|\\\[(?P<display>[^$]*?[=^_][^$]*?)\\\]|\\."
    r"|\$(?:\s[^$]*|[^$]*[^$\s])\$(?!\d)"  # unlike what stands between two prices
    r"|(?P<literal>\$|(?<=[\w)])\*(?=[\w(]))"
    r"|^#{1,6} +(?P<heading>[^\n]*\S)",
    re.DOTALL | re.MULTILINE,
)
_LINE_ENDS = re.compile(rf"{_DISPLAYED}|\|[^\n]*(?:\n[^\n]*\|[^\n]*)*|(?P<end>(?<=\S) *\n(?=[^\sa-z]))", re.DOTALL)


def as_markdown(text: str) -> str:
    r"""A price and the stars of `2*3*4` stay as typed, `\(x\)` is maths, and a heading is bold."""

    def rewritten(found: re.Match[str]) -> str:
        if found["heading"]:
            return f"\n**{as_markdown(found['heading']).strip('*')}**\n"
        if found["inline"] or found["display"]:
            return f"${found['inline'].strip()}$" if found["inline"] else f"$${found['display']}$$"
        return "\\" * bool(found["literal"]) + found[0]

    return _PIECES.sub(rewritten, text).strip()


def line_by_line(text: str) -> str:
    """As `as_markdown`, and a line is a paragraph unless it goes on in lower case, as rules are written."""
    parted = _LINE_ENDS.sub(lambda found: "\n\n" if found["end"] else found[0], as_markdown(text))
    return re.sub(r"(?m)^(.*\|.*)\n(?=[^|\n]+$)(?!\\|\$\$)", r"\1\n\n", parted)

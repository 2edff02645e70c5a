"""Text as instructors type it, made into the Markdown that says the same."""

import re

_DISPLAYED = r"```.*?```|\$\$.*?\$\$"
_PIECES = re.compile(
    rf"{_DISPLAYED}|`[^`]*`|\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
    r"|\\\[(?=(?:[^$\\=^_]|\\[^\[\]])*+[=^_])(?P<display>(?:[^$\\]|\\[^\[\]])++)\\\]"
    r"|\\(?P<command>emph|textit|textbf|texttt)\{(?P<stressed>[^{}]+)\}|\\.|(?P<comment> ?<!--.*?-->)"
    r"|(?P<maths>\$(?:\s[^$]*|[^$]*[^$\s])\$)(?!\d)"  # unlike what stands between two prices
    r"|(?P<literal>\$|(?<=[\w)])\*(?=[\w(]))"
    r"|^#{1,6} ++(?P<heading>[^\n]*\S)(?= *\n)",
    re.DOTALL | re.MULTILINE,
)
_TABLE_ROW = re.compile(r"[ \t]*\|")
_STRESSES = {"emph": "*", "textit": "*", "textbf": "**", "texttt": "`"}
_LINE_ENDS = re.compile(rf"{_DISPLAYED}|\|[^\n]*(?:\n[^\n]*\|[^\n]*)*|(?P<end>(?<=\S) *+\n(?=[^\sa-z]))", re.DOTALL)


def as_markdown(text: str) -> str:
    r"""A price and the stars of `2*3*4` stay as typed, `\(x\)` is maths, a heading is bold, and a comment goes."""
    text = _PIECES.sub(_rewritten, text).strip()
    # One line is no list: it is `0.`, `- 1` or `2) Adam`.
    return text if "\n" in text else re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+*](?: |$)))", r"\1\\", text)


def _rewritten(found: re.Match[str]) -> str:
    if found["heading"]:
        return f"\n**{_PIECES.sub(_rewritten, found['heading']).strip('*')}**\n"
    if found["command"]:
        return _STRESSES[found["command"]] + found["stressed"].strip() + _STRESSES[found["command"]]
    if found["display"]:
        return f"$${found['display']}$$"
    if maths := found["maths"] or (found["inline"] and f"${found['inline'].strip()}$"):
        is_in_a_table = _TABLE_ROW.match(found.string, found.string.rfind("\n", 0, found.start()) + 1)
        return maths.replace(r"\|", r"\Vert ").replace("|", r"\vert ") if is_in_a_table else maths
    return "" if found["comment"] else "\\" * bool(found["literal"]) + found[0]


def evenly_spaced(text: str) -> str:
    """For finding phrases, in which a line may end or a pasted space may be a no-break one."""
    return " ".join(text.split())


def line_by_line(text: str) -> str:
    """As `as_markdown`, and a line is a paragraph unless it goes on in lower case, as rules are written."""
    parted = _LINE_ENDS.sub(lambda found: "\n\n" if found["end"] else found[0], as_markdown(text))
    return re.sub(r"(?m)^([^|\n]*\|.*)\n(?=[^|\n]+$)(?!\\|\$\$)", r"\1\n\n", parted)

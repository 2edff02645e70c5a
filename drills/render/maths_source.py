"""LaTeX maths before it is parsed: one spelling for every format, and what is refused on sight."""

import re
import unicodedata
from functools import lru_cache

from drills.support.errors import RenderError

LONGEST_FORMULA = 10_000
MOST_UNCLOSED = 12  # math-core's time doubles with each bracket that its group leaves open

# Maths is passed on to TeX as written, so it may hold nothing that hides or defines a command.
_ACTIVE = re.compile(
    r"\^\^|[%#$]|\\(?:[gex]?def|let|global|(?:re)?newcommand|providecommand|Declare[a-zA-Z]*)(?![a-zA-Z])"
)
_ESCAPED = re.compile(r"\\[\\%#$]")

_SIGN = re.compile(r"(?:[_^]|\\[bB]igg?)\s*[)\]]|\\[a-zA-Z]+|\\.|[^\w\s+=.,^-]")
_BRACKET = re.compile(r"\\([lr])(?:floor|ceil|angle|[vV]ert|brac[ek]|paren|group|[lr]bracket)")

# Environments that open a display of their own, and commands that only some LaTeX packages or none define.
_ENVIRONMENTS = {
    "align": "aligned",
    "split": "aligned",
    "gather": "gathered",
    "multline": "gathered",
    "equation": "gathered",
    "smallmatrix": "matrix",
}
_COMMANDS = {
    "argmax": r"\operatorname*{arg\,max}",
    "argmin": r"\operatorname*{arg\,min}",
    "Bbb": r"\mathbb",
    "bm": r"\boldsymbol",
    "mathscr": r"\mathcal",
    "coloneqq": r"\mathrel{:=}",
    "lt": "<",
    "gt": ">",
    **{letter: rf"\mathbb{{{letter}}}" for letter in "RNZ"},
}


def portable(latex: str) -> str:
    """The same maths in commands that our parser, pdflatex and MathJax all know."""
    latex = re.sub(r"\\(\\|[a-zA-Z]+)", lambda found: _COMMANDS.get(found[1], found[0]), latex)
    latex = re.sub(r"\\text\{((?:[^{}$]*\$(?:[^{}$]|\{[^{}$]*\})+\$)+[^{}$]*)\}", _maths_out_of_text, latex)
    names = "|".join(_ENVIRONMENTS)
    return re.sub(
        rf"\\(begin|end)\{{({names})\*?\}}", lambda found: f"\\{found[1]}{{{_ENVIRONMENTS[found[2]]}}}", latex
    )


def _maths_out_of_text(found: re.Match[str]) -> str:
    if "\\$" in found[1]:
        return found[0]
    parts = enumerate(found[1].split("$"))
    return "".join(f"{{{part}}}" if place % 2 else rf"\text{{{part}}}" for place, part in parts if part)


def screen(latex: str) -> None:
    """Refuses what could act when TeX reads it, or would keep the parser busy."""
    if active := _ACTIVE.search(_ESCAPED.sub(" ", latex)):
        cause = f"'{active[0]}' is not allowed there"
    elif len(latex) > LONGEST_FORMULA:
        cause = f"it is longer than the limit of {LONGEST_FORMULA:,} characters"
    elif _unclosed_brackets(latex) > MOST_UNCLOSED:
        cause = f"it leaves more than the limit of {MOST_UNCLOSED} brackets open"
    else:
        return
    raise RenderError(f"cannot set the maths {latex[:60]!r}: {cause}.")


def _unclosed_brackets(latex: str) -> int:
    unclosed, open_by_group = 0, [0]
    for sign in _SIGN.findall(latex):
        if sign == "{":
            open_by_group.append(0)
        elif sign == "}":
            unclosed += open_by_group.pop() if len(open_by_group) > 1 else 0
        else:
            open_by_group[-1] = max(open_by_group[-1] + _opens(sign), 0)
    return unclosed + sum(open_by_group)


@lru_cache(maxsize=1024)
def _opens(sign: str) -> int:
    """1 for an opening bracket, -1 for a closing one, else 0."""
    if named := _BRACKET.fullmatch(sign):
        return 1 if named[1] == "l" else -1
    char = sign.removeprefix("\\")
    return {"Ps": 1, "Pe": -1}.get(unicodedata.category(char), 0) if len(char) == 1 else int(char.endswith("lcorner"))

"""math-core, behind a screen of what could act in TeX, stall the parser or overflow its stack."""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product

from math_core import LatexError, LatexToMathML

from drills.support.errors import RenderError

LONGEST_FORMULA = 10_000
DEEPEST_NESTING = 60
MOST_UNCLOSED = 12  # math-core's time doubles with each bracket that its own row leaves open

# Maths is passed on to TeX as written, so it may hold nothing that hides or defines a command.
_ACTIVE = re.compile(
    r"\^\^|[%#$]|\\(?:[gex]?def|let|global|(?:re)?newcommand|providecommand|Declare[a-zA-Z]*)(?![a-zA-Z])"
)
_ESCAPED = re.compile(r"\\[\\%#$]")

# A command that sizes a bracket stands for both.
_TOKEN = re.compile(
    r"(\\(?:left|right|middle|[bB]igg?[lrm]?))(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)"
    r"|(\\(?:begin|end))\s*\{[^{}]*\}|(\\operatorname\s*\*|\\[a-zA-Z]+|\\.|\S)",
    re.DOTALL,
)
_GROUPS = {"{": "}", r"\left": r"\right", r"\begin": r"\end"}
_CELL_ENDS = ("&", r"\\", r"\cr")
_SHAPES = "Angle|Brace|[vV]ert|ang|brac[ek]|ceil|floor|group|moustache|paren|[lr]?angle|[lr](?:bracket|parenthesis)"
_MACROS = "bra|ket|braket|set|pmod|pod"  # whose argument can take their own closing bracket
_OPENING = re.compile(rf"\\(?:l(?:{_SHAPES})|[bB]igg?l|[lu]lcorner|\{{|{_MACROS})|[⌜⌞⎰]")
_CLOSING = re.compile(rf"\\(?:r(?:{_SHAPES})|[bB]igg?r|\}})|[)\]⌉⌋⟩]")


def to_mathml(latex: str, display: bool) -> str:
    # math-core drops the space after an escaped character in text.
    spaced = re.sub(r"(?<!\\)(\\[%&_#$]) ", r"\1{} ", latex)
    try:
        _screen(latex)
        return _converter().convert_with_local_state(spaced, displaystyle=display)
    except (LatexError, ValueError) as error:
        raise unset(latex, error) from error


def unset(latex: str, cause: object) -> RenderError:
    return RenderError(f"cannot set the maths {latex[:60]!r}: {str(cause).rstrip('.')}.")


def require_shallow(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise ValueError(f"it nests deeper than the limit of {DEEPEST_NESTING}")


@cache
def _converter() -> LatexToMathML:
    macros = {"substack": r"\begin{matrix}#1\end{matrix}"}
    return LatexToMathML(macros=macros, fancy_error=False, allow_unreliable_rendering=True)


def _screen(latex: str) -> None:
    if len(latex) > LONGEST_FORMULA:
        raise ValueError(f"it has {len(latex):,} characters; the limit is {LONGEST_FORMULA:,}")
    if active := _ACTIVE.search(_ESCAPED.sub(" ", latex)):
        raise ValueError(f"'{active[0]}' is not allowed there")
    tokens = ["".join(found) for found in reversed(_TOKEN.findall(latex))]
    if _unclosed_in_row(tokens, "", 0) > MOST_UNCLOSED:
        raise ValueError(f"it leaves more than the limit of {MOST_UNCLOSED} brackets open")


def _unclosed_in_row(tokens: list[str], end: str, depth: int) -> int:
    """Takes the row and its `end` off the stack of tokens. A bracket is closed only by one beside it in its row."""
    unclosed = still_open = switches = 0
    while tokens and (token := tokens.pop()) != end:
        if token in _CELL_ENDS and end == r"\end":
            unclosed, still_open, switches = unclosed + still_open, 0, 0
        elif _arguments(token) is None:
            unclosed, still_open, switches = unclosed + still_open, 0, switches + 1
        else:
            still_open = max(still_open + _opens(token), 0)
        unclosed += _unclosed_within(token, tokens, depth + still_open + switches)
    return unclosed + still_open


def _unclosed_within(token: str, tokens: list[str], depth: int) -> int:
    """In the group that `token` begins, or in its arguments."""
    require_shallow(depth)
    if token in _GROUPS:
        return _unclosed_in_row(tokens, _GROUPS[token], depth + 1)
    unclosed = 0
    for _ in range(_arguments(token) or 0):
        if tokens[-1:] == ["["]:  # an optional argument, or else a plain bracket
            tokens.pop()
            unclosed += (token != r"\sqrt") + _unclosed_in_row(tokens, "]", depth + 1)
        if tokens:
            argument = tokens.pop()
            unclosed += (_opens(argument) > 0) + _unclosed_within(argument, tokens, depth + (argument not in _GROUPS))
    return unclosed


@lru_cache(maxsize=4096)
def _arguments(token: str) -> int | None:
    r"""How many follow it. None for a switch such as `\displaystyle`, which takes the rest of the row."""
    if token in _GROUPS or token[0] not in "\\^_" or re.fullmatch(r"\\(?:[bB]igg?[lrm]?|middle)", token):
        return 0
    for count, argument in product(range(4), ("{x}", "{1em}", "{red}")):
        with suppress(LatexError):
            use = rf"\sum{token}{argument * count}"
            if _converter().convert_with_local_state(f"{{{use}}}{use})", displaystyle=False).endswith(")</mo></math>"):
                return count
    return None


@lru_cache(maxsize=4096)
def _opens(token: str) -> int:
    """1 for whatever may open a bracket, -1 for what surely closes one, else 0."""
    if _OPENING.fullmatch(token) or (len(token) == 1 and token != "{" and unicodedata.category(token) == "Ps"):
        return 1
    return -bool(_CLOSING.fullmatch(token))

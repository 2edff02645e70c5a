"""A filled-in number between its two marks, and its LaTeX. A rounded one carries further digits, unshown."""

import re

from drills.support.numbers import grouped

_OPEN, _CLOSE, _FINER = "\ue000", "\ue001", "\ue003"
MARKED = re.compile(f"{_OPEN}(.*?){_CLOSE}")
ROUNDED = re.compile(f"{_OPEN}([^{_CLOSE}{_FINER}]*){_FINER}(.*?){_CLOSE}")
_AFTER_OPERATOR = re.compile(rf"(?:[-+/)\d{_CLOSE}]|\\times|\\cdot|\\div|\\ln|\\log)\s*$")
_SYMBOL = r"[a-zA-Z]|\\(?:alpha|beta|gamma|theta|lambda|mu|sigma|pi|sqrt|lVert)\b"
_FACTOR_OF_ONE = re.compile(rf"{_OPEN}(-?)1{_CLOSE} ?(?={_SYMBOL})")
_STARTS_A_TERM = re.compile(r"(?:^|[-+=(]|\^\{|\\approx|\\times) ?$")


def marked(number: str) -> str:
    return _OPEN + number + _CLOSE


def marked_as_rounded(number: str, finer: str) -> str:
    return marked(number + _FINER + finer)


def has_rounded(text: str) -> bool:
    return _FINER in text


def shown(between_marks: str) -> str:
    return between_marks.partition(_FINER)[0]


def maths_with_numbers(maths: str) -> str:
    return MARKED.sub(_in_maths, _FACTOR_OF_ONE.sub(_as_by_hand, maths))


def _as_by_hand(factor: re.Match[str]) -> str:
    """`x` for `1 x` and `-x` for `-1 x`, though not in an index, nor where it would leave `+ -x`."""
    sign, before = factor[1], factor.string[: factor.start()]
    return sign if _STARTS_A_TERM.search(before) and not (sign and _AFTER_OPERATOR.search(before)) else factor[0]


def _in_maths(found: re.Match[str]) -> str:
    number, before, after = shown(found[1]), found.string[: found.start()], found.string[found.end() :]
    raised = after.lstrip().startswith("^")
    listed = before.rstrip().endswith(",") or after.startswith(",")
    text = number if listed and re.fullmatch(r"-?[\d.]+", number) else latex(number)
    if number.startswith("-") and (raised or _AFTER_OPERATOR.search(before)):
        return f"({text})"
    if "/" in number and raised:
        return rf"\left({text}\right)"
    return f"{{{text}}}" if before.endswith(("^", "_")) else text


def latex(number: str) -> str:
    if fraction := re.fullmatch(r"(-?)(\d+)/(\d+)", number):
        return rf"{fraction[1]}\frac{{{fraction[2]}}}{{{fraction[3]}}}"
    if "e-" in number:
        return "(" + number.replace("e", r" \times 10^{") + "})"
    return grouped(number).replace("inf", r"\infty ").strip()

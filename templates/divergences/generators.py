"""The generators of the common f-divergences, as questions print them."""

import re
from fractions import Fraction

FORMULAS = {
    "kl": r"u \ln u",
    "reverse-kl": r"-\ln u",
    "jeffreys": r"(u - 1) \ln u",
    "jsd": r"\frac{u}{2} \ln u - \frac{u + 1}{2} \ln \frac{u + 1}{2}",
    "gan": r"u \ln u - (u + 1) \ln(u + 1)",
    "pearson": "(u - 1)^2",
    "neyman": r"\frac{(u - 1)^2}{u}",
    "hellinger": r"(\sqrt{u} - 1)^2",
    "tv": r"\frac{1}{2} \lvert u - 1 \rvert",
}


def printed(name: str, scale: Fraction = Fraction(1), slope: Fraction = Fraction()) -> str:
    """LaTeX for scale * f(u) + slope * (u - 1)."""
    text = FORMULAS[name]
    if scale != 1:
        if name in ("jsd", "gan"):
            text = rf"\left({text}\right)"
        text = "-" * text.startswith("-") + f"{_factor(scale)} {text.removeprefix('-')}"
    return f"{text} {'+' if slope > 0 else '-'} {_factor(abs(slope))}(u - 1)" if slope else text


def calculator_keys(formula: str) -> int:
    """How many logarithms, roots and exponentials one value of the formula takes."""
    return len(re.findall(r"\\ln|\\sqrt|e\^", formula))


def _factor(number: Fraction) -> str:
    if number.denominator > 1:
        return rf"\frac{{{number.numerator}}}{{{number.denominator}}}"
    return "" if number == 1 else str(number)

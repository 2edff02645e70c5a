"""LaTeX maths in one spelling for every format."""

import re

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

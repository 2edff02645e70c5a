"""MathML to formulas whose matrices are drawn in two dimensions. All around them is written by `plain_maths`."""

from copy import copy
from functools import lru_cache
from xml.etree.ElementTree import Element

from drills.render import mathml
from drills.render.boxes import BRACKETS, Box, matrix_box, with_scripts
from drills.render.formula_layout import MATRIX, Equation, Formula
from drills.render.plain_maths import plain_row

_ROWS = ("mrow", "mstyle", "mpadded")
_SCRIPTS = {"msub": ("msub",), "msup": ("msup",), "msubsup": ("msub", "msup")}


@lru_cache(maxsize=4096)
def matrix_formula(latex: str, display: bool) -> Formula | None:
    """None if there is no matrix to draw."""
    rows = _equation_rows(mathml.parse(latex, display))
    equations = tuple(equation for equation in map(_equation, rows) if equation.text)
    return Formula(equations) if any(equation.matrices for equation in equations) else None


def _equation_rows(root: Element) -> list[list[Element]]:
    if len(root) == 1 and root[0].tag == "mtable" and root[0].get("displaystyle") == "true":
        return [[part for cell in row for part in cell] for row in mathml.cells_of(root[0])]
    return [list(root)]


def _equation(nodes: list[Element]) -> Equation:
    matrices: list[Box] = []
    text = plain_row([_without_matrices(node, matrices) for node in nodes])
    return Equation(text, tuple(matrices))


def _without_matrices(node: Element, matrices: list[Box]) -> Element:
    """Moves the matrices to `matrices`, except those nested where there is only one line, as in a fraction."""
    if matrix := _drawn(node):
        matrices.append(matrix)
        return _stand_in()
    changed = copy(node)  # the parser's trees are cached
    if node.tag in _ROWS:
        changed[:] = [_without_matrices(child, matrices) for child in node]
    elif node.tag in _SCRIPTS:
        changed[0] = _without_matrices(node[0], matrices)
    return changed


def _drawn(node: Element) -> Box | None:
    if node.tag in _SCRIPTS and (base := _drawn(node[0])):
        scripts = {tag: _script(tag, script) for tag, script in zip(_SCRIPTS[node.tag], node[1:], strict=True)}
        return with_scripts(base, scripts.get("msub", ""), scripts.get("msup", ""))
    if not (mathml.is_fenced(node) and len(node) == 3 and node[1].tag == "mtable"):
        return None
    left, right, rows = mathml.text_of(node[0]), mathml.text_of(node[2]), _cell_texts(node[1])
    drawable = rows and left in BRACKETS and right in BRACKETS and node[1].get("displaystyle") != "true"
    return matrix_box(rows, left, right) if drawable else None


def _cell_texts(table: Element) -> list[list[str]]:
    rows = [[plain_row(cell) for cell in row] for row in mathml.cells_of(table)]
    while rows and not any(rows[-1]):  # a closing `\\` leaves an empty row
        rows.pop()
    return rows


def _script(tag: str, script: Element) -> str:
    scripted = Element(tag)
    scripted.extend([_stand_in(), script])
    return plain_row([scripted]).removeprefix(MATRIX)


def _stand_in() -> Element:
    token = Element("mi")
    token.text = MATRIX
    return token

"""MathML to Typst maths. Every character is escaped or quoted, so none is read as Typst."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from xml.etree.ElementTree import Element

from drills.render import mathml
from drills.render.mathml import APPLY, NO_FENCE, text_of

_ACCENTS = {"bar": "macron", "vec": "arrow", "ddot": "dot.double", "check": "caron", "ring": "circle"}
# Parts tokens as a space would, without the gap that Typst keeps around words and bars.
_APART = "/**/"


@lru_cache(maxsize=4096)
def typst_maths(latex: str, display: bool) -> str:
    body = _row(mathml.parse(latex, display))
    return f"$ {body} $" if display else f"${body}$"


def string(text: str) -> str:
    """A Typst string literal."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _emit(node: Element) -> str:
    if node.tag not in _EMITTERS:
        raise mathml.unsupported(node)
    return _EMITTERS[node.tag](node) or '""'


def _row(nodes: Iterable[Element]) -> str:
    return _APART.join(map(_emit, nodes)) or '""'


def _code(call: str) -> str:
    """Ended with a semicolon of its own, or it would swallow the one that ends a matrix's row."""
    return f"#{call};"


def _symbol(char: str) -> str:
    return char if char.isalnum() else f"\\u{{{ord(char):x}}}"


def _identifier(node: Element) -> str:
    text = text_of(node)
    if len(text) != 1:
        return f"upright({string(text)})"
    if "\ufe00" in (node.text or ""):
        return f"cal({_symbol(text)})"
    symbol = f"upright({_symbol(text)})" if node.get("mathvariant") == "normal" else _symbol(text)
    return symbol if text.isalnum() else f'class("normal",{symbol})'


def _operator(node: Element) -> str:
    text = text_of(node)
    if text in (APPLY, NO_FENCE, ""):
        return _code(f"h({node.get('lspace', '0').removesuffix('em')}em)")
    if len(text) > 1 and text.isalpha():  # a function's name, which math-core makes an operator in an aligned block
        return f"op({string(text)})"
    symbol = _APART.join(map(_symbol, text))
    if "minsize" in node.attrib:
        return f"stretch({symbol},size:#{float(node.attrib['minsize'].removesuffix('em'))}em)"
    tight = node.get("lspace") == node.get("rspace") == "0"
    return f'class("normal",{symbol})' if tight and text in "|‖/.:" else symbol


def _text(node: Element) -> str:
    styles = {"code": "mono", "b": "bold", "i": "italic"}
    style = styles.get(node[0].tag, "upright") if len(node) else "upright"
    return f"{style}({string(text_of(node))})"


def _group(node: Element) -> str:
    if not mathml.is_fenced(node):
        return _row(node)
    fenced = f"lr({_row(part for part in node if part.text != NO_FENCE)})"
    return f"display({fenced})" if node[1].tag == "mtable" else fenced  # inline, a matrix would be tiny


def _fraction(node: Element) -> str:
    top, bottom = map(_emit, node)
    if node.get("linethickness", "").startswith("0"):
        return f"vec(delim:#none,{top},{bottom})"
    style = {"true": "display", "false": "inline"}.get(node.get("displaystyle", ""))
    return f"{style}(frac({top},{bottom}))" if style else f"frac({top},{bottom})"


def _attached(node: Element, base: str, *corners: str) -> str:
    scripts = (f"{corner}:{_emit(script)}" for corner, script in zip(corners, node[1:], strict=True))
    return f"attach({base},{','.join(scripts)})"


def _scripts(*corners: str) -> Callable[[Element], str]:
    def emit(node: Element) -> str:
        if node.tag == "msup" and set(text_of(node[1])) <= set("′″‴") and text_of(node[1]):
            return _emit(node[0]) + _APART + _symbol(text_of(node[1])[0]) * len(text_of(node[1]))
        return _attached(node, f"scripts({_emit(node[0])})", *corners)

    return emit


def _limits(*corners: str) -> Callable[[Element], str]:
    def emit(node: Element) -> str:
        if accent := mathml.accent_of(node):
            side = "over" if node.tag == "mover" else "under"
            function = side + accent if accent in ("line", "brace") else _ACCENTS.get(accent, accent)
            return f"{function}({_emit(node[0])})"
        movable = node[0].tag == "mo" and text_of(node[0]) in "∑∏⋃⋂" and node[0].get("movablelimits") != "false"
        return _attached(node, _emit(node[0]) if movable else f"limits({_emit(node[0])})", *corners)

    return emit


def _table(node: Element) -> str:
    rows = mathml.cells_of(node)
    styles = [cell.get("style", "") for cell in max(rows, key=len, default=[])]
    if node.get("displaystyle") == "true":
        return _aligned(rows)
    columns = [place + 1 for place, style in enumerate(styles[:-1]) if "border-right" in style]
    rules = [place for place, row in enumerate(rows) if row and "border-top" in row[0].get("style", "")]
    options = ["delim:#none", "column-gap:#0.8em"]
    if styles and all("text-align: left" in style for style in styles):
        options.append("align:#left")
    if columns or rules:
        options.append(f"augment:#(vline:({_listed(columns)}),hline:({_listed(rules)}))")
    return f"mat({','.join(options)},{';'.join(','.join(map(_row, row)) for row in rows)})"


def _aligned(rows: list[list[Element]]) -> str:
    lines = ("&".join(f'display(""{_APART}{_row(cell)})' for cell in row) for row in rows)
    return f"vec(delim:#none,gap:#0.6em,{','.join(lines)})"


def _listed(places: list[int]) -> str:
    return "".join(f"{place}," for place in places)


def _enclosed(node: Element) -> str:
    if node.get("notation") == "box":
        return _code(f"box(stroke:0.5pt,inset:(x:3pt),outset:(y:4pt),${_row(node)}$)")
    return f"cancel({_row(node)})"


_EMITTERS: dict[str, Callable[[Element], str]] = {
    "mi": _identifier,
    "mn": lambda node: text_of(node) if text_of(node).replace(".", "", 1).isdigit() else string(text_of(node)),
    "mo": _operator,
    "mtext": _text,
    "mspace": lambda node: _code(f"h({mathml.space_of(node):.3f}em)"),
    "mrow": _group,
    "mstyle": _row,
    "mpadded": _row,
    "mphantom": lambda node: _code(f"hide(${_row(node)}$)"),
    "mfrac": _fraction,
    "msqrt": lambda node: f"sqrt({_row(node)})",
    "mroot": lambda node: f"root({_emit(node[1])},{_emit(node[0])})",
    "msub": _scripts("b"),
    "msup": _scripts("t"),
    "msubsup": _scripts("b", "t"),
    "munder": _limits("b"),
    "mover": _limits("t"),
    "munderover": _limits("b", "t"),
    "mtable": _table,
    "menclose": _enclosed,
}

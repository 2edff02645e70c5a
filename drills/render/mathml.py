"""LaTeX maths as a tidy MathML tree, which the Typst and terminal emitters walk."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, fromstring

from drills.render.maths_parser import require_shallow, to_mathml, unset
from drills.render.maths_source import portable
from drills.support.errors import RenderError

APPLY = "\u2061"
NO_FENCE = "\u2063"
MOST_ENTRIES = 5000  # of a matrix, with its short rows filled

_ELLIPSES = {"...": "…", "···": "⋯"}

ACCENTS = {
    "hat": "ˆ^\u0302",
    "tilde": "˜~\u0303",
    "bar": "¯\u0304‾",
    "vec": "\u20d7→",
    "dot": "˙\u0307",
    "ddot": "¨\u0308",
    "check": "ˇ\u030c",
    "breve": "˘\u0306",
    "acute": "´ˊ\u0301",
    "grave": "`ˋ\u0300",
    "ring": "˚\u030a",
    "line": "\u0332\u0305_",
    "brace": "⏞⏟",
}


@lru_cache(maxsize=4096)
def parse(latex: str, display: bool) -> Element:
    source = to_mathml(portable(latex), display)
    try:
        root = fromstring(source.replace("&ApplyFunction;", APPLY).replace("&nbsp;", "\xa0"))
        _tidy(root, 0)
    except (ParseError, ValueError) as error:
        raise unset(latex, error) from error
    return root


def checked(latex: str, display: bool) -> str:
    """For formats that take LaTeX as it is: the portable form, once the strict parser has passed it."""
    source = portable(latex)
    to_mathml(source, display)
    return " ".join(source.split())


def text_of(node: Element) -> str:
    return "".join(node.itertext()).replace("\ufe00", "").replace("\ufe01", "").replace("\xa0", " ")


def accent_of(node: Element) -> str | None:
    """The name of what `node`, an mover or munder, draws over or under its base."""
    marked = "accent" in node.attrib or "accentunder" in node.attrib
    if not marked:
        return None
    for name, marks in ACCENTS.items():
        if text_of(node[1]) in marks:
            return name
    raise unsupported(node[1])


def space_of(node: Element) -> float:
    """The width of an mspace in ems."""
    width = re.search(r"(-?[\d.]+)(em|pt|ex)", node.get("width", "") + node.get("style", ""))
    return float(width[1]) * {"em": 1, "ex": 0.45, "pt": 0.1}[width[2]] if width else 0


def is_fenced(node: Element) -> bool:
    """Whether `node` is a row between delimiters that grow with it."""
    if node.tag != "mrow" or len(node) < 2:
        return False
    ends = (node[0], node[-1])
    growing = all(end.tag == "mo" and end.get("stretchy") != "false" and "minsize" not in end.attrib for end in ends)
    return growing and all(text_of(end) in f"()[]{{}}|‖⌊⌋⌈⌉⟨⟩∣∥{NO_FENCE}" for end in ends)


def cells_of(table: Element) -> list[list[Element]]:
    """Without the cells that only centre or number an equation."""
    return [[cell for cell in row if "width: 50%" not in cell.get("style", "")] for row in table]


def unsupported(node: Element) -> RenderError:
    return RenderError(f"cannot set the maths <{node.tag}> around {text_of(node)[:30]!r}.")


def _tidy(node: Element, depth: int) -> None:
    require_shallow(depth)
    if node.tag == "mtable" and (entries := len(node) * max(map(len, node), default=0)) > MOST_ENTRIES:
        raise ValueError(f"a matrix in it has {entries:,} entries; the limit is {MOST_ENTRIES:,}")
    for child in node:
        _tidy(child, depth + 1)
    if node.tag in ("math", "mrow", "mtd", "msqrt"):
        node[:] = _joined([child for child in node if child.tag != "mspace" or child.attrib])
    for place, child in enumerate(node):
        if child.tag == "mrow" and len(child) == 1 and not child.attrib and child[0].tag != "mo":
            node[place] = child[0]


def _joined(row: list[Element]) -> list[Element]:
    """`1{,}024` as one number, and three tight dots as one ellipsis."""
    joined: list[Element] = []
    for node in row:
        joined.append(node)
        tail = joined[-3:]
        raised = node.tag == "msup"
        text = "".join(part.text or "?" for part in [*tail[:-1], node[0] if raised else node])
        if len(tail) == 3 and text in _ELLIPSES and not raised:
            joined[-3:] = [_token("mi", _ELLIPSES[text])]
        elif len(tail) == 3 and tail[1].get("rspace") == "0" and re.fullmatch(r"[\d,]+,\d{3}(\.\d+)?", text):
            joined[-3:] = [node if raised else _token("mn", text)]
            if raised:
                node[0].text = text
    return joined


def _token(tag: str, text: str) -> Element:
    token = Element(tag)
    token.text = text
    return token

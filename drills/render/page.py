"""HTML for a served page, where no style may be inline and a line may be as narrow as a phone."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from drills.render import mathml
from drills.render.html import HtmlWriter

_BREAKS_AFTER = dict.fromkeys("=≈≤≥<>⇒→", 6) | dict.fromkeys("+−,;×⋅·", 10)  # characters
_CLOSING = {*")]}|‖∥⟩⌋⌉!%"}
_BEFORE_A_STOP = re.compile(r"<math\b(?:(?!</math>).)*</math>[.,;:?!)]+")
_STYLE = re.compile(r'(<[^<>]*) style="')


class PageWriter(HtmlWriter):
    def maths(self, latex: str, display: bool) -> str:
        """Browsers break no formula, so a long one is set as several."""
        pieces = "<wbr>".join(_source(piece, display) for piece in _pieces(mathml.parse(latex, display)))
        return f'<span class="display">{pieces}</span>' if display else pieces

    def joined(self, parts: list[str]) -> str:
        return _BEFORE_A_STOP.sub(r'<span class="unbroken">\g<0></span>', "".join(parts))

    def table(self, rows: list[list[str]]) -> str:
        head = "".join(f"<th>{cell}</th>" if cell else "<td></td>" for cell in rows[0])
        body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows[1:])
        return f"<table><tr>{head}</tr>{body}</table>"


def _pieces(root: Element) -> Iterator[list[Element]]:
    piece, length = list[Element](), 0
    for node in root:
        piece.append(node)
        length += len(text := mathml.text_of(node))
        follows_a_term = len(piece) > 1 and (piece[-2].tag != "mo" or mathml.text_of(piece[-2]) in _CLOSING)
        is_join = node.tag == "mo" and "form" not in node.attrib and follows_a_term
        if is_join and node is not root[-1] and length > _BREAKS_AFTER.get(text, length):
            piece[-1] = Element("mo", node.attrib | {"form": "infix"})  # or its spaces would be a postfix's
            piece[-1].text = node.text
            yield piece
            piece, length = [], 0
    yield piece


def _source(piece: list[Element], display: bool) -> str:
    """The page's script applies the few styles that MathML needs."""
    root = Element("math", {"displaystyle": "true"} if display else {})
    root.extend(piece)
    return _STYLE.sub(r'\1 data-style="', tostring(root, encoding="unicode", short_empty_elements=False))


to_page = PageWriter()

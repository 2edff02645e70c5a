"""MathML to Unicode text that can be read only one way: what layout would group, brackets group."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import dropwhile, pairwise
from typing import Literal
from xml.etree.ElementTree import Element

from drills.render import mathml
from drills.render.mathml import APPLY, NO_FENCE, text_of

_RAISED = dict(zip("0123456789+−()⊤′″", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀ′″", strict=True)) | {"∗": "*"}
_RAISED_INDICES = dict(zip("ijklmntL", "ⁱʲᵏˡᵐⁿᵗᴸ", strict=True))
_LOWERED = dict(zip("0123456789", "₀₁₂₃₄₅₆₇₈₉", strict=True))
_COMBINING = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "ddot": "\u0308"}
_OPENING, _CLOSING, _BARS = "([{⌊⌈⟨", ")]}⌋⌉⟩", "|‖"
_LARGE = "∑∏∫∬∮⋃⋂"

Role = Literal["operand", "fraction", "function", "infix", "sign", "open", "close", "tight", "comma", "space"]


@dataclass(frozen=True)
class _Piece:
    text: str
    role: Role = "operand"
    atomic: bool = True  # may be a base, a numerator or a denominator as it stands
    open_ended: bool = False  # a letter after it would seem to belong to it


@lru_cache(maxsize=4096)
def plain_maths(latex: str, display: bool = False) -> str:
    root = mathml.parse(latex, display)
    if display and len(root) == 1 and root[0].tag == "mtable" and root[0].get("displaystyle") == "true":
        return "\n".join(_equation(row) for row in mathml.cells_of(root[0]))
    return _row(root).text


def plain_row(nodes: Iterable[Element]) -> str:
    return _row(nodes).text


def _emit(node: Element) -> _Piece:
    if node.tag not in _EMITTERS:
        raise mathml.unsupported(node)
    return _EMITTERS[node.tag](node)


def _flattened(nodes: Iterable[Element]) -> Iterator[Element]:
    for node in nodes:
        if node.tag in ("mrow", "mstyle", "mpadded") and not mathml.is_fenced(node):
            yield from _flattened(node)
        else:
            yield node


def _pieces(nodes: Iterable[Element]) -> list[_Piece]:
    pieces: list[_Piece] = []
    initials: Counter[str] = Counter()
    for node in _flattened(nodes):
        if node.tag == "mo" and node.text == APPLY and pieces:
            pieces[-1] = replace(pieces[-1], role="function")
        elif (piece := _emit(node)).text:
            is_a_sign = piece.text in "+−±" and _awaits_operand(pieces, initials)
            pieces.append(replace(piece, role="sign") if is_a_sign else piece)
            initials[piece.text[0]] += 1
    return pieces


def _awaits_operand(pieces: list[_Piece], initials: Counter[str]) -> bool:
    """`initials` counts the pieces' first characters, by which a bar is known to open."""
    last = next((piece for piece in reversed(pieces) if piece.role != "space"), None)
    if last is None or last.role in ("infix", "open", "comma", "function"):
        return True
    return last.text in _BARS and initials[last.text] % 2 == 1


def _row(nodes: Iterable[Element]) -> _Piece:
    pieces = _bracket_fractions(list(dropwhile(lambda piece: piece.role == "space", _pieces(nodes))))
    if len(pieces) <= 1:
        return pieces[0] if pieces else _Piece("")
    text = pieces[0].text
    for left, right in pairwise(pieces):
        text += _gap(left, right) + right.text
    text = re.sub(r"(?<! )  (?! )", " ", text).strip()
    return _Piece(text, atomic=_is_one_term(pieces), open_ended=pieces[-1].open_ended)


def _bracket_fractions(pieces: list[_Piece]) -> list[_Piece]:
    """A fraction stands bare only between sums, relations, commas and brackets."""
    solid = [place for place, piece in enumerate(pieces) if piece.role != "space" or len(piece.text) > 1]
    result = list(pieces)
    for index, place in enumerate(solid):
        before, after = (
            [pieces[p] for p in solid[max(index - 1, 0) : index]],
            [pieces[p] for p in solid[index + 1 : index + 2]],
        )
        binding = any(_binds(piece, "open") for piece in before) or any(_binds(piece, "close") for piece in after)
        if pieces[place].role == "fraction" and binding:
            result[place] = _Piece(f"({pieces[place].text})")
    return result


def _binds(neighbour: _Piece, harmless_bracket: Role) -> bool:
    if neighbour.role == "infix":
        return neighbour.text in "×⋅÷∗⊙"
    return neighbour.role not in ("sign", "comma", "space", harmless_bracket)


def _is_one_term(pieces: list[_Piece]) -> bool:
    """`(a + b)`, `P(x)` and `∂L` need no further brackets."""
    if len(pieces) == 2 and pieces[0].text == "∂":
        return pieces[1].atomic
    named = pieces[0].role in ("operand", "function") and pieces[0].text[0].isalpha()
    inner = pieces[1:] if named else pieces
    depth = 0
    for place, piece in enumerate(inner):
        depth += (piece.role == "open") - (piece.role == "close")
        if depth <= 0 and place < len(inner) - 1:
            return False
    return inner[0].role == "open" and inner[-1].role == "close"


def _gap(left: _Piece, right: _Piece) -> str:
    if "space" in (left.role, right.role) or left.role in ("open", "sign") or right.role in ("close", "comma"):
        return ""
    if "infix" in (left.role, right.role) or left.role == "comma":
        return " "
    if "tight" in (left.role, right.role):
        return " " if left.role == "function" and right.text in _BARS else ""
    if right.text[0] in _OPENING:
        scripted = left.open_ended and (left.text[-1] == ")" or "^" in left.text or left.text[0] == "√")
        return " " if left.text[0] in _LARGE or scripted else ""
    words = left.open_ended or left.role == "function" or right.role == "function" or _is_word(right.text)
    return " " if words or (right.text[0].isdigit() and left.text[-1].isalnum()) else ""


def _is_word(text: str) -> bool:
    return bool(re.match(r"[A-Za-z]{2}", text))


def _enclosed(piece: _Piece) -> str:
    return piece.text if piece.atomic else f"({piece.text})"


def _word(node: Element) -> _Piece:
    text = "".join(_without_italics(char) for char in text_of(node))
    return _Piece(text, atomic=" " not in text.strip(), open_ended=len(text) > 1)


def _without_italics(char: str) -> str:
    return unicodedata.normalize("NFKC", char) if "MATHEMATICAL ITALIC" in unicodedata.name(char, "") else char


def _operator(node: Element) -> _Piece:
    text = text_of(node).replace(NO_FENCE, "").replace(APPLY, "")
    roles: list[tuple[str, Role]] = [
        (_OPENING, "open"),
        (_CLOSING + "!%′″", "close"),
        (",;.", "comma"),
        (_BARS + "/", "tight"),
        (_LARGE, "function"),
    ]
    if text in _BARS and node.get("form") in ("prefix", "postfix"):
        return _Piece(text, "open" if node.get("form") == "prefix" else "close")
    return _Piece(text.replace("∣", "|"), next((role for chars, role in roles if text in chars), "infix"))


def _space(node: Element) -> _Piece:
    width = mathml.space_of(node)
    return _Piece("   " if width >= 1 else " " if width > 0 else "", "space")


def _group(node: Element) -> _Piece:
    if not mathml.is_fenced(node):
        return _row(node)
    left, right = (text_of(end).replace(NO_FENCE, "") for end in (node[0], node[-1]))
    if len(node) == 3 and node[1].tag == "mtable":
        return _cases(node[1]) if (left, right) == ("{", "") else _table(node[1], "det" if left == "|" else "")
    inner = _row(node[1:-1])
    if (left, right) == ("(", ")") and node[1].get("linethickness") is not None:
        return inner
    return _Piece(f"{left}{inner.text if left else _enclosed(inner)}{right}")


def _fraction(node: Element) -> _Piece:
    top, bottom = map(_emit, node)
    if node.get("linethickness", "").startswith("0"):
        return _Piece(f"({top.text} choose {bottom.text})")
    if re.match(r"\w\(.* [+−] ", bottom.text):  # `p(1 − p)` looks like a function's value, and may be a product
        bottom = _Piece(bottom.text, atomic=False)
    parts = (f"({part.text})" if not part.atomic or "^" in part.text else part.text for part in (top, bottom))
    return _Piece("/".join(parts), "fraction", atomic=False)


def _root(node: Element) -> _Piece:
    radicand = _row(node)
    bare = radicand.atomic and re.fullmatch(r"[\d.]+|\w", radicand.text)
    return _Piece(f"√{radicand.text}" if bare else f"√({radicand.text})", open_ended=bool(bare))


def _script(node: Element, small: dict[str, str], mark: str) -> str:
    text = _row([node]).text
    if not _has_words(node):
        text = text.replace(" ", "") if not any(part.tag in ("mtable", "mspace") for part in node.iter()) else text
    if small is _RAISED and text[:1] + text[-1:] == "()":  # a layer's or an example's index
        small = small | _RAISED_INDICES
    if all(char in small for char in text):
        return "".join(small[char] for char in text)
    simple = len(text) == 1 or (text.isalnum() and (mark == "_" or len(node) == 0) and text.isascii())
    return mark + (text if simple else f"({text})")


def _has_words(node: Element) -> bool:
    """Or nested scripts: spaces are then what keeps the parts apart."""
    return any((len(part.text or "") > 1 and part.tag != "mn") or part.tag.startswith("msu") for part in node.iter())


def _scripted(lower: int | None, upper: int | None) -> Callable[[Element], _Piece]:
    def emit(node: Element) -> _Piece:
        if accent := mathml.accent_of(node):
            return _accented(_emit(node[0]), accent, node.tag)
        base = _emit(node[0])
        if len(node[0]) and mathml.accent_of(node[0]) == "brace":
            return _Piece(f"[{_emit(node[1]).text}: {base.text}]")
        below = _script(node[lower], _LOWERED, "_") if lower else ""
        above = _script(node[upper], _RAISED, "^") if upper else ""
        if below[:1] == "_" and above[:1].isdigit() and below[-1] != ")":
            above = "^" + _script(node[upper or 0], {}, "")
        stacked = node[0].tag in ("msup", "msubsup", "msqrt") and upper
        text = (f"({base.text})" if stacked else _enclosed(base)) + below + above
        limit = node.tag.startswith("munder") and base.role == "operand"
        role = "function" if limit else base.role if base.atomic else "operand"
        return _Piece(text, role, open_ended=(above or below)[:1] in ("_", "^"))

    return emit


def _accented(base: _Piece, accent: str, tag: str) -> _Piece:
    if accent == "brace":
        return base
    name = {"mover": "bar", "munder": "underline"}[tag] if accent == "line" else accent
    if name in _COMBINING and len(base.text) == 1:
        return _Piece(base.text + _COMBINING[name])
    return _Piece(f"{name}({base.text})")


def _equation(cells: list[Element]) -> str:
    return _row(part for cell in cells for part in cell).text


def _cases(table: Element) -> _Piece:
    lines = (", ".join(_row(cell).text.rstrip(",") for cell in row) for row in mathml.cells_of(table))
    return _Piece("{" + "; ".join(lines) + "}")


def _table(node: Element, prefix: str = "") -> _Piece:
    """A matrix is a list of rows, as in NumPy."""
    rows = mathml.cells_of(node)
    if node.get("displaystyle") == "true":
        return _Piece(";  ".join(map(_equation, rows)), atomic=False)
    lines = ("[" + ", ".join(_ungrouped(_row(cell).text) for cell in row) + "]" for row in rows)
    return _Piece(f"{prefix}[{', '.join(lines)}]")


def _ungrouped(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3})", "", text)


def _bare_table(node: Element) -> _Piece:
    rows = mathml.cells_of(node)
    if all(len(row) == 1 for row in rows):
        return _Piece("; ".join(map(_equation, rows)), atomic=False)
    return _table(node)


def _framed(node: Element) -> _Piece:
    return _Piece(f"[{_row(node).text}]" if node.get("notation") == "box" else f"cancelled({_row(node).text})")


_EMITTERS: dict[str, Callable[[Element], _Piece]] = {
    "mi": _word,
    "mtext": _word,
    "mn": lambda node: _Piece(text_of(node)),
    "mo": _operator,
    "mspace": _space,
    "mphantom": lambda node: _Piece(""),
    "mrow": _group,
    "mstyle": _row,
    "mpadded": _row,
    "mfrac": _fraction,
    "msqrt": _root,
    "mroot": lambda node: _Piece(f"({_enclosed(_emit(node[0]))}^(1/{_enclosed(_emit(node[1]))}))"),
    "msub": _scripted(1, None),
    "msup": _scripted(None, 1),
    "msubsup": _scripted(1, 2),
    "munder": _scripted(1, None),
    "mover": _scripted(None, 1),
    "munderover": _scripted(1, 2),
    "mtable": _bare_table,
    "menclose": _framed,
}

"""The ways in which a typed vector or matrix can be parted into rows and cells. The size wanted picks among them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from drills.answers.spelling import UnreadableError

Grid = list[list[str]]

_OPENING, _CLOSING = "([{<", ")]}>"
_WRAPPED = re.compile(r"(?:[a-z]+\.)?(?:array|tensor|matrix)(\(.*\))")
_TRANSPOSED = re.compile(r"(.*[)\]]) ?(?:\^ ?\(?[t⊤]\)?|[t⊤']|\.t)")
# A space parts two cells unless it stands beside an operator or after a function's name: `1 -2`, but not `1 - 2`.
_SPACE = r"(?<![-+*/^])(?<!ln)(?<!log)(?<!sqrt)(?<!exp)(?<!√) (?![*/^%]|[-+] )"
_BETWEEN_CELLS = (r" ?[,&] ?", r", ", rf",?{_SPACE}", rf" ?, ?|{_SPACE}")
_BETWEEN_ROWS = (r" ?(?:;|\||\\\\) ?", r" / ", r"(?<=[)\]}]) ?,? ?(?=[(\[{])")
_FACTOR = r"(?P<factor>[^ ,;\[\]]{1,40}?)"
_SCALED = (
    re.compile(rf"(?P<array>[(\[].*[ ,;].*[)\]]) ?(?P<sign>[*/]) ?{_FACTOR}"),
    re.compile(rf"{_FACTOR} ?(?P<sign>\*?) ?(?P<array>\[.*[ ,;].*\]|\([^()]*[ ,;].*\))"),
)
_NAME = re.compile(r"([^\W\d]\w{0,12}(?: ?\([\w ]{1,8}\))?'?) ?= ?")
_TIGHT_SLASH = r" ?/ ?"


def readings(text: str) -> Iterator[Grid]:
    """Of normalised text, the likeliest first."""
    text = re.sub(",? and ", ", ", text.removeprefix("=").removesuffix(".").strip())
    text = found[1] if (found := _WRAPPED.fullmatch(text)) else text
    yield from _laid_out(text)
    for pattern in _SCALED:
        if (found := pattern.fullmatch(text)) and _unwrapped(found["array"]) != found["array"]:
            scale = f"{found['sign'] or '*'}({'-1' if found['factor'] == '-' else found['factor']})"
            yield from ([[f"({cell}){scale}" for cell in row] for row in grid] for grid in _laid_out(found["array"]))


def without_names(text: str) -> str:
    """`w1=2, w2=3` or `x=2, y=3`. Other names could put the entries in any order."""
    names = [re.sub(r"[_ ']", "", name) for name in _NAME.findall(text)]
    steps = [[ord(b) - ord(a) for a, b in zip(*pair, strict=False) if a != b] for pair in pairwise(names)]
    if len(names) < text.count("=") or len({*map(len, names)}) > 1 or any(step != [1] for step in steps):
        raise UnreadableError("it names its entries; give the numbers alone, in the order asked")
    return _NAME.sub("", text)


def _laid_out(text: str) -> Iterator[Grid]:
    transposed = _TRANSPOSED.fullmatch(text)
    grids = [grid for rows in _rows(_unwrapped(transposed[1] if transposed else text)) for grid in _grids(rows)]
    for grid in sorted(grids, key=_unlikeliness):
        yield [*map(list, zip(*grid, strict=True))] if transposed else grid


def _unlikeliness(grid: Grid) -> int:
    return sum(len(re.findall(r"[,;\[]|\d [-.\d]| / ", cell)) for row in grid for cell in row)


def _rows(text: str) -> Iterator[list[str]]:
    for separator in _BETWEEN_ROWS:
        if len(rows := _parted(text, separator)) > 1:
            yield rows
    yield [text]
    # `1 2/3 4` may be two rows, but `1/2` is never a column.
    if len(rows := _parted(text, _TIGHT_SLASH)) > 1 and all(re.search("[ ,]", row) for row in rows):
        yield rows


def _grids(rows: list[str]) -> Iterator[Grid]:
    bare = [_unwrapped(row) for row in rows]
    for separator in _BETWEEN_CELLS:
        grid = [_parted(row, separator) for row in bare]
        if len({*map(len, grid)}) == 1 and all(map(all, grid)):
            yield grid
    if len(rows) > 1 and all(bare):
        yield [[row] for row in bare]


def _parted(text: str, separator: str) -> list[str]:
    """At each separator that stands outside all brackets. One at the very end parts nothing."""
    depths = _depths(text)
    pieces, start = [], 0
    for found in re.finditer(separator, text):
        if not depths[found.start()]:
            pieces.append(text[start : found.start()].strip())
            start = found.end()
    last = text[start:].strip()
    return [*pieces, last] if last or not pieces else pieces


def _depths(text: str) -> list[int]:
    """How many brackets are open before each character, and after the last."""
    depths = [0]
    for char in text:
        depths.append(depths[-1] + (char in _OPENING) - (char in _CLOSING))
    return depths


def _unwrapped(text: str) -> str:
    """Without the brackets that enclose all of it."""
    while len(text) > 1 and text[0] in _OPENING and text[-1] in _CLOSING and all(_depths(text)[1:-1]):
        text = text[1:-1].strip()
    return text

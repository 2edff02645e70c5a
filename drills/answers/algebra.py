"""Reads a formula: as a student types it, in plain text or LaTeX, and as a solver or a paper writes it."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from drills.answers.arithmetic import Number
from drills.answers.expression import BRACKETS, Parser, is_numeral
from drills.answers.spelling import UnreadableError, quoted, tidied
from drills.answers.symbols import FUNCTION_NAMES, GREEK, OF_SEVERAL, RESERVED, parted
from drills.answers.tree import CONSTANTS, Applied, Tree, chained, height_of

TALLEST_FORMULA = 14  # so that it can be printed, and read again as it is stored
_CALCULUS = {"diff": 2, "root": 2, "subs": 3}
_NAME = r"[^\W\d_][\w\u0300-\u036f']*"
_TOKEN = re.compile(
    rf"(?P<log>[lL]og_(?:\d+|e)|[lL]og(?:\d+|e)(?= ?[(\[{{]))|(?P<name>{_NAME})"
    r"|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|\*\*|//|\S"
)
_SYNONYMS = {"**": "^", "·": "*", "√": "sqrt", "∣": "|"}
_COMMANDS = dict.fromkeys(("left", "right", "big", "Big", "bigl", "bigr", "mathrm", "text", "operatorname"), "")
_COMMANDS |= {"cdot": "*", "times": "*", "div": "/", "dfrac": " frac ", "tfrac": " frac ", "varepsilon": "ε"}
_COMMANDS |= {"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "lvert": "|", "rvert": "|", "varphi": "φ"}
_COMMANDS |= GREEK | {"pi": " pi "}
_COEFFICIENT = re.compile(r"(?<![\w^/.)])(?<!\^-)(?<!\w )(\d+/\d+)(?= ?[(\[]| [^\W\d]|ln|log)")  # as in `1/2 (a + b)`
_LABEL = re.compile(r"(?:[^\W\d_]|[∂∇])(?:[^-+=<>!()]|\([^()=]*\))*")


def read_typed(typed: str, variables: Sequence[str], log_base: str = "e") -> Tree:
    text = _without_label(_without_latex(unicodedata.normalize("NFD", tidied(typed))))
    if not re.search("(?i)max|min", text):
        text = re.sub(r"(?<=\d),(?=\d)(?!\d{3}(?!\d))|(?<=\b0),(?=\d)", ".", text)
    for name in (name for name in variables if name.endswith("_hat")):  # `y^ - y`
        text = re.sub(rf"{name.removesuffix('_hat')}\^(?= ?(?:[+*/)]|- ?[^\d ]|$))", f"{name} ", text)
    if not any(name.lower() == "x" for name in variables):
        text = re.sub(r"(?<=[\w)] )x(?= [\w(])", "*", text)
        text = re.sub(rf"({_NAME})\(x\)", lambda found: f"{found[1]} " if found[1] in variables else found[0], text)
    text = _COEFFICIENT.sub(r"(\1)", text)
    tree = _FormulaParser(text, variables, lambda run: parted(run, variables), log_base).whole_text()
    if (height := height_of(tree)) > TALLEST_FORMULA:
        raise UnreadableError(f"it nests {height} operations one inside another; the limit is {TALLEST_FORMULA}")
    return tree


def second_readings(typed: str) -> Iterator[tuple[str, str]]:
    """What a few students would mean by the same text, and how to say so."""
    if "[" in typed:
        yield (
            typed.replace("[", "⌊").replace("]", "⌋"),
            "square brackets can group or round down; write ( ) or floor( )",
        )
    if _COEFFICIENT.search(typed):
        yield _COEFFICIENT.sub(r"\1/", typed), "it is not clear where the denominator ends; add brackets"


@lru_cache(maxsize=4096)
def read_written(text: str) -> Tree:
    """As SymPy prints it or a paper stores it: each name whole, and any name a variable."""
    names = {name for name in re.findall(_NAME, text) if name not in RESERVED and name not in _CALCULUS}
    return _FormulaParser(text, names, lambda run: [RESERVED.get(run, run)], "e").whole_text()


def _without_latex(text: str) -> str:
    text = re.sub(r"(\\[td]?frac) ?(\d) ?(\d)", r"\1{\2}{\3}", re.sub(r"[$`]|\\[,;! ]", " ", text))
    text = re.sub(r"\\(?:mathrm|text|operatorname) ?\{(\w+)\}", r"\1", text).replace("′", "'")
    text = re.sub(r"\\([A-Za-z]+)", lambda found: _COMMANDS.get(found[1], f" {found[1]} "), text)
    text = re.sub(r" (bar|hat) +(?:\{ ?([^\W\d_]) ?\}|([^\W\d_]))", r" \2\3_\1", text)
    return re.sub(r" ?_[{(] ?(\w+) ?[})]", r"_\1 ", text).strip().removesuffix(".")


def _without_label(text: str) -> str:
    """`D* = ` or `dL/dw = ` before the formula."""
    label, _, formula = text.rpartition("=")
    if label and not _LABEL.fullmatch(label):
        raise UnreadableError("it is an equation; give the one expression that is asked for")
    return formula


class _FormulaParser(Parser):
    functions = (*FUNCTION_NAMES, *OF_SEVERAL, *_CALCULUS, "frac")

    def __init__(
        self, text: str, variables: Collection[str], names_in: Callable[[str], Sequence[str]], log_base: str
    ) -> None:
        tokens: list[str] = []
        self._spaced: set[int] = set()  # the places of tokens that follow a space
        for found in _TOKEN.finditer(text):
            if found[0] == "%":
                raise self._unexpected("%")
            if text[: found.start()].endswith(" "):
                self._spaced.add(len(tokens))
            tokens += names_in(found[0]) if found["name"] else [_SYNONYMS.get(found[0], found[0].lower())]
        super().__init__(tokens, variables, log_base)
        self._in_bars = False

    def _factor_follows(self) -> bool:
        return (
            self._peek() in self._variables or (self._peek() == "|" and not self._in_bars) or super()._factor_follows()
        )

    def _operand(self) -> Tree:
        if self._peek() != "|":
            return super()._operand()
        self._take()
        return Applied("abs", (self._enclosed(self._sum_and_bar, in_bars=True),))

    def _sum_and_bar(self) -> Tree:
        inner = self._sum()
        self._close("|")
        return inner

    def _bracketed(self, opening: str) -> Tree:
        return self._enclosed(lambda: Parser._bracketed(self, opening), in_bars=False)

    def _enclosed(self, read: Callable[[], Tree], *, in_bars: bool) -> Tree:
        outer, self._in_bars = self._in_bars, in_bars
        inner = read()
        self._in_bars = outer
        return inner

    def _exponent(self, base: Tree) -> Tree:
        """`x^2y` is x squared times y to everyone, but `e^2t`, `2^nk` and `x^1/2` are meant both ways."""
        exponent, last, coming = self._signed(), self._peek(-1), self._peek()
        is_open = last not in BRACKETS.values() and (base == "e" or not is_numeral(last))
        runs_on = is_open and self._place not in self._spaced and (coming in self._variables or coming in CONSTANTS)
        if runs_on or (exponent == Number(Fraction(1)) and coming == "/"):
            raise UnreadableError("it is not clear where the exponent ends; add brackets")
        return exponent

    def _applied(self, name: str) -> Tree:
        if name == "frac":
            return chained(["/"], [self._braced(), self._braced()])
        if name == "sqrt" and (self._peek(), self._peek(2), self._peek(3)) == ("[", "]", "{"):  # LaTeX's other roots
            power = chained(["/"], [Number(Fraction(1)), self._braced()])
            return Applied("^", (self._braced(), power))
        if name in OF_SEVERAL or name in _CALCULUS:
            return Applied(name, self._several(name))
        if self._peek() != "^":
            return super()._applied(name)
        self._take()
        power = self._operand() if is_numeral(self._peek()) else self._braced()
        if not (isinstance(power, Number) and power.value > 0):
            raise UnreadableError(f"it is not clear what that power of {name} means")
        return Applied("^", (super()._applied(name), power))

    def _braced(self) -> Tree:
        if self._peek() not in BRACKETS:
            raise self._unexpected(self._peek())
        return self._operand()

    def _several(self, name: str) -> tuple[Tree, ...]:
        opening = self._peek()
        operands: list[Tree] = []
        while self._take() in ((",", ";") if operands else ("(", "[", "{")):
            operands.append(self._enclosed(self._sum, in_bars=False))
        if self._peek(-1) != BRACKETS.get(opening) or len(operands) != _CALCULUS.get(name, max(len(operands), 2)):
            raise UnreadableError(f"write {name} with its values in brackets and commas between them")
        return tuple(operands)

    def _argument(self, name: str) -> Tree:
        if name == "sigmoid" and self._peek() not in BRACKETS:
            raise UnreadableError("sigma is not a variable here; as the logistic function, write it like sigmoid(z)")
        return self._operand() if self._peek() in (*BRACKETS, "|") else self._bare_argument(name)

    def _bare_argument(self, name: str) -> Tree:
        """`ln x^2` is the logarithm of the square, and `ln p ln q` a product of two."""
        argument = self._signed()
        runs_on = self._factor_follows() and not self._is_function(self._peek())
        if runs_on or (name != "sqrt" and self._peek() in ("/", "//", "*")):
            raise UnreadableError(f"it is not clear how far {name} reaches; add brackets")
        return argument

    def _unexpected(self, token: str) -> UnreadableError:
        if is_numeral(token):
            return UnreadableError(f"an operator is missing before {quoted(token)}")
        return UnreadableError(f"{quoted(token)} does not belong there" if token else "it ends too soon")

"""A parser for typed arithmetic. It reads the whole text or none of it, and guesses at no ambiguity."""

import math
import re
from collections.abc import Callable
from fractions import Fraction

from drills.answers import arithmetic
from drills.answers.arithmetic import Number, combine
from drills.answers.numerals import NUMERAL, Expectation, read_numeral
from drills.answers.spelling import UnreadableError, quoted

DEEPEST_NESTING = 30

_FUNCTIONS: dict[str, Callable[[Number], Number]] = {
    "ln": arithmetic.logarithm,
    "sqrt": arithmetic.square_root,
    "exp": arithmetic.exponential,
    "floor": lambda number: Number(Fraction(math.floor(number.settled()))),
    "ceil": lambda number: Number(Fraction(math.ceil(number.settled()))),
}
_CONSTANTS = {"e": arithmetic.E, "pi": arithmetic.PI}
_BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}
_ROUNDING = {"⌊": _FUNCTIONS["floor"], "⌈": _FUNCTIONS["ceil"]}
_SYNONYMS = {"**": "^", "x": "*", "·": "*", "√": "sqrt"}
# `log2(3)` and `log_2 3` name a base; a bare `log2` is the logarithm of 2.
_TOKEN = re.compile(rf"log_(?:\d+|e)|log(?:\d+|e)(?= ?[(\[{{]| [\d.])|{NUMERAL}|x(?=l|s)|[a-z]+|\*\*|\S")
_ONE_NUMERAL = re.compile(rf"[-+(\s]*{NUMERAL}[)%\s]*")


def evaluate(text: str, expected: Expectation) -> Fraction:
    """The value of normalised `text`."""
    if re.search(r"(?<![\d.,])0x", text):
        raise UnreadableError("it looks like a hexadecimal number")
    if re.search(r"(?:^|[^a-z ]) ?x ?\+|[^a-z ]x ?-|(?<![a-z])x(?:-| - )", text):
        raise UnreadableError("the x can be a letter or a times sign; give a number, with * for times")
    return _Parser(text, expected).whole_text().settled()


def _is_numeral(token: str) -> bool:
    return bool(re.match(r"[.,]?\d", token))


def _is_function(token: str) -> bool:
    return token in _FUNCTIONS or bool(re.fullmatch(r"log_?(\d*|e)", token))


class _Parser:
    def __init__(self, text: str, expected: Expectation) -> None:
        self._typed = _TOKEN.findall(text)
        self._tokens = [_SYNONYMS.get(token, token) for token in self._typed]
        self._expected = expected
        self._alone = bool(_ONE_NUMERAL.fullmatch(text))
        self._place = 0
        self._depth = 0

    def whole_text(self) -> Number:
        number = self._sum()
        if self._peek():
            raise self._unexpected(self._peek())
        return number

    def _peek(self, ahead: int = 0) -> str:
        place = self._place + ahead
        return self._tokens[place] if place < len(self._tokens) else ""

    def _take(self) -> str:
        self._place += 1
        return self._peek(-1)

    def _sum(self) -> Number:
        total = self._product()
        while self._peek() in ("+", "-"):
            total = combine(total, self._take(), self._product())
        return total

    def _product(self) -> Number:
        product, symbol = self._signed(), "*"
        while self._peek() in ("*", "/") or self._factor_follows():
            if self._factor_follows() and symbol == "/":
                raise UnreadableError("it is not clear where the denominator ends; add brackets")
            symbol = "*" if self._factor_follows() else self._take()
            product = combine(product, symbol, self._signed())
        return product

    def _factor_follows(self) -> bool:
        """As in `3 ln 2` and `2(1+3)`. Never a numeral, nor the `e` of a cut-off `2e-3`."""
        token = self._peek()
        if token == "e":
            return self._peek(1) == "^"
        return token in _BRACKETS or token in _CONSTANTS or _is_function(token)

    def _signed(self) -> Number:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise UnreadableError(f"it nests deeper than the limit of {DEEPEST_NESTING}")
        if self._peek() in ("+", "-"):
            number = combine(Number(Fraction()), self._take(), self._signed())
        else:
            number = self._power()
        self._depth -= 1
        return number

    def _power(self) -> Number:
        base = self._operand()
        if self._peek() == "%":
            self._take()
            base = combine(base, "/", Number(Fraction(100)))
        if self._peek() != "^":
            return base
        self._take()
        return arithmetic.power(base, self._signed())

    def _operand(self) -> Number:
        token = self._take()
        if token in _BRACKETS:
            return self._bracketed(token)
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if _is_function(token):
            return self._function(token)(self._argument(token))
        if not _is_numeral(token):
            raise self._unexpected(token and self._typed[self._place - 1])
        scaled = [self._peek(ahead) for ahead in range(3)] == ["*", "10", "^"]
        return Number(read_numeral(token, self._expected, alone=self._alone, scaled=scaled))

    def _bracketed(self, opening: str) -> Number:
        inner = self._sum()
        closing = self._take()
        if closing != _BRACKETS[opening]:
            raise self._unexpected(closing) if closing else UnreadableError("a bracket is not closed")
        return _ROUNDING[opening](inner) if opening in _ROUNDING else inner

    def _function(self, name: str) -> Callable[[Number], Number]:
        if name in _FUNCTIONS:
            return _FUNCTIONS[name]
        base = name.removeprefix("log").removeprefix("_") or self._expected.log_base
        return lambda number: arithmetic.logarithm(number, None if base == "e" else Number(Fraction(base)))

    def _argument(self, name: str) -> Number:
        if _is_function(self._peek()):
            raise UnreadableError(f"put what {name} applies to in brackets")
        bracketed = self._peek() in _BRACKETS
        argument = self._operand()
        # `ln 4/3` is meant both ways; `√3/2` by custom only one.
        runs_on = self._peek() in ("^", "%") or (name != "sqrt" and (self._peek() == "/" or self._factor_follows()))
        if runs_on and not bracketed:
            raise UnreadableError(f"it is not clear how far {name} reaches; add brackets")
        return argument

    @staticmethod
    def _unexpected(token: str) -> UnreadableError:
        if not token:
            return UnreadableError("it ends where a number should follow")
        if _is_numeral(token):
            return UnreadableError(f"an operator is missing before {quoted(token)}; give one value")
        if token.isalpha():
            return UnreadableError(f"{quoted(token)} is not a number or a known function; give one value")
        return UnreadableError(f"{quoted(token)} does not belong there")

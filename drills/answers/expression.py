"""A parser for typed arithmetic. It reads the whole text or none of it, and guesses at no ambiguity."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction

from drills.answers.arithmetic import Number
from drills.answers.numerals import NUMERAL, Expectation, read_numeral
from drills.answers.spelling import UnreadableError, quoted
from drills.answers.tree import CONSTANTS, Applied, Tree, chained, value_of

DEEPEST_NESTING = 30
BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}

_ROUNDING = {"⌊": "floor", "⌈": "ceil"}
_SYNONYMS = {"**": "^", "x": "*", "·": "*", "√": "sqrt"}
_WORD = r"[a-z]_\d+|[a-z]+"
# `log2(3)` and `log_2 3` name a base; a bare `log2` is the logarithm of 2.
_TOKEN = re.compile(rf"log_(?:\d+|e)|log(?:\d+|e)(?= ?[(\[{{]| [\d.])|{NUMERAL}|x(?=l|s)|{_WORD}|\*\*|\S")
_LAST_ZEROS = re.compile(r"\.\d*?(0+)(?!\d)")
_ONE_NUMERAL = re.compile(rf"[-+(\s]*{NUMERAL}[)%\s]*")


def evaluate(text: str, expected: Expectation) -> Fraction:
    """The value of normalised `text`."""
    if re.search(r"(?<![\d.,])0x", text):
        raise UnreadableError("it looks like a hexadecimal number")
    if re.search(r"(?:^|[^a-z ]) ?x ?\+|[^a-z ]x ?-|(?<![a-z])x(?:-| - )", text):
        raise UnreadableError("the x can be a letter or a times sign; give a number, with * for times")
    return value_of(parse(text, expected), {}).settled()


def parse(text: str, expected: Expectation, variables: Collection[str] = ()) -> Tree:
    return _NumberParser(text, expected, variables).whole_text()


def is_numeral(token: str) -> bool:
    return bool(re.match(r"[.,]?\d", token))


class Parser:
    """The grammar that numbers and formulas share."""

    functions: Collection[str] = ("ln", "sqrt", "exp", "abs", "floor", "ceil")

    def __init__(self, tokens: Sequence[str], variables: Collection[str], log_base: str) -> None:
        self._tokens, self._variables, self._log_base = tokens, variables, log_base
        self._place = 0
        self._depth = 0

    def whole_text(self) -> Tree:
        tree = self._sum()
        if self._peek():
            raise self._unexpected(self._peek())
        return tree

    def _peek(self, ahead: int = 0) -> str:
        place = self._place + ahead
        return self._tokens[place] if place < len(self._tokens) else ""

    def _take(self) -> str:
        self._place += 1
        return self._peek(-1)

    def _is_function(self, token: str) -> bool:
        return token in self.functions or bool(re.fullmatch(r"log_?(\d*|e)", token))

    def _sum(self) -> Tree:
        symbols, terms = [], [self._product()]
        while self._peek() in ("+", "-"):
            symbols.append(self._take())
            terms.append(self._product())
        return chained(symbols, terms)

    def _product(self) -> Tree:
        symbols: list[str] = []
        factors, last = [self._signed()], ""
        while self._peek() in ("*", "/", "//") or self._factor_follows():
            if self._factor_follows() and last.startswith("/"):
                raise UnreadableError("it is not clear where the denominator ends; add brackets")
            last = "*" if self._factor_follows() else self._take()
            symbols.append(last[0])
            factors.append(self._signed())
            if last == "//":
                symbols, factors = [], [Applied("floor", (chained(symbols, factors),))]
        return chained(symbols, factors)

    def _factor_follows(self) -> bool:
        """As in `3 ln 2` and `2(1+3)`. Never a numeral."""
        return self._peek() in BRACKETS or self._peek() in CONSTANTS or self._is_function(self._peek())

    def _signed(self) -> Tree:
        if self._depth > DEEPEST_NESTING:
            raise UnreadableError(f"it nests deeper than the limit of {DEEPEST_NESTING}")
        self._depth += 1
        sign = self._take() if self._peek() in ("+", "-") else ""
        tree = self._signed() if sign else self._power()
        self._depth -= 1
        return Applied("neg", (tree,)) if sign == "-" else tree

    def _power(self) -> Tree:
        base = self._operand()
        if self._peek() == "%":
            self._take()
            base = chained(["/"], [base, Number(Fraction(100))])
        if self._peek() != "^":
            return base
        self._take()
        return Applied("^", (base, self._exponent(base)))

    def _exponent(self, base: Tree) -> Tree:
        return self._signed()

    def _operand(self) -> Tree:
        token = self._take()
        if token in BRACKETS:
            return self._bracketed(token)
        if token in self._variables or token in CONSTANTS:
            return token
        if self._is_function(token):
            return self._applied(token)
        if not is_numeral(token):
            raise self._unexpected(token)
        return Number(self._numeral(token), zeros=len(found[1]) if (found := _LAST_ZEROS.search(token)) else 0)

    def _numeral(self, token: str) -> Fraction:
        return read_numeral(token, Expectation(whole=False), alone=False, scaled=False)

    def _bracketed(self, opening: str) -> Tree:
        inner = self._sum()
        self._close(BRACKETS[opening])
        return Applied(_ROUNDING[opening], (inner,)) if opening in _ROUNDING else inner

    def _close(self, wanted: str) -> None:
        if (closing := self._take()) != wanted:
            raise self._unexpected(closing) if closing else UnreadableError("a bracket is not closed")

    def _applied(self, name: str) -> Tree:
        argument = self._argument(name)
        if name in self.functions:
            return Applied(name, (argument,))
        base = name.removeprefix("log").removeprefix("_") or self._log_base
        return Applied("ln", (argument,)) if base == "e" else Applied("log", (argument, Number(Fraction(base))))

    def _argument(self, name: str) -> Tree:
        if self._is_function(self._peek()):
            raise UnreadableError(f"put what {name} applies to in brackets")
        return self._operand() if self._peek() in BRACKETS else self._bare_argument(name)

    def _bare_argument(self, name: str) -> Tree:
        argument = self._operand()
        # `ln 4/3` is meant both ways; `√3/2` by custom only one.
        if self._peek() in ("^", "%") or (name != "sqrt" and (self._peek() == "/" or self._factor_follows())):
            raise UnreadableError(f"it is not clear how far {name} reaches; add brackets")
        return argument

    def _unexpected(self, token: str) -> UnreadableError:
        if not token:
            return UnreadableError("it ends where a number should follow")
        if is_numeral(token):
            return UnreadableError(f"an operator is missing before {quoted(token)}; give one value")
        if token.isalpha():
            return UnreadableError(f"{quoted(token)} is not a number or a known function; give one value")
        return UnreadableError(f"{quoted(token)} does not belong there")


class _NumberParser(Parser):
    def __init__(self, text: str, expected: Expectation, variables: Collection[str]) -> None:
        self._typed = _TOKEN.findall(text)
        super().__init__([_SYNONYMS.get(token, token) for token in self._typed], variables, expected.log_base)
        self._expected = expected
        self._alone = bool(_ONE_NUMERAL.fullmatch(text))

    def _factor_follows(self) -> bool:
        """Never the `e` of a cut-off `2e-3`."""
        return self._peek(1) == "^" if self._peek() == "e" else super()._factor_follows()

    def _numeral(self, token: str) -> Fraction:
        scaled = [self._peek(ahead) for ahead in range(3)] == ["*", "10", "^"]
        return read_numeral(token, self._expected, alone=self._alone, scaled=scaled)

    def _unexpected(self, token: str) -> UnreadableError:
        """An `x` that stands for no product is named as it was typed."""
        return super()._unexpected(self._typed[self._place - 1] if token == "*" == self._peek(-1) else token)

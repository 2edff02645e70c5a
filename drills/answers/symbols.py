"""The names in a formula: every way to type a variable, and the parting of `2pq` or `lnx` into them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from drills.answers.spelling import UnreadableError, quoted

VARIABLE = re.compile(r"(?P<head>[A-Za-z]+)(?:_(?P<accent>bar|hat))?(?:_(?P<index>[A-Za-z0-9]+))?(?P<prime>'?)")
FUNCTION_NAMES = ("ln", "sqrt", "exp", "abs", "floor", "ceil", "sign", "sinh", "cosh", "tanh", "sech", "sigmoid")
OF_SEVERAL = ("max", "min")

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho - sigma tau upsilon phi chi"
_LETTERS = {name: chr(ord("α") + place) for place, name in enumerate(f"{_SMALL} psi omega".split()) if name != "-"}
_CAPITALS = ("gamma", "delta", "theta", "lambda", "sigma", "phi", "psi", "omega")  # the others look Latin
GREEK = _LETTERS | {name.title(): _LETTERS[name].upper() for name in _CAPITALS}

_ACCENTS = {"bar": "\u0304", "hat": "\u0302"}
_SHORT = {"epsilon": ("eps",), "lambda": ("lam", "lamda")}
_WORDS = {name: name for name in (*FUNCTION_NAMES, *OF_SEVERAL, "log", "frac")} | {"ceiling": "ceil", "sgn": "sign"}
# SymPy writes `Abs` and `Max`, and a phone begins a line with a capital.
RESERVED = _WORDS | {word.title(): name for word, name in _WORDS.items() if len(word) > 2} | {"e": "e", "E": "e"}


def parted(run: str, variables: Sequence[str]) -> Sequence[str]:
    """A run of letters as the fewest known names. Letter case counts only where it tells two of them apart."""
    exact, loose = _spellings(tuple(variables))
    is_a_stranger = run.lower() in GREEK and run.lower() not in loose
    names = None if is_a_stranger else _fewest(run, exact) or _fewest(run.lower(), loose)
    if names is None:
        listed = f"the {'variables are' if variables[1:] else 'variable is'} {', '.join(variables)}"
        known = listed if variables else "no variable is wanted"
        raise UnreadableError(f"{quoted(unicodedata.normalize('NFC', run))} is not a variable or a function; {known}")
    return names


@lru_cache(maxsize=256)
def _spellings(variables: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
    exact = RESERVED | {"pi": "pi", "sigma": "sigmoid", "σ": "sigmoid"}
    exact |= {spelling: name for name in variables for spelling in _ways_to_type(name)} | {v: v for v in variables}
    meanings: dict[str, set[str]] = {}
    for spelling, name in exact.items():
        meanings.setdefault(spelling.lower(), set()).add(name)
    return exact, {spelling: min(names) for spelling, names in meanings.items() if len(names) == 1}


def _ways_to_type(name: str) -> Iterator[str]:
    found = VARIABLE.fullmatch(name)
    assert found
    accent, index, prime = found["accent"], found["index"], found["prime"]
    heads = [found["head"], *GREEK.get(found["head"], ""), *_SHORT.get(found["head"], ())]
    if accent:
        heads = [s for h in heads for s in (f"{h}_{accent}", h + accent, accent + h, h + _ACCENTS[accent])]
    indices = [line + each for each in (index, *GREEK.get(index, "")) for line in ("_", "")] if index else [""]
    for head in heads:
        yield from (spelling for each in indices for spelling in (head + each + prime, head + prime + each))


def _fewest(run: str, spellings: Mapping[str, str]) -> tuple[str, ...] | None:
    """Digits that are no subscript can only follow a function, as in `ln2`. `x2` may mean a square."""
    best: dict[int, tuple[str, ...]] = {0: ()}
    for start in range(len(run)):
        if start not in best:
            continue
        steps = {start + len(text): name for text, name in spellings.items() if run.startswith(text, start)}
        if start and best[start][-1] in _WORDS and (digits := re.match(r"\d+", run[start:])):
            steps[start + digits.end()] = digits[0]
        for end, name in steps.items():
            if end not in best or len(best[start]) + 1 < len(best[end]):
                best[end] = (*best[start], name)
    return best.get(len(run))

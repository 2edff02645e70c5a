"""The label before a value and the unit after it, which are read only where they fit what is asked."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from drills.answers.spelling import UnreadableError, quoted

_LABEL = r"(?:[^=≈:←()]|(?<=[<>])=(?=[^\[\]]*\])|\((?:[^()]|\([^()]*\))*\))+?"  # `=` may stand inside its brackets
_LABELLED = re.compile(rf"(?P<label>{_LABEL}) ?(?::=|(?<![<>])=|[≈:←]| is |(?<=ans)\. ) ?(?P<value>[^=≈:]+)")
_WITH_UNIT = re.compile(r"(?P<value>.*[\d)\]%.]) ?(?P<unit>[a-z]{2}[a-z /-]*?)\.?")
_ARITHMETIC = {"pi", "ln", "log", "sqrt", "exp", "abs", "floor", "ceil", "inf", "infinity"}
_MATHS = re.compile(r"\$+(.+?)\$+|`(.+?)`", re.DOTALL)
_STYLES = re.compile(r"\\(?:math\w+|text\w*|operatorname|left|right|[lr]?[vV]ert|mid|hat)")
_FILLERS = {"the", "of", "in", "per", "each", "new", "updated", "final", "total", "number", "no", "learnable", "free"}
_ANY_ANSWER = {"answer", "ans", "result", "value"}
# A question that asks for a symbol says in its setup which of these that is.
_QUANTITIES = {"loss", "error", "output", "weight", "return", "penalty", "objective", "likelihood", "divergence"}
_QUALIFIER = re.compile(r"^(?:new|updated|final) |(?<=.)[_ (]+(?:new|final|next|hat|ml|mle|map)\)?$")
_ALTERED = re.compile(r"^-|^\||[¬~^/√%]|\bnot\b|\bnon\b")  # a label that then names another value
# What people write, and words of which the question must then have one.
_SYMBOLS = {
    "h": {"entropy"},
    "p": {"probability"},
    "n": {"many", "side", "number"},
    "k": {"components"},
    "gamma": {"responsibility"},
    "dimensions": {"dimension"},
    "prediction": {"predict"},
    "divergence": {"kl", "jsd"},
    "px": {"pixels", "side", "field"},
    "pixels": {"side", "field"},
    "size": {"side", "shape"},
    "weights": {"parameters"},
    "params": {"weights"},
}
# Signs that tell one event or product from another, as typed and in LaTeX.
_SIGNS = {"to": "->|→", "ge": r">=|≥|\\geq", "le": r"<=|≤|\\leq", "gt": ">", "lt": "<", "cap": "∩", "cup": "∪"}
_SIGNS |= {"'": "′", "": r"\\cdot\b|\\var(?=epsilon|theta|phi|rho)", "l": r"\\ell\b", "epsilon": r"\beps\b"}
_NATURAL_LOGS = re.compile(r"\bnats?\b|natural log|\\ln\b")


class Wording(NamedTuple):
    """A question as printed, with the sentence that asks as its last paragraph."""

    text: str = ""
    template: str = ""
    log_base: str = "e"


@dataclass(frozen=True)
class _Asked:
    """What the printed question offers as names. It is all that a student has to go by."""

    words: frozenset[str]  # of the sentence that asks
    symbols: frozenset[str]  # its maths, and the initials of its phrases
    heads: frozenset[str]  # of the functions in its maths, whose arguments a label must not change
    quantities: frozenset[str]  # those that the whole stem speaks of


def bare_value(question: Wording, text: str) -> str:
    """Normalised `text` without its label and its unit."""
    if text.lstrip("-").replace(".", "").isdigit():  # most of a class's answers
        return text
    if re.search(r"[^\d ] ?:(?:- ?| - )[\d.]", text):
        raise UnreadableError("the dash after the colon can be a minus sign; give the value alone")
    text = re.sub(r"(?<=\d) ?per ?cent$", "%", text.replace(":- ", ": "))
    if found := _LABELLED.fullmatch(text):
        if found["label"][0].isdigit():
            raise UnreadableError("it has more than one value; give the result alone")
        if not _label_fits(question, found["label"]):
            raise UnreadableError(
                f"{quoted(found['label'])} is not a number, nor a name of what is asked; give the value alone"
            )
        text = found["value"]
    found = _WITH_UNIT.fullmatch(text)
    if not found or _ARITHMETIC & set(_words(found["unit"])):
        return text
    if not _unit_fits(question, found["unit"]):
        raise UnreadableError(f"{quoted(found['unit'])} is not the unit asked for; give the value alone")
    return found["value"]


def asks_for_a_side(question: Wording) -> bool:
    return "side" in _asked(question.text).words


def _label_fits(question: Wording, label: str) -> bool:
    asked, label = _asked(question.text), _QUALIFIER.sub("", label)
    if any(mark not in question.text.rpartition("\n\n")[2].lower() for mark in _ALTERED.findall(label)):
        return False
    names = asked.words | asked.quantities | {*question.template.split("-"), *_ANY_ANSWER}
    if _squeezed(label) in asked.symbols | names:
        return True
    head, bracket, _ = label.partition("(")
    if bracket and _squeezed(head) in asked.heads:
        return False
    words = set(_words(head)) - _FILLERS if re.fullmatch(r"[a-z _#.-]+", head) else {_squeezed(head)}
    return bool(_squeezed(head)) and all(word in asked.symbols | names or _is_among(word, names) for word in words)


def _unit_fits(question: Wording, unit: str) -> bool:
    asked, words = _asked(question.text), set(_words(unit.replace("bpd", "bits per dimension"))) - _FILLERS
    if words & {"nat", "nats"}:
        in_nats = question.log_base == "e" and "bits" not in asked.words and _NATURAL_LOGS.search(question.text.lower())
        return bool(in_nats) and all(_is_among(word, asked.words) for word in words - {"nat", "nats"})
    in_bits = {"bits"} if question.log_base == "2" else set()
    # A word that scales the value is never dropped.
    scales = any(word.startswith(("hundred", "thousand", "million", "billion", "cent", "square")) for word in words)
    return bool(words) and not scales and all(_is_among(word, asked.words | in_bits) for word in words)


def _is_among(word: str, words: frozenset[str]) -> bool:
    """As it is, cut short as in `params`, or as a usual symbol."""
    stem = word.removesuffix("s") if len(word) > 3 else word
    return bool(_SYMBOLS.get(word, set()) & words) or (len(stem) >= 3 and any(w.startswith(stem) for w in words))


@lru_cache(maxsize=64)
def _asked(stem: str) -> _Asked:
    sentence = stem.rpartition("\n\n")[2]
    sentence = sentence.rpartition("?")[0] or sentence
    words = _words(_MATHS.sub(" ", sentence))
    symbols, heads = set(), set()
    for found in _MATHS.finditer(sentence):
        maths = _STYLES.sub("", found[1] or found[2]).replace(r"\partial", "d")
        head = re.split(r"[(\[]", maths)[0]
        # `D_{KL}(P || Q)` also goes by `D_KL`, `D` and `KL(P || Q)`.
        short = {re.split(r"[_^]", head)[0], re.sub(r"^\w_\{+(?=[A-Z]{2})", "", head), head}
        symbols |= {*short, *(name + maths.removeprefix(head) for name in short)}
        symbols.add(re.sub(r"(\^\{[^{}]*\})(_\{[^{}]*\})", r"\2\1", maths))  # the terminal puts a subscript first
        heads |= short if head != maths else set()
    initials = "".join(word[0] for word in words if word not in {"what", "how", "is", "a", "the", "and", "does"})
    phrases = {initials[start : start + size] for start in range(len(initials)) for size in (1, 2, 3)}
    return _Asked(
        frozenset(words),
        frozenset({*map(_squeezed, symbols), *phrases} - {""}),
        frozenset(map(_squeezed, heads)),
        frozenset(_QUANTITIES.intersection(_words(stem))),
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())


def _squeezed(symbol: str) -> str:
    r"""The same for `θ_1`, `theta1` and `\theta_{1}`, with or without a hat."""
    plain = unicodedata.normalize("NFD", symbol.lower()).replace("∂", "d").replace("λ", "lambda")
    for name, spellings in _SIGNS.items():
        plain = re.sub(spellings, name, plain)
    spelt = re.sub("[α-ω]", lambda letter: unicodedata.name(letter[0]).split()[-1].lower(), plain)
    return re.sub(r"(?<=[a-z_ -])hat|[^a-z0-9']", "", spelt)

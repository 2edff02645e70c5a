"""Undoes what phones, word processors and other scripts do to typed characters."""

import re
import unicodedata

LONGEST_ANSWER = 500
LONGEST_WRITTEN = 10_000
_BREAK = "¶"

_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵅᵝᵞᵟᵋᶿᵠ]+")
_SUBSCRIPTS = re.compile("[₀-₉]+")
_SMALL_FRACTION = re.compile("([⁰¹²³⁴⁵⁶⁷⁸⁹]+)[⁄/∕]([₀-₉]+)")
_MIXED_NUMBER = re.compile(r"(?<![\d.,])(\d+) ?\x00([^\x01]*)\x01")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–—‐‑‒―﹣➖", "-")
    | dict.fromkeys("×∗✕✖⨯", "*")
    | dict.fromkeys("⋅∙•", "·")
    | dict.fromkeys("÷⁄∕➗", "/")
    | dict.fromkeys("’‘ʼ٬", "'")
    | {"٫": ".", "。": ".", "،": ",", "、": ",", "٪": "%", "➕": "+", "π": " pi ", "∞": "inf", "х": "x", "Х": "x"}
)


class UnreadableError(ValueError):
    """The message names the cause, for the student."""


def normalised(typed: str) -> str:
    return tidied(typed).lower()


def tidied(typed: str) -> str:
    """ASCII wherever an ASCII character means the same."""
    if len(typed) > LONGEST_ANSWER:
        raise UnreadableError(f"it is longer than the limit of {LONGEST_ANSWER} characters")
    if typed.isascii() and typed.isprintable():
        return " ".join(typed.split())
    text = "".join(char for char in typed if not _invisible(char)).replace("ˆ", "^")
    # NFKC alone would turn 2² into 22 and 1½ into 11/2.
    text = _SMALL_FRACTION.sub("\x00\\1/\\2\x01", text)
    text = re.sub("\x00.*?\x01", lambda found: _nfkc(found[0]), text)
    text = re.sub("[¼-¾⅐-⅞]", lambda found: f"\x00{_nfkc(found[0])}\x01", text)
    text = _SUPERSCRIPTS.sub(r"^(\g<0>)", _SUBSCRIPTS.sub(r"_\g<0> ", text))
    text = " ".join(_nfkc(text).translate(_LOOKALIKES).split())
    text = _MIXED_NUMBER.sub(r"(\1+\2)", text).replace("\x00", "(").replace("\x01", ")")
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def quoted(text: str) -> str:
    """A piece of a typed answer, short and safe to print."""
    return repr(text if len(text) <= 20 else text[:20] + "…")


def printable(typed: str, longest: int = LONGEST_ANSWER) -> str:
    """Bounded, and without control characters or the stray bytes that a terminal can send."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "" for c in typed[: longest + 1])


def on_one_line(text: str) -> str:
    """As a cell of a sheet must be. Without a sign of the breaks, two lines of working would run together."""
    return re.sub(r"\r\n?|\n", _BREAK, text.strip())


def in_lines(text: str) -> str:
    return text.replace(_BREAK, "\n")


def _nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" or char in "\x00\x01\ufe0e\ufe0f"

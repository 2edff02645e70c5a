"""Which way a piece of a user's text runs."""

import unicodedata

OPEN, CLOSE = "\u2067", "\u2069"  # Unicode's right-to-left isolate


def runs_right_to_left(text: str) -> bool:
    """By its first letter, as Unicode decides it for a paragraph."""
    classes = (unicodedata.bidirectional(char) for char in text if char.isalpha())
    return next(classes, "L") in ("R", "AL")


def isolated(text: str) -> str:
    """Keeps the clauses of a right-to-left text in their order inside a left-to-right line."""
    return OPEN + text + CLOSE if not text.isascii() and runs_right_to_left(text) else text

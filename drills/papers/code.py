"""A paper's code, which tells it from others of the same blueprint and says nothing of its keys or seed."""

import hashlib
import json

# No vowel, so it spells no word or month; nothing that is mistaken for another character; and never a number.
_LETTERS, _DIGITS = "BCDFGHJKMNPQRTVWX", "34679"
_FORM = (_LETTERS, _LETTERS, _LETTERS, _DIGITS, _DIGITS, _LETTERS, _LETTERS)
CODE_HEADING = "paper code"  # in an answer sheet
CODE_PATTERN = "".join(f"[{characters}]" for characters in _FORM)


def code_for(printed: object) -> str:
    digest = hashlib.sha256(json.dumps(printed, default=str).encode()).digest()
    return "".join(characters[byte % len(characters)] for characters, byte in zip(_FORM, digest, strict=False))

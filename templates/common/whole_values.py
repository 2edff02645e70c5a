"""Answers that need no word on rounding, as they are sums and products of the whole numbers that a question prints.

Only the printed givens decide it. That a key happens to be whole, as an eigenvalue may, is for the student to find.
"""

from fractions import Fraction
from typing import Any

from drills import Decimal
from templates.gradients.routes import cells

KEEP_WHOLE = ("linear", "relu")  # activations, with their slopes


class _Unrounded(Decimal):
    def typed_instruction(self, key: Fraction | None) -> str:
        return ""


def are_whole(*givens: Any) -> bool:
    return all(cell.denominator == 1 for cell in cells(givens))


def decimal_unless(is_plainly_whole: bool) -> Decimal:
    """Both are marked alike."""
    return _Unrounded() if is_plainly_whole else Decimal()

"""The QR code on a page, which says what the page is and nothing of what is on it."""

import re
from dataclasses import dataclass
from typing import Self

from drills.papers.code import CODE_PATTERN

QUESTIONS = 0  # the page number of a question page that has an answer sheet bound behind it

_TEXT = re.compile(rf"DRILLS ({CODE_PATTERN}) ([A-Z]{{1,4}}) (\d{{1,3}})( K)?", re.ASCII)


@dataclass(frozen=True)
class Stamp:
    code: str
    variant: str
    page: int
    keyed: bool = False  # the instructor's copy, which was printed filled in

    def __str__(self) -> str:
        return f"DRILLS {self.code} {self.variant} {self.page}" + " K" * self.keyed

    @classmethod
    def read(cls, text: str) -> Self | None:
        found = _TEXT.fullmatch(text)
        return cls(found[1], found[2], int(found[3]), bool(found[4])) if found else None

    def svg(self) -> str:
        import zxingcpp

        symbol = zxingcpp.create_barcode(str(self), zxingcpp.BarcodeFormat.QRCode, ec_level="H")
        drawing = symbol.to_svg(add_quiet_zones=False)
        return drawing[drawing.index("<svg") :]

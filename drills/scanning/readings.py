"""What was read from a page. It is kept beside the sheet, so that a later scan can tell a correction from a reading."""

from enum import StrEnum

from drills.papers.item import VariantId
from drills.support.schema import Id, Line, Model


class Doubt(StrEnum):
    HANDWRITTEN = "handwritten"
    FAINT = "faint or erased"
    CROSSED_OUT = "crossed out"
    UNLIKE = "unlike their other marks"
    DOUBLED = "two marks"
    STRAY = "stray marks"
    INCOMPLETE = "not wholly bubbled"
    UNCLEAR = "unclear scan"
    NO_GREYS = "unsure on a scan without greys"
    ODD_LENGTH = "not as long as the other ids"
    MISSING = "missing page"
    CONFLICT = "two scans differ"

    @property
    def is_the_scan_s(self) -> bool:
        """Whether a better scan of the same page can settle it."""
        return self in (Doubt.UNCLEAR, Doubt.NO_GREYS)


class Reading(Model):
    text: Line = ""
    doubt: Doubt | None = None


class ScannedPage(Model):
    id: Id
    source: str  # its file and page, for people
    variant: VariantId
    number: int
    keyed: bool = False  # printed with the keys filled in
    student: Reading | None = None  # of an unnamed sheet
    readings: dict[Line, Reading]  # by heading

    @property
    def is_a_student_s(self) -> bool:
        return not self.keyed and any(reading.text for reading in self.readings.values())

    def crop_name(self, heading: str) -> str:
        return f"{self.id}-{heading}.jpg"


ID_HEADING = "student"


class Record(Model):
    pages: tuple[ScannedPage, ...] = ()
    sheet_digest: str = ""  # of the sheet as it was last written

"""A gradebook's export: its bytes, its system, and the rows that are students'."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from drills.classroom import cells, headings
from drills.classroom.attendance import is_no_student
from drills.classroom.gradebook.systems import Item, Moodle, System, system_of
from drills.classroom.identity import Identity, identity_of
from drills.classroom.tables import LARGEST_TABLE_MB, Row, Source, Table, table_in
from drills.support.errors import DrillsError
from drills.support.files import read_bytes

_DECIMAL = re.compile(r"-?\d+([.,])(?!\d{3}$)\d+ ?%?")  # `1,499` may have thousands


@dataclass(frozen=True)
class Export:
    content: bytes
    encoding: str | None  # the user's, where it applies
    table: Table
    system: System
    items: list[Item | None]  # for each heading of the system's own form
    identity: Identity
    students: list[Row]

    def decimal_mark(self, column: int | None) -> str:
        """That of the column's own marks, or else of the file's. `column` is None for a new one."""
        is_moodle = isinstance(self.system, Moodle)
        if self.table.worksheet or (is_moodle and column is None):  # Moodle reads no comma in a new item
            return "."
        others = [place for place, item in enumerate(self.items) if item]
        for places in ([column], others or self.table.filled):
            numbers = (_DECIMAL.fullmatch(row[place]) for row in self.table.rows for place in places)
            if marks := Counter(found[1] for found in numbers if found):
                return marks.most_common(1)[0][0]
        return "," if self.table.delimiter == ";" and not is_moodle else "."


def read_export(path: Path, encoding: str | None) -> Export:
    content = read_bytes(path, LARGEST_TABLE_MB)
    encoding = encoding if encoding and not _is_unicode(path, content) else None
    wanted = "students' ids, as a gradebook's export has"
    table = table_in(content, Source(path, encoding=encoding), _rate, wanted)
    system = system_of(table)
    rows = [row for row in table.rows if not is_no_student(table, row)]
    items = [*map(system.item, table.titles)]
    identity = identity_of(table, rows, None, {place for place, item in enumerate(items) if item})
    students = [row for row in rows if identity.id_column(row) is not None or identity.name(row)]
    if not students:
        raise DrillsError(f"{path} lists no student.")
    return Export(content, encoding, table, system, items, identity, students)


def _is_unicode(path: Path, content: bytes) -> bool:
    """Then an --encoding was meant for the answers."""
    with suppress(DrillsError):
        return not cells.decoded(path, content, None)[1]
    return False


def _rate(titles: Sequence[str]) -> tuple[float, ...]:
    """Moodle translates its other headings into many languages that keep `(Real)`."""
    known = sum(headings.says_who(title) or title.endswith(" (Real)") for title in titles)
    return bool(known), known

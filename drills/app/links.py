"""A served class's links, and the files from which the instructor sends them."""

from collections.abc import Callable
from pathlib import Path

from drills.hosting.members import Member, Members
from drills.support.spreadsheets import csv_bytes
from drills.support.writing import write_files


class Links:
    """The instructor's has a file of its own, so that no mail merge sends it."""

    def __init__(self, members: Members, folder: Path, link_to: Callable[[str], str]) -> None:
        """`link_to` makes a link of a token."""
        self._members, self._link_to = members, link_to
        self.students_file, self.instructor_file = folder / "links.csv", folder / "instructor-link.txt"

    def of(self, member: Member) -> str:
        return self._link_to(member.token) if member.token else ""

    def as_csv(self) -> bytes:
        """With the roster's other ids, such as an address to send each link to."""
        students = self._members.students()
        others = [*dict.fromkeys(t for m in students for t, id in m.student.ids.items() if id != m.student.id)]
        rows = (
            [m.student.id, m.student.name, *(m.student.ids.get(title, "") for title in others), self.of(m)]
            for m in students
        )
        return csv_bytes([["student", "name", *others, "link"], *rows])

    def write(self) -> None:
        own = f"{self.of(self._members.everyone()[0])}\n".encode()
        files = {self.students_file: self.as_csv(), self.instructor_file: own}
        write_files(files, force=False, private=files, updated=files)

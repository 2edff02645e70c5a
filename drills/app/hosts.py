"""All that one server offers, and whom a token stands for."""

import hashlib
import hmac
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from drills.app.desk import Desk
from drills.app.hall import Hall
from drills.app.library import Library
from drills.app.office import Office
from drills.app.watching import Note
from drills.classroom.roster import read_roster
from drills.classroom.tables import Source
from drills.hosting.members import INSTRUCTOR, Member, new_token
from drills.hosting.store import class_folder, open_class
from drills.papers.paper import current_paper
from drills.papers.students import Student
from drills.practice.supply import load_ahead
from drills.support.apart import preload
from drills.support.home import data_folder


@dataclass(frozen=True)
class Serving:
    """What `drills serve` was given."""

    paper: Path | None = None
    roster: Source | None = None
    folders: Sequence[Path] = ()


def derived(token: str, purpose: str) -> str:
    """A secret that ends with the token, and from which the token cannot be found."""
    return hmac.new(token.encode(), purpose.encode(), "sha256").hexdigest()


class Host:
    """Without a class there is one member, who is both student and instructor, until the server stops."""

    def __init__(self, office: Office, hall: Hall | None) -> None:
        self.office, self.hall = office, hall
        self._alone = Member(INSTRUCTOR, Student(""), new_token())
        self._desks: dict[int, Desk] = {}
        self._turn = threading.Lock()
        self._admit()

    @property
    def instructor(self) -> Member:
        return self.hall.members.everyone()[0] if self.hall else self._alone

    def with_token(self, token: str) -> Member | None:
        return self.with_pass(derived(token, "pass"))

    def with_pass(self, text: str) -> Member | None:
        return self._by_pass.get(_digest(text))

    def change_link(self, number: int, *, renew: bool) -> None:
        """The old one stops working at once, in every browser that has used it."""
        assert self.hall
        (self.hall.members.renew if renew else self.hall.members.revoke)(number)
        self._admit()
        self.hall.links.write()

    def desk_of(self, member: Member) -> Desk:
        """The instructor's history is the one that the terminal keeps."""
        with self._turn:
            if member.number not in self._desks:
                self._desks[member.number] = self._new_desk(member)
            return self._desks[member.number]

    def may_study(self, member: Member) -> bool:
        """Practice, cards and `solve` all show worked answers, so an open exam closes them to the class."""
        return member.is_instructor or not (self.hall and self.hall.has_an_open_exam())

    def warm_up(self, modules: Sequence[str]) -> None:
        """`modules` are the slow ones that witnesses use. During an exam, the cores are better spent on answers."""
        is_calm = not (self.hall and self.hall.has_an_open_exam())
        preload([*modules, "drills.app.warming"], now=is_calm)
        if is_calm:
            load_ahead(modules)

    def close(self) -> None:
        for desk in self._desks.values():
            if desk.drilling:
                desk.drilling.session.close()

    def _new_desk(self, member: Member) -> Desk:
        if self.hall and not member.is_instructor:
            return Desk(self.hall.folder_of(member), Library(self.office.library.folders))
        return Desk(data_folder(), self.office.library)

    def _admit(self) -> None:
        members = self.hall.members.everyone() if self.hall else [self._alone]
        self._by_pass = {_digest(derived(each.token, "pass")): each for each in members if each.token}


@contextmanager
def open_host(serving: Serving, link_to: Callable[[str], str], note: Note) -> Iterator[Host]:
    paper = serving.paper.resolve() if serving.paper else None
    library = Library(tuple(folder.resolve() for folder in serving.folders), Path.cwd())
    library.catalogue()
    if paper:
        current_paper(paper)
    with ExitStack() as stack:
        hall = None
        if serving.roster:
            roster = read_roster(serving.roster)
            hall = Hall(stack.enter_context(open_class(class_folder(serving.roster.path))), link_to)
            hall.enrol(roster, note)
            hall.take_up_exams(paper, note)
        host = Host(Office(library, paper, hall), hall)
        stack.callback(host.close)
        yield host


def _digest(text: str) -> bytes:
    """So that the time of a lookup says nothing of a secret."""
    return hashlib.sha256(text.encode(errors="replace")).digest()

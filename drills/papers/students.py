"""Students, and finding them by an id that a spreadsheet may have changed, or by name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from drills.support.errors import UsageError

Found = frozenset[str]  # students, by their main ids


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    ids: Mapping[str, str] = field(default_factory=dict, compare=False)  # all that the roster gives, by heading
    section: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.id} ({self.name})" if self.name and self.name != self.id else self.id


def id_key(id: str) -> str:
    """The same for two ids that differ only in letter case, spacing or character width."""
    return "".join(unicodedata.normalize("NFKC", id).casefold().split())


def loose_key(id: str) -> str:
    """The same, too, for what spreadsheets and gradebooks make of `007`: `7`, `7.0` and `#007`."""
    key = id_key(id).removeprefix("#")
    return key.removesuffix(".0").lstrip("0") or "0" if key.removesuffix(".0").isdigit() else key


def name_words(name: str) -> list[str]:
    """The same for `Zoë Lee` and `LEE, Zoe`."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())
    return sorted(re.sub(r"[,.]", " ", plain).split())


def _name_key(name: str) -> str:
    return " ".join(name_words(name))


class Index:
    """From one kind of id, or from names, to students. Each key is tried only if those before it find nobody."""

    def __init__(self, owners: Iterable[tuple[str, str]], *keys: Callable[[str], str]) -> None:
        self._tables: dict[Callable[[str], str], dict[str, set[str]]] = {k: defaultdict(set) for k in keys}
        for text, student in owners:
            for key, table in self._tables.items():
                table[key(text)].add(student)

    def find(self, typed: str) -> Found:
        found = (table.get(key(typed)) for key, table in self._tables.items() if typed.strip())
        return frozenset(next(filter(None, found), ()))


class Register:
    """A class, searchable by each kind of id."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.students = {student.id: student for student in students}
        by_heading = defaultdict(list)
        for student in self.students.values():
            for heading, id in student.ids.items():
                by_heading[heading].append((id, student.id))
        self.main_ids = Index(((id, id) for id in self.students), id_key, loose_key)
        self.other_ids = {heading: Index(owners, id_key, loose_key) for heading, owners in by_heading.items()}
        self.names = Index(((student.name, id) for id, student in self.students.items()), _name_key)

    def with_id(self, typed: str) -> Found:
        return self.main_ids.find(typed) or frozenset().union(*(ids.find(typed) for ids in self.other_ids.values()))

    def most_like(self, name: str) -> Found:
        """Those with whom it shares the most words, as `Ed Epps` does with `Ed Eps`."""
        words = {word for word in name_words(name) if len(word) > 1}
        shared = Counter(id for word in words for id in self._by_word.get(word, ()))
        most = max(shared.values(), default=0)
        return frozenset(id for id, count in shared.items() if count == most)

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        students = defaultdict(list)
        for id, student in self.students.items():
            for word in set(name_words(student.name)):
                students[word].append(id)
        return students

    def find(self, typed: str, *, by_part_of_name: bool = True) -> Student:
        """By any id, or by name. An id is never guessed at, since the one that is spelt most alike is a stranger's."""
        found = self.with_id(typed) or self.names.find(typed) or (self._called(typed) if by_part_of_name else ())
        if len(found) > 1:
            raise UsageError(f"{typed[:60]!r} can be {self._listed(found)}. Give the id.")
        if not found:
            alike = self._called(typed) or self._with_a_name_like(typed)
            hint = f" Did you mean {self._listed(alike)}?" if alike else " Give an id or a name from the class."
            raise UsageError(f"unknown student {typed[:60]!r}.{hint}")
        return self.students[min(found)]

    def _called(self, typed: str) -> Found:
        words = set(name_words(typed))
        return frozenset(id for id, student in self.students.items() if words and words <= {*name_words(student.name)})

    def _with_a_name_like(self, typed: str) -> Found:
        words = name_words(typed[:200]) if not re.search(r"[\d@]", typed) else []
        return frozenset(
            id
            for id, student in self.students.items()
            if words and all(get_close_matches(word, name_words(student.name), cutoff=0.8) for word in words)
        )

    def _listed(self, ids: Iterable[str]) -> str:
        shown = [str(self.students[id]) for id in sorted(ids)]
        return " or ".join(shown[:5]) + (f" or {len(shown) - 5} more" if len(shown) > 5 else "")

"""Students, and finding them by an id that a spreadsheet may have changed, or by name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from drills.support.errors import UsageError

Found = frozenset[str]  # students, by their main ids

LONGEST_ID = 200  # or name
_COMPARED = 2 * LONGEST_ID  # characters; normalising takes quadratic time in a run of accents
_MOST_WORDS, _MOST_SHARERS = 8, 50  # of a name that is likened to others, and of each of its words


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
    return "".join(unicodedata.normalize("NFKC", "".join(id.split())[:_COMPARED]).casefold().split())


def loose_key(id: str) -> str:
    """The same, too, for what spreadsheets and gradebooks make of `007`: `7`, `7.0` and `#007`."""
    key = id_key(id).removeprefix("#")
    return key.removesuffix(".0").lstrip("0") or "0" if key.removesuffix(".0").isdigit() else key


def name_words(name: str) -> list[str]:
    """The same for `Zoë Lee` and `LEE, Zoe`."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name[:_COMPARED]).casefold())
    return sorted(re.sub(r"[,.]", " ", plain).split())


def _name_key(name: str) -> str:
    return " ".join(name_words(name))


class Index:
    """From one kind of id, or from names, to students. Each key is tried only if those before it find nobody."""

    def __init__(self, owners: Iterable[tuple[str, str]], *keys: Callable[[str], str]) -> None:
        pairs = [*owners]
        self._tables = {key: _grouped((key(text), student) for text, student in pairs) for key in keys}

    def find(self, typed: str) -> Found:
        found = (table.get(key(typed)) for key, table in self._tables.items() if typed.strip())
        return next(filter(None, found), frozenset())


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, Found]:
    groups = defaultdict(list)
    for key, student in pairs:
        groups[key].append(student)
    return {key: frozenset(students) for key, students in groups.items()}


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
        if loose_key(typed) not in self._loose_keys:
            return frozenset()
        return self.main_ids.find(typed) or frozenset().union(*(ids.find(typed) for ids in self.other_ids.values()))

    @cached_property
    def _loose_keys(self) -> set[str]:
        return {loose_key(id) for student in self.students.values() for id in (student.id, *student.ids.values())}

    def more_like(self, name: str, than: str) -> Found:
        """Those with whom it shares the most words, as `Ed Epps` does with `Ed Eps`, unless `than` shares as many."""
        words = {*[word for word in name_words(name) if len(word) > 1][:_MOST_WORDS]}
        rivals = (id for word in words - self._words[than] for id in self._by_word.get(word, ()))
        shared = {id: len(words & self._words[id]) for id in (than, *rivals)}
        most = max(shared.values())
        return frozenset(id for id, count in shared.items() if count == most > shared[than])

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        return {id: {*name_words(student.name)} for id, student in self.students.items()}

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        sharers = _grouped((word, id) for id, words in self._words.items() for word in words)
        return {word: sorted(ids)[:_MOST_SHARERS] for word, ids in sharers.items()}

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
        return frozenset(id for id, own in self._words.items() if words and words <= own)

    def _with_a_name_like(self, typed: str) -> Found:
        words = name_words(typed)[:_MOST_WORDS] if not re.search(r"[\d@]", typed) else []
        alike = [{*get_close_matches(word, self._by_word, _MOST_SHARERS, cutoff=0.8)} for word in words]
        return frozenset(id for id, own in self._words.items() if words and all(own & each for each in alike))

    def _listed(self, ids: Iterable[str]) -> str:
        shown = [str(self.students[id]) for id in sorted(ids)]
        return " or ".join(shown[:5]) + (f" or {len(shown) - 5} more" if len(shown) > 5 else "")

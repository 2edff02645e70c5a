"""Searches skills and blueprints by the words that the index holds."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from drills.authoring.skills import Profile
from drills.support.words import stem_of, words_in

_ID, _NAME, _SUMMARY, _TOPIC = 4, 3, 2, 1  # what a word is worth in each place
_SAME, _BEGUN, _MISTYPED = 1, 0.5, 0.4  # and how much of that it earns
_MOST_WORDS, _LONGEST = 24, 400
_MOST_OFFERED = 4


@dataclass(frozen=True)
class Entry:
    id: str
    summary: str
    topic: str = ""  # a blueprint has none
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hit:
    entry: Entry
    lacks: tuple[str, ...]  # the words of the search that it does not have
    names: tuple[str, ...]  # those of its other names by which it was found
    is_guess: bool  # it has a word only if that was mistyped
    score: float


def entry_of(profile: Profile) -> Entry:
    return Entry(profile.id, profile.summary, profile.topic, profile.names)


def search(text: str, entries: Iterable[Entry]) -> list[Hit]:
    """Each entry that has any of the words: those that lack fewest first, and among them the best."""
    text = text[:_LONGEST]
    words = [word[:60] for word in words_in(text)[:_MOST_WORDS]]
    stems = {entry: _stems(entry) for entry in entries}
    vocabulary = {stem for found in stems.values() for stem in found}
    matches = {word: _matches(stem_of(word), vocabulary) for word in words}
    for pair in pairwise(words):
        if (joined := stem_of("".join(pair))) in vocabulary:
            matches |= {word: _without_guesses(matches[word]) | {joined: _SAME} for word in pair}
    rarity = {word: _rarity(found, stems.values()) for word, found in matches.items()}
    hits = (_hit(entry, stems[entry], matches, rarity, _phrase(text)) for entry in stems)
    return sorted((hit for hit in hits if hit.score), key=lambda hit: (len(hit.lacks), -hit.score))


def meant_by(id: str, profiles: Iterable[Profile]) -> list[str]:
    """The best hits for an unknown id, unless the id that is spelt most like it is the better guess."""
    entries = {profile.id: entry_of(profile) for profile in profiles}
    hits = search(id, entries.values())
    best = [hit for hit in hits if len(hit.lacks) == len(hits[0].lacks) and 2 * len(hit.lacks) <= len(words_in(id))]
    is_sure = bool(best) and not best[0].lacks and not best[0].is_guess
    if not is_sure and get_close_matches(id[:100].lower(), entries, n=1, cutoff=0.8):
        return []
    return [hit.entry.id for hit in best[:_MOST_OFFERED] if 3 * hit.score > best[0].score]


def _stems(entry: Entry) -> dict[str, int]:
    summary = entry.summary.removeprefix("Statements about ")
    places = [(entry.topic, _TOPIC), (summary, _SUMMARY), *((name, _NAME) for name in entry.names), (entry.id, _ID)]
    return {stem: worth for text, worth in places for stem in _stems_in(text)}


def _stems_in(text: str) -> list[str]:
    """Neighbours are joined too, so that `kmeans` finds k-means."""
    words = words_in(text)
    return [*map(stem_of, [*words, *map("".join, pairwise(words))])]


def _matches(stem: str, vocabulary: Collection[str]) -> dict[str, float]:
    """The known stems that it may stand for, each with how well."""
    found: dict[str, float] = {stem: _SAME} if stem in vocabulary else {}
    if len(stem) >= 4:
        found = {known: _BEGUN for known in vocabulary if known.startswith(stem)} | found
        found |= {stem[:end]: _BEGUN for end in range(7, len(stem)) if stem[:end] in vocabulary}
    if found or len(stem) < 4:
        return found
    alike = (known for known in vocabulary if known[0] == stem[0] and abs(len(known) - len(stem)) <= 2)
    return dict.fromkeys(get_close_matches(stem, alike, n=1, cutoff=0.8), _MISTYPED)


def _without_guesses(matches: Mapping[str, float]) -> dict[str, float]:
    return {stem: fit for stem, fit in matches.items() if fit != _MISTYPED}


def _rarity(matches: Mapping[str, float], stems: Collection[Mapping[str, int]]) -> float:
    return math.log(1 + len(stems) / (1 + sum(not matches.keys().isdisjoint(found) for found in stems)))


def _hit(
    entry: Entry,
    stems: Mapping[str, int],
    matches: Mapping[str, Mapping[str, float]],
    rarity: Mapping[str, float],
    phrase: str,
) -> Hit:
    fits = {word: [(fit * stems[s], fit) for s, fit in found.items() if s in stems] for word, found in matches.items()}
    best = {word: max(found) for word, found in fits.items() if found}
    score = sum(worth * rarity[word] for word, (worth, _) in best.items())
    if score:
        score *= 3 if phrase == _phrase(entry.id) else 1.5 if phrase in map(_phrase, entry.names) else 1
        score /= 1 + entry.id.count("-") / 20  # the plainer id is the more general skill
    lacks = tuple(word for word in matches if word not in best)
    named = {s for word in best for s, fit in matches[word].items() if stems.get(s) == _NAME and fit == best[word][1]}
    names = tuple(name for name in entry.names if named and not named.isdisjoint(_stems_in(name)))
    return Hit(entry, lacks, names, any(fit == _MISTYPED for _, fit in best.values()), score)


def _phrase(text: str) -> str:
    return stem_of("".join(words_in(text)))

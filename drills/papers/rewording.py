"""Changes a question's words, givens or key. A key is worked again, or no longer counts as checked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from drills.answers.kinds import judge
from drills.answers.tolerance import with_tolerance
from drills.authoring import chosen_givens
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import Skill, described
from drills.model.question import Part, Question
from drills.model.weighting import with_parts_worth
from drills.papers.item import Item, Rewording
from drills.support.errors import UsageError
from drills.support.numbers import counted
from drills.support.rng import Rng

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# What a key can hang on: numbers, maths, code, and the words that turn a question round.
_BEARING = re.compile(
    r"\$[^$]*\$|`[^`]*`|-?\d+(?:\.\d+)?|n't|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|half|twice|double|first|second|third|last|no|not|never|none|without|all|every|each|true|false|incorrect|most"
    r"|least|more|less|fewer|larg\w+|small\w+|great\w+|high\w+|low\w+|m(?:ax|in)im\w+|before|after|bits|nats|natural"
    r"|mean|sum|positive|negative|(?:in|de)creas\w+|up|down|rows?|columns?|inputs?|outputs?)\b",
    re.IGNORECASE,
)
_MOST_TRIALS = 60


def reworded(question: Question, rewording: Rewording, skill: Skill | None, item: Item) -> Question:
    """`skill` can work it again where the new words state other givens."""
    if not says(question, rewording.old):
        return question
    changed = _with_words(question, rewording)
    if _bearing(changed) == _bearing(question):
        return changed.model_copy(update={"reworded": True})
    for givens, places in islice(_readings(question, changed), _MOST_TRIALS) if question.check == "witness" else ():
        with suppress(UsageError):
            if skill and _asked(again := with_givens(question, givens, skill, item, places)) == _asked(changed):
                return again
    return changed.model_copy(update={"check": "none"})


def with_givens(
    question: Question, changes: Mapping[str, str], skill: Skill, item: Item, places: int | None = None
) -> Question:
    """Solved and witnessed again, and worth as much."""
    if not isinstance(skill, TemplateSkill):
        raise UsageError(f"{skill.profile.id} is {described(skill)}, and has no givens.")
    givens = question.givens | dict(changes)
    places = question.places if places is None and any(map(_is_of_decimals, item.rewordings)) else places
    again, _ = chosen_givens.solve(skill.template, givens, places, question.type, Rng(item.id, repr(givens)))
    if [part.type for part in again.parts] != [part.type for part in question.parts]:
        raise UsageError("with these givens the question has other parts. Use --replace.")
    if item.tolerance:
        again = again.model_copy(update={"parts": tuple(with_tolerance(p, item.tolerance) for p in again.parts)})
    again = with_parts_worth(again, [part.marks for part in question.parts])
    for rewording in (each for each in item.rewordings if not _is_of_numbers(each)):
        again = reworded(again, rewording, None, item)
    return again.model_copy(update={"section": question.section})


def lasting(rewordings: Sequence[Rewording]) -> tuple[Rewording, ...]:
    """Once givens are set, those that stood for a change of givens have had their day."""
    return tuple(each for each in rewordings if _is_of_decimals(each) or not _is_of_numbers(each))


def _is_of_numbers(rewording: Rewording) -> bool:
    return _NUMBER.sub("0", rewording.old).split() == _NUMBER.sub("0", rewording.new).split()


def _is_of_decimals(rewording: Rewording) -> bool:
    return _is_of_numbers(rewording) and bool(re.search("decimal|Round", rewording.old))


def with_key(question: Question, label: str, key: str) -> Question:
    """On its instructor's word. The working, the mistakes and the follow-through went with the old key."""
    old = next((part for part in question.parts if part.label == label and not part.rubric), None)
    if old is None:
        raise UsageError("a key belongs to a question of one answer that is not written, or to a part such as 3b.")
    read = judge(old, key, question.wording(old))
    if not read.read_as:
        raise UsageError(f"cannot read the key: {read.problem or 'it is empty'}.")
    if len(read.values) == len(old.values) and any(value * 10**old.places % 1 for value in read.values):
        raise UsageError(f"the question asks for {counted(old.places, 'decimal place')}, so give the key to no more.")
    new = old.moved(read.values, old.margins) if old.low else old.model_copy(update={"key": read.read_as})
    stale = {"solution": (), "rulings": 0, "mistakes": (), "follows": (), "rule": ""}
    parts = tuple((new if part is old else part).model_copy(update=stale) for part in question.parts)
    return question.model_copy(update={"parts": parts, "check": "author", "solution_figures": ()})


def says(question: Question, words: str) -> bool:
    return any(map(_pattern(words).search, texts_of(question)))


def texts_of(question: Question) -> list[str]:
    """What a student is shown, as it is written."""
    return [*filter(None, _asked(question)), *(option for part in question.parts for option in part.options)]


def _asked(question: Question) -> list[str]:
    return [question.stem, *(part.prompt for part in question.parts)]


def _pattern(words: str) -> re.Pattern[str]:
    """Whole words and whole numbers, however they are spaced."""
    before = r"(?<![\w\\])(?<!\d\.)" if re.match(r"\s*\w", words) else ""
    after = r"(?!\w|\.\d)" if re.search(r"\w\s*$", words) else ""
    return re.compile(before + r"\s+".join(map(re.escape, words.split())) + after)


def _with_words(question: Question, rewording: Rewording) -> Question:
    """The solution follows a change of name, but keeps the numbers that it was worked with."""
    pattern, is_a_name = _pattern(rewording.old), _BEARING.findall(rewording.old) == _BEARING.findall(rewording.new)

    def changed(text: str) -> str:
        return pattern.sub(lambda _: rewording.new, text)

    def part_changed(part: Part) -> Part:
        texts = {"prompt": changed(part.prompt), "options": tuple(map(changed, part.options))}
        return part.model_copy(update=texts | {"solution": tuple(map(changed, part.solution))} if is_a_name else texts)

    texts = {"stem": changed(question.stem), "preamble": changed(question.preamble)}
    return question.model_copy(update=texts | {"parts": tuple(map(part_changed, question.parts))})


def _bearing(question: Question) -> list[object]:
    """Any word of an option can make it true or false."""
    asked = [[found.lower() for found in _BEARING.findall(text)] for text in _asked(question)]
    return [asked, [part.options for part in question.parts]]


def _readings(old: Question, new: Question) -> Iterator[tuple[dict[str, str], int | None]]:
    """Each way in which the changed numbers could be givens, or the decimals asked for."""
    before, after = (_NUMBER.findall(" ".join(_asked(question))) for question in (old, new))
    changes = dict.fromkeys((a, b) for a, b in zip(before, after, strict=False) if a != b)
    if len(before) != len(after) or not changes:
        return
    places = [(name, found) for name, text in old.givens.items() for found in _NUMBER.finditer(text)]
    options = [[[place] for place in places if Fraction(place[1][0]) == Fraction(a)] for a, _ in changes]
    everywhere = [[[place for (place,) in each]] for each in options]
    for choice in (*product(*everywhere), *islice(product(*options), _MOST_TRIALS)):
        givens = dict(old.givens)
        edits = [(name, found, b) for group, (_, b) in zip(choice, changes, strict=True) for name, found in group]
        for name, found, value in sorted(edits, key=lambda edit: -edit[1].start()):
            givens[name] = givens[name][: found.start()] + value + givens[name][found.end() :]
        yield givens, None
    yield from (({}, int(b)) for a, b in changes if a == str(old.places) and b.isdigit() and int(b) <= 10)

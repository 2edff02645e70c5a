"""Hiding what a student's course does not teach, and bringing it back."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from drills.app.watching import Watcher
from drills.authoring.concepts.assembly import own_stem
from drills.authoring.concepts.bank import fact_named
from drills.authoring.concepts.skill import ConceptSkill
from drills.authoring.skills import Skill
from drills.model.question import Question
from drills.papers.blueprint import Blueprint
from drills.papers.catalogue import Catalogue
from drills.papers.narrowing import without
from drills.practice.course import Course, Hidden
from drills.practice.schema import HISTORY, database_path
from drills.support.database import Database
from drills.support.errors import DrillsError, UsageError, unknown

THIS, SKILL = "this", "skill"


def hide(course: Course, catalogue: Catalogue, names: Sequence[str]) -> list[Hidden]:
    """Skills, topics and statements by their ids, or one statement by some of its words."""
    skills = [_whole(skill) for skill in catalogue.skills.values()]
    groups = (skill.group for skill in catalogue.skills.values() if isinstance(skill, ConceptSkill))
    facts = [Hidden(fact, group.id, text) for group in groups for fact, text in group.texts_by_fact()]
    things = _named(names, [*skills, *facts], catalogue, "in the bank")
    course.hide(things)
    return things


def restore(course: Course, catalogue: Catalogue, names: Sequence[str]) -> list[Hidden]:
    """With no name, what was hidden last."""
    if not course.hidden():
        raise UsageError("nothing is hidden.")
    things = _named(names, course.hidden(), catalogue, "that you hid") if names else course.hidden(latest=True)
    course.restore(things)
    return things


def choices_in(question: Question, skill: Skill) -> dict[str, Hidden]:
    """By an option's letter, or `THIS` for a question with a stem of its own, or `SKILL`."""
    facts = question.facts
    if facts and (stem := own_stem(question) if question.options else question.stem):
        # A question cannot be set without its right option.
        needed = next((fact for fact in facts if f"{fact}-true" in question.statements), facts[0])
        return {THIS: Hidden(needed, question.template, " ".join(stem.split())), SKILL: _whole(skill)}
    lettered = zip(question.parts[0].letters, facts, question.options, strict=False)
    return {letter: Hidden(fact, question.template, text) for letter, fact, text in lettered} | {SKILL: _whole(skill)}


def chosen_from(choices: Mapping[str, Hidden], typed: str) -> list[Hidden]:
    """None, unless all that was typed is among the choices."""
    word = typed.strip().lower()
    names = [word] if word in (THIS, SKILL) else [*dict.fromkeys(filter(str.isalnum, typed.upper()))]
    return [choices[name] for name in names] if choices.keys() >= {*names} else []


def hidden_names(watcher: Watcher) -> tuple[set[str], set[str]]:
    """Skills and facts, for a command that needs nothing else of the history, and so neither makes nor requires one."""
    try:
        if database_path().exists():
            with closing(Database(database_path(), HISTORY)) as database:
                return Course(database).hidden_skills(), Course(database).hidden_facts()
    except DrillsError as error:
        watcher.note(f"Note: {error}")
    return set(), set()


def less_hidden(blueprint: Blueprint, catalogue: Catalogue, named: Sequence[str], watcher: Watcher) -> Blueprint:
    """For a student's own paper. Skills that are `named` stay."""
    skills, facts = hidden_names(watcher)
    narrowed = without(blueprint, catalogue, skills.difference(named), facts)
    if narrowed != blueprint:
        watcher.note("Note: it leaves out what you have hidden, which `drills hide` lists.")
    return narrowed


def _whole(skill: Skill) -> Hidden:
    return Hidden(skill.profile.id, skill.profile.id, skill.profile.summary)


def _named(names: Sequence[str], among: Sequence[Hidden], catalogue: Catalogue, where: str) -> list[Hidden]:
    if spaced := _by_id("-".join(" ".join(names).lower().split()), among, catalogue):
        return spaced
    found = [_by_id(name.lower(), among, catalogue) for name in names]
    if all(found):
        return list({each.name: each for some in found for each in some}.values())
    words, statements = " ".join(names), [each for each in among if not each.is_skill]
    if not any(words.casefold() in each.text.casefold() for each in statements):
        stranger = next(name for name, some in zip(names, found, strict=True) if not some)
        if stranger.lower() in (*catalogue.skills, *catalogue.topics):
            raise UsageError(f"{stranger} is not hidden. `drills hide` lists what is.")
        skills = [each.name for each in among if each.is_skill]
        raise UsageError(f"{unknown('skill', stranger, skills)} No statement {where} has those words, either.")
    fact = fact_named(words, ((each.name, each.text) for each in statements), where)
    return [next(each for each in statements if each.name == fact)]


def _by_id(name: str, among: Sequence[Hidden], catalogue: Catalogue) -> list[Hidden]:
    topic = {id for id, skill in catalogue.skills.items() if skill.profile.topic == name}
    return [each for each in among if each.name == name][:1] or [each for each in among if each.name in topic]

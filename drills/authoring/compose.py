"""Puts a solved set of givens as a NAT, an MCQ, an MSQ or a problem in parts."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from pydantic import ValidationError

from drills.answers.algebra import read_written
from drills.answers.choice import Choice
from drills.answers.equivalence import are_equivalent
from drills.answers.formula import Formula, is_stated_in
from drills.answers.key import LETTERS
from drills.answers.number import Decimal
from drills.authoring import claims
from drills.authoring.asked import Asked
from drills.authoring.blame import blamed_on, fault, file_of
from drills.authoring.declaration import form_of
from drills.authoring.extremes import require_short_keys, unrounded_note
from drills.authoring.figures.finishing import with_pictures
from drills.authoring.follows import Follows
from drills.authoring.givens import require
from drills.authoring.options import distractors
from drills.authoring.precision import fair_range, vagueness
from drills.authoring.rules import require_true_rules, rule_for
from drills.authoring.skills import Offer
from drills.authoring.solved import Solved
from drills.authoring.template import Mistake
from drills.model.question import PART_LABELS, Question, QuestionType
from drills.render.figures.figure import Figure
from drills.support.errors import DrillsError
from drills.support.rng import Rng
from drills.support.schema import describe
from drills.support.values import spelled

MSQ_ASK = "Which of these statements are true?"
_ALLOWANCE = "A false value is off by more than your own rounding would explain."
_OPTIONS = 4

Fields = dict[str, Any]


def compose(asked: Asked, type: QuestionType, rng: Rng, offer: Offer | None = None) -> Question:
    solved, template = asked.solved, asked.solved.template
    offer = offer or form_of(template)
    setup, figures = _setup_and_figures(solved)
    each = _asked_in_parts(solved, offer) if type == "multi" else [asked]
    if type == "multi":
        stem, parts = setup, list(_parts(each, rng))
    else:
        part = _msq(solved, rng) if type == "msq" else _mcq(asked, rng)[0] if type == "mcq" else _typed(asked)
        stem, parts = f"{setup}\n\n{part.pop('prompt')}".strip(), [part | {"marks": offer.marks}]
    parts[-1] = _with_cautions(parts[-1], solved)
    with blamed_on(template, "preamble()"):
        preamble = template.preamble().strip()
    stem = f"{preamble}\n\n{stem}" if preamble else stem
    is_witnessed = template.has_witness() and (not solved.chosen or asked.name in solved.witnessed)
    fields: Fields = {"template": template.id, "topic": template.topic, "form": offer.id, "stem": stem, "parts": parts}
    fields |= {"preamble": preamble, "givens": template.givens(), "check": "witness" if is_witnessed else "none"}
    fields |= {"figures": figures, "solution_figures": [f.figure for f in solved.solution_figures if f.figure]}
    with blamed_on(template, "reveals() or hinges_on()", "def reveals", "def hinges_on"):
        fields |= {"reveals": sorted({*template.reveals()}), "hinges_on": sorted({*template.hinges_on()})}
    try:
        question = Question.model_validate(fields)
    except ValidationError as error:
        raise fault(template, describe(error, Question).removeprefix("parts 1, ")) from error
    _require_no_formula_to_copy(question)
    require_true_rules(question, each)
    try:
        return with_pictures(question, file_of(template.__class__).parent)
    except DrillsError as error:
        raise fault(template, str(error), "![") from error


def _with_cautions(part: Fields, solved: Solved) -> Fields:
    """They end the last step of the working, which is never a hint."""
    with blamed_on(solved.template, "the lesson", "lesson ="):
        cautions = solved.template.lesson.cautions(solved.template)
    steps = list(part["solution"])
    if cautions and (count := len(steps) - part.get("rulings", 0)):
        steps[count - 1] = "\n\n".join([steps[count - 1], *map(solved.fill, cautions)])
    return part | {"solution": steps}


def _setup_and_figures(solved: Solved) -> tuple[str, list[Figure]]:
    """Chosen givens cannot be drawn again, so where their figure would be hard to read its twin is printed."""
    for each in (each for each in solved.figures if each.flaws):
        require(solved.chosen, each.flaws[0])
    twins = (f"In place of the figure: {each.description}" for each in solved.figures if each.flaws)
    return "\n\n".join([solved.setup, *twins]), [f.figure for f in solved.figures if f.figure and not f.flaws]


def _require_no_formula_to_copy(question: Question) -> None:
    for part in (part for part in question.parts if part.type == "formula"):
        require(
            not is_stated_in(part, question.printed), f"the question prints a formula that equals the key {part.key}"
        )


def require_a_sound_key(asked: Asked) -> None:
    kind, key, name = asked.kind, asked.key, "the answer" if asked.name == "answer" else f"'{asked.name}'"
    require(not isinstance(asked.value, float), f"{name} is infinite")
    if key is None or not kind.is_within_bounds(key):
        raise fault(
            asked.solved.template, f"{name} {spelled(asked.value)} is not a {kind}.", f'"{asked.name}": Ask', "answer ="
        )
    require(not (reason := vagueness(asked)), reason)


def _asked_in_parts(solved: Solved, offer: Offer) -> list[Asked]:
    for name in offer.parts:
        require(name in solved.asks, f"these givens have no '{name}' to ask as a part")
    parts = [Asked(solved, name) for name in offer.parts]
    for asked in parts:
        require_a_sound_key(asked)
    return parts


def _parts(parts: Sequence[Asked], rng: Rng) -> Iterator[Fields]:
    solved, traced = parts[0].solved, [asked for asked in parts if not isinstance(asked.kind, Formula)]
    asking = [_mcq(asked, rng) if isinstance(asked.kind, Choice) else (_typed(asked), {}) for asked in parts]
    follows, done = Follows(solved, parts) if traced else None, 0
    for place, (asked, (fields, letters)) in enumerate(zip(parts, asking, strict=True)):
        fields |= {"label": PART_LABELS[place], "marks": asked.ask.marks, "solution": asked.working(done)}
        if rule := rule_for(asked, parts[:place]):
            fields["rule"] = rule
        elif follows and asked in traced:
            fields["follows"] = follows.cases(asked, letters)
        yield fields
        done = max(done, solved.steps_through(asked.name))


def _typed(asked: Asked) -> Fields:
    kind, key, ends = asked.kind, _typed_key(asked), fair_range(asked)
    mistakes = [_known(asked, mistake, _slip_key(asked, mistake)) for mistake in asked.mistakes]
    require_short_keys(asked, key, [*ends.values(), *(mistake["key"] for mistake in mistakes)])
    return {
        "type": "formula" if isinstance(kind, Formula) else "nat",
        "prompt": _joined(asked.prompt, kind.typed_instruction(asked.key)),
        "key": key,
        "mistakes": mistakes,
        "solution": [*_whole_working(asked), *unrounded_note(asked)],
        **kind.stored(asked.key),
        **ends,
    }


def _slip_key(asked: Asked, mistake: Mistake) -> str:
    """Equal formulas get one spelling, so that their mistakes are listed together."""
    if not isinstance(asked.kind, Formula):
        return asked.kind.slip_key(mistake.value, asked.key)
    tree, points = read_written(mistake.value), asked.kind.points(asked.key)
    earlier = takewhile(lambda other: other is not mistake, asked.mistakes)
    equal = (other for other in earlier if are_equivalent(read_written(other.value), tree, points))
    return asked.kind.key(next(equal, mistake).value)


def _typed_key(asked: Asked) -> str:
    if asked.key is not None:
        return asked.kind.key(asked.key)
    if isinstance(asked.kind, Decimal) and asked.value in (math.inf, -math.inf):
        return str(asked.value)
    finding = f"the answer {spelled(asked.value)} is not a {asked.kind.name} value."
    raise fault(asked.solved.template, finding, "answer =")


def _mcq(asked: Asked, rng: Rng) -> tuple[Fields, dict[str, str]]:
    """And the letter of each value."""
    wrong = distractors(asked, [mistake.value for mistake in asked.mistakes], _OPTIONS - 1, rng)
    values = rng.shuffled([asked.key, *wrong])
    letters = dict(zip(values, LETTERS, strict=False))
    fields = {
        "type": "mcq",
        "answer": "choice",
        "prompt": _joined(asked.prompt, _options_note(asked, values)),
        "options": asked.kind.listed(values),
        "key": letters[asked.key],
        "mistakes": [_known(asked, m, letters[m.value]) for m in asked.mistakes if m.value in letters],
        "solution": _whole_working(asked),
    }
    return fields, letters


def _msq(solved: Solved, rng: Rng) -> Fields:
    lettered = dict(zip(LETTERS, claims.statements(solved, rng), strict=False))
    notes = {_options_note(s.asked, [s.value]) for s in lettered.values() if s.value is not None}
    notes |= {_ALLOWANCE for statement in lettered.values() if statement.drifts}
    steps = max(solved.steps_through(name) for name in (solved.sought, *(s.asked.name for s in lettered.values())))
    rulings = [f"**({letter}) is {str(s.true).lower()}.** {s.explanation}".strip() for letter, s in lettered.items()]
    return {
        "type": "msq",
        "answer": "choice",
        "prompt": _joined(MSQ_ASK, *sorted(notes, key=lambda note: (note == _ALLOWANCE, note))),
        "options": [statement.text for statement in lettered.values()],
        "key": ",".join(letter for letter, statement in lettered.items() if statement.true),
        "mistakes": [_known(s.asked, m, letter) for letter, s in lettered.items() for m in s.mistakes],
        "solution": [*solved.written(solved.steps[:steps]), *rulings],
        "rulings": len(rulings),
    }


def _options_note(asked: Asked, values: Sequence[Any]) -> str:
    """Rounding goes unmentioned where nothing was rounded and no value shows the last decimal."""
    unit = asked.kind.unit
    is_moot = unit and asked.value == asked.key and all(value % (10 * unit) == 0 for value in values)
    return "" if is_moot else asked.kind.options_instruction()


def _whole_working(asked: Asked) -> list[str]:
    """A quantity that no step gives stands on those for the template's own."""
    solved = asked.solved
    before = [] if solved.steps_through(asked.name) else solved.steps[: solved.steps_through(solved.own_sought)]
    return [*solved.written(before), *asked.working()]


def _known(asked: Asked, mistake: Mistake, key: str) -> dict[str, str]:
    return {"id": mistake.id, "message": asked.solved.fill(mistake.message), "key": key}


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))

"""What both platforms need: a slot's variants, and stems and feedback as HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from html import escape

from drills.answers.key import MOST_PLACES, Key
from drills.answers.kinds import KINDS
from drills.export.contents import Document
from drills.model.question import Part, Question
from drills.render.html import to_mathjax
from drills.support.numbers import trimmed

TYPING_NOTES = {
    "number": "Type a plain number, with no fraction, arithmetic or commas.",
    "numbers": "Type plain numbers, with no fraction, arithmetic or commas.",
    "text": "Type the sizes with x between them.",
    "msq": "Select all that apply.",
}


@dataclass(frozen=True)
class Group:
    """One slot, with its question in each variant by the variant's id."""

    name: str
    questions: dict[str, Question]

    @property
    def first(self) -> Question:
        return next(iter(self.questions.values()))


def groups(document: Document) -> Iterator[Group]:
    """Names carry no template id, since a platform may show them to students."""
    count = len(document.variants[0].questions)
    for index in range(count):
        name = f"Q{index + 1:0{len(str(count))}}"
        yield Group(name, {variant.id: variant.questions[index] for variant in document.variants})


def spellings(key: Key, text: str) -> list[str]:
    return KINDS[key.answer].spellings(text)


def is_textual(key: Key) -> bool:
    return bool(spellings(key, key.key))


def tolerance(key: Key) -> str:
    return trimmed(max(key.margins, default=Fraction()), MOST_PLACES)


def instructions_html(text: str) -> str:
    return "".join(to_mathjax.paragraph(to_mathjax.text(line)) for line in text.splitlines() if line.strip())


def stem_html(question: Question) -> str:
    """Of a question with one blank or one list of options."""
    (part,) = question.parts
    kind = part.type if part.options else "text" if is_textual(part) else "number"
    return to_mathjax(f"{question.stem} {TYPING_NOTES.get(kind, '')}")


def solution_html(question: Question, *, with_mistakes: bool = False) -> str:
    return "".join(_solution(question, part) + mistakes_html(part) * with_mistakes for part in question.parts)


def _solution(question: Question, part: Part) -> str:
    steps = "".join(f"<li>{to_mathjax(step)}</li>" for step in part.working)
    verdicts = "".join(map(to_mathjax, part.option_verdicts))
    name = f"Answer to ({part.label})" if part.label else "Answer"
    return f"<p><strong>{name}:</strong> {escape(question.stated_key(part))}</p><ol>{steps}</ol>{verdicts}"


def diagnoses(part: Part) -> dict[str, str]:
    """HTML for each wrong answer or letter that a named mistake explains."""
    keys = dict.fromkeys(mistake.key for mistake in part.mistakes)
    return {key: to_mathjax(" Or: ".join(m.message for m in part.mistakes if m.key == key)) for key in keys}


def mistakes_html(part: Part) -> str:
    return "".join(f"<p>If you answered {escape(key)}:</p>{text}" for key, text in diagnoses(part).items())


def has(document: Document, type: str) -> bool:
    """A question or a part of this type, or with this kind of answer."""
    questions = document.variants[0].questions
    return any(type in (question.type, part.type, part.answer) for question in questions for part in question.parts)


def lost_credit(document: Document, platform: str) -> Iterator[str]:
    if has(document, "multi"):
        yield f"{platform} cannot carry an error forward: each part is marked against its own key alone."
    if has(document, "array"):
        yield f"{platform} gives a share of the marks for each right entry of a vector or matrix, not all or nothing."

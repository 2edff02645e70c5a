"""What both platforms need: a slot's variants, and stems and feedback as HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from html import escape

from drills.answers import judgement
from drills.answers.key import MOST_PLACES, Key
from drills.answers.kinds import KINDS
from drills.export.contents import Document
from drills.export.lms.figures import Folder
from drills.model.question import Part, Question
from drills.render.html import to_mathjax
from drills.render.markup import continued
from drills.support.numbers import counted, trimmed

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
        yield Group(name, {variant.source: variant.questions[index] for variant in document.variants})


def spellings(key: Key, text: str) -> list[str]:
    return KINDS[key.answer].spellings(text)


def is_textual(key: Key) -> bool:
    return bool(spellings(key, key.key))


def tolerance(key: Key) -> str:
    return trimmed(max(key.margins, default=Fraction()), MOST_PLACES)


def instructions_html(document: Document) -> str:
    sheet = Document(document.paper).formula_sheet
    return to_mathjax(document.own_instructions) + to_mathjax(sheet and f"**Formula sheet**\n\n{sheet}")


def is_an_essay(question: Question) -> bool:
    """Neither platform can judge a formula, and comparing texts would mark most right answers wrong."""
    return any(part.is_free_text for part in question.parts)


def stem_html(question: Question, folder: Folder) -> str:
    """Of an essay, or a question with one blank or one list of options."""
    part = question.parts[0]
    kind = "essay" if is_an_essay(question) else part.type if part.options else "text" if is_textual(part) else "number"
    prompts = "".join(part_html(part) for part in question.parts if part.label)
    return to_mathjax(continued(question.stem, TYPING_NOTES.get(kind, ""))) + folder.html(question.figures) + prompts


def part_html(part: Part, note: str = "") -> str:
    prompt = f"**({part.label})** {part.prompt} {note} ({counted(part.marks, 'mark')})" if part.label else ""
    options = (f"({letter}) {text}" for letter, text in zip(part.letters, part.options, strict=True))
    return "".join(map(to_mathjax, [prompt, *options]))


def solution_html(question: Question, folder: Folder, *, with_mistakes: bool = False) -> str:
    parts = (_solution(question, part) + mistakes_html(part) * with_mistakes for part in question.parts)
    return "".join(parts) + folder.html(question.solution_figures, keyed=True)


def marking_html(question: Question) -> str:
    """For whoever marks an essay."""
    return "".join(_solution(question, part) for part in question.parts)


def _solution(question: Question, part: Part) -> str:
    if part.rubric:
        points = (to_mathjax(point.with_its_marks) for point in part.rubric)
        rubric = f'<p><strong>Rubric:</strong></p><ol type="A">{"".join(f"<li>{point}</li>" for point in points)}</ol>'
        return f"<p><strong>Model answer:</strong></p>{''.join(map(to_mathjax, part.solution))}{rubric}"
    steps = "".join(f"<li>{to_mathjax(step)}</li>" for step in part.working)
    verdicts = "".join(map(to_mathjax, part.option_verdicts))
    name = f"Answer to ({part.label})" if part.label else "Answer"
    return f"<p><strong>{name}:</strong> {escape(question.stated_key(part))}</p><ol>{steps}</ol>{verdicts}"


def diagnoses(part: Part) -> dict[str, str]:
    """HTML for each wrong answer or letter that a named mistake explains."""
    return {key: to_mathjax(message) for key, message in judgement.diagnoses(part.mistakes).items()}


def mistakes_html(part: Part) -> str:
    return "".join(f"<p>If you answered {escape(key)}:</p>{text}" for key, text in diagnoses(part).items())


def has(document: Document, type: str) -> bool:
    """A question or a part of this type, or with this kind of answer, that the platform marks."""
    questions = (question for question in document.variants[0].questions if not is_an_essay(question))
    return any(type in (question.type, part.type, part.answer) for question in questions for part in question.parts)


def lost_credit(document: Document, platform: str) -> Iterator[str]:
    if essays := [f"Q{n}" for n, question in enumerate(document.variants[0].questions, 1) if is_an_essay(question)]:
        yield f"{platform} cannot mark a formula or a written answer, so these are essays: {', '.join(essays)}."
    if has(document, "multi"):
        yield f"{platform} cannot carry an error forward: each part is marked against its own key alone."
    if has(document, "array"):
        yield f"{platform} gives a share of the marks for each right entry of a vector or matrix, not all or nothing."

"""What both platforms need: a slot's variants, feedback as HTML, and the spellings of a shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from drills.export.contents import Document
from drills.model.question import Question
from drills.render.html import to_mathjax

_PLAIN_NUMBER = "Type a plain number, with no fraction, arithmetic or commas."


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


def is_textual(question: Question) -> bool:
    return question.answer == "shape" and "x" in question.key


def shape_spellings(key: str) -> list[str]:
    sizes = key.split("x")
    plain = [separator.join(sizes) for separator in ("x", " x ", "×", " × ", "*", " * ", ",", ", ", " ")]
    return [
        *plain,
        *(f"{left}{comma.join(sizes)}{right}" for left, right in ("()", "[]") for comma in (",", ", ", "x")),
    ]


def instructions_html(text: str) -> str:
    return "".join(to_mathjax.paragraph(to_mathjax.text(line)) for line in text.splitlines() if line.strip())


def stem_html(question: Question) -> str:
    if question.type == "nat":
        form = "Type the sizes with x between them." if is_textual(question) else _PLAIN_NUMBER
    else:
        form = "Select all that apply." if question.type == "msq" else ""
    return to_mathjax(f"{question.stem} {form}")


def solution_html(question: Question) -> str:
    steps = "".join(f"<li>{to_mathjax(step)}</li>" for step in question.working)
    verdicts = "".join(map(to_mathjax, question.option_verdicts))
    return f"<p><strong>Answer:</strong> {escape(question.stated_key)}</p><ol>{steps}</ol>{verdicts}"


def diagnoses(question: Question) -> dict[str, str]:
    """HTML for each wrong answer or letter that a named mistake explains."""
    keys = dict.fromkeys(mistake.key for mistake in question.mistakes)
    return {key: to_mathjax(" Or: ".join(m.message for m in question.mistakes if m.key == key)) for key in keys}


def mistakes_html(question: Question) -> str:
    return "".join(f"<p>If you answered {escape(key)}:</p>{text}" for key, text in diagnoses(question).items())


def has(document: Document, type: str) -> bool:
    return any(question.type == type for question in document.variants[0].questions)

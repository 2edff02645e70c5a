"""A question as an examinee may see it. Nothing here depends on a key, a range, a solution or a mistake."""

from dataclasses import dataclass
from fractions import Fraction

from drills.answers.key import AnswerType, KindName
from drills.answers.kinds import KINDS
from drills.answers.spelling import UnreadableError
from drills.model.question import Part, Question
from drills.render.figures.figure import Figure
from drills.render.page import to_page
from drills.support.errors import RenderError


@dataclass(frozen=True)
class PosedPart:
    label: str
    prompt: str
    marks: Fraction
    type: AnswerType
    kind: KindName
    options: tuple[tuple[str, str], ...]  # each letter, and its text
    size: tuple[int, int]  # in rows and columns, which the prompt states
    variables: tuple[str, ...]
    log_base: str


@dataclass(frozen=True)
class Posed:
    stem: str
    figures: tuple[Figure, ...]
    parts: tuple[PosedPart, ...]


@dataclass(frozen=True)
class Reading:
    """How an answer is read while it is typed. Unlike a judgement, it never says that the answer is near the key."""

    shown: str = ""  # Markdown
    problem: str = ""


@dataclass(frozen=True)
class Response:
    """What stands in one answer box."""

    typed: str = ""
    flagged: bool = False
    stamp: int = 0  # grows with each change, so that one that was held up cannot undo a later one


def posed(question: Question) -> Posed:
    return Posed(question.stem, question.figures, tuple(map(_posed_part, question.parts)))


def reading(question: Question, part: Part, typed: str) -> Reading:
    kind = KINDS[part.answer]
    try:
        shown = "" if kind.is_blank(typed) else kind.read(part, typed, question.wording(part))
        to_page.inline(shown)
    except UnreadableError as problem:
        return Reading(problem=str(problem))
    except RenderError:  # it can be marked, though it nests too deeply to be set
        return Reading()
    return Reading(shown)


def _posed_part(part: Part) -> PosedPart:
    cells, options = KINDS[part.answer].cells(part), tuple(zip(part.letters, part.options, strict=True))
    size = len(cells), len(cells[0])
    return PosedPart(
        part.label, part.prompt, part.marks, part.type, part.answer, options, size, part.variables, part.log_base
    )

"""One place of a paper across the whole class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drills.answers.key import numbers_in
from drills.authoring.concepts.assembly import own_stem
from drills.model.question import Part, Question
from drills.papers.paper import Box, Paper
from drills.render.plain import to_plain

_MOST_LISTED = 8


@dataclass(frozen=True)
class InUse:
    """A concept statement, as Markdown."""

    fact: str
    true: bool
    text: str
    stem: str  # where it has no meaning without one


@dataclass(frozen=True)
class Survey:
    number: int
    typical: Question
    tasks: Counter[str]  # templates and forms
    distinct: int
    unchecked: int
    keys: dict[Box, str]
    givens: dict[str, str]
    statements: dict[InUse, list[str]]  # with the versions that have each


def survey(paper: Paper, index: int) -> Survey:
    questions = {version.id: version.questions[index] for version in paper.versions}
    typical = paper.typical(index)
    statements: dict[InUse, list[str]] = {}
    for version, question in questions.items():
        for statement in statements_of(question):
            statements.setdefault(statement, []).append(version)
    alike = [question for question in questions.values() if question.template == typical.template]
    columns = zip(*(question.parts for question in questions.values()), strict=True)
    return Survey(
        index + 1,
        typical,
        Counter(f"{question.template} ({question.form})".removesuffix(" ()") for question in questions.values()),
        len({question.identity for question in questions.values()}),
        sum(question.check == "none" for question in questions.values()),
        {Box(index + 1, parts[0].label): _keys(parts, bool(typical.givens)) for parts in columns},
        {name: _spread([q.givens[name] for q in alike if name in q.givens]) for name in typical.givens},
        dict(sorted(statements.items(), key=lambda pair: (pair[0].stem, pair[0].fact, not pair[0].true))),
    )


def statements_of(question: Question) -> Iterator[InUse]:
    texts = question.options or [question.stem]
    stem = own_stem(question)
    for id, text in zip(question.statements, texts, strict=False):
        fact, _, truth = id.partition("-")
        yield InUse(fact, truth == "true", text, stem)


def _keys(parts: Sequence[Part], is_computed: bool) -> str:
    """For a computed MCQ the right option, since its letter says little."""
    if parts[0].rubric:
        return "by the rubric"
    if parts[0].type == "mcq" and is_computed:
        return _spread([" ".join(to_plain(part.options[part.letters.index(part.key)]).split()) for part in parts])
    return _spread([part.key for part in parts])


def _spread(texts: Sequence[str]) -> str:
    """A few are listed, and many are given by their ends."""
    counts = Counter(texts)
    values = {text: numbers_in(text.replace("−", "-").replace(",", ", " if "[" in text else "")) for text in counts}
    if len(counts) == 1:
        return texts[0]
    if all(len(numbers) == 1 for numbers in values.values()) and len(counts) > 4:
        ordered = sorted(counts, key=values.__getitem__)
        return f"{ordered[0]} to {ordered[-1]}, {len(counts)} different"
    listed = [text + f" (×{times})" * (times > 1) for text, times in counts.most_common(_MOST_LISTED)]
    return "; ".join(listed) + f"; and {len(counts) - _MOST_LISTED} more" * (len(counts) > _MOST_LISTED)

"""Questions about a user's own network. What knows PyTorch is handed in, since the engine does not."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from drills.authoring.template import Template
from drills.papers.paper import Paper
from drills.support.errors import DrillsError, UsageError
from drills.support.rng import Rng
from drills.support.user_code import named_callable, running


class ModelQuestions(Protocol):
    @property
    def templates(self) -> Sequence[type[Template]]: ...
    @property
    def passed_over(self) -> Sequence[str]: ...

    def available(self, types: Sequence[str]) -> int:
        """How many questions of these types one paper can hold. Naming none means those of one answer."""
        ...


ModelReader = Callable[[object, tuple[int, ...]], ModelQuestions]


def read_model(name: str | None, shape: str | None, read: ModelReader) -> ModelQuestions | None:
    if (name is None) != (shape is None):
        raise UsageError("--model and --input go together, as in --model net.py:Net --input 3,32,32.")
    if name is None or shape is None:
        return None
    sizes = shape.strip("()[] ").lower().replace("x", ",").split(",")
    if not all(re.fullmatch(r" *[1-9]\d{0,10} *", size) for size in sizes):  # 1,024 is not two sizes
        raise UsageError(f"--input is one example's shape, such as 3,32,32, not {shape!r}.")
    file, build = named_callable(name)
    with running(file, "calling it with no arguments"):
        model = build()
    with running(file, f"running it on examples of shape {shape} (give no batch size)"):
        questions = read(model, tuple(map(int, sizes)))
    if not questions.templates:
        raise DrillsError(f"{name} has no layer that there is a formula for.")
    return questions


def require_its_model(paper: Paper, model: ModelQuestions | None) -> None:
    """A paper prints one architecture, which all its questions about a model must share."""
    ids = {template.id for template in model.templates} if model else set()
    printed = {question.preamble for question in paper.variants[0].questions if question.template in ids} - {""}
    if model and printed and model.templates[0].draw(Rng("preamble")).preamble().strip() not in printed:
        raise UsageError(
            "the paper is about another model or input. Give the --model and --input that it was made with."
        )

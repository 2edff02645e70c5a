"""From a model to its templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from math import prod

from drills import Template
from templates.models.base import ModelTemplate
from templates.models.layer_questions import ModelLayerMacs, ModelLayerParams, ModelShape
from templates.models.network import Network
from templates.models.whole_questions import MOST_LAYERS, ModelMacs, ModelParams, ModelTrainable

MOST_INPUT_VALUES = 10_000_000
_MOST_OF_A_KIND = 40  # among more, random draws could miss the last that a paper lacks

# Where two questions clash, the earlier kind is kept. A model has fewer of those.
_KINDS: dict[str, type[ModelTemplate]] = {
    "model-params": ModelParams,
    "model-macs": ModelMacs,
    "model-trainable": ModelTrainable,
    "model-shape": ModelShape,
    "model-layer-params": ModelLayerParams,
    "model-layer-macs": ModelLayerMacs,
}


@dataclass(frozen=True)
class ModelQuestions:
    templates: list[type[Template]]
    available: int  # one paper can hold them all
    passed_over: list[str]


def questions_about(model: object, shape: tuple[int, ...]) -> ModelQuestions:
    """`shape` is one example's."""
    from solvers.witness.tracing import trace

    if prod(shape) > MOST_INPUT_VALUES:
        raise ValueError(f"the input is beyond the limit of {MOST_INPUT_VALUES:,} values")
    network = Network(trace(model, shape))
    templates = [_about(network, id, kind) for id, kind in _KINDS.items()]
    questions = _compatible(templates)
    answers = frozenset(fact for question in questions for fact in question.hinges_on())
    for template in templates:
        template.offered = [question for question in questions if type(question) is template][:_MOST_OF_A_KIND]
        template.answers = answers
    too_long = [f"totals, since the model has over {MOST_LAYERS} layers"] * (len(network.weighted) > MOST_LAYERS)
    available = sum(len(template.offered) for template in templates)
    return ModelQuestions([each for each in templates if each.offered], available, network.passed_over() + too_long)


def _about(network: Network, id: str, kind: type[ModelTemplate]) -> type[ModelTemplate]:
    members = {"id": id, "network": network, "__doc__": kind.__doc__, "__module__": kind.__module__}
    return type(kind.__name__, (kind,), members)


def _compatible(templates: Sequence[type[ModelTemplate]]) -> list[ModelTemplate]:
    """Questions with two known mistakes each, taken from the templates in turn, of which none gives another away.

    Since any of them go together, no draw can leave a later slot without a question, or without one of equal work.
    """
    kept: list[ModelTemplate] = []
    printed: set[str] = set()
    asked: set[str] = set()
    for question in filter(None, chain(*zip_longest(*(template.candidates() for template in templates)))):
        reveals, hinges_on = set(question.reveals()), set(question.hinges_on())
        if asked.isdisjoint(reveals) and printed.isdisjoint(hinges_on) and len(question.mistakes()) >= 2:
            kept.append(question)
            printed |= reveals
            asked |= hinges_on
    return kept

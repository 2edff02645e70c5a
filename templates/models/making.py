"""From a model to its templates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from math import prod

from templates.models.base import ModelTemplate, fact
from templates.models.description import described
from templates.models.layer_problems import ModelAttentionParts, ModelConvParts, ModelGroupedParts, ModelLinearParts
from templates.models.layer_questions import ModelLayerMacs, ModelLayerParams, ModelShape
from templates.models.network import Network
from templates.models.totals import MOST_LAYERS, layers_to_add
from templates.models.variety import in_turns
from templates.models.whole_problems import ModelMacsParts, ModelParamsParts
from templates.models.whole_questions import ModelMacs, ModelParams, ModelTrainable

MOST_INPUT_VALUES = 10_000_000
_MOST_OF_A_KIND = 40  # among more, random draws could miss the last that a paper lacks

# Where two questions clash, the earlier kind is kept. A model has fewer of those.
_OF_ONE_ANSWER: dict[str, type[ModelTemplate]] = {
    "model-params": ModelParams,
    "model-macs": ModelMacs,
    "model-trainable": ModelTrainable,
    "model-shape": ModelShape,
    "model-layer-params": ModelLayerParams,
    "model-layer-macs": ModelLayerMacs,
}
_IN_PARTS: dict[str, type[ModelTemplate]] = {
    "model-params-parts": ModelParamsParts,
    "model-macs-parts": ModelMacsParts,
    "model-attention-parts": ModelAttentionParts,
    "model-conv-parts": ModelConvParts,
    "model-grouped-parts": ModelGroupedParts,
    "model-linear-parts": ModelLinearParts,
}


@dataclass(frozen=True)
class ModelQuestions:
    templates: list[type[ModelTemplate]]
    passed_over: list[str]

    def available(self, types: Sequence[str] = ()) -> int:
        """One paper can hold them all."""
        wants = {False: not types or bool({"nat", "mcq"} & set(types)), True: "multi" in types}
        count = len(_compatible(each.offered for each in self.templates if wants[each.id in _IN_PARTS]))
        # A problem's parts rule out questions of one answer, and draws do not find the best way to fit both.
        return (count + 1) // 2 if all(wants.values()) else count


def questions_about(model: object, shape: tuple[int, ...]) -> ModelQuestions:
    """`shape` is one example's."""
    from solvers.witness.tracing import trace

    if prod(shape) > MOST_INPUT_VALUES:
        raise ValueError(f"the input is beyond the limit of {MOST_INPUT_VALUES:,} values")
    network = Network(trace(model, shape))
    description = described(network)
    templates = [each for kinds in (_OF_ONE_ANSWER, _IN_PARTS) for each in _offering(network, description, kinds)]
    answers = frozenset(fact for template in templates for each in template.offered for fact in each.hinges_on())
    for template in templates:
        template.answers = answers
    return ModelQuestions(templates, network.passed_over() + _totals_passed_over(network))


def _totals_passed_over(network: Network) -> list[str]:
    if not network.is_whole:
        return ["totals, since the table is not the whole model"]
    if layers_to_add(network) > MOST_LAYERS:
        return [f"totals, since the table has over {MOST_LAYERS} layers to add up"]
    return ["totals of parameters, since some have no size"] * bool(network.trace.unbuilt)


def _offering(network: Network, description: str, kinds: dict[str, type[ModelTemplate]]) -> list[type[ModelTemplate]]:
    """Those of the kinds that have a question, with two known mistakes and an answer that the table does not show."""
    templates = [_about(network, description, id, kind) for id, kind in kinds.items()]
    shown = set(map(fact, network.shapes_shown))
    questions = _compatible(
        in_turns(
            (each for each in template.candidates() if shown.isdisjoint(each.hinges_on()) and each.mistakes()[1:]),
            lambda question: question.kind,
        )
        for template in templates
    )
    for template in templates:
        template.offered = [question for question in questions if type(question) is template][:_MOST_OF_A_KIND]
    return [template for template in templates if template.offered]


def _about(network: Network, description: str, id: str, kind: type[ModelTemplate]) -> type[ModelTemplate]:
    members = {"id": id, "network": network, "description": description}
    template: type[ModelTemplate] = type(
        kind.__name__, (kind,), members | {"__doc__": kind.__doc__, "__module__": kind.__module__}
    )
    template.fit()
    return template


def _compatible(kinds: Iterable[Sequence[ModelTemplate]]) -> list[ModelTemplate]:
    """Questions taken from the kinds in turn, of which none gives another away.

    Since any of them go together, no draw can leave a later slot without a question, or without one of equal work.
    """
    kept: list[ModelTemplate] = []
    printed: set[str] = set()
    asked: set[str] = set()
    for question in filter(None, chain(*zip_longest(*kinds))):
        reveals, hinges_on = set(question.reveals()), set(question.hinges_on())
        if asked.isdisjoint(reveals) and printed.isdisjoint(hinges_on):
            kept.append(question)
            printed |= reveals
            asked |= hinges_on
    return kept

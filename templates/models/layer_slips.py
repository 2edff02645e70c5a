"""How students get one step's shape, parameters and multiply-accumulates wrong. Each gives its wrong answer alone."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

from drills import Mistake
from solvers.architecture import Layer
from solvers.exact import traced
from solvers.exact.layers import SideRule, side_after
from solvers.traces import Sizes, is_bias
from templates.cnn.side_rules import SIDE_MISTAKES
from templates.models.network import SEQUENCE, Network

FLOPS = "You counted each multiplication and its addition apart."
ONCE = "You used each weight once, not once at every position."
NO_PAIRS = "You left out attention's scores and weighted sums."


def _all_windows(n: int, k: int, window: Layer) -> int:
    return traced.side_rounded_up(n, window) if isinstance(window, traced.RoundingUp) else side_after(n, k, window)


def _outside_ceiling_mode(rule: SideRule) -> SideRule:
    return lambda n, k, window: (traced.side if isinstance(window, traced.RoundingUp) else rule)(n, k, window)


def _side_rules() -> dict[str, tuple[str, SideRule]]:
    """The usual wrong rules round down, so most of them would add a second slip in ceiling mode."""
    rules = {id: (message, _outside_ceiling_mode(rule)) for id, (message, rule) in SIDE_MISTAKES.items()}
    return rules | {
        "no-padding": (rules["no-padding"][0], lambda n, k, window: traced.side(n, k, replace(window, padding=0))),
        "no-pooling": SIDE_MISTAKES["no-pooling"],
        "stride-only": SIDE_MISTAKES["stride-only"],
        "rounded-down": ("You rounded down in ceiling mode.", side_after),
        "empty-window": ("In ceiling mode you kept a last window that starts beyond the input.", _all_windows),
    }


def wrong_shapes(network: Network, last: int) -> Iterator[tuple[str, str, list[Sizes]]]:
    """A slip's id and message, and the shapes that it leads to as far as this step."""
    steps = network.steps[: last + 1]
    found = [(id, message, traced.shapes(steps, rule)) for id, (message, rule) in _side_rules().items()]
    bare = [replace(step, settings={"count": 0}) if step.kind == "prefix" else step for step in steps]
    for id, message, shapes in [*found, ("no-learnt-token", "You left out the learnt tokens.", traced.shapes(bare))]:
        is_wrong = shapes != network.shapes[: last + 1]
        if is_wrong and all(size >= 1 and size % 1 == 0 for sizes in shapes for size in sizes):
            yield id, message, shapes


def of_shape(network: Network, number: int) -> Iterator[Mistake]:
    shape, before = network.shapes[number], network.before(number)
    yield from (Mistake(id, message, shapes[-1]) for id, message, shapes in wrong_shapes(network, number))
    if len(shape) == 1:
        yield Mistake("one-channel", "You left out the channels.", (prod(before[1:]),))
        return
    yield Mistake("axis-order", "You gave the axes in another order.", (*shape[1:], shape[0]))
    if len(before) == len(shape):
        yield Mistake("one-step-short", "You gave the shape of this step's input.", before)
    if network.axes(number) == SEQUENCE:
        yield Mistake("one-position", "You gave one position's features, not the whole sequence's.", (1, shape[-1]))


def of_parameters(network: Network, number: int) -> Iterator[Mistake]:
    step, sizes = network.steps[number], network.sizes(number)
    total, biases = sum(sizes.values()), sum(size for name, size in sizes.items() if is_bias(name))
    if biases:
        yield Mistake("no-biases", f"You left out the {'shifts' if step.kind == 'norm' else 'biases'}.", total - biases)
    elif step.kind in ("conv", "tconv", "linear", "attention"):
        added = 4 * network.before(number)[-1] if step.kind == "attention" else step.settings["width"]
        yield Mistake("added-biases", "You counted biases, but there are none.", total + added)
    yield Mistake("no-gains", "You left out weight norm's gains.", total - sizes.get("gain", 0))
    if step.kind in ("conv", "tconv"):
        yield from _of_filters(network, number, total - sizes["weight"])
    elif step.kind == "recurrent":
        recurrence = sum(size for name, size in sizes.items() if name.startswith("weight_hh"))
        yield Mistake("one-bias", "You counted one bias vector for each gate, not two.", total - biases // 2)
        yield Mistake("one-gate", "You counted a single gate.", total // traced.GATES[step.settings["cell"]])
        yield Mistake("no-recurrence", "You left out the hidden-to-hidden weights.", total - recurrence)
    elif step.kind == "attention":
        output = sum(size for name, size in sizes.items() if name.startswith("out_proj"))
        every_head = (total - output) * step.settings["heads"] + output
        yield Mistake("no-output-projection", "You left out the output projection.", total - output)
        yield Mistake("whole-width-heads", "You gave every head the whole width.", every_head)
    else:
        yield from _of_plain_layers(network, number, total)


def _of_filters(network: Network, number: int, rest: int) -> Iterator[Mistake]:
    settings, weights = network.steps[number].settings, network.sizes(number)["weight"]
    area = prod(settings["kernel"])
    yield Mistake("one-channel", "You forgot that a filter spans its input channels.", area * settings["width"] + rest)
    yield Mistake("no-groups", "You ignored the groups.", weights * settings["groups"] + rest)
    yield Mistake("no-kernel", "You left out the kernel's size.", weights // area + rest)


def _of_plain_layers(network: Network, number: int, total: int) -> Iterator[Mistake]:
    step, sizes, before = network.steps[number], network.sizes(number), network.before(number)
    if step.kind == "linear":
        yield Mistake("input-biases", "You counted a bias for each input.", total - sizes.get("bias", 0) + before[-1])
        yield Mistake("every-position", "You gave every position its own parameters.", total * prod(before[:-1]))
    elif step.kind == "norm":
        yield Mistake("every-position", "You gave every position its own parameters.", len(sizes) * prod(before))
        if step.settings["style"] == "batch":
            yield Mistake("running-statistics", "You counted running statistics as parameters.", 2 * total)
    elif step.kind == "embedding":
        yield Mistake("output-size", "You counted the output's values, not the table's.", prod(network.shapes[number]))
        yield Mistake("added-biases", "You counted biases, but there are none.", total + step.settings["width"])


def of_products(network: Network, number: int) -> Iterator[Mistake]:
    step, total = network.steps[number], network.products[number]
    before, after = network.before(number), network.shapes[number]
    yield Mistake("flops", FLOPS, 2 * total)
    if step.kind in ("attention", "dot_product"):
        yield from _of_pairs(network, number)
    elif step.kind == "matmul":
        yield Mistake("entries", "You counted the result's entries, but each is a sum of products.", prod(after))
    else:
        weights, other = network.sizes(number)["weight"], after if step.kind == "tconv" else before
        yield Mistake("once", ONCE, weights)
        yield Mistake("biases", "You counted the biases.", total + prod(after) * ("bias" in network.sizes(number)))
        if step.kind != "linear":
            message = "You counted positions on the wrong side of the layer."
            yield Mistake("other-positions", message, weights * prod(other[1:]))


def _of_pairs(network: Network, number: int) -> Iterator[Mistake]:
    settings, total = network.steps[number].settings, network.products[number]
    scores, sums = (prod(network.product_factors(number)[name]) for name in ("scores", "sums"))
    yield Mistake("scores-only", "You left out the weighted sums of the values.", total - sums)
    if network.steps[number].kind == "attention":
        every_head = total + (scores + sums) * (settings["heads"] - 1)
        yield Mistake("no-pairs", NO_PAIRS, total - scores - sums)
        yield Mistake("whole-width-scores", "In the scores and sums you gave every head the whole width.", every_head)
        return
    shared = total // settings["heads"] * settings["key_heads"]
    yield Mistake("one-head", "You counted a single head.", total // settings["heads"])
    yield Mistake("key-heads", "You counted the heads of keys, but every head of queries does its own work.", shared)

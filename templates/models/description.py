"""The text that every question about a model shares: its table, and the conventions that the keys depend on."""

from solvers.exact import traced
from solvers.exact.folding import Fold
from solvers.exact.layers import drops_a_position, margin
from templates.models.network import SEQUENCE, Network
from templates.models.rows import operation, repetition, safe, times

_LONGEST_NAME = 32  # a longer one would squeeze the other columns, and no key needs it


def described(network: Network) -> str:
    columns = _columns(network)
    cells = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
    notes = (_layout, _windows, _layers, _attention, _counting)
    paragraphs = (" ".join(note for note, applies in each(network).items() if applies) for each in notes)
    return "\n\n".join(
        [
            f"The table gives {'the' if network.is_whole else 'the first'} steps of a PyTorch network. "
            f"Its input has shape {times(network.shapes[0])}. Every shape and count is for one example.",
            "\n".join(f"| {' | '.join(row)} |" for row in cells),
            "\n".join(f"- {paragraph}" for paragraph in paragraphs if paragraph),
        ]
    )


def _columns(network: Network) -> dict[str, list[str]]:
    rows = (_cells(network, row) for row in network.rows)
    columns = zip(("Step", "Name", "Reads", "Operation"), *rows, strict=True)
    return {heading: cells for heading, *cells in columns if any(cells)}


def _cells(network: Network, row: int | Fold) -> tuple[str, str, str, str]:
    if isinstance(row, Fold):
        return f"{row.repeats[0]}–{row.repeats[-1]}", "", "", repetition(row, row.entry(network.steps))
    step = network.steps[row]
    is_named = step.name.strip("0123456789.") and step.kind != "stated" and len(step.name) <= _LONGEST_NAME
    return str(row), f"`{safe(step.name)}`" if is_named else "", _reads(network, row), _operation(network, row)


def _operation(network: Network, number: int) -> str:
    """Some steps are best named by what they read, or by what reads them."""
    step = network.steps[number]
    if step.kind == "stated" and step.settings["plain"] and len(roles := _roles(network, number)) == 1:
        return f"the {roles.pop()} for attention, giving shape {times(network.shapes[number])}"
    picks = step.kind == "reduced" and step.settings["kept"] and not step.settings["mean"]
    if picks and network.axes(step.sources[0]) == SEQUENCE:
        return f"the features of one {'token' if network.numbers('prefix') else 'position'}, picked from the sequence"
    return operation(step)


def _roles(network: Network, number: int) -> set[str]:
    """In attention that is one step, or is written as two matrix products."""
    steps = network.steps
    triples = [steps[n].sources for n in network.numbers("dot_product")]
    for scores, values in (steps[n].sources for n in network.numbers("matmul")):
        triples += [(*steps[scores].sources, values)] * (steps[scores].kind == "matmul")
    named = (zip(("queries", "keys", "values"), triple, strict=False) for triple in triples)
    return {role for pairs in named for role, source in pairs if source == number}


def _reads(network: Network, number: int) -> str:
    step = network.steps[number]
    attends_to_one = step.kind in ("attention", "dot_product") and len(set(step.sources)) == 1
    sources = step.sources[:1] if attends_to_one else step.sources
    return "" if sources == (number - 1,) else ", ".join(str(source or "input") for source in sources)


def _layout(network: Network) -> dict[str, object]:
    branches = any(_reads(network, number) for number in network.printed)
    return {
        f"A step reads the one before it{', unless others are listed under Reads' * branches}.": True,
        "Activations and the like, which keep the shape and have no parameters, are not listed.": True,
    }


def _windows(network: Network) -> dict[str, object]:
    sliding = network.numbers("conv", "pool")
    axes = [a for n in sliding for a in zip(network.before(n)[1:], traced.windows(network.steps[n]), strict=True)]
    rounds_up = any(isinstance(window, traced.RoundingUp) for _, window in axes)
    drops = any(drops_a_position(n, window) for n, window in axes if not isinstance(window, traced.RoundingUp))
    return {
        "Channels are the first axis.": network.numbers("conv", "tconv", "pool", "adaptive", "upsample", "tokens"),
        "The stride is 1 and the padding 0 unless a row gives them.": sliding or network.numbers("tconv"),
        "Padding is added on each side.": any(margin(window) for _, window in axes),
        "Positions where a window does not fit wholly are dropped.": drops and not rounds_up,
        "Positions where a window does not fit wholly are dropped, except in ceiling mode. There a last window that "
        "overhangs is kept, provided that it starts inside the input or the padding before it.": rounds_up,
        "Transposed convolutions work as in PyTorch.": network.numbers("tconv"),
    }


def _layers(network: Network) -> dict[str, object]:
    norms = [network.steps[number].settings for number in network.numbers("norm")]
    styles = {over: sorted({s["style"] for s in norms if ("axes" in s) == over}) for over in (False, True)}
    channels, entries = (" or ".join(styles[over]) for over in (False, True))
    wrappers = {step.settings.get("wrapper") for step in network.steps}
    return {
        "A linear layer acts on the last axis.": any(len(network.before(n)) > 1 for n in network.numbers("linear")),
        "Convolutions and linear layers have biases unless their rows say otherwise.": (
            network.numbers("conv", "tconv", "linear")
        ),
        f"Unless its row says otherwise, {channels} normalisation learns a scale and a shift for each channel "
        "(the first axis).": channels,
        f"Unless its row says otherwise, {entries} normalisation learns a scale and a shift for each entry of the "
        f"last axis{', or of the last axes that the row names' * any(s.get('axes', 1) > 1 for s in norms)}.": entries,
        "A recurrent step gives its top layer's state at every position. Unless its row says otherwise, it has two "
        "bias vectors for each gate.": network.numbers("recurrent"),
        "Spectral norm adds no parameters.": "spectral" in wrappers,
        "A weight that is kept orthogonal is stored in full, and all its entries count.": "orthogonal" in wrappers,
        "Weight norm keeps the weights, and adds a learnt gain for each output channel or output unless its row says "
        "otherwise.": "weight" in wrappers,
    }


def _attention(network: Network) -> dict[str, object]:
    both, bare = network.numbers("attention", "dot_product"), network.numbers("dot_product")
    return {
        "A sequence's positions lie along its last axis but one.": both or network.numbers("prefix"),
        "Attention takes a query, a key and a value from each position of what it reads.": both,
        "Where it reads three steps, they give the queries, the keys and the values, in that order.": any(
            len(set(network.steps[number].sources)) > 1 for number in both
        ),
        "Multi-head attention projects each of the three to the queries' width, shares that width among the heads, "
        "and projects the joined heads to that width again. Its four projections have biases unless its row says "
        "otherwise.": network.numbers("attention"),
        "Dot-product attention has no parameters, and joins its heads' outputs at each position.": bare,
        "Heads that are not joined give heads × positions × size.": any(
            not network.steps[number].settings["joined"] for number in bare
        ),
    }


def _counting(network: Network) -> dict[str, object]:
    norms = {network.steps[number].settings["style"] for number in network.numbers("norm")}
    return {
        "Count a shared parameter once.": any(tensor.repeated for tensor in network.tensors),
        "Running statistics are not parameters.": norms & {"batch", "instance"},
        "Count one multiply-accumulate for each product of a weight with an input value, and none for a bias"
        f"{' or for any normalisation' * bool(norms or any('wrapper' in s.settings for s in network.steps))}.": (
            network.numbers("conv", "tconv", "linear", "attention")
        ),
        "Products with padding count.": any(any(network.steps[n].settings["padding"]) for n in network.numbers("conv")),
        "In a transposed convolution every input value meets its whole kernel, before any cropping.": (
            network.numbers("tconv")
        ),
        "In attention, count one for each product in the scores and in the weighted sums of the values, with every "
        "query meeting every key, masked or not. Scaling and softmax count for nothing.": (
            network.numbers("attention", "dot_product")
        ),
        "In a matrix product, count one for each product of two entries, masked or not.": network.numbers("matmul"),
    }

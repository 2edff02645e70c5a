"""Today's networks: what their tables say, and whether that is true."""

from functools import cache
from itertools import product

import pytest
import torch
import torchinfo
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils import parametrize, prune
from torch.utils.flop_counter import FlopCounterMode

from drills.authoring.solved import Solved
from templates.models.making import questions_about
from tests.fixtures import nets, table_reader

INPUTS = nets.INPUTS | nets.MODERN_INPUTS
OF_TOKENS = ("Language", "GPT", "gpt_by_hand", "Translator")


@cache
def built(name):
    model = getattr(nets, name)()
    return model, questions_about(model, INPUTS[name])


def answer(found, id):
    return next(template for template in found.templates if template.id == id)().solve().answer


def batch(name):
    """Of one example."""
    return torch.ones(1, *INPUTS[name], dtype=torch.long if name in OF_TOKENS else torch.float32)


def checked(model, shape, found=None):
    """Its questions, once its printed table has been worked and has given all that was measured."""
    found = found or questions_about(model, shape)
    trace, worked = found.templates[0].network.trace, table_reader.read(found.templates[0].description)
    measured = [(step.shape, sum(step.parameters.values()), step.products) for step in trace.measured]
    assert [(step.shape, sum(step.tensors.values()), step.products) for step in worked] == measured
    stated = trace.other_trainable + trace.other_frozen
    assert sum(step.owned for step in worked) + stated == sum(p.numel() for p in model.parameters())
    for question in (question for template in found.templates for question in template.offered):
        Solved(question).verify()
    return found


def table(model, shape):
    return checked(model, shape).templates[0].description


@pytest.mark.parametrize("name", INPUTS)
def test_the_printed_table_gives_every_key(name):
    checked(built(name)[0], INPUTS[name], built(name)[1])


@pytest.mark.parametrize("name", nets.MODERN_INPUTS)
def test_nothing_is_passed_over_and_the_table_is_short(name):
    found = built(name)[1]
    assert found.passed_over == []
    assert len(found.templates[0].network.rows) <= 75
    assert len({question.preamble() for template in found.templates for question in template.offered}) == 1


@pytest.mark.parametrize("name", nets.MODERN_INPUTS)
def test_totals_match_the_flop_counter(name):
    model, found = built(name)
    parametrised = name == "critic"  # whose weights take products to make
    with sdpa_kernel(SDPBackend.MATH), parametrize.cached():  # the counter does not see into a fused kernel
        model(batch(name))
        with FlopCounterMode(display=False) as counter:
            model(batch(name))
    counts = counter.get_flop_counts()["Global"]
    flops = sum(count for op, count in counts.items() if not parametrised or op is not torch.ops.aten.mv)
    assert 2 * answer(found, "model-macs") == flops


@pytest.mark.parametrize("name", nets.MODERN_INPUTS)
def test_totals_match_torchinfo(name):
    model, found = built(name)
    summary = torchinfo.summary(model, input_data=batch(name), verbose=0)
    tied = model.head.weight.numel() if name in ("GPT", "gpt_by_hand") else 0  # which torchinfo counts twice
    assert answer(found, "model-params") == summary.total_params - tied
    if name in ("vgg19", "resnet18", "resnet50", "resnet152"):  # it counts biases, and leaves out attention
        layers = [layer for layer in summary.summary_list if isinstance(layer.module, nn.Conv2d | nn.Linear)]
        biases = sum(torch.Size(layer.output_size).numel() for layer in layers if layer.module.bias is not None)
        assert answer(found, "model-macs") == sum(layer.macs for layer in layers) - biases


def test_resnet_18_s_known_figures():
    found = questions_about(nets.resnet18(64, 1000), (3, 32, 32))
    assert answer(found, "model-params") == 11_689_512


@pytest.mark.parametrize(
    ("name", "folds"),
    [
        ("resnet152", [(7, 1), (7, 6), (7, 34), (7, 1)]),  # a stage's first block has a projection
        ("vgg19", [(1, 3)]),  # and here it has fewer channels to read
        ("ViT", [(7, 11)]),
        ("GPT", [(9, 11)]),
        ("Translator", [(7, 2), (10, 3)]),
    ],
)
def test_repeats_are_folded(name, folds):
    assert [(len(fold.block), fold.times) for fold in built(name)[1].templates[0].network.folds] == folds


def block():
    return nn.Sequential(nn.Linear(4, 6), nn.Linear(6, 5), nn.Linear(5, 4))


def test_a_block_that_runs_again_is_counted_once():
    assert "steps 1 to 3 again, 4 more times**, with the same parameters" in table(nn.Sequential(*[block()] * 5), (4,))


def test_a_block_is_no_repeat_if_it_differs_in_what_is_frozen_or_shared():
    model = nn.Sequential(*(block() for _ in range(6)))
    model[:2].requires_grad_(False)
    model[5][1].weight = model[2][1].weight
    folds = checked(model, (4,)).templates[0].network.folds
    assert [(fold.block, fold.times) for fold in folds[:2]] == [(range(1, 4), 1), (range(7, 10), 2)]


def test_no_row_points_into_the_repeats():
    def skipping(x, early, late):
        return late(middle := early(x)) + middle

    early, late = (nn.Sequential(*(block() for _ in range(3))) for _ in range(2))
    assert "| 18, 9 |" in table(nets.Reader(skipping, early=early, late=late), (4,))


def test_a_list_that_grows_after_it_is_joined():
    def dense(x, **layers):
        features = [x]
        for layer in layers.values():
            features.append(layer(torch.cat(features, 1)))
        return features[-1]

    assert checked(nets.Reader(dense, **{str(n): nn.Linear(2 * n, 2) for n in (1, 2, 3)}), (2,)).passed_over == []


def test_ceiling_mode_is_pytorch_s():
    windows = product((nn.MaxPool1d, nn.AvgPool1d), (2, 3), (1, 2, 3), (0, 1))
    pools = {str(n): pool(*window, ceil_mode=True) for n, (pool, *window) in enumerate(windows)}
    pools["dilated"] = nn.MaxPool1d(2, 3, 1, dilation=2, ceil_mode=True)
    model = nets.Reader(lambda x, **pools: torch.cat([pool(x) for pool in pools.values()], 2), **pools)
    assert all(table(model, (2, n)).count(", ceiling mode") == len(pools) for n in (5, 6, 7))


def test_a_window_that_would_start_in_the_padding_is_a_named_mistake():
    shape = next(t for t in built("critic")[1].templates if t.id == "model-shape")(step=5)
    assert (shape.solve().answer, {m.id: m.value for m in shape.mistakes()}["empty-window"]) == ((7, 3, 3), (7, 4, 4))


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_every_lazy_layer(axes):
    arguments = {"Conv": (3, 2), "BatchNorm": (), "ConvTranspose": (2, 2), "InstanceNorm": ()}
    layers = [getattr(nn, f"Lazy{name}{axes}d")(*values) for name, values in arguments.items()]
    assert checked(nn.Sequential(*layers, nn.LazyLinear(3)), (2, *[4] * axes)).passed_over == []


def test_a_lazy_layer_that_never_runs_leaves_no_total_of_parameters():
    model = nets.Reader(lambda x, used, idle: used(x), used=block(), idle=nn.LazyLinear(3))
    found = questions_about(model, (4,))
    assert not {"model-params", "model-trainable", "model-params-parts"} & {each.id for each in found.templates}
    assert "the lazy parameter layers.idle.weight, which never got a size" in found.passed_over


def test_the_fast_path_hides_no_layer_and_is_left_as_it_was():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 12, batch_first=True), 2)
    model = nets.Reader(lambda x, e, t: t(e(x), src_key_padding_mask=x == 0), e=nn.Embedding(9, 8), t=encoder)
    assert "steps 2 to 8 again, once" in table(model, (5,))
    assert torch.backends.mha.get_fastpath_enabled()


def test_attention_across_a_batch_s_examples_is_refused():
    def mixing(x, patches, attend):
        return attend(patches(x).flatten(2).mT)

    model = nets.Reader(mixing, patches=nn.Conv2d(3, 8, 2, 2), attend=nn.TransformerEncoderLayer(8, 2, 12))
    with pytest.raises(ValueError, match="batch_first"):
        questions_about(model, (3, 8, 8))


class Bare(nn.Module):
    """Parameters outside any layer, which `read` is given by name."""

    def __init__(self, read, **sizes):
        super().__init__()
        self.read, self.first = read, nn.Linear(6, 8)
        self.own = nn.ParameterDict({name: torch.ones(size) for name, size in sizes.items()})

    def forward(self, x):
        return self.read(self.first(x), **self.own)


def rotated(x):
    heads = x.unflatten(2, (2, 4)).transpose(1, 2)
    first, second = heads.chunk(2, dim=-1)
    return heads * 0.6 + torch.cat([-second, first], dim=-1) * 0.8


@pytest.mark.parametrize(
    ("read", "sizes", "said"),
    [
        (lambda x, p: x + p[:, :5], {"p": (1, 9, 8)}, "at each position, from a table of 9 vectors"),
        (lambda x, p: p * (x * x.pow(2).mean(-1, True).rsqrt()), {"p": 8}, "2 | `own.p` | times a learnt vector"),
        (lambda x, p: x * p[:, None], {"p": 5}, "for each entry of the first axis"),
        (lambda x, p: torch.cat([x, p.repeat(len(x), 1, 1)], 1), {"p": (3, 8)}, "gains 3 learnt tokens"),
        (lambda x, p: functional.layer_norm(x, (8,), p), {"p": 8}, "layer normalisation, no shift"),
        (lambda x, p: x @ p.T, {"p": (3, 8)}, "linear layer to 3 outputs, no biases"),
        (lambda x, p, b: functional.linear(x, p, b), {"p": (3, 8), "b": 3}, "linear layer to 3 outputs |"),
        (lambda x: functional.scaled_dot_product_attention(x, x, x), {}, "1 head of size 8"),
        (lambda x: functional.scaled_dot_product_attention(*[rotated(x)] * 3), {}, "2 |  | dot-product attention"),
        (lambda x: functional.scaled_dot_product_attention(x[:, :2], x, x[..., :3]), {}, "values of size 3"),
    ],
)
def test_what_is_written_by_hand_is_described(read, sizes, said):
    found = checked(Bare(read, **sizes), (5, 6))
    assert said in found.templates[0].description
    assert found.passed_over == []


@pytest.mark.parametrize(
    ("read", "sizes"),
    [
        (lambda x, p: functional.linear(x, p[:3]), {"p": (7, 8)}),
        (lambda x, p: functional.linear(x, p.tril()), {"p": (8, 8)}),
        (lambda x, p: x + p.exp(), {"p": 8}),
        (lambda x, p: torch.cat([x, p.expand(len(x), 3, 8)], 1), {"p": 8}),
        (lambda x, p: p @ x, {"p": (5, 5)}),
    ],
)
def test_a_parameter_that_no_row_would_be_true_of_is_passed_over(read, sizes):
    assert "the parameter own.p, whose size is stated" in checked(Bare(read, **sizes), (5, 6)).passed_over


def test_attention_that_has_no_formula_is_named_and_left_out_of_the_total():
    def by_windows(x, a, b):
        windows = a(x).reshape(-1, 2, 8)
        return b(functional.scaled_dot_product_attention(windows, windows, windows).reshape(-1, 6, 8))

    found = checked(nets.Reader(by_windows, a=nn.Linear(3, 8), b=nn.Linear(8, 2)), (6, 3))
    assert found.passed_over == ["step 2 (several operations), whose output shape is stated"]
    assert "Leave out step 2." in Solved(next(t for t in found.templates if t.id == "model-macs")()).setup


@pytest.mark.parametrize(
    "change",
    [
        lambda layer: prune.l1_unstructured(layer, "weight", 0.5),
        lambda layer: parametrize.register_parametrization(layer, "weight", nn.Linear(6, 6)),
        lambda layer: nn.utils.parametrizations.weight_norm(layer, dim=1),
        lambda layer: nn.utils.parametrizations.spectral_norm(nn.utils.parametrizations.weight_norm(layer)),
    ],
)
def test_an_unusual_parametrisation_is_passed_over(change):
    model = block()
    change(model[1])
    assert "step 2 (1), whose output shape is stated" in checked(model, (4,)).passed_over


def test_a_name_is_whole_or_absent():
    name = "a_layer_whose_name_goes_on_for_longer_than_any_column_of_a_table_could_hold"
    model = nets.Reader(lambda x, **layers: layers[name](x), **{name: block(), f"{name}_too": nn.Linear(2, 2)})
    found = checked(model, (4,))
    assert f"the parameter layers.{name}_too.weight, whose size is stated" in found.passed_over
    assert "a_layer" not in found.templates[0].description


def test_of_a_model_too_long_to_print_only_the_start_is_asked():
    found = questions_about(nn.Sequential(*(nn.Linear(2 + n, 3 + n) for n in range(140))), (2,))
    assert found.passed_over == [
        "the steps after 130, since the table is full",
        "totals, since the table is not the whole model",
    ]
    assert "the first steps" in found.templates[0].description
    assert all(question.step <= 130 for template in found.templates for question in template.offered)

"""What must hold of every draw, for a question to be true to its method and to test what it asks."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import combinations, islice

import pytest

from drills.authoring.asked import Asked
from drills.authoring.assignments import read_assignments
from drills.authoring.declaration import forms_of
from drills.authoring.givens import UnsuitableError
from drills.authoring.solved import Solved
from drills.support.rng import Rng
from tests.support import CATALOGUE, solve, value


def vetted(id, count=40):
    """Of each form."""
    skill = CATALOGUE.skill(id)

    def draws(form):
        rng = Rng("sound draws", id, form.id)
        for _ in range(50 * count):
            with suppress(UnsuitableError):
                template = skill.draw(rng, form, {})
                template.vet()
                template.solve()
                yield template

    found = [template for form in forms_of(skill.template) for template in islice(draws(form), count)]
    assert len(found) == count * len(forms_of(skill.template))
    return found


def solved(line):
    id, *givens = line.split()
    return Solved(CATALOGUE.template(id)(**read_assignments(givens)))


@cache
def reachable(count, rounds):
    """AdaBoost's weights, in order of size, after at most so many rounds."""
    if not rounds:
        return {(Fraction(1, count),) * count}
    found = set(reachable(count, rounds - 1))
    for old in reachable(count, rounds - 1):
        for missed in (places for size in (1, 2, 3) for places in combinations(range(count), size)):
            if (error := sum(old[place] for place in missed)) < Fraction(1, 2):
                raised = [weight * (1 - error) / error if at in missed else weight for at, weight in enumerate(old)]
                found.add(tuple(sorted(weight / (2 * (1 - error)) for weight in raised)))
    return found


def off_the_signs(t, q):
    return t.optimiser != "adam" or abs(q.answer - t.w + t.rate * sum(g / abs(g) for g in t.gradients)) >= 0.01


def needs_the_hidden_layers(t, q):
    added = [score - bias for score, bias in zip(q.scores, t.layers[-1].biases, strict=True)]
    return (max(added) - min(added) if added[1:] else abs(added[0])) > 0.19


PROPERTIES = {
    "adaboost-round": lambda t, q: tuple(sorted(t.old)) in reachable(len(t.y), 3),
    "sarsa": lambda t, q: t.q and 0 != q.following < max(t.q_next),
    "q-learning": lambda t, q: t.q and q.following != 0,
    "expected-sarsa": lambda t, q: t.q and q.following,
    "coupling-logdet": lambda t, q: min(t.first.scales(q.nets) + t.second.scales(q.nets2)) > 0,
    "coupling-forward": lambda t, q: min(t.only.scales(q.nets)) > 0,
    "coupling-inverse": lambda t, q: min(t.only.scales(q.nets)) > 0,
    "mlp-forward": needs_the_hidden_layers,
    "generator-gradient": lambda t, q: abs(q.answer) != abs(q.by_logit),
    "optimiser-step": off_the_signs,
    "rnn-params": lambda t, q: t.layers == 1 or q.first != q.second,
    "change-of-variables": lambda t, q: abs(q.base_density - q.stretch) > 0.002,
    "kl": lambda t, q: sorted(t.p) != sorted(t.q),
    "jsd": lambda t, q: sorted(t.p) != sorted(t.q),
    "f-divergence": lambda t, q: sorted(t.p) != sorted(t.q),
    "backprop": lambda t, q: t.output == "linear" or 0.05 <= q.prediction <= 0.95,
    "logistic-step": lambda t, q: 0.02 <= min(q.p) <= max(q.p) <= 0.98,
    "kmeans-step": lambda t, q: t.span.possible(q.centroid),
    "tconv-output": lambda t, q: t.padding != "same" or ("larger_kernel" not in q and q.unpadded != q.answer),
    "conv-output": lambda t, q: t.padding != "same" or "smaller_kernel" not in q,
}


@pytest.mark.parametrize("id", PROPERTIES)
def test_every_draw_is_sound(id):
    assert not [t.command() for t in vetted(id) if not PROPERTIES[id](t, t.solve())]


@pytest.mark.parametrize(
    ("id", "name", "impossible"),
    [
        ("naive-bayes-text", "first_likelihood", lambda t: (0, 1)),
        ("naive-bayes-text", "last_likelihood", lambda t: (0, 1)),
        ("attention-weights", "first_weight", lambda t: (0, 1)),
        ("policy-probability", "answer", lambda t: (0, 1)),
        ("coin-likelihood", "peak", lambda t: (0, 1)),
        ("elastic-net", "answer", lambda t: (t.loss or 0,)),
        ("batchnorm-params", "answer", lambda t: (sum(t.channels) - 1,)),
        ("knn-vote", "radius", lambda t: (max(t.lengths) + Fraction(1, 10), 0)),
        ("tconv-output", "answer", lambda t: (t.n - 1,)),
        ("tconv-output", "doubled", lambda t: (2 * t.n - 1,)),
    ],
)
def test_an_impossible_value_is_no_option(id, name, impossible):
    for t in vetted(id, 5):
        assert not any(Solved(t).kind_of(name).possible(Fraction(each)) for each in impossible(t)), t.command()


def test_no_linkage_distance_outgrows_the_box_round_the_points():
    assert solved("linkage-distance x=[[0,0],[1,0],[3,4]]").kind_of("height").high == 5


@pytest.mark.parametrize(
    ("line", "name", "is_whole"),
    [
        ("linkage-distance distances=[[0,2,5],[2,0,4],[5,4,0]] find=heights", "heights", True),
        ("linkage-distance distances=[[0,2,6],[2,0,4],[6,4,0]] find=heights linkage=average", "heights", False),
        ("ridge-regression x=[[1,0],[1,2]] y=1,2 l2=0.5", "gram", True),
        ("ridge-regression x=[[1,0],[1,2]] y=1,0.5 l2=1", "moments", False),
        ("fid mu1=1,2 mu2=0,0 cov1=[[2,1],[1,2]] cov2=[[1,0],[0,3]]", "drift", True),
        ("fid mu1=1,2 mu2=0,0 cov1=[[2,1],[1,2]] cov2=[[1,0],[0,3]]", "product", True),
        ("fid mu1=1.5,2 mu2=0.5,0 cov1=[[2,1],[1,2]] cov2=[[1,0],[0,3]]", "drift", False),
        ("gan-inversion weights=[[1,2],[0,1]] target=1,0 z=1,1 lr=0.1", "gradient", True),
        ("gan-inversion weights=[[1,2],[0,1]] target=1,0 z=1,1 lr=0.1 prior=0.25", "gradient", False),
        ("grad-accumulation w=0.5 lr=0.1 x=1,2 y=0,1 loss=critic", "stored1", True),
        ("grad-accumulation w=1 lr=0.1 x=1,2 y=0,1", "stored1", False),
    ],
)
def test_a_part_is_whole_only_where_the_givens_show_it(line, name, is_whole):
    asked = Asked(solved(line), name)
    assert asked.key is not None
    assert ("Round" not in asked.kind.typed_instruction(asked.key)) == is_whole


@pytest.mark.parametrize(
    ("line", "words", "is_there"),
    [
        ("coupling-forward x=1,2 s=[[0.5,1]] scale=direct", "is positive", True),
        ("coupling-forward x=1,2 s=[[0.5,1]]", "is positive", False),
        ("coupling-logdet x=1,2 s=[[2]] s2=[[0.5,1]] scale=direct", "is positive", True),
        ("coupling-logdet x=1,2 s=[[-3,1]] scale=direct", "is positive", False),
        ("pixelcnn-mask k=3 mask=B", "type A", False),
        ("bayes-rule prior=0.3,0.7 likelihood=0.5,0.2", r"P(E \mid", True),
        ("bayes-rule prior=0.3,0.7 likelihood=1.5,0.2", r"p(E \mid", True),
        ("rnn-params cell=rnn input=3 hidden=4", "Each cell", False),
        ("optimiser-step optimiser=adam w=1 rate=0.1 gradients=3,4", "at steps 1 and 2 are 3 and 4", True),
    ],
)
def test_the_stem_says_what_its_givens_need(line, words, is_there):
    assert (words in solve(line)[0].stem) == is_there


def test_worked_values_of_the_statements_that_replace_empty_ones():
    assert value("tconv-output n=4 k=5 stride=3 padding=same") == 12
    assert solve("tconv-output n=4 k=5 stride=3 padding=same", ask="unpadded")[1] == 14
    assert solve("conv-output n=10 k=3 stride=2 padding=same", ask="unpadded")[1] == 4
    assert solve("pixelcnn-mask k=7 mask=A c_out=16", ask="dropped")[1] == 400

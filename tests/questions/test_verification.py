"""A key counts only when the witness confirms it."""

from fractions import Fraction
from pathlib import Path

import pytest
import torch

from drills.support.rng import Rng
from drills.support.values import agree, plain
from solvers.exact import divergences, layers
from tests.support import run


def test_a_faulty_solver_stops_the_paper_and_names_everything(monkeypatch):
    honest = layers.side_after
    monkeypatch.setattr(layers, "side_after", lambda n, k, layer: honest(n, k, layer) + 1)
    error = run("solve conv-output n=7 k=3", status=1).stderr
    assert all(part in error for part in ("conv-output", "n=7 k=3", "solver gives 6", "witness 5"))
    assert "disagree" in run("paper --template conv-output", status=1).stderr
    assert not list(Path().glob("*.json"))


def test_a_fault_that_makes_the_key_equal_a_mistake_is_not_redrawn_away(monkeypatch):
    monkeypatch.setattr(divergences, "kl", lambda p, q, base="e": Fraction())
    assert "disagree" in run("paper --template kl", status=1).stderr


def test_a_faulty_claim_is_caught_like_a_key(monkeypatch):
    monkeypatch.setattr(divergences, "entropy", lambda p, base="e": Fraction(1))
    assert "disagree on 'entropy'" in run("paper --template kl --type msq", status=1).stderr


@pytest.mark.parametrize(
    ("line", "module"),
    [
        ("mlp-params layers=3,4", torch.nn.Linear),
        ("conv-params c_in=3 c_out=4 k=3", torch.nn.Conv2d),
        ("conv-output n=7 k=3", torch.nn.Conv2d),
        ("tconv-output n=7 k=3", torch.nn.ConvTranspose2d),
        ("cnn-shape input=1,8,8 layers=pool:2", torch.nn.MaxPool2d),
        ("cnn-params input=1,8,8 layers=dense:2", torch.nn.Linear),
        ("q-learning q=0 alpha=1 reward=1 gamma=1 q_next=1", torch.nn.Linear),
    ],
)
def test_networks_are_witnessed_by_a_forward_pass_on_a_real_tensor(line, module):
    seen = []
    with torch.nn.modules.module.register_module_forward_hook(lambda *call: seen.append(call)):
        run(f"solve {line}")
    assert any(isinstance(called, module) and output.device.type == "cpu" for called, _, output in seen)


@pytest.mark.parametrize(
    ("exact", "witnessed", "agrees"),
    [
        (138_357_544, 138_357_545, False),
        (Fraction(1, 3), 1 / 3, True),
        (Fraction(1, 3), 0.333334, False),
        (1, float("nan"), False),
        (float("inf"), float("inf"), True),
        ((1, 2), (1, 2, 3), False),
        (True, 1, False),
    ],
)
def test_agreement(exact, witnessed, agrees):
    assert agree(plain(exact), plain(witnessed)) is agrees


def test_streams_are_stable_and_distinct():
    def start(*parts):
        return Rng(*parts).sample(range(100), 4)

    assert start("7", "A", 1) == (93, 14, 76, 4)
    assert len({start("7"), start("-7"), start("7", "A"), start("7A")}) == 4

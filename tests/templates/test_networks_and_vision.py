"""Worked values, third opinions and refusals for network passes, optimisers, layer sizes and boxes."""

import math

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import jaccard_score
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

from drills.support.errors import UsageError
from tests.support import drawn, solve, value

NETWORK = "mlp-forward x=1,2 w1=[[1,0.5],[-1,0.25]] b1=0.5,0"
HEAD = "attention-weights q=1,1,1,1 k=[[1,1,0,0],[0,0,0,0],[1,1,1,1]]"
MOMENTUM = "optimiser-step optimiser=momentum w=1 rate=0.1 momentum=0.9"
ADAM = "optimiser-step optimiser=adam w=1 rate=0.1"
CONV = "conv-macs n=8 c_in=4 c_out=6 k=3"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"{NETWORK} w2=2,3 b2=-1", 4),
        (f"{NETWORK} w2=[[1,1],[0,1]] output=softmax unit=2", 1 / (1 + math.exp(2.5))),
        (f"{NETWORK} w2=[[1,1],[-1,1]] w3=-2,5 output=tanh", math.tanh(-5)),
        ("optimiser-step optimiser=sgd w=3 rate=0.1 loss=1,-2,1 updates=2", 2.28),
        ("optimiser-step optimiser=sgd w=2 rate=0.1 gradients=1 decay=0.5", 1.8),
        (f"{MOMENTUM} gradients=2,1", 0.52),
        (f"{MOMENTUM} gradients=2,1 averaged=true", 0.952),
        (f"{MOMENTUM} gradients=1 m=2 done=1", 0.72),
        (f"{ADAM} gradients=-7 epsilon=0", 1.1),
        (f"{ADAM} gradients=0", 1),
        (f"{ADAM} gradients=2 m=0.2 v=0.004 done=1 epsilon=0", 0.9),
        (f"{ADAM} gradients=2 m=2 v=4 done=1000 beta2=0.9 epsilon=0", 0.9),
        (HEAD, math.e / (1 + math.e + math.e**2)),
        (f"{HEAD} position=2 v=1,0,9", math.e / (1 + math.e)),
        (f"{HEAD} position=2 token=3", 0),
        ("attention-weights q=100 k=[[100],[-100]] scaled=false", 1),
        ("attention-params d_model=512 heads=8", 1_050_624),
        ("attention-params d_model=512 bias=false layers=6", 6_291_456),
        ("attention-params d_model=8 d_source=3", 208),
        ("rnn-params cell=lstm input=10 hidden=20", 2480),
        ("rnn-params cell=lstm input=10 hidden=20 biases=2", 2560),
        ("rnn-params cell=gru input=10 hidden=20", 1860),
        ("rnn-params cell=gru input=10 hidden=20 biases=2", 1920),
        ("rnn-params cell=rnn input=10 hidden=20", 620),
        ("rnn-params cell=rnn input=2 hidden=3 biases=0 layers=2 bidirectional=true outputs=1", 91),
        ("batchnorm-params channels=16", 32),
        ("batchnorm-params channels=16 sides=8 count=total", 64),
        ("batchnorm-params channels=16,4 count=non-trainable", 40),
        ("conv-macs n=227 c_in=3 c_out=96 k=11 stride=4", 105_415_200),
        (f"{CONV} padding=1 groups=2", 6912),
        (f"{CONV} padding=same stride=3 separable=true", 540),
        ("conv-macs n=5,9 c_in=1 c_out=1 k=1,7", 105),
        ("receptive-field kernels=3,3,3", 7),
        ("receptive-field kernels=3,3,3 dilations=1,2,4", 15),
        ("receptive-field kernels=3,3,2,3,3,2,3,3,3,2,3,3,3,2,3,3,3,2 pools=3,6,10,14,18", 212),
        ("iou a=0,0,2,2 b=1,1,3,3", 1 / 7),
        ("iou a=0,0,2,2 b=1,1,2,2 form=corner-size", 1 / 7),
        ("iou a=0,0,2,2 b=0,0,4,4 form=centre-size", 1 / 4),
        ("iou a=0,0,1,1 b=2,2,3,3", 0),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected, rel=1e-12)


def test_attention_weights_match_scipy():
    for head in drawn("attention-weights"):
        scores = np.array(head.k, float)[: head.seen] @ np.array(head.q, float)
        expected = softmax(scores / math.sqrt(len(head.q) if head.scaled else 1))
        assert np.array(head.solve()["weights"][: head.seen], float) == pytest.approx(expected)


def test_adam_matches_scikit_learn():
    weights = [np.ones(1)]
    optimiser = AdamOptimizer(weights, 0.1, epsilon=0)
    for gradient in (2, -1, 4):
        optimiser.update_params(weights, [np.full(1, gradient)])
    assert value(f"{ADAM} gradients=2,-1,4 epsilon=0") == pytest.approx(weights[0].item())


def test_iou_matches_the_jaccard_score_of_painted_boxes():
    for boxes in drawn("iou", 4):
        masks = np.zeros((2, 220, 220), bool)
        for mask, extents in zip(masks, boxes.extents, strict=True):
            mask[tuple(slice(int(low), int(high)) for low, high in extents)] = True
        assert float(boxes.solve()["answer"]) == pytest.approx(jaccard_score(*masks.reshape(2, -1)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{NETWORK} w2=1,2,3", "each row of w2"),
        (f"{NETWORK} w2=1,2 output=softmax", "at least two outputs"),
        (f"{NETWORK} w2=1,2 b3=1", "b3 needs w3"),
        (ADAM, "either gradients"),
        (f"{ADAM} gradients=0 epsilon=0", "divides by 0"),
        (f"{ADAM} gradients=1 beta2=1", "below 1"),
        (f"{ADAM} gradients=1 momentum=0.9", "applies only to optimiser=momentum"),
        (f"{ADAM} loss=1,0,0 updates=6", "the limit is 5"),
        (f"{HEAD} position=4", "from 1 to 3"),
        (f"{HEAD} v=1,2", "one row for each key"),
        ("attention-params d_model=10 heads=3", "must divide"),
        ("attention-params d_model=100000", "the limit is"),
        ("rnn-params cell=gru input=2 hidden=2 biases=3", "0, 1 or 2"),
        ("rnn-params cell=gru input=2 hidden=100000", "the limit is"),
        ("batchnorm-params channels=4,8 sides=3", "one entry for each"),
        ("batchnorm-params channels=4 batch=1", "no variance"),
        ("conv-macs n=2 c_in=1 c_out=1 k=3", "larger than the padded input"),
        (f"{CONV} groups=4", "must divide"),
        ("receptive-field kernels=3,3 strides=2", "one entry for each"),
        ("receptive-field kernels=3,3 strides=10000,10000", "the limit is"),
        ("iou a=2,2,1,1 b=0,0,1,1", "positive width and height"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)

"""Claims of understanding about generative models whose truth depends on the givens, and where they are withheld."""

import pytest

from drills.authoring.assignments import read_assignments
from drills.authoring.solved import Solved
from tests.support import CATALOGUE

CGAN = "cgan-params latent=8 classes=3 hidden=4 data=9"
INVERSION = "gan-inversion weights=[[1,2],[-1,1]] target=1,2 lr=0.1"
LOOP = "grad-accumulation w=1 lr=0.1 x=1,2 y=0,1"


def claimed(line):
    id, *givens = line.split()
    solved = Solved(CATALOGUE.template(id)(**read_assignments(givens)))
    solved.verify()
    return {claim.quantity: solved.exact(claim.quantity) for claim in solved.own_claims}


@pytest.mark.parametrize(
    ("holds", "fails", "name"),
    [
        (CGAN, f"{CGAN} embedding=5", "class_widens"),
        (CGAN, f"{CGAN} network=discriminator", "latent_counts"),
        (
            "critic-updates samples=45 batch=10 drop_last=true",
            "critic-updates samples=55 batch=10 drop_last=true",
            "images_kept",
        ),
        ("fid-1d mu1=0 var1=1 mu2=1 var2=4", "fid-1d mu1=0 var1=4 mu2=1 var2=1", "wider_is_worse"),
        (f"{INVERSION} z=1,-1", f"{INVERSION} z=1,-1 relu=true", "pixel_counts"),
        (f"{INVERSION} z=1,-1", f"{INVERSION} z=-1,1", "penalty_lowers"),
        (
            "generator-gradient loss=minimax output=0.2",
            "generator-gradient loss=non-saturating output=0.2",
            "saturates",
        ),
        (f"{LOOP} loss=critic", LOOP, "ignores_rate"),
        ("tv p=0.5,0.2,0.3 q=0.2,0.4,0.4", "tv p=0.5,0.4,0.1 q=0.2,0.2,0.6", "merging_lowers"),
        ("transport-cost plan=[[0,1],[0,0]]", "transport-cost plan=[[0,1],[0,0]] power=2", "stretching_doubles"),
        ("coupling-forward x=1,2 s=[[1]]", "coupling-inverse y=1,2 s=[[1]]", "moves_by_one"),
        ("dequantisation shape=4 log_density=5", "dequantisation shape=4 log_density=-5", "larger_costs_more"),
    ],
)
def test_a_claim_follows_the_givens(holds, fails, name):
    assert (claimed(holds)[name], claimed(fails)[name]) == (True, False)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("fid mu1=0 cov1=[[1]] mu2=0 cov2=[[1]]", "quadruples"),
        ("kl p=0.5,0.5 q=0.5,0.5", "pairs_double"),
        ("gan-objective real=0.9 fake=0.2,0.2", "evening_raises"),
        ("generator-gradient loss=minimax output=0.2 z=0", "saturates"),
        ("coupling-inverse y=1,2 s=[[0]]", "moves_by_one"),
        ("coupling-logdet x=1,2,3 s=[[1]] s2=[[0.5,0],[-0.5,0]]", "first_shift_counts"),
    ],
)
def test_a_claim_is_withheld_where_its_two_wordings_would_not_be_one_true_and_one_false(line, name):
    assert name not in claimed(line)

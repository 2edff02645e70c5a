"""Parameters of a network that is really fed a sample joined to its label."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional

from solvers.architecture import Layer
from solvers.witness import layers


@torch.no_grad()
def count(inputs: int, classes: int, embedding: int, units: Sequence[int], bias: bool) -> dict[str, int]:
    label, stack = torch.tensor([classes - 1]), [Layer("dense", width) for width in units]
    encoder = nn.Embedding.from_pretrained(torch.zeros(classes, embedding), freeze=False) if embedding else None
    code = encoder(label) if encoder else functional.one_hot(label, classes)
    joined = torch.cat([torch.zeros(1, inputs), code], dim=1)
    stages = layers.run(joined.shape[1:], stack, bias)
    parameters = sum(stage.parameters for stage in stages) + (encoder.weight.numel() if encoder else 0)
    return {
        "answer": parameters,
        "width": joined.shape[1],
        "first": stages[0].parameters,
        "extra": parameters - layers.parameters([inputs], stack, bias),
    }

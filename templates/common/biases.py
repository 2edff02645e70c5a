"""The mistake that every count of parameters shares."""

from drills import Mistake, Template

_LEFT_OUT = "no-biases", "You left out the biases."
_ADDED = "added-biases", "You counted biases, but there are none."


def flipped_bias(template: Template, bias: bool) -> Mistake:
    """For a template with a given named `bias`. It reaches every quantity of the working."""
    return Mistake(*(_LEFT_OUT if bias else _ADDED), template.varied(bias=not bias))

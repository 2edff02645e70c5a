"""Givens small enough that a float64 witness keeps its digits where large terms cancel."""

from typing import Annotated

from drills import Exact, NonNegative, Positive, at_most

Modest = Annotated[Exact, at_most(1000)]
Rate = Annotated[Positive, at_most(1000)]
Strength = Annotated[NonNegative, at_most(1000)]

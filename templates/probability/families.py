"""A named distribution and its parameters as givens."""

from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, Any, Literal

from drills import Count, Exact, Natural, Phrase, Positive, Probability, Template, also, at_most, require, sqrt
from solvers.exact import named_laws as laws

_Place = Annotated[Exact | None, at_most(10**5)]
_COUNTED = '<< "trials up to and including" if counts == "trials" else "failures before" >>'
_TRIALS = "in independent trials that each succeed with probability $<<p>>$"

# The parameters of each family, and how a stem describes it.
_FAMILIES = {
    "bernoulli": ("p", "is 1 with probability $<<p>>$, and otherwise 0"),
    "binomial": ("n p", "is binomial, with <<n>> trials and the success probability $<<p>>$"),
    "geometric": ("p", f"is the number of {_COUNTED} the first success, {_TRIALS}"),
    "negative-binomial": ("successes p", f"is the number of {_COUNTED} success number <<successes>>, {_TRIALS}"),
    "poisson": ("rate", "has a Poisson distribution with the parameter $<<rate>>$"),
    "hypergeometric": (
        "population successes n",
        "is the number of marked items among <<n>> drawn without replacement from <<population>>, of which "
        "<< successes | counted('is', 'are') >> marked",
    ),
    "discrete-uniform": ("a b", "is uniform on the whole numbers from $<<a>>$ to $<<b>>$, both included"),
    "uniform": ("a b", "is uniform on the interval from $<<a>>$ to $<<b>>$"),
    "exponential": ("rate", "has an exponential distribution with the rate $<<rate>>$"),
    "normal": (
        "mu",
        "is normal, with the mean $<<mu>>$ and the <% if sigma %>standard deviation $<<sigma>>$<% else %>variance "
        "$<<sigma2>>$<% endif %>",
    ),
}


class NamedFamily(Template):
    topic = "probability"

    family: Annotated[
        Literal[
            "bernoulli",
            "binomial",
            "geometric",
            "negative-binomial",
            "poisson",
            "hypergeometric",
            "discrete-uniform",
            "uniform",
            "exponential",
            "normal",
        ],
        also("distribution"),
    ]
    """The distribution of X."""
    n: Annotated[Count | None, at_most(1000)] = None
    """The trials of a binomial, or the draws of a hypergeometric."""
    p: Probability | None = None
    """The probability of success in one trial."""
    counts: Literal["trials", "failures"] = "trials"
    """What a geometric or a negative binomial counts: trials (from 1) or failures (from 0)."""
    rate: Annotated[Positive | None, at_most(200), also("lambda", "lam")] = None
    """The lambda of a Poisson (its mean) or of an exponential (1 over its mean)."""
    population: Annotated[Count | None, at_most(10**5), also("N")] = None
    """The number of items from which a hypergeometric draws."""
    successes: Annotated[Natural | None, at_most(10**5), also("K", "r", never="k")] = None
    """How many of them are marked; or the successes that a negative binomial waits for."""
    a: _Place = None
    """The lower end of a uniform."""
    b: _Place = None
    """Its upper end."""
    mu: Annotated[_Place, also("mean")] = None
    """The mean of a normal."""
    sigma: Annotated[Positive | None, at_most(10**5), also("sd", "std")] = None
    """Its standard deviation."""
    sigma2: Annotated[Positive | None, also("variance", "var")] = None
    """In place of `sigma`, its variance."""

    def check(self) -> None:
        needed = _FAMILIES[self.family][0].split()
        needed += ["sigma" if self.sigma else "sigma2"] * (self.family == "normal")
        present = {name for name in NamedFamily.model_fields if getattr(self, name) is not None} - {"family", "counts"}
        require(
            present == {*needed},
            f"the {self.family} family takes {', '.join(needed).replace('sigma2', 'sigma or sigma2')}",
        )
        if self.a is not None and self.b is not None:
            require(self.b - self.a >= 0.001, "b must be above a, by at least 0.001")
            require(self.family == "uniform" or self.a % 1 == self.b % 1 == 0, "a and b must be whole numbers")
        require(
            max(self.n or 0, self.successes or 0) <= (self.population or 10**5),
            "n and successes cannot exceed the population",
        )
        if self.family in ("geometric", "negative-binomial"):
            require(
                0 < (1 if self.successes is None else self.successes) <= min(20, 1000 * (self.p or 0)),
                "the limits are 1 to 20 successes, and a mean of 1,000 trials",
            )
        require(
            min(self.rate or 1, self.sigma or 1, 1000 * (self.sigma2 or 1)) >= 1e-5,
            "a parameter is below the limit of 0.00001",
        )

    @property
    def described(self) -> Phrase:
        return Phrase(_FAMILIES[self.family][1])

    @property
    def deviation(self) -> Fraction:
        return self.sigma or sqrt(self.sigma2 or 0)

    @property
    def law(self) -> laws.Law:
        t: Any = self  # check() has seen that the family's parameters are there
        builders = {
            "bernoulli": lambda: laws.binomial(1, t.p),
            "binomial": lambda: laws.binomial(t.n, t.p),
            "geometric": lambda: laws.negative_binomial(1, t.p, trials=t.counts == "trials"),
            "negative-binomial": lambda: laws.negative_binomial(t.successes, t.p, trials=t.counts == "trials"),
            "poisson": lambda: laws.poisson(t.rate),
            "hypergeometric": lambda: laws.hypergeometric(t.population, t.successes, t.n),
            "discrete-uniform": lambda: laws.discrete_uniform(t.a, t.b),
            "uniform": lambda: laws.uniform(t.a, t.b),
            "exponential": lambda: laws.exponential(t.rate),
            "normal": lambda: laws.normal(t.mu, t.deviation),
        }
        build: Callable[[], laws.Law] = builders[self.family]
        return build()

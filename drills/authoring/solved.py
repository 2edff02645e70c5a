"""One set of givens with its exact solution, its mistakes, and the witness's check of it."""

import copy
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from drills.answers.choice import Choice
from drills.answers.formula import Formula
from drills.answers.kind import Answer
from drills.answers.sampling import plain_values
from drills.authoring import wording
from drills.authoring.blame import blamed_on, fault
from drills.authoring.errand import Errand
from drills.authoring.figures.finishing import Finished, finished
from drills.authoring.givens import UnsuitableError
from drills.authoring.rounding import KEPT_DECIMALS, Reach
from drills.authoring.template import Ask, Claim, Mistake, Quantities, Template, givens_of, pins_of
from drills.authoring.wording import Phrase, Step
from drills.authoring.working import by_name
from drills.support.errors import DisagreementError
from drills.support.values import Value, agree, cells_of, plain, spelled

_MOST_PLACES_IN_STEPS = 12


class Solved:
    """`chosen` givens came from a user, and cannot be drawn again."""

    def __init__(self, template: Template, *, chosen: bool = False) -> None:
        self.template, self.chosen = template, chosen
        self._plain: dict[str, Value] = {}
        self._kinds: dict[str, Answer] = {}
        self._chosen_places: int | None = None
        with blamed_on(template, "solve()", may_refuse=True):
            self.own_sought: str = template.sought
            self.sought = self.own_sought
            self._result = template.solve()
            self.quantities = by_name(self._result, self.own_sought)
            self._usual_kind = template.answer_kind()
        self.exact(self.own_sought)

    def asking(self, name: str, places: int | None) -> "Solved":
        """The same solution with another quantity sought, or to other places."""
        other = copy.copy(self)
        other.sought, other._chosen_places = name, places
        return other

    def verify(self) -> None:
        """Raises unless the witness confirms all that can be asked or claimed, and all else that it speaks of."""
        if not self.template.has_witness():
            return
        witnessed = self.witnessed
        for name in (*self.asks, *(claim.quantity for claim in self.own_claims)):
            if name not in witnessed:
                raise fault(self.template, f"witness() gives no '{name}'.", "def witness")
        for name, witnessed_value in witnessed.items():
            for where, exact, value in self._to_compare(name, witnessed_value):
                if not agree(exact, value):
                    values = f"the solver gives {spelled(exact)}, the witness {spelled(value)}"
                    finding = f"the solver and the witness disagree on '{name}'{where}: {values}."
                    raise fault(self.template, finding, "def solve", kind=DisagreementError)

    def _to_compare(self, name: str, witnessed: Value) -> list[tuple[str, Value, Value]]:
        """A formula is compared at each of its points."""
        if not (formula := self._formula(name)):
            return [("", self.exact(name), witnessed)]
        kind, key = formula
        places = (f" = {key}" + f" at {point}" * bool(point.values) for point in kind.points(key))
        values = (math.nan if value is None else plain(value) for value in kind.values(key))
        return list(zip(places, values, cells_of(witnessed), strict=True))

    def _formula(self, name: str) -> tuple[Formula, str] | None:
        """Its kind and its key, if this quantity is asked as a formula."""
        if name not in self.asks or not isinstance(kind := self.kind_of(name), Formula):
            return None
        if (key := kind.settle(self.exact(name))) is None:
            raise fault(self.template, f"'{name}' is {self.exact(name)}, which is not a {kind}.", "def solve")
        return kind, key

    @cached_property
    def witnessed(self) -> dict[str, Value]:
        """Empty without a witness."""
        with blamed_on(self.template, "witness()"):
            return self.errand.run(self.template) if self.template.has_witness() else {}

    @cached_property
    def errand(self) -> Errand:
        with blamed_on(self.template, "witness()"):
            formulas = {name: formula for name in self.asks if (formula := self._formula(name))}
            points = {name: [*map(plain_values, kind.points(key))] for name, (kind, key) in formulas.items()}
        return Errand(self.own_sought, self._options(), points)

    def _options(self) -> list[str] | None:
        """In an order that does not say which is the solver's."""
        kind = self.kind_of(self.own_sought)
        if not (isinstance(kind, Choice) and _takes_options(type(self.template))):
            return None
        texts = (found.get(self.own_sought) for found in (self.quantities, *(found for _, found in self.slips)))
        return sorted({*filter(None, texts), *kind.among})

    def exact(self, name: str) -> Value:
        if name not in self.quantities:
            raise fault(self.template, f"solve() gives no '{name}'.", "def solve")
        if name not in self._plain:
            with blamed_on(self.template, f"reading '{name}'", "def solve"):
                self._plain[name] = (self.kind_of(name).plain if name in self.asks else plain)(self.quantities[name])
        return self._plain[name]

    @cached_property
    def asks(self) -> dict[str, Ask]:
        """Those whose quantities these givens have."""
        asks = {name: ask for name, ask in self.template.asks.items() if self.quantities.get(name) is not None}
        if self.own_sought not in asks:
            with blamed_on(self.template, "the ask", "asks ="):
                asks[self.own_sought] = Ask(question=self.template.ask)
        return asks

    def kind_of(self, name: str, declared: Answer | None = None) -> Answer:
        if declared is None and name not in self._kinds:
            own = (self.asks[name].kind if name in self.asks else None) or self._usual_kind
            with blamed_on(self.template, f"the kind of '{name}'", f'"{name}"'):
                self._kinds[name] = own(self.template) if callable(own) else own
        kind = declared or self._kinds[name]
        return kind if self._chosen_places is None or name != self.sought else kind.to_places(self._chosen_places)

    @cached_property
    def slips(self) -> list[tuple[Mistake, Quantities]]:
        """Each mistake with the quantities that it leads to."""
        with blamed_on(self.template, "mistakes()"):
            return [(mistake, self._led_to(mistake)) for mistake in self.template.mistakes()]

    def _led_to(self, mistake: Mistake) -> Quantities:
        if not isinstance(mistake.value, Template):
            return by_name(mistake.value, self.own_sought)
        try:
            found = by_name(mistake.value.solve(), self.own_sought)
        except (ArithmeticError, UnsuitableError):
            return {}
        if unused := pins_of(mistake.value).keys() - found.keys():
            finding = f"the mistake '{mistake.id}' varies '{min(unused)}', which is no given and not in the working."
            raise fault(self.template, finding, f'"{mistake.id}"', "def mistakes")
        return found

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.template, max(self._chosen_places or 0, KEPT_DECIMALS))

    @cached_property
    def own_claims(self) -> list[Claim]:
        with blamed_on(self.template, "claims()"):
            return list(self.template.claims())

    @cached_property
    def steps(self) -> list[Step]:
        """Unless another step says that it gives the quantity sought, the last does."""
        with blamed_on(self.template, "the steps", "steps =", "def steps"):
            steps = self.template.steps
            steps = steps(self._result) if callable(steps) else [steps] if isinstance(steps, str) else steps
            listed = [step if isinstance(step, Step) else Step(step) for step in steps]
        if not any(self.own_sought in step.gives for step in listed):
            listed[-1] = Step(listed[-1].source, (*listed[-1].gives, self.own_sought), **listed[-1].values)
        return listed

    def steps_through(self, name: str) -> int:
        """How many steps it takes to reach the quantity; 0 if none gives it."""
        return next((count for count, step in enumerate(self.steps, 1) if name in step.gives), 0)

    def written(self, steps: Sequence[Phrase]) -> list[str]:
        with blamed_on(self.template, "the steps", "steps =", "def steps"):
            return wording.fill_steps(steps, self._names, self._places)

    def in_pieces(self, step: Phrase) -> list[list[str]]:
        with blamed_on(self.template, "the steps", "steps =", "def steps"):
            return wording.in_pieces(step, self._names, self._places)

    def fill(self, source: str, **extra: Any) -> str:
        try:
            return wording.fill(source, {**self._names, **extra} if extra else self._names, self._places)
        except Exception:
            opening = source.strip().partition("\n")[0][:40]
            with blamed_on(self.template, f"the text {opening!r}", opening.partition("\\")[0]):
                raise

    @property
    def setup(self) -> str:
        with blamed_on(self.template, "the setup", "setup"):
            return self.fill(self.template.setup)

    @cached_property
    def figures(self) -> list[Finished]:
        with blamed_on(self.template, "figure()", may_refuse=True):
            return finished(self.template.figure(), in_full=True)

    @cached_property
    def solution_figures(self) -> list[Finished]:
        with blamed_on(self.template, "solution_figure()"):
            return finished(self.template.solution_figure(self._result), in_full=False)

    @cached_property
    def _places(self) -> int:
        return min(self.kind_of(self.sought).decimals, _MOST_PLACES_IN_STEPS)

    @cached_property
    def _names(self) -> Mapping[str, Any]:
        texts = (name for name in self.asks if isinstance(self.quantities[name], str))
        formulas = {name: wording.FormulaText(self.quantities[name]) for name in texts if self._formula(name)}
        return {"this": self.template, **givens_of(self.template), **self.quantities, **formulas}


Verify = Callable[[Solved], None]  # `Solved.verify`, or what puts it off


@cache
def _takes_options(template: type[Template]) -> bool:
    return "options" in inspect.signature(template.witness).parameters

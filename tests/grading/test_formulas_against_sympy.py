"""The judge against SymPy, on seeded formulas: rewritings pass, and perturbations only if they change nothing."""

import random

import sympy

from drills import Decimal, Whole
from drills.answers.algebra import read_typed
from drills.answers.notation import as_latex
from tests.derivations import asking
from tests.support import judge

VARIABLES = {"x": Decimal(-3, 3), "p": Decimal(0.1, 3), "theta": Decimal(0.1, 3), "n": Whole(1, 12)}
X = sympy.Symbol("x", real=True)
P, THETA, N = *sympy.symbols("p theta", positive=True), sympy.Symbol("n", positive=True, integer=True)
FORMULAS_A_BATCH = 40
REWRITINGS = (sympy.expand, sympy.together, sympy.factor_terms, sympy.expand_log, sympy.powsimp, sympy.expand_power_exp)


def positive(rng, depth):
    if not depth:
        return rng.choice([P, THETA, N, P, THETA, sympy.Integer(rng.randint(2, 5))])
    a, b = positive(rng, depth - 1), positive(rng, rng.randrange(depth))
    return rng.choice([a + b, a * b, a / b, a + 1, sympy.sqrt(a), a**2])


def real(rng, depth):
    if not depth:
        return rng.choice([X, X, P - 1, THETA, N])
    a, b, c = real(rng, depth - 1), real(rng, rng.randrange(depth)), positive(rng, depth - 1)
    exponential, steps = sympy.exp(real(rng, 0) / 2), sympy.floor((N + rng.randint(1, 5)) / rng.randint(2, 4))
    return rng.choice([a + b, a - c, a * b, a / c, a * sympy.log(c), a + exponential, c * abs(X - 1), a + steps])


def perturbed(rng, formula):
    node = rng.choice(list(sympy.preorder_traversal(formula)))
    lost = node.args[0] if node.args else rng.choice([X, P, THETA])
    return formula.xreplace({node: rng.choice([node + 1, -node, 2 * node, node * sympy.Rational(1000, 1001), lost])})


def spellings(formula):
    text = str(formula)
    yield text
    yield text.replace("**", "^").replace("theta", "θ").replace("log", "ln").replace("exp", "e^").replace(" ", "")
    yield sympy.latex(formula, ln_notation=True)
    yield as_latex(read_typed(text, list(VARIABLES)))


def differs(one, other, rng):
    """By SymPy's own evaluation, at points that the judge has not seen."""
    gap = sympy.lambdify([X, P, THETA, N], one - other, "mpmath")
    points = ([rng.uniform(-3, 3), rng.uniform(0.1, 3), rng.uniform(0.1, 3), 1 + n % 12] for n in range(24))
    return any(not abs(gap(*point)) < 1e-9 for point in points)


def test_the_judge_agrees_with_sympy(swept):
    for batch in swept(range(5), 1):
        compare(batch)


def compare(batch):
    rng, judged = random.Random(batch), {"correct": 0, "wrong": 0}
    for formula in (real(rng, rng.randint(1, 3)) for _ in range(FORMULAS_A_BATCH)):
        question = asking(formula, VARIABLES)
        others = {perturbed(rng, formula) for _ in range(6)}
        others = [other for other in sorted(others, key=str) if not other.has(sympy.I, sympy.zoo, sympy.nan)]
        cases = [(rewritten, False) for rewritten in {rewrite(formula) for rewrite in REWRITINGS}]
        for other, is_different in (*cases, *((other, differs(formula, other, rng)) for other in others)):
            for typed in (typed for typed in spellings(other) if len(typed) <= 500):
                verdict = judge(question, typed).verdict
                assert verdict == ("wrong" if is_different else "correct"), (formula, typed)
                judged[verdict] += 1
    assert min(judged.values()) >= 250

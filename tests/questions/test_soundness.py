"""What the engine promises of every question: true claims, options apart, and keys that say something."""

import re
from fractions import Fraction
from itertools import combinations

import pytest

import drills
from drills import Claim, Decimal, Exact, Mistake, Template
from drills.authoring.asked import Asked
from drills.authoring.solved import Solved
from drills.render.plain import to_plain
from tests.support import CATALOGUE, TEMPLATE_IDS, run, run_json, sample, solve


class Echo(Template):
    """Its answer is its given, and its mistakes crowd around that."""

    id, topic, answer = "echo", "tests", Decimal()
    setup, ask, steps = "$x = <<x>>$.", "What is $x$?", ("It is <<x>>.",)
    x: Exact

    @classmethod
    def draw(cls, rng):
        return cls(x=rng.decimal(-0.02, 0.02, 0.0004))

    def solve(self):
        return {"answer": self.x, "double": 2 * self.x, "positive": self.x > 0, "large": abs(self.x) > 0.015}

    def mistakes(self):
        return [Mistake(f"off-{n + 9}", "Off.", self.x + Fraction(n, 1000)) for n in (-4, -3, -2, 2, 3, 4)]

    def claims(self):
        yield Claim("answer", "x is << value >>.")
        yield Claim("double", "2x is << value >>.")
        yield Claim("positive", "It is positive.", opposite="It is not positive.")
        yield Claim("large", "It is large.", opposite="It is small.")


def number(option):
    return Fraction(re.search(r"\$(.*)\$", option)[1])


@pytest.mark.parametrize("seed", range(30))
def test_an_msq_s_key_is_exactly_its_true_statements(seed):
    question = drills.make_question(Echo, "msq", seed=seed)
    x = Fraction(question.givens["x"])
    facts = {"It is positive.": x > 0, "It is not positive.": x <= 0}
    facts |= {"It is large.": abs(x) > 0.015, "It is small.": abs(x) <= 0.015}

    def holds(option):
        meant = 2 * x if option.startswith("2x") else x
        return facts[option] if option in facts else abs(number(option) - meant) <= Fraction(1, 2000)

    true = [letter for letter, option in zip(question.parts[0].letters, question.options, strict=True) if holds(option)]
    assert question.key == ",".join(true)


@pytest.mark.parametrize("id", [id for id in TEMPLATE_IDS if "msq" in CATALOGUE.skill(id).profile.types])
@pytest.mark.sampled
def test_every_template_s_msq_key_follows_its_witness(id, thorough):
    for seed in range(3 if thorough else 1):
        question = sample(id, "msq", seed)
        solved = Solved(CATALOGUE.template(id)(**question.givens))
        true, places = set(), re.search(r"rounded to (\d) decimal", question.stem)
        from_asks = [Claim(name, text) for name in solved.asks if (text := Asked(solved, name).claim)]
        for claim in (*from_asks, *solved.own_claims):
            fact, kind = solved.witnessed[claim.quantity], solved.kind_of(claim.quantity, claim.kind)
            kind = kind.to_places(int(places[1])) if places and kind.unit else kind
            if isinstance(fact, bool):
                true.add(solved.fill(claim.text if fact else claim.opposite))
            elif (value := kind.settle(solved.exact(claim.quantity))) is not None:
                true.add(solved.fill(claim.text, value=kind.listed([value])[0]))
        ticks = [
            letter for letter, option in zip(question.parts[0].letters, question.options, strict=True) if option in true
        ]
        assert question.key == ",".join(ticks)


def test_an_msq_allows_for_rounding_only_where_there_is_some():
    assert "your own rounding" in sample("kl", "msq").stem
    assert "your own rounding" not in sample("cnn-shape", "msq").stem


def test_parts_with_one_value_are_drawn_again():
    keys = [[part.key for part in sample("svm-margin", "multi", seed).parts] for seed in range(40)]
    assert all(len({*each}) == len(each) for each in keys)


def test_an_msq_states_one_rounding():
    class Mixed(Echo):
        def claims(self):
            yield Claim("double", "2x is << value >>.", kind=Decimal(places=5))
            yield from (claim for claim in super().claims() if claim.quantity != "double")

    assert re.findall(r"rounded to (\d)", drills.make_question(Mixed, "msq", givens={"x": "1/70"}).stem) == ["5"]


def test_options_stand_five_units_apart():
    options = (map(number, drills.make_question(Echo, "mcq", seed=seed).options) for seed in range(40))
    assert min(abs(a - b) for values in options for a, b in combinations(values, 2)) == Fraction(5, 1000)


def test_a_drawn_key_is_0_or_has_two_digits():
    keys = {abs(Fraction(drills.make_question(Echo, "nat", seed=seed).givens["x"])) for seed in range(200)}
    assert sorted(keys)[:2] == [0, Fraction("0.0096")]


def test_with_few_places_too_a_draw_never_accepts_0_for_another_value():
    class Coarse(Echo):
        answer = Decimal(places=1)

        @classmethod
        def draw(cls, rng):
            return cls(x=rng.decimal(0.01, 0.3, 0.01))

        def mistakes(self):
            return [Mistake("more", "More.", 1), Mistake("less", "Less.", -1)]

    assert {drills.make_question(Coarse, "nat", seed=seed).key for seed in range(40)} == {"0.2", "0.3"}


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("kl p=0.5,0.5 q=0.51,0.49", "0.000200"),
        ("kl p=0.5,0.5 q=0.51,0.49 --decimals 2", "0.000200"),
        ("kl p=0.5,0.5 q=0.51,0.49 --decimals 7", "0.0002000"),
        ("kl p=0.5,0.5 q=0.5,0.5", "0"),
        ("coin-mle heads=1 flips=250", "0.00400"),
        ("coin-mle heads=1 flips=250 --decimals 3", "0.004"),
        ("coin-likelihood heads=75 flips=100 theta=0.75", "0.000000000000000000000000379"),
        ("optimiser-step optimiser=sgd w=1 rate=0.0001 gradients=2", "0.9998"),
        ("weight-clipping w=0.12,0.16,0.12 real=1,5,2 fake=2,3,3 lr=0.00001 c=0.2", "0.08006"),
        ("q-learning q=5 alpha=0.001 reward=5.03 gamma=0 q_next=0", "5.00003"),
    ],
)
def test_a_small_value_or_change_gets_the_places_that_it_needs(line, key):
    assert run_json(f"solve {line}")["key"] == key


def test_no_key_has_more_places_than_its_witness_confirms():
    class Rough(Echo):
        def witness(self):
            return {**self.solve(), "answer": self.x + Fraction(4, 10**8)}

    assert drills.make_question(Rough, givens={"x": "1e-9"}).places == 7


def test_a_float_s_noise_is_not_made_a_key():
    class Noisy(Echo):
        def solve(self):
            return 0.1 + 0.2 - 0.3

    assert drills.grade(drills.make_question(Noisy, givens={"x": 0}), "0").verdict == "correct"


@pytest.mark.parametrize(
    "line",
    [
        "mlp-params layers=784,1,024,10",
        "mlp-params layers=10,000,10",
        "mlp-params 'layers=[784, 1,280, 10]'",
        "cnn-shape input=3,1,024 layers=pool:2",
        "laplace-location 'data=1,5, 2,5, 3,5'",
        "kl p=0,05,0,95 q=0.5,0.5",
    ],
)
def test_a_comma_inside_a_given_s_number_is_refused(line):
    assert "one number or two" in run(f"solve {line}", status=2).stderr


def test_a_point_that_may_group_thousands_is_refused_in_a_count():
    assert "leave the point out" in run("solve coin-mle heads=1 flips=60.000", status=2).stderr


def test_a_narrow_layer_is_still_a_layer():
    assert solve("mlp-params layers=784,2,784 bias=false")[0].key == "3136"


@pytest.mark.parametrize("id", [id for id in TEMPLATE_IDS if "nat" in CATALOGUE.skill(id).profile.types])
@pytest.mark.sampled
def test_the_symbol_that_is_asked_for_may_label_the_answer(id):
    question = sample(id, "nat")
    symbol = re.search(r"What is (\$[^$]*\$)", question.stem)
    label = to_plain(symbol[1]) if symbol else "Answer"
    assert drills.grade(question, f"{label} = {question.key}").verdict == "correct"


def test_solve_names_the_givens_and_suggests_no_opposite():
    assert "It takes:" in run("solve linkage-distance", status=2).stderr
    assert "nearest" not in run("solve generator-gradient loss=saturating output=0.1", status=2).stderr


@pytest.mark.parametrize(
    ("label", "verdict"),
    [("P(X ≥ 2)", "correct"), ("P(X>=2)", "correct"), ("P(X > 2)", "unreadable"), ("P(X <= 2)", "unreadable")],
)
def test_a_label_must_name_the_event_that_is_asked_for(label, verdict):
    question, _ = solve("named-distribution family=binomial n=4 p=0.5 at_least=2")
    assert drills.grade(question, f"{label} = {question.key}").verdict == verdict


@pytest.mark.parametrize(
    ("symbol", "label"),
    [*((r"\varepsilon", label) for label in ("ε", "ϵ", "epsilon", "eps")), (r"\ell(w)", "ℓ(w)"), (r"\varphi", "φ")],
)
def test_a_letter_s_other_shapes_label_the_answer_too(symbol, label):
    question = sample("kl", "nat").model_copy(update={"stem": f"What is ${symbol}$?"})
    assert drills.grade(question, f"{label} = {question.key}").verdict == "correct"
    assert drills.grade(question, f"δ = {question.key}").verdict == "unreadable"

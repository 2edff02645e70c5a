"""Formulas at the edges: rounded constants, doubtful spellings, limits, and how they are printed."""

import math
from functools import cache

import pytest

from drills import Decimal, Formula, Whole
from drills.answers.formula import is_stated_in, is_substantial, latex_of
from drills.model.posed import reading
from tests.derivations import asking
from tests.support import judge

POSITIVE = Decimal(0.5, 3)
RANGES = {"n": Whole(2, 60), "k": Whole(1, 7), "z": Decimal(-3, 3)}
FIVE_LOGS = "a*log(2) + b*log(3) + c*log(5) + d*log(7) + x*log(11)"


@cache
def question(key, names="x", **options):
    return asking(key, {name: RANGES.get(name, POSITIVE) for name in names.split()}, **options)


@pytest.mark.parametrize(
    ("key", "names", "typed", "verdict"),
    [
        ("x*log(10)", "x", "2.30x", "correct"),  # 2.3026
        ("x*log(20)", "x", "3.00x", "correct"),  # 2.9957
        ("x*log(3)/1000", "x", "1.10e-3 x", "correct"),  # 1.0986
        ("x*log(10)", "x", "2.3x", "unreadable"),
        ("x*log(20)", "x", "3.0x", "unreadable"),
        ("x*log(20)", "x", "3x", "wrong"),
        ("1.004*x", "x", "1.00x", "correct"),
        ("x*log(10)", "x", "2.300x", "wrong"),
        ("x*log(2)", "x", "0.694x", "wrong"),
        ("x*log(2)", "x", "0.692x", "wrong"),
        ("x*sqrt(0.85)", "x", "0.92x", "unreadable"),  # 0.92195
        ("x*sqrt(0.989)", "x", "0.994x", "correct"),  # 0.99448
        ("x - log(4)", "x", "x - 1.39 + 0.0", "correct"),
        ("x*log(4/3)", "x", "(1.39 - 1.10)x", "correct"),
        ("2**n", "n", "e^(0.693n)", "correct"),
        ("Max(0, z - log(2))", "z", "max(0, z - 0.693)", "correct"),
        (FIVE_LOGS, "a b c d x", "0.693a + 1.099b + 1.609c + 1.946d + x ln(11)", "correct"),
        ("1/(1 + x)", "x", "1000(10.1 - 10.2)", "wrong"),
        ("1/(1 + x)", "x", "(10.1 - 10.2 + 1/10)*10^9", "wrong"),
        ("1/(1 + x)", "x", "1000(1.1 - 1.2 + 1/10)", "wrong"),
        ("x", "x", "1.1x + (10.1 - 10.2 + 1/10)*1000", "unreadable"),
        ("floor(n/8) + 1", "n", "ceil(0.125n)", "wrong"),  # they differ at the multiples of 8
        ("ceiling(n/8)", "n", "ceil(0.125n)", "correct"),
        ("floor(n/2)", "n", "floor((n + 1)/2.00)", "wrong"),
    ],
)
def test_a_rounded_constant_has_three_digits_and_excuses_little(key, names, typed, verdict):
    assert judge(question(key, names), typed).verdict == verdict


@pytest.mark.parametrize(("poles", "verdict"), [("(k-1)(k-2)", "correct"), ("(k-1)(k-2)(k-3)", "wrong")])
def test_a_division_by_zero_passes_at_a_third_of_the_points(poles, verdict):
    six_points = asking("k", {"k": Whole(1, 6)})
    assert judge(six_points, f"k{poles}/({poles})").verdict == verdict


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("x**2*y", "x^2y"),
        ("y*x**(y + 1)", "x^(y+1)y"),
        ("y*exp(x)", "e^(x)y"),
        ("log(x)*log(y)", "ln x ln y"),
        ("log(x)", "ln^1(x)"),
        ("log(x)/log(2)", "Log_2(x)"),
        ("x/500", "2E-3x"),
        ("2*Abs(x - y)", "2|x-y|"),
        ("2*Abs(x - y)", "|(2|x-y|)|"),
        ("Max(2*Abs(x - y), 1)", "max(2|x-y|, 1)"),
        ("1.125*x", "1.125x"),
        ("x*y", "x x y / x"),
    ],
)
def test_spellings_that_have_one_meaning(key, typed):
    assert judge(question(key, "x y"), typed).verdict == "correct"


def test_a_spaced_x_is_a_variable_where_there_is_one():
    assert judge(question("2*x*y", "x y"), "2 x y").verdict == "correct"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("x%", "'%' does not belong there"),
        ("ln^0(x)", "that power of ln"),
        ("ln^(-1)(x)", "that power of ln"),
        ("ln x y", "how far ln reaches"),
        ("abs(" * 15 + "x" + ")" * 15, "15 operations one inside another; the limit is 14"),
        ("(" * 31 + "x" + ")" * 31, "limit of 30"),
    ],
)
def test_what_is_not_read_says_why(typed, said):
    assert said in judge(question("x", "x y"), typed).problem


@pytest.mark.parametrize("typed", ["abs(" * 14 + "x" + ")" * 14, "(" * 30 + "x" + ")" * 30, "x" + "+(0)" * 40])
def test_a_formula_at_the_limit_is_read(typed):
    assert judge(question("x"), typed).verdict == "correct"


def test_a_function_s_name_before_an_x_in_brackets_is_kept():
    assert judge(question("p*q", "p q"), "p(x) q(x)").verdict == "correct"
    assert "'x' is not a variable" in judge(question("p*q", "p q"), "ln(x)").problem


@pytest.mark.parametrize(
    ("key", "typed", "verdict"),
    [
        ("floor(log(n)/log(2))", "[log(n)]", "unreadable"),
        ("log(2)/(2*log(n))", "1/2 log(n)", "unreadable"),
        ("floor(log(n))", "[log(n)]", "wrong"),
    ],
)
def test_a_second_reading_takes_the_question_s_base(key, typed, verdict):
    assert judge(question(key, "n", log_base="2"), typed).verdict == verdict


def test_a_printed_key_is_seen_in_the_question_s_base_but_a_lone_symbol_is_not():
    assert is_stated_in(question("log(n)/log(2)", "n", log_base="2").parts[0], r"So $y = \log(n)$.")
    assert not is_stated_in(question("x").parts[0], "Take $x$.")


@pytest.mark.parametrize(
    ("key", "typed", "is_carried"),
    [
        ("a*b + c*d + 1", "a + b + c", True),  # four nodes of eight, and one variable short
        ("a*b + c*d + 1", "a*b + a*b + 1", False),
        ("a*b + c*d + 1", "a*b + e*pi + 1", False),
        ("a*b + c*d + a*c", "a + b + c", False),
        ("a + 1", "a + 2", True),
        ("a + 1", "1 + 2", False),
        ("a + b", "a + 2", True),
        ("log(2)", "ln 3", True),
    ],
)
def test_a_wrong_formula_is_carried_if_half_as_long_and_at_most_one_variable_short(key, typed, is_carried):
    asked = question(key, "a b c d")
    assert is_substantial(asked.parts[0], judge(asked, typed)) is is_carried


@pytest.mark.parametrize(
    "kind", [Decimal(low=0), Decimal(high=0), Whole(2, 2), Decimal(0, math.inf), Decimal(3, 1), (0, 1)]
)
def test_a_variable_needs_a_finite_range(kind):
    with pytest.raises(TypeError, match="'x' needs a range"):
        Formula({"x": kind})


def test_twelve_variables_are_the_limit():
    assert len(Formula(dict.fromkeys("abcdfghijklm", POSITIVE)).variables) == 12
    with pytest.raises(ValueError, match="limit of 12"):
        Formula(dict.fromkeys("abcdfghijklmn", POSITIVE))


def test_a_key_may_use_every_variable_and_both_constants():
    assert judge(question("x*pi + E"), "e + pi x").verdict == "correct"


def test_a_mistake_with_no_value_is_dropped_and_equal_options_are_not_apart():
    kind = Formula({"x": POSITIVE})
    assert [kind.settle_slip(slip) for slip in ("log(-x)", "y", "x + 1")] == [None, None, "x+1"]
    assert [kind.apart("2*x", other) for other in ("x+x", "x*x")] == [False, True]
    assert kind.listed(["1/x"]) == [r"$\dfrac{1}{x}$"]


@pytest.mark.parametrize(
    ("names", "instruction"),
    [
        ("", "Give an exact expression."),
        ("x_0", "Give a formula in $x_{0}$."),
        ("y_hat", r"Give a formula in $\hat{y}$ (`y_hat`)."),
        ("x_mu", r"Give a formula in $x_{\mu}$ (`x_mu`)."),
        ("n alpha_bar", r"Give a formula, using any of $n$ and $\bar{\alpha}$ (`alpha_bar`)."),
    ],
)
def test_the_instruction_says_how_to_type_a_hard_name(names, instruction):
    assert Formula(dict.fromkeys(names.split(), POSITIVE)).typed_instruction(None) == instruction


@pytest.mark.parametrize(
    ("expression", "latex"),
    [
        ("-k + n", "n - k"),
        ("-2*k + n", "n - 2 k"),
        ("-k - n", "-k - n"),
        ("(-k - n)*x", "(-k - n) x"),
        ("a - (b + c)", "a - (b + c)"),
        ("(a + b)/(2*c)", r"\frac{a + b}{2 c}"),
        ("a*(b + c)/d", r"\frac{a (b + c)}{d}"),
        ("x**(-1/2)", "{x}^{-1/2}"),
        ("x**(a*b)", "{x}^{a b}"),
        ("Abs(x)", r"\lvert x \rvert"),
        ("floor(x/2)", r"\left\lfloor \frac{x}{2} \right\rfloor"),
        ("exp(x)", "e^{x}"),
        ("exp(x/2)", r"\exp\left(\frac{x}{2}\right)"),
        ("sigmoid(x) + tanh(x)", r"\sigma(x) + \tanh(x)"),
        ("S_xy + c_in + c_out + x_12", r"S_{xy} + c_{\mathrm{in}} + c_{\mathrm{out}} + x_{12}"),
        ("x_123 + a_b_c", r"x_{123} + \mathrm{abc}"),
    ],
)
def test_an_expression_is_printed_as_people_write_it(expression, latex):
    assert latex_of(expression) == latex


@pytest.mark.parametrize(
    ("typed", "stored"), [("-x y", "-x*y"), ("2*x", "2x"), ("x*y", "x*y"), ("x + y^2", "x+y^2"), ("x/y^2", "x/y^2")]
)
def test_an_answer_is_echoed_with_no_needless_brackets(typed, stored):
    assert judge(question("x", "x y"), typed).read_as == stored


def test_a_formula_is_shown_while_it_is_typed():
    asked = question("x")
    assert reading(asked, asked.parts[0], "x/2").shown == r"$\frac{x}{2}$"


@pytest.mark.parametrize(
    ("key", "names", "typed"),
    [
        ("epsilon*lambda*omega", "epsilon lambda omega", "eps lam ω"),
        ("x_mu", "x_mu", "x_μ"),
        ("Q'", "Q'", "Q’"),
        ("(exp(z) - exp(-z))/2", "z", "sinh(z)"),
        ("(exp(z) + exp(-z))/2", "z", "cosh(z)"),
        ("2/(exp(z) + exp(-z))", "z", "sech(z)"),
        ("z/Abs(z)", "z", "sign(z)"),
        ("Max(-1, Min(1, k - 3))", "k", "sign(k - 3)"),
    ],
)
def test_other_names_of_variables_and_functions(key, names, typed):
    assert judge(question(key, names), typed).verdict == "correct"


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("Abs(n - 2)", "n - 2"),
        ("Abs(n - 199)", "199 - n"),
        ("Max(n, 2)", "n"),
        ("sign(2*n - 3)", "1"),
        ("sign(2*n - 399)", "-1"),
        ("floor(n/200)", "ceil(n/200) - 1"),
        ("floor(n/400)", "floor(n/400 + 1/2)"),
        ("ceiling(n/200 + 1/2)", "floor(n/200 + 1/2) + 1"),
    ],
)
def test_a_formula_that_misses_at_one_value_in_two_hundred_is_wrong(key, typed):
    assert judge(asking(key, {"n": Whole(1, 200)}), typed).verdict == "wrong"


def test_sixteen_points_are_spread_over_the_range_and_stay_within_it():
    points = asking("n + x", {"n": Whole(21, 36), "x": Decimal(0, 16)}).parts[0].points
    wholes, reals = zip(*map(str.split, points), strict=True)
    assert sorted(map(int, wholes)) == list(range(21, 37))
    assert sorted(math.floor(float(real)) for real in reals) == list(range(16))


def test_a_mistake_is_named_though_it_divides_by_zero_at_one_point():
    assert judge(asking("k", {"k": RANGES["k"]}, "k + 1"), "(k^2 - 1)/(k - 1)").diagnosis == "A slip."

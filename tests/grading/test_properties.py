from fractions import Fraction

from hypothesis import example, given
from hypothesis import strategies as st

from drills.answers.expression import evaluate
from drills.answers.numerals import Expectation
from drills.support.numbers import fixed
from tests.support import judge, sample, solve

KINDS = [("kl", "nat"), ("mlp-params", "nat"), ("cnn-shape", "nat"), ("kl", "mcq"), ("kl", "msq")]
PIECES = [*"0123456789.,' +-*/^()[]%xe²½√−_⌊⌋٣", "ln", "log", "log_", "sqrt", "exp", "pi", "999", "e300", "and", "inf"]

texts = st.text(max_size=600) | st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
terms = st.recursive(
    st.integers(0, 999).map(lambda n: (str(n), Fraction(n))),
    lambda inner: st.tuples(inner, st.sampled_from("+-*"), inner).map(
        lambda t: (
            f"({t[0][0]}{t[1]}{t[2][0]})",
            {"+": t[0][1] + t[2][1], "-": t[0][1] - t[2][1], "*": t[0][1] * t[2][1]}[t[1]],
        )
    ),
    max_leaves=12,
)


@given(texts)
@example("999,000⌈999-e-300,000" + "^.5" * 12 + "½" * 40 + "⌊½½0" + "^.5" * 25)  # among the slowest that fuzzing found
def test_any_text_gets_a_verdict(text):
    for kind in KINDS:
        judgement = judge(sample(*kind), text)
        assert judgement.verdict in ("correct", "wrong", "blank", "unreadable")
        assert bool(judgement.problem) == (judgement.verdict == "unreadable")
        assert judgement.problem.isprintable()


@given(terms)
def test_arithmetic_is_exact(term):
    text, value = term
    assert evaluate(text, Expectation(whole=True)) == value


@given(st.integers(-30, 30))
def test_exactly_one_unit_either_side_is_accepted(tenths_of_a_unit):
    question = solve("coin-mle heads=7 flips=9")[0]
    typed = fixed(Fraction(question.key) + Fraction(tenths_of_a_unit, 10_000), 4)
    assert (judge(question, typed).verdict == "correct") == (abs(tenths_of_a_unit) <= 10)


@given(st.integers(1000, 10**12), st.sampled_from([",", " ", "'"]))
def test_grouped_digits_read_as_the_number(number, mark):
    assert evaluate(f"{number:,}".replace(",", mark), Expectation(whole=True)) == number

"""What students type, and the verdict it must get."""

from functools import cache

import pytest

from drills.answers.key import KnownMistake
from tests.support import altered, cases, judge, run_json, solve

QUARTER = "coin-mle heads=1 flips=4"
KILO = "mlp-params layers=32,32 bias=false"  # 1024
LARGE = "mlp-params layers=784,256,10"  # 203530
FOUR = "conv-output n=6 k=3"
LN_TWO = "kl p=1,0 q=0.5,0.5"
ONE_BIT = "kl p=1,0 q=0.5,0.5 base=2"
THOUSANDS = "q-learning q=0 alpha=1 reward=1386 gamma=0 q_next=0"
ONE_AND_A_HALF = "q-learning q=0 alpha=1 reward=1.5 gamma=0 q_next=0"
SHAPE = "cnn-shape input=3,32,32 layers=conv:16:5,pool:2"
WIDE_SHAPE = "cnn-shape input=3,4,4 layers=conv:1536:1"
VECTOR = "cnn-shape input=3,4,4 layers=dense:1568"
INFINITE = "kl p=0.5,0.5 q=1,0"
SIDE_FIVE = "conv-output n=7 k=3"
SIDE_25 = "conv-output n=27 k=3"
FIVE_WEIGHTS = "mlp-params layers=5,1 bias=false"
SHARE = "coin-mle heads=87 flips=200"  # 0.435
NATS = "kl p=0.5,0.5 q=0.9,0.1"  # 0.511
BITS = "kl p=0.5,0.5 q=0.9,0.1 base=2"  # 0.737
LOSS = "reconstruction-mse x=0,0 x_hat=1,2"
NEGATIVE = "q-learning q=0 alpha=1 reward=-1.5 gamma=0 q_next=0"
TINY = "kl p=0.5,0.5 q=0.51,0.49"  # 0.0002

SPELLINGS = {
    (QUARTER, "correct"): [
        *["¼", "1⁄4", "¹⁄₄", "1÷4", "０．２５", "٠٫٢٥", "०.२५", "\u200e0.25", "0.25\xa0", "0.25.", "=0.25", "≈ 0.25"],
        *["+.25", ",25", "25 %", "2,5e-1", "2.5E−1", "2.5×10⁻¹", "2.5 x 10^-1", "2^-2", "2**-2", "0.5²", "(1/2)(1/2)"],
        *["sqrt(1/16)", "√0.0625", "√1/4", "1-3/4", "exp(-ln 4)", "e^(-ln(4))", "0.249", "0.251", "2*0,125", "[1/4]"],
        *["0·25", "·25", "0⋅250", "0·0.3+1·0.25", "0.5·0.5", "0.5(0.2+0.3)", "0.125 (1+1)"],
    ],
    (QUARTER, "wrong"): ["0.2489", "0.2510000000000000000000000000000000000000000001", "26", "-0.25", "1,250"],
    (QUARTER, "unreadable"): [
        *[
            "0.25 0.75",
            "0.2.5",
            "1 1/2",
            "1/2(2)",
            "ln 4/3",
            "ln 2^3",
            "2e",
            "2e-",
            "1_0",
            "0x10",
            "inf",
            "(1/4",
            "1/4)",
        ],
        *[
            "ln(0)",
            "sqrt(-1)",
            "0^0",
            "1e999999999",
            "exp(1e9)",
            "250/1,000",
            "B",
            "0.25?",
            "1,2,3",
            "__import__('os')",
        ],
        *[
            "(" * 200 + "1" + ")" * 200,
            "-" * 400 + "1",
            "1" * 5000,
            "0.25\x1b[2J",
            "0.24-0.26 maybe",
            "<0.25",
            "1/(√2^2)",
        ],
    ],
    (ONE_BIT, "unreadable"): ["log(2,2)", "0.(9)", "0,9(9)", "10×10-1", "200/2%", "(1,1)"],
    (ONE_AND_A_HALF, "unreadable"): [
        "1·5",
        "150·0%",
        "1·5×10^0",
        "1.5 (3/2)",
        "1.500(3/2)",
        "150% [1.5]",
        "1+.5 (1.5)",
    ],
    (KILO, "correct"): [
        "32·32",
        "2 (500+12)",
        "(32)(32)",
        "1,024",
        "1 024",
        "1\u202f024",
        "1'024",
        "1,024.0",
        "1.024e3",
        "1.024×10³",
        "32x32",
        "2¹⁰",
    ],
    (KILO, "wrong"): ["1,02", "1024.5", "1023"],
    (KILO, "unreadable"): ["1.024", "1.024*1", "1, 024", "10 24", "1k", "1024 (32*32)"],
    (LARGE, "correct"): ["200,704 + 256 + 2,570", "203 530", "203.530,0", "(784+1)·256+(256+1)·10"],
    (FOUR, "correct"): [
        "4.",
        "4,0",
        "sqrt(2)^4",
        "log2(16)",
        "log₂ 16",
        "log_2 16",
        "floor(7/2)+1",
        "⌊7/2⌋+1",
        "ceil(3.2)",
    ],
    (LN_TWO, "correct"): ["-log(0,5)", "ln2", "log2", "log 2", "LN(2)", "-ln(1/2)", "2ln(√2)", "ln(4)/2", "1/log2(e)"],
    (LN_TWO, "wrong"): ["log10(2)", "log2(2)"],
    (ONE_BIT, "correct"): ["log(2)", "log 2", "ln(2)/ln(2)", "100%"],
    (ONE_BIT, "wrong"): ["ln 2"],
    (THOUSANDS, "correct"): ["1386", "1,386.0", "1.386,0", "1 386", "1386,0"],
    (THOUSANDS, "unreadable"): ["1,386"],
    (ONE_AND_A_HALF, "correct"): ["1½", "1 ½", "1,500", "1.500", "3·½"],
    (SHAPE, "correct"): [
        "16×14×14",
        "16 X 14 X 14",
        "[16,14,14]",
        "16 14 14",
        "16*14*14",
        "16·14·14",
        "16х14х14",
        "16 by 14 by 14",
        "torch.Size([16, 14, 14])",
    ],
    (SHAPE, "wrong"): ["14x14x16", "16x14", "3136"],
    (SHAPE, "unreadable"): [
        "(16, 2*7, 14)",
        "(4*4,14,14)",
        "16x14x",
        "(None, 16, 14, 14)",
        "16x14.5x14",
        "16xx14",
        "-16x14x14",
    ],
    (WIDE_SHAPE, "correct"): ["1,536x4x4", "(1,536, 4, 4)", "1536,4,4"],
    (VECTOR, "correct"): ["1568", "1,568", "(1568,)"],
    (INFINITE, "correct"): ["inf", "∞", "+Infinity"],
    (INFINITE, "wrong"): ["0", "-inf"],
    (QUARTER, "blank"): ["", "  ", "\u200b", "-", "--", "–", "—", "- -"],
    (SIDE_FIVE, "correct"): ["5x5", "5 × 5", "5*5", "5 by 5", "(5, 5)", "5,5", "5x5 pixels", "side = 5", "5 px"],
    (SIDE_FIVE, "wrong"): ["6x6", "25", "2x3"],
    (SIDE_FIVE, "unreadable"): ["5x5x16", "16x5x5", "2x+1", "2 x + 3", "6x-1", "6x - 1", "6 x - 1", "5 params"],
    (SIDE_25, "correct"): ["25x25", "5*5"],
    (SIDE_25, "unreadable"): ["5x5", "5×5"],
    (FIVE_WEIGHTS, "correct"): ["5x1", "-5 x -1", "5 params", "5 parameters.", "5 weights", "total params: 5", "N = 5"],
    (FIVE_WEIGHTS, "wrong"): ["6 params"],
    (FIVE_WEIGHTS, "unreadable"): ["5x5", "5 layers", "5 million", "5 k", "5 nats", "5 bits", "2n = 5", "1 layer = 5"],
    (LARGE, "unreadable"): ["20,3530"],
    (SHARE, "correct"): ["43.5%", "θ = 0.435", "theta=0.435", "θ̂ ≈ 0.435", "MLE: 0.435", "Ans: 87/200", "0.436"],
    (SHARE, "wrong"): ["0.430", "0.42", "0.45", "0.5", "0", "1", "-0.43", "45.5", "4.35", "3/7", "θ = 0.5"],
    (SHARE, "unreadable"): [
        *["0.43", "0.44", ".4", "0,43", "43%", "4.3e-1", "θ = 0.43", "43.5", "44", "0.435%", "4.35e^-1", "۰/۴۳۵"],
        *["1-θ = 0.435", "0.435 nats", "0.435 or so"],
    ],
    (NATS, "correct"): [
        *["0.511 nats", "0.511nats", "KL = 0.511", "D_KL(P||Q) = 0.511 nats", "KL(P‖Q) ≈ 0.511", "D = ln(5/3) nat"]
    ],
    (NATS, "unreadable"): ["0.511 bits", "0.737 bits", "KL(Q||P) = 0.511", "KL = 0.511 = 0.6", "0.5"],
    (BITS, "correct"): ["0.737 bits", "0.737 bit"],
    (BITS, "wrong"): ["0.511 bits"],
    (BITS, "unreadable"): ["0.737 nats", "0.511 nats"],
    (LOSS, "correct"): ["L = 2.5", "l=2.500", "loss = 2.5", "MSE = 5/2"],
    (LOSS, "unreadable"): [
        "Ans:- 2.5",
        "L:-2.5",
        "Ans: - 2.5",
        "5/2 = 2.5",
        "-L = 2.5",
        "L² = 2.5",
        "√L = 2.5",
        "input = 2.5",
        "2.5 squared",
    ],
    (NEGATIVE, "correct"): ["Ans:- -1.5", "Q: -1.5", "new Q(s,a) = -1.5", "Q(s, a) ← -1.5", "The answer is -1.5"],
    (NEGATIVE, "unreadable"): ["Ans:- 1.5", "Q(s',a') = -1.5", "|Q| = -1.5"],
    ("entropy p=0.5,0.5 base=2", "correct"): ["H(X) = 1 bit", "Ans. 1", "entropy: 100 per cent"],
    (SHAPE, "blank"): ["-"],
    (TINY, "correct"): ["0.0002", "2e-4"],
    (TINY, "wrong"): ["-0.001", "0", "0.001", "-0.0002", "0.0003"],
}


@cache
def question(line):
    return solve(line)[0]


@pytest.mark.parametrize("case", cases("typed-answers.json"), ids=lambda case: case["typed"])
def test_through_the_command(case):
    assert run_json(f"solve {case['solve']} --answer='{case['typed']}'")["verdict"] == case["verdict"]


@pytest.mark.parametrize(("line", "verdict"), SPELLINGS)
def test_spellings(line, verdict):
    verdicts = {typed: judge(question(line), typed).verdict for typed in SPELLINGS[line, verdict]}
    assert {typed: got for typed, got in verdicts.items() if got != verdict} == {}


@pytest.mark.parametrize(
    ("line", "typed", "cause"),
    [
        (QUARTER, "2/0", "divides by zero"),
        (QUARTER, "0.25 or 0.75", "'or'"),
        (QUARTER, "1/2 ln 2", "denominator"),
        (KILO, "1.024", "1024 or the decimal 1.024"),
        (QUARTER, "x=0.25", "'x' is not a number"),
        (SHARE, "0.43", "give 3 decimal places"),
        (SHARE, "43.5", "per cent"),
        (NATS, "0.511 bits", "'bits' is not the unit"),
        (QUARTER, "9^9^9^9", "too large"),
        (QUARTER, "1" * 501, "limit of 500"),
    ],
)
def test_an_unreadable_answer_names_the_cause(line, typed, cause):
    assert cause in judge(question(line), typed).problem


def test_a_short_answer_that_is_also_a_mistake_s_value_is_asked_again():
    mistaken = altered(
        question("coin-mle heads=49 flips=100"), mistakes=[KnownMistake(id="half", message="Half.", key="0.500")]
    )
    assert (judge(mistaken, "0.5").verdict, judge(mistaken, "0.500").diagnosis) == ("unreadable", "Half.")


def test_a_known_mistake_is_named():
    assert run_json(f"solve {LARGE} --answer 203264")["mistake"] == "You left out the biases."
    assert run_json(f"solve {LARGE} --answer 5")["mistake"] is None


def test_two_mistakes_with_one_value_are_both_named():
    diagnosis = judge(question("conv-output n=9 k=3 stride=2 padding=1"), "4").diagnosis
    assert "You ignored the padding. Or: You left out the $+ 1$" in diagnosis

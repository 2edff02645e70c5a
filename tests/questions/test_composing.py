"""Keys, options and statements of a template whose values can be worked out by eye."""

import math
import re
from collections import Counter
from fractions import Fraction

import pytest

from drills import (
    Ask,
    Choice,
    Claim,
    Decimal,
    DrillsError,
    Exact,
    Lesson,
    Mistake,
    Otherwise,
    Step,
    Template,
    Whole,
    grade,
    make_question,
    require,
)
from drills.authoring.chosen_givens import solve
from drills.authoring.claims import truth_pattern
from drills.support.rng import Rng
from tests.derivations import asking


class Thirds(Template):
    """Of n = 10: 20, 13, 3.3 and 3.333 + 1."""

    id, topic, answer = "thirds", "tests", Decimal()
    setup = "$n = <<n>>$."
    asks = {
        "double": Ask("double", Whole()),
        "more": Ask("more", Whole()),
        "third": Ask("third", Decimal(places=1)),
        "answer": Ask("answer"),
    }
    steps = (Step("First.", "double"), Step("Second.", ("more", "third")), "Last.")
    n: Exact

    @classmethod
    def draw(cls, rng):
        return cls(n=10)

    def solve(self):
        q = self.working()
        q.double, q.more, q.third = 2 * self.n, self.n + 3, self.n / 3
        q.answer = q.third + 1
        return q

    def witness(self):
        return {"double": self.n + self.n, "more": 3 + self.n, "third": self.n / 3, "answer": (self.n + 3) / 3}

    def mistakes(self):
        yield Mistake("tripled", "You tripled.", {"double": 3 * self.n})
        yield Mistake("halved", "You halved.", {"third": self.n / 2, "answer": self.n / 2 + 1}, about=["third"])
        yield Mistake("less", "You took 1 away.", self.n / 3 - 1)
        yield Mistake("same", "You added nothing.", self.n / 3)


def changed(**fields):
    return type("Changed", (Thirds,), {"__module__": __name__, "__doc__": "Changed.", **fields})


def giving(values, **fields):
    """With these values in place of its own, and no witness."""
    return changed(solve=lambda self: Thirds.witness(self) | values, witness=Template.witness, **fields)


def made(template=Thirds, type="nat", seed=0, n=10, **options):
    return make_question(template, type, givens={"n": n}, seed=seed, **options)


def stated(question):
    """By its letter, what each statement is about and the value that it gives."""
    found = (re.fullmatch(r"(\w+) is \$(.+)\$\.", option) for option in question.options)
    return {letter: (each[1].lower(), Fraction(each[2])) for letter, each in zip("ABCD", found, strict=True)}


@pytest.mark.parametrize("seed", range(8))
def test_an_msq_s_key_lists_the_true_statements_and_no_value_is_shown_twice(seed):
    question = made(type="msq", seed=seed)
    true = {"double": 20, "more": 13, "third": Fraction("3.333"), "answer": Fraction("4.333")}
    mistakes = {("double", 30): "tripled", ("third", 5): "halved"}
    mistakes |= {("answer", Fraction("2.333")): "less", ("answer", Fraction("3.333")): "same"}
    shown = stated(question)
    assert question.key == ",".join(letter for letter, (name, value) in shown.items() if value == true[name])
    assert len({value for _, value in shown.values()}) == 4
    assert {m.key: m.id for m in question.mistakes} == {k: mistakes[s] for k, s in shown.items() if s in mistakes}
    for (letter, (name, value)), ruling in zip(shown.items(), question.parts[0].option_verdicts, strict=True):
        correction = f"false.** {name.title()} is ${float(true[name]):g}$."
        assert ruling == f"**({letter}) is " + ("true.**" if value == true[name] else correction)
        assert name != "double" or value in (20, 30)
    assert question.parts[0].working == ("First.", "Second.", "Last.")
    assert question.stem.endswith(
        "Which of these statements are true? Values are rounded to 3 decimal places. "
        "A false value is off by more than your own rounding would explain."
    )


def test_every_pattern_with_a_true_statement_comes_up():
    rng = Rng("patterns")
    patterns = {tuple(truth_pattern(rng, 4)) for _ in range(150)}
    assert (len(patterns), all(map(any, patterns))) == (15, True)


@pytest.mark.parametrize("seed", range(3))
def test_an_msq_prefers_the_answer_ideas_and_values_that_differ(seed):
    claims = [Claim("even", "Even.", opposite="Even not."), Claim("big", "Big.", opposite="Big not.")]
    template = giving({"even": True, "big": True, "double": 4, "more": -4, "answer": 4}, claims=lambda self: claims)
    subjects = {option.split()[0].strip(".") for option in made(template, "msq", seed).options}
    assert subjects == {"Answer", "Even", "Big", "Third"}
    distinct = made(giving({"even": True, "big": True}, claims=lambda self: claims), "msq", seed)
    assert {"Answer", "Even", "Big"} < {option.split()[0].strip(".") for option in distinct.options}


@pytest.mark.parametrize(
    ("template", "type", "cause"),
    [
        (giving({"answer": Fraction("4.3335")}), "msq", "'answer' lies halfway between two rounded values"),
        (giving({"more": None}), "msq", "needs claims about 4 quantities"),
        (giving({"far": math.inf}, claims=lambda self: [Claim("far", "<<value>>")], asks={
            name: Thirds.asks[name] for name in ("double", "more", "answer")
        }), "msq", "'far' is not a finite decimal value"),
        (giving({"more": None}, parts=("more", "answer")), "multi", "have no 'more' to ask as a part"),
        (giving({"third": math.inf}), "multi", "'third' is infinite"),
        (giving({"answer": math.inf, "third": 1}), "multi", "infinite"),
        (changed(answer=Decimal(0, 1)), "multi", r"the answer 4\.333+ is not a"),
        (giving({"answer": math.nan}), "nat", "the answer nan is not a decimal value"),
        (giving({"answer": "yes"}, answer=Choice(), mistakes=Template.mistakes), "mcq", "no wrong option to offer"),
        (changed(witness=lambda self: Thirds.witness(self) | {"more": 14}), "nat", "gives 13, the witness 14"),
        (changed(solve=lambda self: require(False, "it is too large")), "nat", "^thirds: it is too large"),
        (changed(figure=lambda self: require(False, "it is too wide")), "nat", "^thirds: it is too wide"),
    ],
)  # fmt: skip
def test_an_unsound_question_is_refused_with_the_cause(template, type, cause):
    with pytest.raises(DrillsError, match=cause):
        solve(template, {"n": 10}, type=type)


def broken(*_):
    return 1 / 0


@pytest.mark.parametrize(
    ("fields", "part"),
    [
        *(
            ({name: broken}, f"{name}()")
            for name in ("solve", "witness", "mistakes", "claims", "preamble", "solution_figure")
        ),
        ({"figure": broken}, "figure()"),
        ({"hinges_on": broken}, "reveals() or hinges_on()"),
        ({"asks": {}, "ask": property(broken)}, "the ask"),
        ({"steps": broken}, "the steps"),
        ({"steps": "<< 1 / 0 >>"}, "the steps"),
        ({"setup": property(broken)}, "the setup"),
        ({"asks": {"answer": Ask("it", broken)}}, "the kind of 'answer'"),
        ({"lesson": Lesson("", conventions=[Otherwise("Or so.", broken)])}, "the lesson"),
        ({"mistakes": lambda self: [Mistake("odd", "Odd.", {"answer": {1}})]}, "a wrong value of 'answer'"),
        ({"solve": lambda self: {"answer": {1}}}, "reading 'answer'"),
    ],
)
def test_a_crash_in_a_template_names_the_givens_and_the_part(fields, part):
    with pytest.raises(DrillsError, match=re.escape(f"thirds n=10: {part} raised")):
        solve(changed(**fields), {"n": 10})


def test_a_key_is_called_checked_only_if_the_witness_gave_that_quantity():
    template = changed(solve=lambda self: Thirds.witness(self) | {"aside": 7})
    assert [made(template, ask=name).check for name in ("third", "aside")] == ["witness", "none"]
    assert made(giving({})).check == "none"


@pytest.mark.parametrize(("value", "key"), [(math.inf, "inf"), (-math.inf, "-inf")])
def test_an_infinite_key_keeps_its_sign(value, key):
    assert made(giving({"answer": value})).key == key


def test_each_part_has_its_own_mistakes_and_steps_and_a_caution_ends_the_working():
    template = changed(lesson=Lesson("", conventions=[Otherwise("Mind.")]))
    parts = made(template, "multi").parts
    assert [[m.id for m in part.mistakes] for part in parts] == [["tripled"], [], ["halved"], ["less", "same"]]
    assert [part.solution for part in parts] == [("First.",), ("Second.",), ("Second.",), ("Last.\n\nMind.",)]
    assert parts[3].prompt == "What is answer? Round to 3 decimal places."
    assert made(template, "msq").parts[0].working == ("First.", "Second.", "Last.\n\nMind.")


@pytest.mark.parametrize(
    ("key", "wrong", "is_said"), [("4.5", "3.25", False), ("4.5", "3.125", True), ("4.5001", "3.25", True)]
)
def test_an_mcq_says_how_values_are_rounded_where_that_shows(key, wrong, is_said):
    mistakes = [Mistake(f"slip-{n}", "Slip.", Fraction(value)) for n, value in enumerate((wrong, "4", "2", "6", "7"))]
    template = giving({"answer": Fraction(key)}, mistakes=lambda self: mistakes)
    question = next(q for seed in range(20) if wrong in "".join((q := made(template, "mcq", seed)).options))
    assert question.stem.endswith("What is answer?" + " Values are rounded to 3 decimal places." * is_said)


def test_an_mcq_has_four_options_with_the_key_in_any_rank_and_none_within_reach_of_rounding():
    class Scaled(Thirds):
        """Rounding 10/3 can move 100 times it by 0.05, so options lie 0.15 or more away."""

        witness = Template.witness

        def solve(self):
            return {"answer": 100 * (self.n / 3)}

        def mistakes(self):
            gaps = ("0.14", "-0.14", "0.16", "0.162", "-0.16")
            return [Mistake(f"by-{n}", "Off.", self.n * 100 / 3 + Fraction(gap)) for n, gap in enumerate(gaps)]

    ranks, named, key = Counter(), set(), Fraction("333.333")
    for question in (made(Scaled, "mcq", seed) for seed in range(24)):
        values = [Fraction(option.strip("$")) for option in question.options]
        assert (len(values), values["ABCD".index(question.key)]) == (4, key)
        assert min(abs(value - key) for value in values if value != key) >= Fraction("0.15")
        assert not {"by-2", "by-3"} <= {mistake.id for mistake in question.mistakes}
        ranks[sorted(values).index(key)] += 1
        named |= {mistake.id for mistake in question.mistakes}
    assert (sorted(ranks), named) == ([0, 1, 2, 3], {"by-2", "by-3", "by-4"})


def test_a_choice_has_four_options_where_there_are_more():
    template = giving({"answer": "a"}, answer=Choice([*"abcdef"]), mistakes=Template.mistakes)
    question = made(template, "mcq")
    assert (len({*question.options}), question.options["ABCD".index(question.key)]) == (4, "a")


@pytest.mark.parametrize(
    ("values", "decimals", "key"),
    [
        ({"answer": "0.01"}, None, "0.010"),
        ({"answer": "0.0099"}, 4, "0.0099"),
        ({"answer": "0.000412"}, None, "0.000412"),
        ({"answer": "0.00912"}, None, "0.00912"),
        ({"answer": "0.00912"}, 3, "0.009"),  # places that are asked for may show one digit
        ({"answer": "0.00112"}, 3, "0.00112"),  # but never accept 0
        ({"answer": "0.001"}, None, "0.00100"),
        ({"answer": "0.5004", "unchanged": "0.5"}, None, "0.5004"),  # nor the old value
        ({"answer": "0.502", "unchanged": "0.5"}, None, "0.502"),
    ],
)
def test_a_vague_key_gets_more_places(values, decimals, key):
    template = giving({name: Fraction(text) for name, text in values.items()})
    assert solve(template, {"n": 10}, decimals)[0].key == key


@pytest.mark.parametrize(("witnessed", "key"), [("1.234e-6", "0.00000123"), ("1.237e-6", "0.0000012")])
def test_places_are_added_only_as_far_as_the_witness_confirms_them(witnessed, key):
    template = changed(solve=lambda self: Fraction("1.23e-6"), witness=lambda self: Fraction(witnessed))
    assert made(template).key == key


@pytest.mark.parametrize("seed", range(6))
def test_a_false_statement_is_possible_and_clear_of_the_true_value(seed):
    slips = [Mistake("near", "Near.", Fraction("4.335")), Mistake("below", "Below.", -4)]
    question = made(changed(answer=Decimal(0), mistakes=lambda self: slips), "msq", seed)
    assert not {Fraction("4.335"), -4} & {value for _, value in stated(question).values()}


def test_a_witness_gets_options_only_if_it_takes_them():
    template = changed(
        solve=lambda self: "a", witness=lambda self: "a", answer=Choice(["a", "b"]), mistakes=Template.mistakes
    )
    assert made(template, "mcq").check == "witness"


def test_a_part_that_no_step_gives_states_its_value():
    parts = made(changed(steps=("Before.", Step("Found.", "answer"), "After.")), "multi").parts
    assert [parts[0].solution, parts[3].solution] == [("Double is $20$.",), ("Before.", "Found.")]


def test_the_first_part_shows_the_steps_from_the_start():
    template = changed(steps=("Before.", Step("Found.", "double"), "Last."))
    assert made(template, "multi").parts[0].solution == ("Before.", "Found.")


def test_a_rule_may_name_a_given():
    asks = Thirds.asks | {"more": Ask("more", Whole(), follows="{double} - {n} + 3")}
    assert grade(made(changed(asks=asks), "multi"), ["30", "23"]).parts[1].verdict == "carried"
    with pytest.raises(DrillsError, match="the rule by which 'more' follows raised"):
        made(changed(asks=asks | {"more": Ask("more", follows="{nothing}")}), "multi")


def test_mistakes_that_give_equal_formulas_share_a_key():
    first, second, third = (m.key for m in asking("x^2", {"x": Decimal(1, 2)}, "2*(x+1)", "x^3", "2*x+2").mistakes)
    assert first == third != second

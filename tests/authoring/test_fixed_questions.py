import shutil
from pathlib import Path

import pytest
from PIL import Image

from drills import extend_paper, grade, load_paper, make_paper
from drills.render.plain import to_plain
from drills.render.prose import as_markdown, line_by_line
from tests.support import needs_tex, pdf_pages, pdflatex, run

OPTIONS = 'options = ["red", "green", "blue", "grey"]'


def written(lines, text="Which?"):
    Path("own.toml").write_text(f"[[question]]\nid = 'mine'\ntext = '{text}'\n{lines}\n")


def questions(lines, text="Which?", variants=1):
    written(lines, text)
    return [variant.questions[0] for variant in make_paper("own.toml", variants=variants, seed=1).variants]


@pytest.mark.parametrize(
    ("key", "type", "right"),
    [('"B"', "mcq", {"green"}), ('"b, d"', "msq", {"green", "grey"}), ('["C"]', "msq", {"blue"})],
)
def test_the_key_follows_its_options_as_they_are_shuffled(key, type, right):
    drawn = questions(f"{OPTIONS}\nkey = {key}", variants=12)
    assert len({question.options for question in drawn}) > 4
    for question in drawn:
        assert {question.options["ABCD".index(letter)] for letter in question.key.split(",")} == right
        assert (question.type, question.marks, question.check) == (type, 1, "author")
        assert sorted(question.options) == ["blue", "green", "grey", "red"]


@pytest.mark.parametrize(
    "lines",
    [
        f"{OPTIONS}\nshuffle = false",
        f"{OPTIONS}\nsolution = 'Option B is a primary colour.'",
        f"{OPTIONS}\nsolution = 'The last option has no hue.'",
        'options = ["red", "green", "Both A and B", "grey"]',
        'options = ["red", "green", "(a) and (b)", "grey"]',
        'options = ["red", "green", "Neither of the above", "grey"]',
        'options = ["True", "False"]',
        'options = ["red", "green", "A+B", "grey"]',
        'options = ["red", "green", "1 and 2 only", "grey"]',
        'options = ["red", "green", "Same as above", "grey"]',
        'options = ["red", "green", "Both", "grey"]',
        'options = ["i) red", "ii) green", "iii) grey"]',
    ],
)
def test_options_that_depend_on_their_order_keep_it(lines):
    assert {question.key for question in questions(f"{lines}\nkey = 'B'", variants=8)} == {"B"}


def test_options_are_printed_whatever_markdown_would_make_of_them():
    options = ["0.", "10.", "- 1", "+ infinity", "2) Logistic", "# of layers"]
    written(f"options = {options}\nkey = 'A'")
    run("paper own.toml -o p.json --pdf")
    assert all(
        f"({letter}) {option}" in pdf_pages("p.pdf")[0] for letter, option in zip("ABCDEF", options, strict=True)
    )
    written("options = ['''```\nx = 1\n```''', '''- one\n- two''', '$$y^2$$']\nkey = 'A'")
    run("paper own.toml -o q.json --pdf")
    assert all(text in pdf_pages("q.pdf")[0] for text in ("x = 1", "one", "two"))


def test_options_and_parts_lose_labels_that_the_sheet_gives_them():
    for question in questions("options = ['A. red', 'B. green', '(c) grey']\nkey = 'B'", variants=6):
        assert (
            sorted(question.options) == ["green", "grey", "red"]
            and question.options["ABC".index(question.key)] == "green"
        )
    assert questions(PARTS.replace("One?", "(a) One?"))[0].parts[0].prompt.startswith("One?")


def test_closing_options_stay_last():
    drawn = questions('options = [1, 2.50, 3, "All of the above", "None of these"]\nkey = "D"', variants=8)
    assert {(q.key, q.options[3:]) for q in drawn} == {("D", ("All of the above", "None of these"))}
    assert len({q.options for q in drawn}) > 1 and "2.50" in drawn[0].options


@pytest.mark.parametrize(
    ("lines", "text", "right", "wrong"),
    [
        ("key = 12", "?", ["12", "3*4"], ["13", "12.4"]),
        ("key = 0.69", "?", ["0.69", "ln(2)"], ["0.68", "0.70"]),
        ("key = 0.500", "?", ["1/2", "0.501"], ["0.51", "0.46"]),
        ("key = 0.001", "?", ["1e-3"], ["0", "0.002"]),
        ("key = 1e-5", "?", ["0.00001"], ["0", "0.0001"]),
        ("key = '-1/3'", "?", ["-0.333"], ["0.333", "-0.336"]),
        ("key = 0.5\ntolerance = 0.01", "?", ["0.509"], ["0.52"]),
        ("key = 2\ndecimals = 2", "?", ["2.004"], ["2.02"]),
        ("key = 0.6931", "To two decimal places?", ["0.69", "0.6931"], ["0.68"]),
        ("key = 0.333", "To 2 significant figures?", ["0.33", "1/3"], ["0.34"]),
        ("key = [[1, 2], [3, 4]]", "?", ["1 2; 3 4"], ["1 3; 2 4"]),
        ("key = '[1/3, 0.250]'", "?", ["0.333, 0.25"], ["0.25, 0.333"]),
        ("key = [100, 200]", "?", ["100 200"], ["200 100"]),
        ("key = '16x14x14'", "?", ["(16, 14, 14)"], ["14x14x16"]),
        ("key = 'p/(p+q)'\nvariables = ['p', 'q']", "?", ["1 - q/(q+p)"], ["q/(p+q)"]),
        ("key = 'max(0, x)'\nvariables = { x = [-3, 3] }", "?", ["(x + abs(x))/2"], ["x"]),
        ("key = 'p^2'\nvariables = { p = [0, 1] }", "?", ["p*p"], ["p"]),
    ],
)
def test_a_typed_key_accepts_what_its_question_asks_for(lines, text, right, wrong):
    (question,) = questions(lines, text)
    assert [grade(question, typed).verdict for typed in right + wrong] == ["correct"] * len(right) + ["wrong"] * len(
        wrong
    )
    assert question.stem.count("decimal place") <= 1


PARTS = "[[question.part]]\ntext = 'One?'\nkey = 12\n[[question.part]]\ntext = 'Two?'\nkey = 15\nmarks = 2\n"


def test_parts_carry_an_error_only_by_their_rule_and_the_sheet_promises_no_more():
    for rule, verdict in (("follows = '{a} + 3'", "carried"), ("", "wrong")):
        (question,) = questions(PARTS + rule)
        assert (question.marks, grade(question, ["10", "13"]).parts[1].verdict) == (3, verdict)
        assert ("follows correctly" in run("paper own.toml").stdout) == bool(rule)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (OPTIONS, "needs a `key`"),
        (f"{OPTIONS}\nkey = 2", "letter, from A to D"),
        (f"{OPTIONS}\nkey = 'E'", "letter, from A to D"),
        (f"{OPTIONS}\nkey = 'A,B'\ntype = 'mcq'", "make it msq"),
        (f"{OPTIONS}\nkey = 'A'\ntolerance = 1", "different kinds"),
        (f"{OPTIONS}\nanswer = 'A'", "unknown key 'answer'"),
        ("options = ['x', 'x']\nkey = 'A'", "all different"),
        ("options = ['B', 'A']\nkey = 'A'", "the text of option B"),
        ("key = '1,234'", "comma"),
        ("key = '75%'", "Write 75"),
        ("key = 1\nsolution = 'See \\ref{one}.'", "would be printed"),
        ("key = 'x+1'", "`variables`"),
        ("key = 'y'\nvariables = ['x']", "cannot read its key"),
        ("key = 'abs(x)'\nvariables = ['x']", "range"),
        ("key = [[1, 2], [3]]", "rows differ"),
        ("key = true", "cannot read its key"),
        ("key = 0.5\ntolerance = 2", "would accept 0"),
        ("key = 1\nsolution = '$\\nosuch$'", "nosuch"),
        ('key = 1\nsolution = "$\\frac12$"', "lost its backslash"),
        ('key = 1\nsolution = "1\\u0001"', "control character"),
        ("key = 1\nsolution = '![x](gone.png)'", "gone.png"),
        (PARTS + "follows = '{a} + 4'", "gives 16"),
        ("key = 1\n" + PARTS, "belongs in one of them"),
        ("key = 1\n[[section]]\nslot = [{ template = 'kl' }]", "no slot asks"),
    ],
)
def test_a_faulty_question_is_named_with_its_cause(lines, cause):
    written(lines)
    said = run("paper own.toml", status=None).stderr
    assert cause in said and "own.toml" in said


def test_a_folder_s_questions_serve_every_command_and_late_students_need_no_folder():
    Path("mine").mkdir()
    Image.new("RGB", (90, 60), "red").save("mine/plot.png")
    written(f"{OPTIONS}\nkey = 'A'", "Which colour? ![A block](plot.png)")
    shutil.move("own.toml", "mine")
    assert "Which colour?" in run("list --from mine --topic own").stdout
    run("check mine --draws 20")
    assert "author's key" in run("practice --from mine --topic own -n 1", input="A\n").output
    run("paper --from mine --topic own -n 1 --variants 2 -o p.json")
    shutil.rmtree("mine")
    late = extend_paper(load_paper("p.json"), variants=3).variants[2].questions[0]
    assert late.options["ABCD".index(late.key)] == "red" and late.figures[0].image
    run("export p.json -o key.pdf --key")
    assert "[author's key]" in pdf_pages("key.pdf")[0].replace("’", "'")


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("It costs $5 or $10.", "It costs $5 or $10."),
        ("It costs $5 for each $x$.", "It costs $5 for each x."),
        ("2*3*4 and *so*", "2*3*4 and so"),
        (r"Let \(\alpha\) be $ \beta $.", "Let α be β."),
        (r"It is \emph{not}. <!-- key: 4 -->", "It is not."),
        ("| $P(A|B)$ | b |\n|--|--|\n| 1 | 2 |", "P(A|B) | b\n1 | 2"),
        ("`a*b*c`", "a*b*c"),
    ],
)
def test_text_stays_as_it_was_typed(typed, printed):
    assert to_plain(as_markdown(typed)) == printed


def test_a_rule_has_a_line_of_its_own_unless_it_goes_on():
    text = "# Rules\nClosed book\nNo phones, and\nno notes.\n| a | b |\n|---|---|\n| 1 | 2 |\nGood luck."
    assert to_plain(line_by_line(text)).split("\n\n") == [
        "Rules",
        "Closed book",
        "No phones, and no notes.",
        "a | b\n1 | 2",
        "Good luck.",
    ]


def with_a_heading():
    Path("exam").mkdir()
    Image.new("RGB", (300, 100), "blue").save("exam/crest.png")
    Path("exam/formulas.md").write_bytes(b"## Entropy\r\n$$H = -\\sum_i p_i \\ln p_i$$\r\n")
    heading = "logo = 'crest.png'\nformula_sheet = 'formulas.md'\n"
    heading += "instructions = '''**Closed** book; take $\\alpha = 1$.\n\n| Part | Time |\n|--|--|\n| A | 20 |'''\n"
    Path("exam/e.toml").write_text(heading + "[[section]]\nslot = [{ template = 'kl', type = 'nat' }]\n")
    shown = run("paper exam/e.toml -o p.json --pdf").stdout
    shutil.rmtree("exam")
    return shown


def test_instructions_a_logo_and_a_formula_sheet_are_set():
    assert "Closed book; take α = 1." in with_a_heading()
    first, last = pdf_pages("p.pdf")
    assert "Closed book" in first and "Part Time" in first and not {*"$|*"} & {*first}
    assert last.startswith("Formula sheet Entropy") and b"/Image" in Path("p.pdf").read_bytes()
    run("export p.json -o p.md")
    assert all(text in Path("p.md").read_text() for text in ("![Logo]", "| Part | Time |", "## Formula sheet"))


@needs_tex
def test_they_reach_latex_too():
    with_a_heading()
    run("export p.json -o p.tex")
    first, last = pdflatex("p.tex")
    assert "Part Time" in first and "Formula sheet Entropy" in last


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("instructions = '$\\nosuch$'", "instructions"),
        ("formula_sheet = 'f.pdf'", "Markdown"),
        ("logo = 'gone.png'", "gone.png"),
    ],
)
def test_a_faulty_heading_is_refused_at_once(line, cause):
    Path("e.toml").write_text(f"{line}\n[[section]]\nslot = [{{ template = 'kl' }}]\n")
    assert cause in run("paper e.toml", status=None).stderr

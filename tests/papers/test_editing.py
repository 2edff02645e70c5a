from pathlib import Path

import pytest

from drills import DrillsError, edit_paper, extend_paper, load_paper, make_question
from tests.support import made_from, pdf_pages, run, run_json

SLOTS = [
    '{template="coin-mle", type="nat", givens={flips=200}}',
    '{template="gan-game", type="msq", form="statements"}',
    '{template="kl", type="multi"}',
    '{topic="cnn", kind="numeric", type="mcq"}',
]


def paper(options="--variants 3"):
    Path("r.csv").write_text("student\n" + "".join(f"s{n}\n" for n in range(5)))
    return made_from(SLOTS, options)


def edited(options):
    run(f"edit p.json {options}")
    return load_paper("p.json")


def changes(old, new):
    return {
        (was.id, number)
        for was, variant in zip(old.variants, new.variants, strict=True)
        for number, pair in enumerate(zip(was.questions, variant.questions, strict=True), 1)
        if pair[0] != pair[1]
    }


def late(paper):
    return extend_paper(paper, variants=len(paper.variants) + 1).variants[-1].questions


def perfect(paper, code=True, name="a.csv"):
    header = ["student", "variant", *(box.heading for box in paper.boxes), *["paper code"] * code]
    rows = [
        [f"s{n}", v.source, *(f'"{p.key}"' for p in v.boxes.values()), *[paper.code] * code]
        for n, v in enumerate(paper.variants)
    ]
    Path(name).write_text("\n".join(map(",".join, [header, *rows])))


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_a_redraw_changes_only_what_was_named(number):
    old = paper()
    one = edit_paper(old, number, redraw=True, variants=["B"])
    assert changes(old, one) == {("B", number)} and one.code != old.code
    assert changes(old, edit_paper(old, number, redraw=True)) == {(id, number) for id in "ABC"}
    assert one.variants[1].questions[0].givens["flips"] == "200"


def test_a_replacement_keeps_its_slot_s_terms_and_does_not_come_back():
    papers = [paper()]
    for _ in range(3):
        papers.append(edit_paper(papers[-1], 4, replace=""))
    questions = [each.variants[2].questions[3] for each in papers]
    assert len({q.template for q in questions}) == 4
    assert {(q.topic, q.type, q.marks, q.check) for q in questions} == {("cnn", "mcq", questions[0].marks, "witness")}
    assert late(papers[-1])[3].template == questions[-1].template


def test_one_variant_takes_another_template_only_with_the_same_boxes():
    old = paper()
    new = edited("-q 1 --replace entropy --variant A")
    assert changes(old, new) == {("A", 1)} and new.variants[0].questions[0].template == "entropy"
    assert late(new)[0].template == "coin-mle" and late(new)[0].givens["flips"] == "200"
    assert edit_paper(new, 1, redraw=True).variants[0].questions[0].template == "entropy"
    assert "same answer boxes" in run("edit p.json -q 1 --replace cnn-shape --variant B", status=2).stderr


def test_late_students_get_the_order_the_marks_and_the_words():
    old = paper()
    edited("-q 3b --marks 4")
    edited("-q 3 --reword 'What is' 'Find'")
    edited("-q 3 --move 1")
    edited("--add entropy --type nat --marks 5")
    new = edited("-q 3 --remove")
    assert [q.template for q in late(new)] == ["kl", "coin-mle", old.variants[0].questions[3].template, "entropy"]
    assert late(new)[0].parts[1].marks == 4 and late(new)[3].marks == 5
    assert "Find" in late(new)[0].printed and "What is" not in late(new)[0].printed and late(new)[0].check == "witness"
    assert new.variants[1].questions[1] == old.variants[1].questions[0]


@pytest.mark.parametrize("edit", ["--reword 200 250", "--set flips=250"])
def test_a_changed_given_is_worked_again(edit):
    old, new = paper(), edited(f"-q 1 {edit}")
    for question in (*(variant.questions[0] for variant in new.variants), late(new)[0]):
        assert (question.givens["flips"], question.check) == ("250", "witness") and "250" in question.stem
        assert question.key == make_question("coin-mle", givens=question.givens).key
    assert old.variants[0].questions[0].key != new.variants[0].questions[0].key


def test_other_decimals_are_worked_again():
    paper()
    question = edited("-q 1 --reword '3 decimal' '5 decimal'").variants[0].questions[0]
    assert (question.places, question.check) == (5, "witness")


@pytest.mark.parametrize("words", ["'200' '200 or 300'", "'200' 'two hundred'", "'Round' 'Do not round'"])
def test_a_change_that_cannot_be_worked_is_unchecked_everywhere(words):
    paper()
    new = edited(f"-q 1 --reword {words}")
    assert {variant.questions[0].check for variant in new.variants} == {late(new)[0].check} == {"none"}
    run("export p.json -o key.pdf --key")
    assert "[unchecked]" in pdf_pages("key.pdf")[0]


def test_a_reworded_option_is_unchecked_and_can_be_given_a_key():
    option = paper().variants[1].questions[1].options[0]
    new = edit_paper(load_paper("p.json"), 2, reword=[(option, "Every GAN converges.")], variants=["B"])
    assert [variant.questions[1].check for variant in new.variants] == ["source", "none", "source"]
    question = edit_paper(new, 2, key="b d", variants=["B"]).variants[1].questions[1]
    assert (question.key, question.check, question.solution) == ("B,D", "author", ())


def test_a_vetoed_statement_never_returns():
    old = paper("--variants 12")
    fact = old.variants[0].questions[1].statements[0].partition("-")[0]
    assert fact in run("edit p.json -q 2").stdout
    new = edited(f"--veto {fact}")
    assert changes(old, new) == {(v.id, 2) for v in old.variants if fact in v.questions[1].rules_out}
    for each in (extend_paper(new, variants=40), edit_paper(new, 2, redraw=True)):
        assert not any(fact in variant.questions[1].rules_out for variant in each.variants)


def test_the_views_give_the_range_of_keys_and_change_nothing():
    old = paper("--variants 12")
    keys = sorted((variant.questions[0].key for variant in old.variants), key=float)
    assert f"{keys[0]} to {keys[-1]}" in run("edit p.json -q 1").stdout
    assert all(question.template in run("edit p.json").stdout for question in old.variants[0].questions)
    assert load_paper("p.json") == old


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-q 9 --redraw", "no question 9"),
        ("--redraw", "name the question"),
        ("-q 1 --move 7", "no place 7"),
        ("-q 1 --move 1", "change nothing"),
        ("-q 1 --marks 0", "above 0"),
        ("-q 1 --marks 3 --variant A", "all variants or none"),
        ("-q 1 --remove --redraw", "choose one"),
        ("-q 3a --redraw", "whole question"),
        ("-q 1 --reword zebra horse", "It is written:"),
        (r"-q 1 --reword Round '$\nosuch$'", "cannot be printed"),
        ("-q 1 --set flips=1", "coin-mle"),
        ("-q 2 --set flips=1", "no givens"),
        ("-q 1 --key 0.5", "one --variant"),
        ("-q 1 --replace nosuch", "unknown template"),
        ("--veto zebra", "no statement"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(options, cause):
    old = paper()
    assert cause in run(f"edit p.json {options}", status=2).stderr
    assert load_paper("p.json") == old and not Path("p-earlier").exists()


def test_the_printed_paper_stays_gradable_with_its_decisions():
    old = paper("--variants 3 --pdf")
    Path("p-regrade.toml").write_text("[[drop]]\nquestion = 1\n")
    perfect(old)
    edited("-q 1 --move 4")
    kept = Path("p-earlier", old.code, "p.json")
    assert load_paper(kept) == old and kept.stat().st_mode & 0o077 == 0
    assert not any(map(Path.exists, map(Path, ["p.pdf", "p-solutions.pdf", "p-regrade.toml"])))
    assert old.code in pdf_pages(kept.with_suffix(".pdf"))[0]
    assert str(kept) in run("grade p.json a.csv", status=1).stderr
    marks = run_json(f"grade {kept} a.csv")
    assert marks["total"] == old.variants[0].total - old.variants[0].questions[0].marks == marks["students"][0]["score"]


def test_after_an_edit_to_one_variant_the_others_need_no_reprint():
    perfect(paper())
    edited("-q 1 --redraw --variant B")
    students = run_json("grade p.json a.csv")["students"]
    assert [(each["variant"], each["provisional"]) for each in students] == [("A", False), (None, True), ("C", False)]


def test_with_no_code_the_answers_show_which_paper_was_sat():
    perfect(paper(), code=False, name="old.csv")
    perfect(edited("-q 1 --redraw"), code=False, name="new.csv")
    assert "before an edit" in run_json("grade p.json old.csv")["problems"][-1]["cause"]
    assert run_json("grade p.json new.csv")["problems"] == []


def test_a_copy_leaves_the_paper_alone():
    old = paper()
    run("edit p.json -q 1 --remove -o q.json")
    assert load_paper("p.json") == old and len(load_paper("q.json").items) == 3 and not Path("p-earlier").exists()


def test_a_paper_of_format_1_can_be_edited():
    old = load_paper(Path(__file__).parent.parent / "fixtures" / "format-1" / "paper.json")
    assert {number for _, number in changes(old, edit_paper(old, 1, redraw=True))} == {1}
    assert {number for _, number in changes(old, edit_paper(old, 1, replace=""))} == {1}


def test_versions_are_dealt_in_turn_and_stay_shared():
    old = paper("--variants 2 --roster r.csv")
    assert [variant.version for variant in old.variants] == [*"ABABA"]
    new = edited("-q 1 --redraw --student s3")
    assert changes(old, new) == {("B", 1), ("D", 1)} and new.variants[1].questions == new.variants[3].questions
    Path("r.csv").write_text(Path("r.csv").read_text() + "s5\n")
    run("paper --extend p.json --roster r.csv")
    longer = load_paper("p.json")
    assert (longer.variants[5].version, longer.variants[5].questions) == ("B", new.variants[1].questions)
    perfect(longer)
    assert run_json("grade p.json a.csv")["problems"] == []


def test_dealt_versions_share_their_solutions_but_not_their_sheets():
    paper("--variants 2 --roster r.csv --pdf")
    sheets, solutions = (" ".join(pdf_pages(name)) for name in ("p.pdf", "p-solutions.pdf"))
    assert "Version A · s4" in sheets and solutions.count("Question 1 ") == 2 and "s1" not in solutions


def test_more_versions_than_students_are_refused():
    paper()
    assert "cannot be dealt to 5" in run("paper --variants 6 --roster r.csv", status=2).stderr


def test_a_quiet_paper_shows_no_question():
    assert run("paper --template kl -n 1 --quiet").stdout == ""


def test_a_slot_excludes_templates_and_statements():
    question = made_from(['{template="gan-game", type="msq", form="statements"}']).variants[0].questions[0]
    facts = [statement.partition("-")[0] for statement in question.statements[:2]]
    excluded = f"exclude_statement=['{facts[0]}', '''{question.options[1].upper()}''']"
    slots = [f'{{template="gan-game", type="msq", form="statements", {excluded}}}']
    slots += ['{template=["kl", "jsd"], exclude_template="kl", count=2}']
    for variant in extend_paper(made_from(slots, "--variants 10"), variants=20).variants:
        assert variant.questions[0].rules_out.isdisjoint(facts) and variant.questions[2].template == "jsd"


def test_the_api_raises_its_own_error():
    with pytest.raises(DrillsError, match="control character"):
        edit_paper(paper(), 1, reword=[("Round", "\x1b[31m")])


def test_a_model_s_paper_takes_no_question_about_another_input():
    Path("net.py").write_text(
        "from torch import nn\ndef net(): return nn.Sequential(*(nn.Conv2d(n, n + 1, 3) for n in (3, 4, 5)))"
    )
    run("paper --model net.py:net --input 3,16,16 --template model-shape --type nat -n 1 -o p.json")
    for command in ("edit p.json -q 1 --redraw", "paper --extend p.json --variants 2"):
        assert "another model or input" in run(f"{command} --model net.py:net --input 3,20,20", status=2).stderr
        run(f"{command} --model net.py:net --input 3,16,16")


def test_working_again_keeps_every_rewording_and_its_mark():
    paper()
    edited("-q 1 --reword Round 'Do not round' --variant A")
    edited("-q 1 --reword Round 'Kindly round' --variant B")
    questions = [variant.questions[0] for variant in edited("-q 1 --set flips=300").variants]
    assert [question.caveat for question in questions] == [" [unchecked]", " [reworded]", ""]
    assert "Do not round" in questions[0].stem and "Kindly" in questions[1].stem and "300" in questions[1].stem
    assert edited("-q 1 --reword '3 decimal' '2 decimal'").variants[0].questions[0].check == "none"
    assert late(load_paper("p.json"))[0].caveat == ""


def test_a_given_can_be_set_back_after_a_rewording_and_keeps_its_decimals():
    paper()
    edited("-q 1 --reword 200 250 --reword '3 decimal' '4 decimal'")
    new = edited("-q 1 --set flips=200")
    for question in (new.variants[0].questions[0], late(new)[0]):
        assert (question.givens["flips"], question.places, question.caveat) == ("200", 4, "")


def test_a_key_that_is_mended_after_the_exam_applies_to_its_scripts():
    perfect(paper())
    assert edited("-q 1 --key 0.001 --variant B").code != edited("-q 1 --reword Round Give --variant C").code
    students = run_json("grade p.json a.csv")["students"]
    assert [each["answers"][0]["verdict"] for each in students[:2]] == ["correct", "wrong"]
    assert students[2]["variant"] is None


def test_a_fixed_question_takes_a_new_key_for_everyone():
    Path("own.toml").write_text("[[question]]\nid = 'sum'\ntext = 'What is 2 + 3?'\nkey = 5\n")
    run("paper own.toml --variants 2 -o p.json")
    new = edited("-q 1 --reword 3 4 --key 6")
    assert {(q.key, q.check, "2 + 4" in q.stem) for q in (new.variants[1].questions[0], late(new)[0])} == {
        ("6", "author", True)
    }

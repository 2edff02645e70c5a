import re
from pathlib import Path

import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from drills import grade, make_question
from drills.audit.review import review
from drills.audit.sharing import code_of_both
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import Request
from drills.authoring.solved import Solved
from drills.papers.paper import load_paper
from drills.support.rng import Rng
from solvers.exact import traced
from templates.models.making import questions_about
from tests.fixtures import nets
from tests.support import pdf_pages, run

INPUTS = nets.INPUTS | nets.MODERN_INPUTS
each_model = pytest.mark.parametrize("name", nets.INPUTS)


def templates(name):
    return {template.id: template for template in questions_about(getattr(nets, name)(), INPUTS[name]).templates}


def paper(name, options="", status=0):
    shape = ",".join(map(str, INPUTS[name]))
    return run(f"paper --model {nets.__file__}:{name} --input {shape} -o p.json --seed 1 {options}", status=status)


@each_model
def test_every_possible_question_agrees_with_the_hooks(name):
    found = templates(name)
    assert {"model-shape", "model-layer-params", "model-layer-macs", "model-params", "model-trainable"} <= found.keys()
    for template in found.values():
        for candidate in template.candidates():
            Solved(candidate).verify()
        assert review(TemplateSkill(template), 4).faults == []


@each_model
def test_totals_match_torch(name):
    model, found = getattr(nets, name)(), templates(name)
    assert found["model-params"]().solve().answer == sum(parameter.numel() for parameter in model.parameters())
    if name not in ("Language", "Unusual"):  # torch's count takes in the recurrent and attention layers
        with FlopCounterMode(display=False) as counter:
            model.eval()(torch.zeros(1, *INPUTS[name]))
        assert 2 * found["model-macs"]().solve().answer == counter.get_total_flops()


def test_lenet_s_known_figures():
    found = templates("LeNet")
    assert found["model-params"]().solve().answer == 62006
    assert [found["model-shape"](step=step).solve().answer for step in (3, 4, 5)] == [(16, 10, 10), (16, 5, 5), (400,)]
    assert found["model-trainable"](frozen_through=3).solve().answer == 62006 - 456 - 2416


@each_model
def test_the_witness_runs_none_of_the_solver_s_code(name):
    for template in templates(name).values():
        solver, witness = code_of_both(Solved(template.offered[0]))
        assert not solver & witness
        assert not any("exact" in Path(code.co_filename).parts for code in witness)


def fill(found, seed, type, like=None):
    """Every question that is available, as one paper would draw them."""
    fitting = [template for template in found.templates if type in TemplateSkill(template).profile.types]
    slots = Rng("slots").shuffled(template for template in fitting for _ in template.offered)
    questions, forbid = [], set()
    for place, template in enumerate(slots):
        request = Request(type, like=like and like[place], forbid=forbid)
        questions.append(TemplateSkill(template).question(Rng(seed, place), request))
        forbid |= questions[-1].rules_out
    return questions


def sizes_in(text):
    return sorted(re.findall(r"\d+", re.sub(r"\{,\}|\\,", "", text)))


@each_model
def test_one_paper_holds_all_that_is_available_and_no_option_is_another_s_key(name):
    found = questions_about(getattr(nets, name)(), INPUTS[name])
    parts = [question.parts[0] for question in fill(found, 1, "mcq")]
    keys = [sizes_in(part.options[part.letters.index(part.key)]) for part in parts]
    assert len(parts) == found.available() >= 6
    for place, part in enumerate(parts):
        assert not any(sizes_in(option) in keys[:place] + keys[place + 1 :] for option in part.options)


@pytest.mark.parametrize("name", ["Unusual", "gpt_by_hand", "Translator"])
def test_the_table_states_no_shape_that_is_asked(name):
    found = templates(name).values()
    stated = [sizes_in(shape) for shape in re.findall(r"giving shape \$(.*?)\$", next(iter(found)).description)]
    asked = {fact for template in found for question in template.offered for fact in question.hinges_on()}
    assert stated
    assert not any(sizes_in(fact) in stated for fact in asked)


def test_a_shape_that_is_printed_rearranged_is_not_asked():
    model = nets.Reader(lambda x, a, b: b(a(x).flatten(2)), a=nn.Conv2d(1, 4, 3, padding=1), b=nn.Linear(36, 2))
    assert "model-shape" not in {template.id for template in questions_about(model, (1, 6, 6)).templates}


def test_a_mistake_that_gives_another_s_answer_is_still_diagnosed():
    question = make_question(templates("LeNet")["model-trainable"], givens={"frozen_through": 3})
    assert ("frozen-too", "62006") in {(mistake.id, mistake.key) for mistake in question.parts[0].mistakes}


def test_every_student_in_a_slot_gets_the_same_work():
    def branches(x, a, b, c):
        return c(torch.cat([a(x), b(x)], dim=1))

    layers = {"a": nn.Conv2d(2, 3, 3, padding=1), "b": nn.Conv2d(2, 4, 5, padding=2), "c": nn.Conv2d(7, 5, 3, 2)}
    found = questions_about(nets.Reader(branches, **layers), (2, 9, 9))
    by_id = {template.id: template for template in found.templates}
    first = fill(found, 0, "nat")
    pairs = [pair for seed in (1, 2, 3) for pair in zip(first, fill(found, seed, "nat", first), strict=True)]
    assert any(one.givens != other.givens for one, other in pairs)
    for one, other in pairs:
        assert by_id[one.template](**one.givens).workload() == by_id[one.template](**other.givens).workload()
        assert len(one.solution) == len(other.solution)


def test_the_work_counts_the_steps_that_change_the_shape_before_the_layer():
    shape = templates("resnet")["model-shape"]
    assert [shape(step=step).workload()[-1] for step in (1, 2, 7, 9, 11)] == [0, 1, 1, 2, 1]


def test_a_step_that_was_passed_over_is_never_said_to_be_frozen():
    model = nn.Sequential(nn.Linear(4, 6), nn.PReLU(6), nn.Linear(6, 5), nn.Linear(5, 2))
    template = next(t for t in questions_about(model, (4,)).templates if t.id == "model-trainable")
    question = make_question(template, givens={"frozen_through": 3})
    assert "Take them to belong to no step. For fine-tuning, every parameter used by steps 1 to 3" in question.stem
    model[0].requires_grad_(False)
    model[2].requires_grad_(False)
    assert int(question.key) == sum(p.numel() for p in model.parameters() if p.requires_grad)


def network_of(model, shape):
    return questions_about(model, shape).templates[0].network


@pytest.mark.parametrize("read", [lambda x, rnn, fc: fc(rnn(x)[0][-1]), lambda x, rnn, fc: fc(rnn(x)[1][0][-1])])
def test_a_recurrent_layer_that_takes_time_first_gets_its_examples_second(read):
    network = network_of(nets.Reader(read, rnn=nn.LSTM(8, 6), fc=nn.Linear(6, 2)), (7, 8))
    assert (network.steps[1].kind, network.shapes[1], network.products[len(network.steps) - 1]) == (
        "recurrent",
        (7, 6),
        12,
    )


def test_a_model_that_mixes_its_examples_is_refused():
    with pytest.raises(ValueError, match="mixes a batch's examples"):
        network_of(nets.Reader(lambda x, fc: fc(x.mean((0, 1))), fc=nn.Linear(8, 2)), (7, 8))


def test_tokens_reach_one_hot_and_packing():
    one_hot = nets.Reader(lambda x, fc: fc(nn.functional.one_hot(x, 26).float()), fc=nn.Linear(26, 3))
    assert network_of(one_hot, (7,)).shapes[-1] == (7, 3)

    def packed(x, embed, rnn, fc):
        return fc(rnn(nn.utils.rnn.pack_padded_sequence(embed(x), (x != 0).sum(1), batch_first=True))[1][-1])

    model = nets.Reader(packed, embed=nn.Embedding(9, 4), rnn=nn.GRU(4, 5), fc=nn.Linear(5, 2))
    assert network_of(model, (7,)).shapes[-1] == (2,)


def test_checks_inside_torch_are_not_printed_as_steps():
    def sample(x, mean, spread, decode):
        return decode(torch.distributions.Normal(mean(x), spread(x).exp()).rsample())

    model = nets.Reader(sample, mean=nn.Linear(8, 2), spread=nn.Linear(8, 2), decode=nn.Linear(2, 8))
    assert {step.kind for step in network_of(model, (8,)).steps} == {"input", "linear", "merge"}


def test_a_layer_that_does_not_read_the_input_is_said_to_be_passed_over():
    model = nets.Reader(lambda x, a, b: a(x) + b(torch.zeros(len(x), 3)), a=nn.Linear(4, 3), b=nn.Linear(3, 3))
    assert "layers.b, wherever it does not read the input" in questions_about(model, (4,)).passed_over


def test_the_text_says_what_the_keys_depend_on():
    text = {name: templates(name)["model-params"].description for name in nets.INPUTS}
    assert "all parameters frozen" in text["Autoencoder"]
    assert "output padding 1, 2 groups" in text["Autoencoder"]
    for note in ("on each side", "are dropped"):
        assert (note in text["resnet"], note in text["LeNet"]) == (True, False)
    assert "| 5, 1 | element-wise sum" in text["resnet"]
    assert all(part in text["Language"] for part in ("weights shared with step 1", "all parameters shared", "two bias"))


@each_model
def test_a_paper_with_its_pdf(name):
    paper(name, "--pdf")
    questions = load_paper(Path("p.json")).variants[0].questions
    assert len({question.identity for question in questions}) == len(questions) >= 6
    text = " ".join(pdf_pages("p.pdf"))
    assert (text.count("Answer:"), text.count("The table gives")) == (len(questions), 1)
    assert {question.type for question in questions} <= {"nat", "mcq"}


@pytest.mark.parametrize("name", ["LeNet", "ViT"])
def test_problems_in_parts_alone_or_among_other_questions(name):
    paper(name, "--type multi --variants 3")
    assert {question.type for question in load_paper(Path("p.json")).variants[2].questions} == {"multi"}
    paper(name, "--type multi --type mcq --variants 3 --force")
    assert {question.type for question in load_paper(Path("p.json")).variants[2].questions} == {"multi", "mcq"}


@pytest.mark.parametrize(
    ("name", "id", "givens", "answers"),
    [
        ("LeNet", "model-conv-parts", {"step": 3}, ["5x15x15", "16x11x11", "2016", "242000"]),
        ("LeNet", "model-conv-parts", {"step": 3}, ["6x14x14", "16x10x10", "2016", "200000"]),
        ("ViT", "model-attention-parts", {"step": 6}, ["16x24", "2400", "36864", "12288", "49152"]),
        ("GPT", "model-params-parts", {"first": 3, "last": 11, "through": 110}, ["6000", "2016", "74016"]),
    ],
)
def test_an_early_error_costs_only_its_own_part(name, id, givens, answers):
    question = make_question(templates(name)[id], givens=givens, type="multi")
    assert sorted(part.marks for part in grade(question, answers).parts) == [0] + [1] * (len(answers) - 1)


def test_what_was_passed_over_is_said():
    said = paper("Unusual").stderr
    assert "Passed over: the parameter unused.weight, whose size is stated." in said


def test_a_faulty_formula_is_caught(monkeypatch):
    monkeypatch.setitem(traced.GATES, "LSTM", 3)
    assert "disagree" in paper("Language", "--template model-params -n 1", status=1).stderr


def test_a_question_taller_than_a_page_is_not_cut_off():
    Path("deep.py").write_text(
        "from torch import nn\ndef deep(): return nn.Sequential(*(nn.Conv1d(2 + n, 3 + n, 1) for n in range(45)))"
    )
    run("paper --model deep.py:deep --input 2,4 --template model-macs --type nat -n 1 -o p.json --pdf")
    assert "Answer:" in pdf_pages("p.pdf")[-1]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--model FILE:LeNet", "go together"),
        ("--model FILE --input 3", "FILE.py:NAME"),
        ("--model FILE:Lenet --input 3", "nearest is 'LeNet'"),
        ("--model FILE:Block --input 3", "no arguments"),
        ("--model FILE:LeNet --input 1,32,32", "3 channels"),
        ("--model FILE:LeNet --input 3,x", "such as 3,32,32"),
        ("--model FILE:LeNet --input 3,99999,99999", "limit"),
        ("--model FILE:LeNet --input 3,32,32 -n 99", "different questions, so ask for no more"),
        ("--model FILE:LeNet --input 3,32,32 --type multi -n 9", "gives 4 different questions"),
        ("--model FILE:LeNet --input 3,32,32 --type msq", "no question of type msq"),
        ("--model nowhere.py:Net --input 3", "not a Python file"),
    ],
)
def test_wrong_requests(options, said):
    assert said in run(f"paper {options.replace('FILE', nets.__file__)}", status=None).stderr

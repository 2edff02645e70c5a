"""Every template joins these tests by existing. `drills check ID` reviews one that is not among the sampled."""

from fractions import Fraction
from pathlib import Path

import pypdfium2
import pytest

from drills import grade
from drills.audit.review import review
from drills.audit.sharing import code_of_both
from drills.authoring import chosen_givens as solving
from drills.authoring.drawing import TemplateSkill
from drills.authoring.givens import as_text
from drills.authoring.meanings import meanings
from drills.authoring.skills import Request
from drills.authoring.solved import Solved
from drills.export.contents import Document
from drills.export.formats import exported
from drills.render.plain import to_plain
from drills.support.errors import DisagreementError, UsageError
from drills.support.rng import Rng
from drills.support.values import plain
from tests.support import CATALOGUE, TEMPLATE_IDS, drawn, needs_tex, paper_of, pdflatex, sample

each_template = pytest.mark.parametrize("id", TEMPLATE_IDS)
VOLUMES = 5


@each_template
@pytest.mark.sampled
def test_review_finds_no_fault_and_the_witness_runs_no_exact_solver(id, monkeypatch, thorough):
    """Solver equals witness, keys and mistakes grade as they should, all text renders, no given is hidden."""
    skill, roads = CATALOGUE.skill(id), []

    def noted(solved):
        roads.append(code_of_both(solved))
        return roads[-1]

    monkeypatch.setattr("drills.audit.review.code_of_both", noted)
    draws = max(len(skill.profile.forms), 12 if thorough else 1)  # the forms take turns
    assert review(skill, draws).faults == []
    assert len(roads) == draws
    for solver, witness in roads:
        assert solver and witness and not solver & witness
        assert not [code for code in witness if Path(code.co_filename).parent.name == "exact"]


@each_template
@pytest.mark.sampled
def test_is_described_and_has_working(id):
    profile = CATALOGUE.skill(id).profile
    assert profile.summary.endswith(".")
    assert min(form.difficulty for form in profile.forms) <= profile.difficulty <= 4  # practice starts with the easy
    assert len(sample(id, profile.types[0]).solution) >= 2


@each_template
def test_explains_every_given(id):
    template = CATALOGUE.template(id)
    explained = meanings(template)
    assert {usage.strip("[]").partition("=")[0] for usage in explained} == set(template.model_fields) - {"setting"}
    assert all(to_plain(text) for text in explained.values())


@each_template
@pytest.mark.sampled
def test_printed_givens_reproduce_the_question(id):
    question = sample(id, CATALOGUE.skill(id).profile.types[0])
    again, _ = solving.solve(CATALOGUE.template(id), question.givens, None)
    assert (again.stem, again.solution) == (question.stem, question.solution)


def spoilt(answer):
    if hasattr(answer, "free_symbols") and answer.free_symbols:
        return answer * 1001 / 1000
    answer = plain(answer)
    if isinstance(answer, tuple):
        return (spoilt(answer[0]), *answer[1:])
    return f"{answer} " if isinstance(answer, str) else answer + (1 if answer.denominator == 1 else Fraction(1, 1000))


@each_template
@pytest.mark.sampled
def test_a_planted_fault_in_the_solver_stops_the_draw(id, monkeypatch):
    template = CATALOGUE.template(id)
    honest = template.solve
    monkeypatch.setattr(template, "vet", lambda self: None)

    def faulty(self):
        found = honest(self)
        found[self.sought] = spoilt(found[self.sought])
        return found

    monkeypatch.setattr(template, "solve", faulty)
    skill = TemplateSkill(template)
    with pytest.raises(DisagreementError, match=f"^{id} "):
        skill.question(Rng("fault"), Request(skill.profile.types[0]))


@each_template
@pytest.mark.sampled
def test_every_ask_can_be_solved_for(id):
    question = sample(id, CATALOGUE.skill(id).profile.types[0])
    for name in Solved(CATALOGUE.template(id)(**question.givens)).asks:
        other, _ = solving.solve(CATALOGUE.template(id), question.givens, ask=name)
        assert (other.check, grade(other, other.key).verdict) == ("witness", "correct"), name
        assert other.solution


def edge_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | Fraction):
        return [0, 1, -1, 10**6, 10**9]
    if not isinstance(value, tuple):
        return []
    ends = [(edge, *value[1:]) for edge in edge_values(value[0])[:4]]
    certain = (1,) + (0,) * (len(value) - 1)
    return [
        value[:1],
        (value[0],) * len(value),
        (0,) * len(value),
        certain,
        certain[::-1],
        value[::-1],
        *ends,
    ]


@each_template
@pytest.mark.sampled
def test_edge_givens_are_solved_or_refused_but_never_crash_or_disagree(id, swept):
    template, (start,) = CATALOGUE.template(id), drawn(id, 1)
    changes = [{name: as_text(edge)} for name, value in start for edge in edge_values(value)]
    outcomes = set()
    for change in [{}, *swept(changes, 4)]:
        try:
            outcomes.add(solving.solve(template, start.givens() | change, None)[0].key)
        except UsageError:
            outcomes.add("refused")
    assert outcomes - {"refused"}


@pytest.fixture(params=range(VOLUMES))
def solutions(request, swept, sampled):
    """Of every skill, in a few volumes, since pdflatex is slow to start."""
    profiles = [CATALOGUE.skill(id).profile for id in sampled(CATALOGUE.skills)][request.param :: VOLUMES]
    questions = [sample(profile.id, type) for profile in profiles for type in swept(profile.types, 1)]
    return Document(paper_of(questions), "solutions")


def long_text(pdf):
    """By PDFium, since pypdf takes longer to read these pages than it took to set them."""
    with pypdfium2.PdfDocument(pdf) as document:
        return " ".join(word for page in document for word in page.get_textpage().get_text_bounded().split())


def test_solutions_compile_to_pdf(solutions):
    text = long_text(exported(solutions, Path("all.pdf")))
    assert text.count("Answer:") + text.count("Model answer:") == len(solutions.paper.boxes)
    assert "\\" not in text


@needs_tex
def test_solutions_compile_with_pdflatex(solutions):
    Path("all.tex").write_bytes(exported(solutions, Path("all.tex")))
    text = pdflatex("all.tex", read=long_text)
    assert text.count("Answer:") + text.count("Model answer:") == len(solutions.paper.boxes)

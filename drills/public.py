"""The names that `from drills import ...` offers."""

from drills.answers.kind import Answer, Choice, Decimal, Shape, Whole
from drills.app.api import export_paper, make_paper, make_question, save_paper
from drills.authoring.givens import (
    Count,
    Distribution,
    Exact,
    Integer,
    Matrix,
    Natural,
    NonNegative,
    Positive,
    Probability,
    Row,
    require,
)
from drills.authoring.template import Claim, Mistake, Quantities, Template
from drills.model.marking import Graded, grade
from drills.model.question import Question
from drills.papers.paper import Paper, load_paper
from drills.support.errors import DrillsError
from drills.support.rng import Rng

__all__ = [
    "Answer",
    "Choice",
    "Claim",
    "Count",
    "Decimal",
    "Distribution",
    "DrillsError",
    "Exact",
    "Graded",
    "Integer",
    "Matrix",
    "Mistake",
    "Natural",
    "NonNegative",
    "Paper",
    "Positive",
    "Probability",
    "Quantities",
    "Question",
    "Rng",
    "Row",
    "Shape",
    "Template",
    "Whole",
    "export_paper",
    "grade",
    "load_paper",
    "make_paper",
    "make_question",
    "require",
    "save_paper",
]

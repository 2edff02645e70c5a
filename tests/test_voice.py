"""Every error that is written out in the source keeps to the mechanical parts of the one voice."""

import ast
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "drills"
VALUE = "\0"  # stands for whatever is filled in
NAMES = "Blackboard|Brightspace|Canvas|Excel|Markdown|Moodle|Python|Typst"
FAULTS = {
    "starts with a capital": rf"^(?!(?:{NAMES})\b)[A-Z][a-z]*\b(?![\w-])",
    "has no full stop": rf"[^.:{VALUE}]$(?<! \({VALUE}\))",  # a colon leads to notes, and brackets hold a file's line
    "is not one line": r"\n",
    "pleads or exclaims": r"(?i)\bplease\b|[a-z]!(?!=)",
    "has an American spelling": r"(?i)\b(?:\w{3,}[iy]z(?:e[sd]?|ing|ation)|colors?|behaviors?|centers?|labeled)\b",
    "hedges a plural": r"[a-z]\(s\)",
}


def faults_in(message):
    prose = re.sub(r"`[^`]*`", "code", message)
    return [fault for fault, pattern in FAULTS.items() if re.search(pattern, prose)]


def wordings(node):
    """Each text that the expression can give."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=pieces):
            return ["".join(wordings(piece)[0] for piece in pieces)]
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return [start + end for start in wordings(left) for end in wordings(right)]
        case ast.IfExp(body=one, orelse=other):
            return wordings(one) + wordings(other)
    return [VALUE]


def messages():
    sources = {file: file.read_text(encoding="utf-8") for file in SOURCE.rglob("*.py")}
    errors = {"DrillsError"}
    bases = re.findall(r"(?m)^class (\w+)\((\w+)\)", "".join(sources.values()))
    while more := {name for name, base in bases if base in errors} - errors:
        errors |= more
    errors.remove("EarlierCodeError")  # it is given only the start of its sentence
    for file, source in sources.items():
        for node in ast.walk(ast.parse(source)) if any(f"{name}(" in source for name in errors) else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in errors and node.args:
                yield from ((f"{file.relative_to(SOURCE)}:{node.lineno}", text) for text in wordings(node.args[0]))


def test_errors_speak_with_one_voice():
    found = list(messages())
    assert len(found) > 200
    assert [f"{place} {fault}: {text!r}" for place, text in found for fault in faults_in(text)] == []


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        ("The file is empty.", "starts with a capital"),
        ("the file is empty", "has no full stop"),
        ("the file\nis empty.", "is not one line"),
        ("the file is empty. Please fill it.", "pleads or exclaims"),
        ("the file is not recognized.", "has an American spelling"),
        ("the file has 2 row(s).", "hedges a plural"),
    ],
)
def test_each_fault_is_seen(message, fault):
    assert faults_in(message) == [fault]

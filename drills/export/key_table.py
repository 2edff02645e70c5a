"""The key as CSV, a row for each question of each variant."""

from collections.abc import Iterator
from fractions import Fraction

from drills.export.contents import Document
from drills.support.spreadsheets import Cell, csv_bytes


def to_csv(document: Document) -> bytes:
    return csv_bytes(_rows(document))


def _rows(document: Document) -> Iterator[list[Cell]]:
    yield ["variant", "student", "question", "template", "type", "marks", "key", "low", "high", "check"]
    for variant in document.variants:
        for number, q in enumerate(variant.questions, 1):
            limits = q.accepted_range or ((q.key, q.key) if q.answer == "whole" else ("", ""))
            check = "unchecked" if q.check == "none" else q.check
            yield [
                variant.id,
                variant.student,
                f"Q{number}",
                q.template,
                q.type,
                Fraction(q.marks),
                q.key,
                *limits,
                check,
            ]

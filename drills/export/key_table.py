"""The key as CSV, a row for each question or part of each variant."""

from collections.abc import Iterator

from drills.export.contents import Document
from drills.export.entries import spaces
from drills.support.spreadsheets import Cell, csv_bytes


def to_csv(document: Document) -> bytes:
    return csv_bytes(_rows(document))


def _rows(document: Document) -> Iterator[list[Cell]]:
    yield ["variant", "student", "question", "template", "type", "marks", "key", "low", "high", "check"]
    for variant in document.everyone:
        for space in spaces(variant):
            q, part = space.question, space.part
            ends = (part.key, part.key) if part.answer == "whole" else (part.low or "", part.high or "")
            check = "unchecked" if q.check == "none" else q.check
            yield [
                variant.id,
                variant.student,
                space.box.heading,
                q.template,
                part.type,
                part.marks,
                part.key,
                *ends,
                check,
            ]

import csv
import io
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pypdfium2

from drills.export.bubbles.pages import pages_of
from drills.export.contents import Document
from drills.export.pdf import to_pdf
from drills.papers.blueprint import Blueprint
from drills.papers.generate import generate
from drills.papers.students import Student
from scripts.scans.hands import Hand, Writer
from scripts.scans.pens import Sheet
from tests.support import CATALOGUE, run

DPI = 150
ROSTER = (Student("007", "First Student"), Student("008", "Second Student"), Student("009", "Third Student"))
SLOTS = [("kl", "mcq"), ("jsd", "msq"), ("coin-mle", "nat"), ("cnn-shape", "nat")]
ANSWERS = {"Q1": "B", "Q2": "A,C", "Q3": "-12.5", "Q4": ""}


@cache
def _paper(takers, slots, seed):
    section = {"slot": [{"template": id, "type": type} for id, type in slots]}
    return generate(Blueprint(title="Quiz", section=[section]), CATALOGUE, seed, takers)


def saved(takers=ROSTER, slots=SLOTS, seed="scans", name="p.json"):
    paper = _paper(takers, tuple(slots), seed)
    Path(name).write_bytes(paper.to_bytes())
    return paper


def printed(paper, variant=0, page=1):
    document = pypdfium2.PdfDocument(to_pdf(Document(paper, chosen=[paper.variants[variant]], answer_sheet="alone")))
    return document[page - 1].render(DPI / 72).to_pil().convert("RGB")


def filled(paper, answers=ANSWERS, variant=0, page=1, hand=("gel", "scribble"), seed=0):
    """An answer is what the student means, or that and how they spoil it. The id's heading is `id`."""
    image = printed(paper, variant, page)
    sheet = Sheet(image, DPI, np.random.default_rng(seed))
    for block, x, y in pages_of(paper)[page - 1].blocks:
        answer = answers.get(block.box.heading if block.box else "id", "")
        writer = Writer(sheet, Hand(*hand), Random(f"{seed} {block.title}"), block, complex(x, y))
        writer.answer(*[answer] if isinstance(answer, str) else answer)
    return image


def scan(*images, output="a.csv", status=0):
    """Each image is saved under a new name."""
    names = []
    for image in images:
        names.append(image if isinstance(image, str) else f"scan-{len([*Path().glob('scan-*')])}.jpg")
        if not isinstance(image, str):
            image.save(names[-1], quality=80)
    return run(f"scan p.json {' '.join(names)} -o {output}", status=status).stderr


def rows(path="a.csv"):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding="utf-8-sig"))))


def answers_in(row):
    return {heading: cell for heading, cell in row.items() if heading.startswith("Q") and " " not in heading}


def save_rows(table, path="a.csv"):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, table[0], restval="")
        writer.writeheader()
        writer.writerows(table)

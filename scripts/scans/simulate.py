"""Makes a midterm, has it sat, and scans the scripts: python -m scripts.scans.simulate FOLDER --scripts N --seed S

It needs augraphy, OpenCV and pypdfium2.
"""

import io
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import NamedTuple

import click
import cv2
import numpy as np
import pypdfium2
from PIL import Image
from pypdf import PdfWriter

import drills
from drills.export.bubbles.pages import Page, pages_of
from drills.papers.paper import Variant

from . import truth
from .devices import DEVICES, captured
from .hands import Hand, fill_in
from .wear import worn

_PAGES_IN_A_PDF = 12


class Script(NamedTuple):
    seed: str
    printed: Path
    first: int  # the index of its first page in that PDF
    pages: list[Page]
    variant: Variant
    student: str


class Scan(NamedTuple):
    suffix: str
    content: bytes
    truths: list[truth.Truth]


def handed_out(folder: Path, name: str, students: list[str], seed: int) -> list[Script]:
    blueprint, printed = Path(__file__).with_name("midterm.toml"), folder / f"{name}.pdf"
    if name == "named":
        (folder / "roster.csv").write_text("\n".join(["id", *students, ""]))
        paper = drills.make_paper(blueprint, roster=folder / "roster.csv", seed=seed)
    else:
        paper = drills.make_paper(blueprint, variants=4, seed=seed)
    (folder / f"{name}.json").write_bytes(paper.to_bytes())
    drills.export_paper(paper, printed, answer_sheet="alone", page_size="a4" if name == "named" else "letter")
    pages, scripts = pages_of(paper), []
    for place, student in enumerate(students):
        variant = paper.by_student.get(student) or paper.variants[place % 4]
        first = paper.variants.index(variant) * (len(pypdfium2.PdfDocument(printed)) // len(paper.variants))
        scripts.append(Script(f"{seed} {student}", printed, first, pages, variant, student))
    return scripts


def sat(script: Script) -> list[Scan]:
    rng, document = Random(script.seed), pypdfium2.PdfDocument(script.printed)
    hand, device = Hand.pick(rng), rng.choices(list(DEVICES), list(DEVICES.values()))[0]
    dpi = rng.randint(150, 300) if device == "phone" else rng.choice([150, 200, 200, 300])
    images = [
        document[script.first + page.number - 1].render(dpi / 72).to_pil().convert("RGB") for page in script.pages
    ]
    pairs = zip(images, script.pages, strict=True)
    answers = [fill_in(image, dpi, page, script.variant, script.student, hand, rng) for image, page in pairs]
    scans = []
    for place, image in enumerate(images):
        back = images[min(place ^ 1, len(images) - 1)]
        scanned = captured(rng, worn(rng, np.array(image), np.array(back), dpi), device, dpi)
        whose = (script.printed.stem, script.student, script.variant.id, place + 1)
        truths = [truth.Truth(*whose, *answer, hand.pen, hand.habit, device, dpi) for answer in answers[place]]
        scans.append(Scan(*encoded(rng, scanned, device, dpi), truths))
    return scans


def encoded(rng: Random, image: Image.Image, device: str, dpi: int) -> tuple[str, bytes]:
    file, quality = io.BytesIO(), rng.randint(50, 90)
    if device != "phone" and rng.random() < 0.75:
        image.save(file, "PDF", resolution=dpi, **({} if image.mode == "1" else {"quality": quality}))
        return "pdf", file.getvalue()
    suffix = "png" if image.mode == "1" or rng.random() < 0.1 else "jpg"
    image.save(file, "PNG" if suffix == "png" else "JPEG", quality=quality, compress_level=1)
    return suffix, file.getvalue()


def filed(folder: Path, name: str, scans: list[Scan]) -> list[truth.Truth]:
    (folder / name).mkdir()
    bound, truths = [scan for scan in scans if scan.suffix == "pdf"], []
    files = [bound[start : start + _PAGES_IN_A_PDF] for start in range(0, len(bound), _PAGES_IN_A_PDF)]
    for number, pages in enumerate(files + [[scan] for scan in scans if scan.suffix != "pdf"], 1):
        file = f"{name}/scan-{number:03}.{pages[0].suffix}"
        (folder / file).write_bytes(_joined(pages) if pages[0].suffix == "pdf" else pages[0].content)
        truths += [each._replace(file=file, page=page) for page, scan in enumerate(pages, 1) for each in scan.truths]
    return truths


def _joined(pages: list[Scan]) -> bytes:
    writer, file = PdfWriter(), io.BytesIO()
    for page in pages:
        writer.append(io.BytesIO(page.content))
    writer.write(file)
    return file.getvalue()


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--scripts", type=click.IntRange(3), default=300)
@click.option("--seed", default=1)
def main(folder: Path, scripts: int, seed: int) -> None:
    if any(folder.glob("*")):
        raise click.UsageError(f"{folder} is not empty.")
    folder.mkdir(parents=True, exist_ok=True)
    rng, truths, named = Random(seed), [], scripts * 2 // 3
    ids = [str(number) for number in rng.sample(range(10**7, 10**8), scripts)]
    # Not forked: OpenCV and Typst start threads, and a fork of those can hang.
    with ProcessPoolExecutor(None, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        for name, students in zip(truth.PAPERS, (ids[:named], ids[named:]), strict=True):
            scans = [scan for script in pool.map(sat, handed_out(folder, name, students, seed)) for scan in script]
            truths += filed(folder, name, rng.sample(scans, len(scans)))
    truth.save(folder, truths)
    pages = len({(each.file, each.page) for each in truths})
    click.echo(f"{scripts} scripts, {pages} pages, {sum(os.times()[:4]) / pages:.2f} s of CPU a page")


if __name__ == "__main__":
    main()

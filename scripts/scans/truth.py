"""What was really on the scans."""

import json
from pathlib import Path
from typing import NamedTuple

PAPERS = ("named", "unnamed")


class Truth(NamedTuple):
    """One answer, or the id on one page."""

    paper: str
    student: str
    variant: str
    sheet_page: int
    heading: str
    block: str
    meant: str
    kind: str
    pen: str
    habit: str
    device: str
    dpi: int
    file: str = ""
    page: int = 1  # in that file


def save(folder: Path, truths: list[Truth]) -> None:
    (folder / "truth.json").write_text(json.dumps([truth._asdict() for truth in truths], indent=1))


def load(folder: Path) -> list[Truth]:
    return [Truth(**fields) for fields in json.loads((folder / "truth.json").read_text())]

"""Recognises PDFs that we wrote, so that outdated ones can be set aside and nobody else's are touched."""

import logging
import re
from pathlib import Path

from drills.papers.paper import Paper


def is_of(path: Path, paper: Paper) -> bool:
    return paper.code in _first_page(path, "/Title", paper.title)


def is_feedback(path: Path) -> bool:
    return bool(re.search(r"(?s)Feedback.*Score:.*(Variant|Version) [A-Z]", _first_page(path, "/Creator", "Typst")))


def _first_page(path: Path, field: str, start: str) -> str:
    """Empty unless that field of its metadata begins so, which spares reading a stranger's pages."""
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as file:
            reader = PdfReader(file)
            ours = reader.metadata and field in reader.metadata and str(reader.metadata[field]).startswith(start)
            return reader.pages[0].extract_text() if ours else ""
    except Exception:  # whatever cannot be read is not ours
        return ""

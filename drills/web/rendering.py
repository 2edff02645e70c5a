"""Layouts and their filters. Every value is escaped, unless a filter here has made it."""

import base64
import hashlib
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from drills.answers.key import LETTERS
from drills.answers.spelling import LONGEST_ANSWER, LONGEST_WRITTEN, in_lines
from drills.export.entries import Space
from drills.model.posed import posed
from drills.render.figures.images import alt_text, data_address, screen_width
from drills.render.page import to_page
from drills.support.numbers import counted, trimmed
from drills.web.wording import worded

_HERE = Path(__file__).parent
_KINDS = {".css": "text/css", ".js": "text/javascript", ".woff2": "font/woff2", ".svg": "image/svg+xml"}

STATIC_FILES = {f.name: (f.read_bytes(), _KINDS[f.suffix]) for f in (_HERE / "static").iterdir() if f.suffix in _KINDS}
STATIC = "/static/" + hashlib.sha256(b"".join(content for content, _ in sorted(STATIC_FILES.values()))).hexdigest()[:10]


def render(layout: str, **values: Any) -> str:
    return _environment().get_template(layout).render(values)


def inline(markdown: str) -> Markup:
    return Markup(to_page.inline(markdown))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "layouts"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "prose": lambda markdown: Markup(to_page(markdown)),
        "inline": inline,
        "posed": posed,
        "worded": worded,
        "counted": counted,
        "marks": lambda marks: trimmed(Fraction(marks), 2),
        "percent": lambda share: f"{max(float(share), 0):.0%}",
        "lines": in_lines,
        "image": lru_cache(maxsize=1024)(lambda figure: data_address(figure, vector=True)),
        "base64": lambda content: base64.b64encode(content).decode(),
        "alt": alt_text,
        "width": screen_width,
    }
    limits = {"longest_answer": LONGEST_ANSWER, "longest_written": LONGEST_WRITTEN}
    environment.globals |= {"static": STATIC, "letters": LETTERS, "Space": Space, **limits}
    return environment

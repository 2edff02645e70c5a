"""Fills the page layouts in `layouts/`. Each format escapes every value unless it is marked as set."""

from collections.abc import Callable
from typing import Any

import jinja2

from drills.export.bubbles import blocks, keyed, pages
from drills.export.entries import KEY_COLUMNS, entries, spaces

_BUBBLES = {
    name: getattr(pages, name) for name in ("CORNERS", "GREY", "GREY_PATCH", "HEIGHT", "MARK", "STAMP", "WIDTH")
}
_BUBBLES |= {"LINE": blocks.LINE, "filling": keyed.filling}


class _Set(str):
    """Already in the layout's own language."""


def layout(name: str, escape: Callable[[str], str], **filters: Callable[..., str]) -> jinja2.Template:
    """`filters` return the layout's own language, such as Markdown set as LaTeX."""
    environment = jinja2.Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        loader=jinja2.PackageLoader("drills.export", "layouts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: value if isinstance(value, _Set | int | float) else escape(str(value)),
    )
    environment.filters.update({name: _marking_set(function) for name, function in (filters | {"raw": str}).items()})
    environment.globals.update(entries=entries, spaces=spaces, key_columns=KEY_COLUMNS, bubbles=_BUBBLES)
    return environment.get_template(name)


def _marking_set(function: Callable[..., str]) -> Callable[..., str]:
    def marked(*arguments: Any) -> str:
        return _Set(function(*arguments))

    return marked

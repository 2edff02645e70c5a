"""Importing this does, once, what each of a server's jobs would do first. Jobs are forked from the process that has.

Nothing here may start a thread, since a fork would lose it. So no witness is run, and no PDF is compiled.
"""

import gc
import tempfile
from contextlib import suppress
from pathlib import Path

from drills.app import downloads, office  # noqa: F401 (the jobs are theirs)
from drills.export.pdf import typst_layout
from drills.papers.blueprint import Blueprint
from drills.papers.discovery import load_catalogue
from drills.papers.paper import Paper
from drills.render.typesetter import fonts
from drills.support.errors import DrillsError
from drills.support.writing import locked


def _warm() -> None:
    with suppress(DrillsError):  # each job then says what is wrong with the user's files
        for skill in load_catalogue().computed:
            _ = skill.template
    for model in (Blueprint, Paper):
        model.model_rebuild()
    layouts = typst_layout().environment
    for name in layouts.list_templates(extensions=["typ"]):
        layouts.get_template(name)
    fonts()
    with tempfile.TemporaryDirectory() as folder, locked(Path(folder, "file")):
        pass  # the first lock imports the library
    gc.freeze()  # a collection would copy every page that a job shares
    gc.set_threshold(2_000_000, 50)


_warm()

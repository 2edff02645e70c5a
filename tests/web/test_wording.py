from pathlib import Path

import pytest

from drills.web import rendering
from drills.web.wording import CONTROLS, worded


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("there is no student id; give the --id-column", "There is no student id; give the “Id column”"),
        ("it is out of 5. Add --scale, or add --out-of 2.5.", "It is out of 5. Add “Scale”, or add “Out of” 2.5."),
        ("no skill fits. `drills list` shows what there is.", "No skill fits."),
        ("The key is unchecked. If it is wrong, give the --key, or use --set.", "The key is unchecked."),
        ("a.csv has no column Q1.", "a.csv has no column Q1."),
        ("cannot read '--scale'.", "Cannot read '--scale'."),
    ],
)
def test_a_page_names_its_own_controls(message, shown):
    assert worded(message) == shown


def test_each_control_that_a_message_names_is_on_a_page():
    layouts = "".join(file.read_text("utf-8") for file in Path(rendering.__file__).with_name("layouts").iterdir())
    assert [label for label in CONTROLS.values() if f'"{label}' not in layouts and f">{label}" not in layouts] == []

"""Messages that the commands share, as a page shows them."""

import re

# What stands for each option on the pages.
CONTROLS = {
    "--id-column": "Id column",
    "--encoding": "Encoding",
    "--roster": "Roster",
    "--variants": "Versions",
    "--replace": "Replace",
    "--redraw": "Redraw",
    "--set": "Givens",
    "--column": "Column for the marks",
    "--new-column": "New column",
    "--scale": "Scale",
    "--out-of": "Out of",
}
_OPTION = r"(?<= )--[a-z][a-z-]+"
# A later sentence about a command, or about an option that no page has.
_FOR_A_TERMINAL = re.compile(r"(?<=\.) (?=[^.]*(?:`drills | --(?:key|topic|force)\b))[^.]*\.")


def worded(message: object) -> str:
    """It begins as a sentence, and names the pages' controls and not a command's options."""
    text = re.sub(_OPTION, _control, _FOR_A_TERMINAL.sub("", str(message)))
    begins_with_a_name = re.match(r"\S*[-_.]\w|\w\b(?<!a)|\w+:", text)
    return text if begins_with_a_name else text[:1].upper() + text[1:]


def _control(option: re.Match[str]) -> str:
    return f"“{CONTROLS[option[0]]}”" if option[0] in CONTROLS else option[0]

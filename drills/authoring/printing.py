"""Prints each marked number as its place requires: in maths, in code or in prose."""

import re

from drills.authoring.counts import agreeing
from drills.authoring.equations import checkable
from drills.authoring.marks import MARKED, latex, maths_with_numbers, shown
from drills.support.numbers import grouped

_SPANS = re.compile(r"(```.*?```|`[^`]*`|(?<!\\)\$\$.*?\$\$|(?<!\\)\$.*?(?<!\\)\$)", re.DOTALL)
_BEFORE_PUNCTUATION = re.compile(r" (?<!\\ )(?=[,.;](?: |$))")


def with_numbers_printed(text: str) -> str:
    spans = _SPANS.split(agreeing(text))
    printed = (_in_span(span) if index % 2 else _in_prose(span) for index, span in enumerate(spans))
    return "".join(printed).strip()


def _in_prose(text: str) -> str:
    def printed(found: re.Match[str]) -> str:
        number = shown(found[1])
        return grouped(number, ",") if re.fullmatch(r"[\d.]+", number) else f"${latex(number)}$"

    tidy = re.sub(r" +(?=\n)|(?<=\n) +", "", re.sub(r" {2,}", " ", MARKED.sub(printed, text)))
    return re.sub(r"\n{3,}", "\n\n", tidy)


def _in_span(span: str) -> str:
    if span.startswith("`"):
        return MARKED.sub(lambda found: shown(found[1]), span)
    fence = "$$" if span.startswith("$$") else "$"
    body = " ".join(span[len(fence) : -len(fence)].split())
    return fence + _BEFORE_PUNCTUATION.sub("", maths_with_numbers(checkable(body))) + fence

"""Questions are written once, in Markdown with maths. A `Writer` sets that text in one format."""

import re
from abc import ABC, abstractmethod
from functools import cache, lru_cache
from itertools import accumulate
from typing import Generic, TypeVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from drills.support.errors import RenderError

Inline = TypeVar("Inline")
Block = TypeVar("Block")

DEEPEST_NESTING = 20
MOST_CELLS = 5000

# Most steps are one line of prose and inline maths, which is not worth the parser's time.
_SENTENCE = re.compile(r"(?=[A-Za-z$])(?:[ -#%-)+-\[\]^a-{}]|\$[ -#%-~]+(?<!\\)\$(?!\$))+(?<! )")


@cache
def _parser() -> MarkdownIt:
    # With no HTML, links or images, a paper can point to nothing outside itself.
    rules = ["table", "list", "fence", "backticks", "emphasis", "escape", "newline"]
    parser = MarkdownIt("zero", {"maxNesting": 3 * DEEPEST_NESTING})  # beyond which it drops text in silence
    return parser.enable(rules).use(dollarmath_plugin, allow_labels=False, double_inline=True)


@lru_cache(maxsize=1024)
def _parsed(markdown: str, *, inline: bool = False) -> SyntaxTreeNode:
    tokens = _parser().parseInline(markdown) if inline else _parser().parse(markdown)
    _require_within_limits([each for token in tokens for each in token.children or [token]])
    return SyntaxTreeNode(tokens)


def _require_within_limits(tokens: list[Token]) -> None:
    depths = accumulate(token.nesting for token in tokens if token.tag in ("li", "em", "strong"))
    if max(depths, default=0) > DEEPEST_NESTING:
        raise RenderError(f"the text nests its lists or stresses deeper than the limit of {DEEPEST_NESTING}.")
    if (cells := sum(token.type in ("th_open", "td_open", "list_item_open") for token in tokens)) > MOST_CELLS:
        raise RenderError(f"the text has {cells:,} table cells and list items; the limit is {MOST_CELLS:,}.")


def continued(markdown: str, sentence: str) -> str:
    """The sentence joins a last paragraph, but not a table, a list or code."""
    is_open = not re.match(r"\s*(```|\||[-*] |\d+\. )", markdown.rpartition("\n")[2])
    return f"{markdown}{' ' if is_open else chr(10) * 2}{sentence}".strip()


class Writer(ABC, Generic[Inline, Block]):
    def blocks(self, markdown: str) -> list[Block]:
        if not _SENTENCE.fullmatch(markdown):
            return self._blocks(_parsed(markdown))
        pieces = enumerate(markdown.split("$"))
        inlines = [self.maths(x.strip(), display=False) if place % 2 else self.text(x) for place, x in pieces if x]
        return [self.paragraph(self.joined(inlines))]

    def inline(self, markdown: str) -> Inline:
        """For a label, in which nothing begins a list."""
        return self._inlines(_parsed(markdown, inline=True))

    def _blocks(self, parent: SyntaxTreeNode) -> list[Block]:
        return [self._block(node) for node in parent.children]

    def _block(self, node: SyntaxTreeNode) -> Block:
        match node.type:
            case "paragraph":
                return self.paragraph(self._inlines(node))
            case "math_block":
                return self.paragraph(self.maths(node.content.strip(), display=True))
            case "fence":
                return self.code_block(node.content.rstrip("\n"))
            case "bullet_list" | "ordered_list":
                return self.items([self._blocks(item) for item in node.children], node.type == "ordered_list")
            case "table":
                rows = [row for part in node.children for row in part.children]
                return self.table([[self._inlines(cell) for cell in row.children] for row in rows])
        raise RenderError(f"cannot set Markdown's {node.type}.")

    def _inlines(self, parent: SyntaxTreeNode) -> Inline:
        return self.joined([self._inline(node) for node in parent.children])

    def _inline(self, node: SyntaxTreeNode) -> Inline:
        match node.type:
            case "inline":
                return self._inlines(node)
            case "text":
                return self.text(node.content)
            case "softbreak" | "hardbreak":
                return self.text(" ")
            case "math_inline" | "math_inline_double":
                return self.maths(node.content.strip(), display=node.type == "math_inline_double")
            case "code_inline":
                return self.code(node.content)
            case "em" | "strong":
                return self.stressed(self._inlines(node), strong=node.type == "strong")
        raise RenderError(f"cannot set Markdown's {node.type}.")

    @abstractmethod
    def text(self, text: str) -> Inline: ...
    @abstractmethod
    def maths(self, latex: str, display: bool) -> Inline: ...
    @abstractmethod
    def code(self, text: str) -> Inline: ...
    @abstractmethod
    def stressed(self, content: Inline, strong: bool) -> Inline: ...
    @abstractmethod
    def joined(self, parts: list[Inline]) -> Inline: ...
    @abstractmethod
    def paragraph(self, content: Inline) -> Block: ...
    @abstractmethod
    def code_block(self, text: str) -> Block: ...
    @abstractmethod
    def items(self, items: list[list[Block]], numbered: bool) -> Block: ...
    @abstractmethod
    def table(self, rows: list[list[Inline]]) -> Block:
        """The first row is the header."""


class SourceWriter(Writer[str, str]):
    """For formats that are text themselves."""

    def __init__(self) -> None:
        self._written = lru_cache(maxsize=4096)(self._write)  # a class's variants share most of their sentences

    def __call__(self, markdown: str) -> str:
        return self._written(markdown)

    def _write(self, markdown: str) -> str:
        return self.stacked(self.blocks(markdown))

    def stacked(self, blocks: list[str]) -> str:
        return "\n\n".join(blocks)

    def joined(self, parts: list[str]) -> str:
        return "".join(parts)

    def paragraph(self, content: str) -> str:
        return content

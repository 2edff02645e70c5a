"""Markdown to HTML, with maths as MathML for browsers or as TeX for a site that runs MathJax."""

import re
from html import escape
from xml.etree.ElementTree import tostring

from drills.render import mathml
from drills.render.direction import runs_right_to_left
from drills.render.markup import SourceWriter

_TAG = re.compile(r"<[^>]*>")


class HtmlWriter(SourceWriter):
    def stacked(self, blocks: list[str]) -> str:
        return "".join(blocks)

    def text(self, text: str) -> str:
        return escape(text, quote=False)

    def maths(self, latex: str, display: bool) -> str:
        return tostring(mathml.parse(latex, display), encoding="unicode", short_empty_elements=False)

    def code(self, text: str) -> str:
        return f"<code>{self.text(text)}</code>"

    def stressed(self, content: str, strong: bool) -> str:
        return f"<strong>{content}</strong>" if strong else f"<em>{content}</em>"

    def paragraph(self, content: str) -> str:
        prose = "" if content.isascii() else _TAG.sub("", content)
        return f'<p dir="rtl">{content}</p>' if runs_right_to_left(prose) else f"<p>{content}</p>"

    def code_block(self, text: str) -> str:
        return f"<pre>{self.code(text)}</pre>"

    def items(self, items: list[list[str]], numbered: bool) -> str:
        tag = "ol" if numbered else "ul"
        return f"<{tag}>{''.join(f'<li>{self.stacked(item)}</li>' for item in items)}</{tag}>"

    def table(self, rows: list[list[str]]) -> str:
        def row(cells: list[str], tag: str) -> str:
            style = "border: 1px solid #999; padding: 4px 10px; text-align: center"
            return "<tr>" + "".join(f'<{tag} style="{style}">{cell}</{tag}>' for cell in cells) + "</tr>"

        body = row(rows[0], "th") + "".join(row(cells, "td") for cells in rows[1:])
        return f'<table style="border-collapse: collapse; margin: 8px 0">{body}</table>'


class MathJaxWriter(HtmlWriter):
    def maths(self, latex: str, display: bool) -> str:
        source = self.text(mathml.checked(latex, display))
        return f"$${source}$$" if display else rf"\({source}\)"


to_html = HtmlWriter()
to_mathjax = MathJaxWriter()

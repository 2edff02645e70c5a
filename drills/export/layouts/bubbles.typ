<# An answer sheet. The reader sets `blocks` again, to know what was printed. #>
<% macro definitions(pages) %>
#let at(x, y, body) = place(top + left, dx: x * 1mm, dy: y * 1mm, body)
#let caption(words, x, y, size) = at(x - 45, y - 10, box(width: 90mm, height: 20mm, align(center + horizon, text(size * 1pt, words))))
#let bubble(x, y, radius, fill: none) = at(x - radius, y - radius, circle(radius: radius * 1mm, stroke: 0.55pt, fill: fill))
#let outline(x, y, width, height, weight) = at(x, y, rect(width: width * 1mm, height: height * 1mm, stroke: weight * 1pt))
<% for page in pages %>
#let blocks-<<page.number>> = {
<% for x, y in bubbles.CORNERS %>
  at(<< x - bubbles.MARK / 2 >>, << y - bubbles.MARK / 2 >>, square(size: <<bubbles.MARK>>mm, fill: black))
<% endfor %>
<% set patch = bubbles.GREY_PATCH %>
  at(<<patch.x>>, <<patch.y>>, rect(width: <<patch.width>>mm, height: <<patch.height>>mm, fill: luma(100% - <<bubbles.GREY>> * 100%)))
<% for block, x, y in page.blocks %>
  at(<<x>>, <<y>>, box(width: <<block.width>>mm, height: <<block.height>>mm, {
    outline(0, 0, <<block.width>>, <<block.height>>, 0.8)
<% if block.kind in ("mcq", "msq") %>
    at(1.2, 2.2, text(9pt, strong(<<block.title>>)))
    at(1.2, 7, text(5.5pt, <<block.hint>>))
<% else %>
    at(1.2, 1.3, text(9pt, strong(<<block.title>>)) + h(2mm) + text(7pt, <<block.hint>>))
<% endif %>
<% for cell in block.cells if block.columns %>
    outline(<<cell.x>>, <<cell.y>>, <<cell.width>>, <<cell.height>>, 0.4)
<% endfor %>
<% for cell in block.cells if block.kind == "written" %>
<% for line in range(1, (cell.height / bubbles.LINE) | round | int) %>
    at(2, << cell.y + line * bubbles.LINE >>, line(length: << block.width - 4 >>mm, stroke: 0.4pt + luma(130)))
<% endfor %>
<% endfor %>
<% for each in block.bubbles %>
    bubble(<<each.x>>, <<each.y>>, <<each.radius>>)
<% endfor %>
<% for each in block.captions %>
    caption(<<each.text>>, <<each.x>>, <<each.y>>, <<each.points>>)
<% endfor %>
  }))
<% endfor %>
}
<% endfor %>
<% endmacro %>
<% macro stamp(stamp, size) %>image(bytes(<< stamp.svg() | literal >>), width: <<size>>mm)<% endmacro %>
<% macro sheet(document, variant, pages) %>
<% set keyed, named = document.part == "key", variant.student is not none %>
<% set beside = bubbles.STAMP.x - 14 %>
<% for page in pages %>
#page(margin: 0pt, footer: none, align(center + horizon, box(width: <<bubbles.WIDTH>>mm, height: <<bubbles.HEIGHT>>mm, {
  set align(top + left)
<% if loop.first %>
  [#metadata(none)<booklet>]
<% endif %>
  at(<<bubbles.STAMP.x>>, <<bubbles.STAMP.y>>, << stamp(document.stamp(variant, page.number), bubbles.STAMP.width) | raw >>)
  at(10, 0.5, squeezed(<<beside>>mm, 6mm, text(14pt, strong(<<document.paper.title>>))))
  at(10, 7.5, squeezed(<<beside>>mm, 5mm, << ([document.paper.course, "Answer sheet, with the keys" if keyed else "Answer sheet"] | select | list) | dotted >>))
<% if named %>
  at(0, 16, squeezed(<< beside + 10 >>mm, 5mm, text(12pt)[*Name:* #write-in(<<variant.name>>, 9cm)]))
  at(0, 22, squeezed(<< beside + 10 >>mm, 5mm, text(12pt)[*ID:* #<<variant.student>>]))
  at(0, 29, how-to-mark(<<bubbles.WIDTH>>mm, 8pt, [ ]))
<% else %>
  at(0, 20, text(12pt)[*Name:* #write-in("", 12cm)])
  at(0, 30, how-to-mark(112mm, 9pt, parbreak(), [Give your name and the digits of your ID on every page.]))
<% endif %>
  blocks-<<page.number>>
<% if keyed %>
<% set filled = bubbles.filling(document.paper, variant, page) %>
<% for each in filled.marks %>
  bubble(<<each.x>>, <<each.y>>, <<each.radius>>, fill: black)
<% endfor %>
<% for each in filled.texts %>
  caption(<<each.text>>, <<each.x>>, <<each.y>>, <<each.points>>)
<% endfor %>
<% endif %>
  at(10, << bubbles.HEIGHT - 4 >>, squeezed(110mm, 4mm, text(9pt, << document.footer(variant) | dotted >>)))
  at(136, << bubbles.HEIGHT - 4 >>, box(width: 40mm, align(right, text(9pt)[Answer page <<page.number>> of <<pages | length>>])))
})))
<% endfor %>
<% endmacro %>

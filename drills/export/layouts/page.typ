// The look of a printed paper. paper.typ supplies the content.
#set text(font: ("New Computer Modern", "Libertinus Serif"), size: 10.5pt, lang: "en", hyphenate: false, ligatures: false)
#set par(spacing: 1.05em, leading: 0.7em)
#set list(indent: 0.5em, spacing: 0.8em)
#set enum(spacing: 1.15em)
#set table(
  align: center + horizon,
  inset: (x: 8pt, y: 5pt),
  stroke: (_, row) => (top: if row == 0 { 0.8pt } else if row == 1 { 0.4pt } else { 0pt }, bottom: 0.8pt),
)

// An equation too large for the page is scaled down, since Typst would let it run over the margin.
#show math.equation.where(block: true): it => layout(room => {
  let (width, height) = measure(it)
  let excess = calc.max(width / room.width, height / (page.height - 8cm))
  if excess <= 1 { it } else { align(center, scale(100% / excess, reflow: true, box(width: width, it))) }
})

// So is a table of many columns, which would print over each other. One of few columns wraps its text.
#show table: it => if it.columns.len() <= 8 { it } else {
  layout(room => {
    let width = measure(it).width
    if width <= room.width { it } else { scale(room.width / width * 100%, reflow: true, box(width: width, it)) }
  })
}

#let write-in(value, width) = if value == "" { box(width: width, stroke: (bottom: 0.5pt)) } else { value }

// A name or an id may have no space at which to break.
#let breakable(body) = {
  show regex("\\S{24,}"): word => word.text.clusters().join(sym.zws)
  body
}

#let heading-block(logo, course, title, subtitle, facts) = {
  align(center, {
    if logo != none { block(below: 0.9em, logo) }
    if course != "" { block(below: 0.9em, text(12pt, course)) }
    block(text(16pt, weight: "bold", title))
    if subtitle != "" { block(above: 0.9em, text(12pt, subtitle)) }
  })
  v(0.3em)
  facts.map(((name, value)) => box[*#name:* #write-in(value, 3cm)]).join([ #h(1fr) ])
  block(above: 0.7em, line(length: 100%, stroke: 0.8pt))
}

#let candidate(name, id) = block(above: 1.7em, below: 1.3em, grid(
  columns: (3fr, 2fr),
  gutter: 1.5em,
  breakable[*Name:* #write-in(name, 1fr)], breakable[*ID:* #write-in(id, 1fr)],
))

#let section(title) = block(above: 1.6em, sticky: true, text(12pt, weight: "bold", title))

#let instructions(own, from-right, ..lines) = block(width: 100%, stroke: 0.5pt, inset: 9pt, text(9.5pt, {
  strong[Instructions]
  if own != none { block(above: 0.8em, width: 100%, text(dir: if from-right { rtl } else { ltr }, own)) }
  block(above: 0.8em, list(..lines))
}))

#let formula-sheet(body) = {
  pagebreak(weak: true)
  section[Formula sheet]
  body
}

#let preamble(title, body) = block(above: 1.5em, width: 100%, block(sticky: true, strong(title)) + body)

// As many columns as the widest option allows, unless `columns` says.
#let options(..pairs, blocks: false, columns: 0) = if blocks {  // a paragraph would drop code, a list or a table
  grid(columns: (2em, 1fr), row-gutter: 1.1em, ..pairs.pos().map(((letter, body)) => ([(#letter)], body)).flatten())
} else {
  let cells = pairs.pos().map(((letter, body)) => {
    let label = box(width: 2em)[(#letter)]
    par(hanging-indent: 2em, label + body)
  })
  let arranged(count) = grid(columns: (1fr,) * count, row-gutter: 0.85em, align: horizon, ..cells)
  if columns > 0 { arranged(columns) } else {
    layout(room => {
      let widest = calc.max(..cells.map(cell => measure(cell).width)) + 12pt
      arranged((cells.len(), 2, 1).find(count => count == 1 or widest * count <= room.width))
    })
  }
}

#let answer-box(working, width, height) = block(above: 1em + working, width: 100%, align(right)[
  Answer: #box(width: width, height: height, stroke: 0.6pt, baseline: 0.3cm)
])

#let ruled(lines) = {
  block(sticky: true)[Answer:]
  for _ in range(lines) { block(above: 0.8cm, below: 0pt, line(length: 100%, stroke: 0.4pt + luma(130))) }
}

#let pictured(body) = block(width: 100%, breakable: false, align(center, body))

#let rubric(..points) = {
  block(sticky: true, emph[Rubric])
  grid(columns: (2em, 1fr), row-gutter: 0.85em, ..points.pos().map(((letter, body)) => ([(#letter)], body)).flatten())
}

#let lettered(label, marks, body) = block(above: 1.1em, sticky: true, grid(
  columns: (2em, 1fr, auto), column-gutter: (0em, 1em), [*(#label)*], body, text(9.5pt)[\[#marks\]],
))

// A question stays on one page, unless it is taller than a page and would be cut off.
#let question(number, label, solved: false, long: false, body) = {
  let whole = [
    *Question #number* #h(1fr) #text(9.5pt)[\[#label\]]

    #body
  ]
  let placed(breakable) = block(above: 1.5em, breakable: breakable, sticky: solved, width: 100%, whole)
  if long { context placed(measure(whole, width: page.width - 4cm).height > page.height - 5cm) } else { placed(false) }
}

#let remark(title, typed, verdict, outcome, note, diagnosis) = block(width: 100%, sticky: true, fill: luma(238), inset: 8pt)[
  *#title:* #typed #h(1fr) *#verdict, #outcome*

  #if note != "" [#note \ ]#diagnosis
]

#let solution(title, answer, body) = block(width: 100%, stroke: (left: 1.5pt + luma(150)), inset: (left: 10pt, y: 3pt))[
  #block(sticky: true)[*#title:* #answer]
  #body
]

// Pages are counted from the marks that open the booklets. A page counter with padding that depends on it
// would need more layout passes than Typst allows.
#let page-footer = context {
  let own = query(selector(<booklet>).before(here())).last()
  let next = query(selector(<booklet>).after(here())).at(0, default: none)
  let first = own.location().page()
  let last = if next == none { counter(page).final().first() } else { next.location().page() - 1 }
  set text(9pt)
  set par(leading: 0.4em)
  let count = [Page #(here().page() - first + 1) of #(last - first + 1)]
  if own.value != none { grid(columns: (1fr, auto), gutter: 1.5em, own.value, count) }
}

// `duplex` ends on a back side, so that the next paper starts on a front.
// A `stamp` tells the scanner that a page holds no answers.
#let booklet(owner, duplex: false, stamp: none, body) = {
  [#metadata(if stamp == none { owner } else { place(top + right, dy: -0.25cm, stamp); pad(right: 1.6cm, owner) })<booklet>]
  body
  if duplex { pagebreak(weak: true, to: "odd") }
}

// On an answer sheet nothing may push the blocks from their places, so what is too long is set smaller.
#let squeezed(width, height, body) = context {
  let size = measure(body)
  let factor = calc.min(1, width / size.width, height / size.height)
  scale(factor * 100%, origin: top + left, box(width: size.width + 1pt, body))
}

#let how-to-mark(width, size, between, ..more) = box(width: width, text(size, {
  set par(leading: 0.5em, spacing: 0.9em)
  (
    ..more.pos(),
    [*Only this sheet is marked.* Fill in each bubble that you choose, with a dark pen or pencil. Make no other mark, even on a wrong option.],
    [*A number:* write it in the small boxes, with a box for its decimal point (•), and fill in the bubble under each. The first column is for a minus. If it does not fit, only write it.],
    [*To change an answer,* rub it out or put a large cross through it, and fill in another.],
  ).join(between)
}))

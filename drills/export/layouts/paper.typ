<% import "bubbles.typ" as answers %>
<% include "page.typ" %>
<% set paper = document.paper %>
#set document(title: << paper.title | literal >>)
#set page(paper: << "a4" if document.page_size == "a4" else "us-letter" >>, margin: (x: 2cm, y: 2cm), footer: page-footer)
<% macro top() %>
#heading-block(<% if document.logo %>[<< document.logo | figure >>]<% else %>none<% endif %>, <<paper.course>>, <<paper.title>>, <<document.subtitle>>, (<% for name, value in document.facts %>(<<name>>, <<value>>), <% endfor %>))
<% endmacro %>
<% macro asked(space) %>
<% if space.part.label %>
#lettered(<<space.part.label>>, <<space.marks>>)[<< space.part.prompt | markup >>]
<% endif %>
<% if space.options %>
#options(<% for letter, text in space.options %>(<<letter>>, [<< text | markup >>]), <% endfor %><% if space.has_block_options %>blocks: true<% else %>columns: <<space.option_columns>><% endif %>)
<% endif %>
<% endmacro %>
<% set answer_pages = document.answer_pages %>
<< answers.definitions(answer_pages) | raw >>
<% macro answer_sheet(variant) %>
<< answers.sheet(document, variant, answer_pages) | raw >>
<% if document.duplex and answer_pages | length is odd %>
#page(footer: none)[]
<% endif %>
<% endmacro %>
<% if document.answer_sheet == "alone" %>
<% for variant in variants %>
<< answer_sheet(variant) | raw >>
<% endfor %>
<% elif document.part == "key" %>
#booklet(<< document.footer() | dotted >>)[
<< top() | raw >>
<% for variant in variants %>
#section(<< variant.label.split(" · ") | dotted >>)
#table(columns: <<key_columns | length>>, inset: (x: 8pt, y: 3pt), table.header(<% for name in key_columns %>strong(<<name>>), <% endfor %>),
<% for space in spaces(variant) %>
  <% for cell in space.key_row %><% if space.typeset_key and key_columns[loop.index0] == "Key" %>pad(y: 3pt)[<< space.typeset_key | markup >>]<% else %><<cell>><% endif %>, <% endfor %>

<% endfor %>
)
<% endfor %>
<% for space in spaces(variants[0]) if space.rubric %>
#section("Question " + <<space.box>>)
#rubric(<% for letter, text in space.rubric %>(<<letter>>, [<< text | markup >>]), <% endfor %>)
<% endfor %>
]
<% else %>
<% for variant in variants %>
#booklet(<< document.footer(variant) | dotted >>, duplex: << document.duplex | lower | raw >><% if answer_pages %>, stamp: << answers.stamp(document.stamp(variant), 12) | raw >><% endif %>)[
<< top() | raw >>
<% if document.part == "sheet" or variant.student %>
#candidate(<<variant.name>>, << variant.student or "" >>)
<% endif %>
<% if document.part == "sheet" %>
#instructions(<% if document.own_instructions %>[<< document.own_instructions | markup >>]<% else %>none<% endif %>, << paper.instructions | from_right >>, <% for line in document.instructions %><<line>>, <% endfor %>)
<% endif %>
<% for entry in entries(variant) %>
<% if entry.opens_section %>
#section(<<entry.opens_section>>)
<% endif %>
<% if entry.preamble_title %>
#preamble(<<entry.preamble_title>>)[<< entry.question.preamble | markup >>]
<% endif %>
#question(<<entry.number>>, <<entry.label>><% if document.part == "solutions" %>, solved: true<% endif %><% if entry.is_long(document.part) %>, long: true<% endif %>)[
<< entry.stem | markup >>

<% for figure in entry.question.figures %>
#pictured[<< figure | figure >>]
<% endfor %>
<% for space in entry.spaces if document.part == "sheet" or not space.part.label %>
<< asked(space) | raw >>
<% if answer_pages %>
#v(<<space.working_cm>>cm)
<% elif document.part == "sheet" and space.lines %>
#ruled(<<space.lines>>)
<% elif document.part == "sheet" %>
#answer-box(<<space.working_cm>>cm, <<space.box_cm[0]>>cm, <<space.box_cm[1]>>cm)
<% endif %>
<% endfor %>
]
<% for space in entry.spaces if document.part == "solutions" %>
<% if space.part.label %>
<< asked(space) | raw >>
<% endif %>
<% if document.marked %>
<% set marked = document.marked[entry.number - 1].parts[loop.index0] %>
#remark(<<marked.typed_as>>, << marked.typed | legible >>, <<marked.verdict>>, <<marked.outcome>>, << marked.remark | legible >>)[<< (marked.mistake or "") | markup >>]
<% endif %>
#solution(<<space.key_title>>, <% if space.typeset_key %>[<< space.typeset_key | markup >>]<% else %><<space.stated_key>><% endif %>)[
<% if space.rubric %>
<< space.part.solution | join("\n\n") | markup >>

#rubric(<% for letter, text in space.rubric %>(<<letter>>, [<< text | markup >>]), <% endfor %>)
<% elif space.part.working %>
#enum(<% for step in space.part.working %>[<< step | markup >>], <% endfor %>)
<% endif %>
<% for verdict in space.part.option_verdicts %>

<< verdict | markup >>

<% endfor %>
<% for figure in space.solution_figures %>
#pictured[<< figure | figure >>]
<% endfor %>
<% if space.pitfalls and not document.marked %>
#block(sticky: true, emph[Common mistakes])
#list(<% for pitfall in space.pitfalls %>[<< pitfall | markup >>], <% endfor %>)
<% endif %>
]
<% endfor %>
<% endfor %>
<% if document.formula_sheet %>
#formula-sheet[<< document.formula_sheet | markup >>]
<% endif %>
]
<% if answer_pages %>
<< answer_sheet(variant) | raw >>
<% endif %>
<% endfor %>
<% endif %>

<% include "page.typ" %>
<% set paper = document.paper %>
#set document(title: << paper.title | literal >>)
#set page(paper: << "a4" if document.page_size == "a4" else "us-letter" >>, margin: (x: 2cm, y: 2cm), footer: page-footer)
<% macro top() %>
#heading-block(<<paper.course>>, <<paper.title>>, <<document.subtitle>>, (<% for name, value in document.facts %>(<<name>>, <<value>>), <% endfor %>))
<% endmacro %>
<% if document.part == "key" %>
#booklet(<< document.footer() | dotted >>)[
<< top() | raw >>
<% for variant in variants %>
#section(<< variant.label.split(" · ") | dotted >>)
#table(columns: <<key_columns | length>>, inset: (x: 8pt, y: 3pt), table.header(<% for name in key_columns %>strong(<<name>>), <% endfor %>),
<% for entry in entries(variant) %>
  <% for cell in entry.key_row %><<cell>>, <% endfor %>

<% endfor %>
)
<% endfor %>
]
<% else %>
<% for variant in variants %>
#booklet(<< document.footer(variant) | dotted >>, duplex: << document.duplex | lower | raw >>)[
<< top() | raw >>
<% if document.part == "sheet" or variant.student %>
#candidate(<<variant.name>>, << variant.student or "" >>)
<% endif %>
<% if document.part == "sheet" %>
#instructions(<% for line in document.instructions %>(<<line>>, << line | from_right >>), <% endfor %>)
<% endif %>
<% for entry in entries(variant) %>
<% if entry.opens_section %>
#section(<<entry.opens_section>>)
<% endif %>
#question(<<entry.number>>, <<entry.label>><% if document.part == "solutions" %>, solved: true<% endif %><% if entry.is_long %>, long: true<% endif %>)[
<< entry.question.stem | markup >>

<% if entry.options %>
#options(<% for letter, text in entry.options %>(<<letter>>, [<< text | markup >>]), <% endfor %>)
<% endif %>
<% if document.part == "sheet" %>
#answer-box(<<entry.working_cm>>cm)
<% endif %>
]
<% if document.part == "solutions" %>
<% if document.marked %>
<% set graded = document.marked[entry.number - 1] %>
#remark(<< graded.typed | legible >>, <<graded.judgement.verdict>>, <<graded.outcome>>, << (graded.note or graded.judgement.problem) | legible >>)[<< (graded.judgement.diagnosis or "") | markup >>]
<% endif %>
#solution(<<entry.question.stated_key>>)[
<% if entry.question.working %>
#enum(<% for step in entry.question.working %>[<< step | markup >>], <% endfor %>)
<% endif %>
<% for verdict in entry.question.option_verdicts %>

<< verdict | markup >>

<% endfor %>
<% if entry.pitfalls and not document.marked %>
#block(sticky: true, emph[Common mistakes])
#list(<% for pitfall in entry.pitfalls %>[<< pitfall | markup >>], <% endfor %>)
<% endif %>
]
<% endif %>
<% endfor %>
]
<% endfor %>
<% endif %>

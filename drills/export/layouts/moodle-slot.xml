  <question type="category">
    <category><text>$course$/top/<<category>>/<<group.name>> (<< counted(group.first.marks, "mark") >>)</text></category>
  </question>
<% for variant, question in group.questions.items() %>
<% set part, embedded = question.parts[0], cloze(question) %>
<% set kind = "cloze" if embedded else "multichoice" if part.options else "shortanswer" if lms.is_textual(part) else "numerical" %>
  <question type="<<kind>>">
    <name><text><<group.name>> variant <<variant>></text></name>
    <questiontext format="html"><text><< embedded or lms.stem_html(question) >></text></questiontext>
    <generalfeedback format="html"><text><< lms.solution_html(question, with_mistakes=kind == "cloze") >></text></generalfeedback>
    <defaultgrade><< trimmed(question.marks, 7) >></defaultgrade>
<% if kind == "multichoice" %>
    <single><< "true" if question.type == "mcq" else "false" >></single>
    <shuffleanswers>false</shuffleanswers>
    <answernumbering>ABCD</answernumbering>
<% elif kind == "shortanswer" %>
    <usecase>0</usecase>
<% endif %>
<% for answer in (answers(part) if kind != "cloze" else []) %>
    <answer fraction="<<answer.percent>>" format="<< "html" if question.options else "plain_text" >>">
      <text><<answer.text>></text>
      <feedback format="html"><text><<answer.feedback>></text></feedback>
<% if kind == "numerical" %>
      <tolerance><< lms.tolerance(part) >></tolerance>
<% endif %>
    </answer>
<% endfor %>
  </question>
<% endfor %>

<% from "bubbles.typ" import definitions %>
<% include "page.typ" %>
#set page(width: << bubbles.WIDTH + 2 * margin >>mm, height: << bubbles.HEIGHT + 2 * margin >>mm, margin: <<margin>>mm, fill: white)
<< definitions([page]) | raw >>
#blocks-<<page.number>>

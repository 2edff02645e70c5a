<?xml version="1.0" encoding="UTF-8"?>
<% set paper = document.paper %>
<quiz identifier="<<ident>>" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title><<paper.title>></title>
  <description><< lms.instructions_html(document) >></description>
  <quiz_type>assignment</quiz_type>
  <points_possible><< trimmed(paper.variants[0].total, 7) >></points_possible>
<% if paper.blueprint.duration %>
  <time_limit><<paper.blueprint.duration>></time_limit>
<% endif %>
  <allowed_attempts>1</allowed_attempts>
  <shuffle_answers>false</shuffle_answers>
  <hide_results>always</hide_results>
  <show_correct_answers>false</show_correct_answers>
  <available>false</available>
</quiz>

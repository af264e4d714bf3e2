name: wikipedia_lookup
description: Search the encyclopedia for {topic}.
package: org.wikipedia
activity: org.wikipedia.main.MainActivity
verified_on: the virtual phone only
retaps: 2
params: {topic: text}
steps:
  - {do: tap, content_desc: Search}
  - {do: tap, element_id: search_card}
  - {do: type, text: "{topic}"}
  - enter
success:
  - visible: "{topic}"
  - hidden: {text: Search Wikipedia}
examples:
  - topic: lighthouse

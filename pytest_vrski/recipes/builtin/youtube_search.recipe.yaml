name: youtube_search
description: Search the videos for {query}.
package: com.google.android.youtube
activity: com.google.android.youtube.app.honeycomb.Shell$HomeActivity
verified_on: the virtual phone only
retaps: 2
params: {query: text}
steps:
  - {do: tap, content_desc: Search}
  - {do: type, text: "{query}"}
  - enter
success:
  - visible: "{query}"
  - hidden: {text: Search YouTube}
examples:
  - query: cats

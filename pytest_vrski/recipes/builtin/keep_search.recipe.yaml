name: keep_search
description: Search the notes for {query}.
package: com.google.android.keep
activity: com.google.android.keep.activities.BrowseActivity
verified_on: the virtual phone only
retaps: 2
params: {query: text}
steps:
  - {do: tap, text: Search Keep}
  - {do: type, text: "{query}"}
  - enter
success:
  - visible: "{query}"
  - hidden: {text: Search Keep}
examples:
  - query: address

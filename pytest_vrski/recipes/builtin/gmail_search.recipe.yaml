name: gmail_search
description: Search the mail for {query}.
package: com.google.android.gm
activity: com.google.android.gm.ConversationListActivityGmail
verified_on: the virtual phone only
retaps: 2
params: {query: text}
steps:
  - {do: tap, text: Search in mail}
  - {do: type, text: "{query}"}
  - enter
success:
  - visible: "{query}"
  - hidden: {text: Search in mail}
examples:
  - query: lease

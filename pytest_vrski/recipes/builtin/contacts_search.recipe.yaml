name: contacts_search
description: Search the contacts for {query}, and find some.
package: com.google.android.contacts
activity: com.google.android.apps.contacts.activities.PeopleActivity
verified_on: the virtual phone only
retaps: 2
params: {query: text}
steps:
  - {do: type, into: Search contacts, text: "{query}"}
success:
  - visible: {role: field, text: "{query}"}
  - visible: {role: button, contains: "{query}"}
examples:
  - query: Alma

name: contacts_add
description: Add a contact called {name}.
package: com.google.android.contacts
activity: com.google.android.apps.contacts.activities.PeopleActivity
verified_on: the virtual phone only
retaps: 2
params: {name: text}
steps:
  - {do: tap, content_desc: Create contact}
  - {do: type, into: First name, text: "{name}"}
  - {do: tap, text: Save}
success:
  - visible: "{name}"
  - visible: Edit contact
examples:
  - name: Ada

name: settings_storage
description: Open the Storage page of Settings.
package: com.android.settings
activity: com.android.settings.Settings
verified_on: the virtual phone only
retaps: 2
steps:
  - {do: scroll_to, text: Storage}
  - {do: tap, text: Storage}
success:
  - hidden: Search settings
  - any:
      - contains: Free up space
      - contains: used

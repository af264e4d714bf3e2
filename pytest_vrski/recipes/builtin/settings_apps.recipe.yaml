name: settings_apps
description: Open the Apps page of Settings.
package: com.android.settings
activity: com.android.settings.Settings
verified_on: the virtual phone only
retaps: 2
steps:
  - {do: scroll_to, text: Apps}
  - {do: tap, text: Apps}
success:
  - hidden: Search settings
  - any:
      - contains: See all
      - contains: Default apps
      - contains: Screen time

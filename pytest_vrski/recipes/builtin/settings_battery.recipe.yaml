name: settings_battery
description: Open the Battery page of Settings.
package: com.android.settings
activity: com.android.settings.Settings
verified_on: the virtual phone only
retaps: 2
steps:
  - {do: scroll_to, text: Battery}
  - {do: tap, text: Battery}
success:
  - hidden: Search settings
  - any:
      - contains: Battery usage
      - contains: Battery Saver
      - contains: Battery percentage

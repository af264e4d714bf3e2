name: settings_display
description: Open the Display page of Settings.
package: com.android.settings
activity: com.android.settings.Settings
verified_on: the virtual phone only
retaps: 2
steps:
  - {do: scroll_to, text: Display}
  - {do: tap, text: Display}
success:
  - hidden: Search settings
  - any:
      - contains: Brightness
      - contains: Dark theme
      - contains: Screen timeout

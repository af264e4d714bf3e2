name: clock_start_timer
description: Start a timer of {minutes} minutes.
package: com.google.android.deskclock
activity: com.android.deskclock.DeskClock
verified_on: the virtual phone only
retaps: 2
params:
  minutes: {type: integer, minimum: 1, maximum: 9}
steps:
  - {do: tap, content_desc: Timer}
  - {do: tap, text: "{minutes}"}
  - {do: tap, text: "0"}
  - {do: tap, text: "0"}
  - {do: tap, content_desc: Start}
success:
  - visible: Pause
examples:
  - minutes: 5

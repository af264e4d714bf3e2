name: clock_stopwatch
description: Start the stopwatch.
package: com.google.android.deskclock
activity: com.android.deskclock.DeskClock
verified_on: the virtual phone only
retaps: 2
steps:
  - {do: tap, content_desc: Stopwatch}
  - {do: tap, content_desc: Start}
success:
  - visible: Lap

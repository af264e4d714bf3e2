name: calendar_today
description: Open the calendar, which starts on today.
package: com.google.android.calendar
activity: com.android.calendar.AllInOneActivity
verified_on: the virtual phone only
success:
  - in_app: com.google.android.calendar
  - visible: Jump to Today

# A recipe file is a test in itself: pytest runs it once for each example.
name: airplane_mode
description: Turn airplane mode on.
package: com.android.settings
verified_on: the virtual phone only
steps:
  - {do: tap, text: Network & internet}
  - {do: expect, unchecked: Airplane mode}
  - {do: tap, text: Airplane mode}
success:
  - checked: Airplane mode

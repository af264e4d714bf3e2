name: maps_search
description: Search the map for {place}.
package: com.google.android.apps.maps
activity: com.google.android.maps.MapsActivity
verified_on: the virtual phone only
retaps: 2
params: {place: text}
steps:
  - {do: tap, content_desc: Search here}
  - {do: type, text: "{place}"}
  - enter
success:
  - visible: "{place}"
  - hidden: {text: Search here}
examples:
  - place: museum

name: chrome_open_url
description: Open {url} from a new tab's page.
package: com.android.chrome
activity: com.google.android.apps.chrome.Main
verified_on: the virtual phone only
retaps: 2
params: {url: text}
steps:
  - {do: type, into: Search or type web address, text: "{url}"}
  - enter
success:
  - visible: {role: webview}
  - hidden: {text: Search or type web address}
examples:
  - url: example.org

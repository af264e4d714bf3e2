"""Short walks through the virtual phone's Settings."""

SETTINGS = "com.android.settings"


def open_internet(phone):
    phone.tap("Settings")
    phone.tap("Network & internet")
    phone.tap("Internet")


def turn_wifi_on(phone):
    open_internet(phone)
    phone.tap("Wi-Fi")


def open_add_network(phone):
    open_internet(phone)
    phone.tap("Add network")

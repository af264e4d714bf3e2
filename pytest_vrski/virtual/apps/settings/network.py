"""Network & internet."""

from functools import partial

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps.settings.base import Choice, SettingsUi, SubPage, Toggle, app, on_or_off
from pytest_vrski.virtual.kit import FILL, Button, Field, Item, Note, View

_SECURITY = ("WPA/WPA2-Personal", "WPA3-Personal", "None")
_LONG_ENOUGH = kit.matching(".{8,}", "The password must have at least 8 characters")
_HOTSPOT, _DATA_SAVER = "global/wifi_ap_on", "global/data_saver_on"


@app.intent("android.settings.WIRELESS_SETTINGS")
@app.intent("android.settings.AIRPLANE_MODE_SETTINGS")
@app.activity(".SubSettings")
def network(ui: SettingsUi) -> View:
    flying = ui.settings.is_on("global/airplane_mode_on")
    carrier = "Airplane mode is on" if flying else ui.data.carrier
    joined = ui.data.joined if ui.settings.is_on("global/wifi_on") else ""
    return SubPage(
        ui,
        "Network & internet",
        Item("Internet", joined or carrier, ui.to(internet), icon="wifi" if joined else "signal"),
        Item("Calls & SMS", ui.data.carrier, ui.to(sim), icon="call", enabled=not flying),
        Item("SIMs", ui.data.carrier, ui.to(sim), icon="file", enabled=not flying),
        Toggle(ui, "Airplane mode", "global/airplane_mode_on", icon="airplane"),
        Item("Hotspot & tethering", on_or_off(ui, _HOTSPOT), ui.to(hotspot), icon="share"),
        Item("Data Saver", on_or_off(ui, _DATA_SAVER), ui.to(data_saver), icon="spinner"),
        Item("VPN", "None", ui.to(vpn), icon="lock"),
        Item("Mobile plan", "", lambda: kit.alert(ui, "Mobile plan", f"Ask {ui.data.carrier} about your plan.")),
        Choice(ui, "Private DNS", "global/private_dns_mode", {"Automatic": "opportunistic", "Off": "off"}),
    )


@app.intent("android.settings.WIFI_SETTINGS")
def internet(ui: SettingsUi) -> View:
    data, wifi = ui.data, ui.settings.is_on("global/wifi_on")
    in_range = dict.fromkeys([*filter(None, [data.joined]), *data.nearby]) if wifi else {}
    mobile = "Connected / LTE" if ui.settings.is_on("global/mobile_data") else "Mobile data is off"
    gear = kit.IconButton("settings", "Settings", ui.to(sim), id="settings_button", class_name="ImageView")
    wakes = "turns" if ui.settings.is_on("global/wifi_wakeup_enabled") else "doesn’t turn"
    return SubPage(
        ui,
        "Internet",
        not ui.settings.is_on("global/airplane_mode_on")
        and Item(data.carrier, mobile, ui.to(sim), icon="signal", end=gear),
        Toggle(ui, "Wi-Fi", "global/wifi_on"),
        *(_network_row(ui, name) for name in in_range),
        Item("Add network", "", ui.to(add_network), icon="add"),
        Item("Network preferences", f"Wi‑Fi {wakes} back on automatically", ui.to(preferences)),
        Item("Saved networks", kit.counted(len(data.saved), "network"), ui.to(saved_networks)),
        Item("Non-carrier data usage", "0 B used", kit.nothing, enabled=False),
    )


def _network_row(ui: SettingsUi, name: str) -> View:
    data = ui.data

    def join(password: str) -> None:
        data.saved[name], data.joined = password, name

    if name == data.joined:
        return Item(name, "Connected", ui.to(network_details, name), icon="wifi")
    if name in data.saved:
        return Item(name, "Saved", partial(join, data.saved[name]), icon="wifi")
    ask = partial(kit.prompt, ui, name, join, hint="Password", ok="Connect", password=True, check=_LONG_ENOUGH)
    return Item(name, "", ask, icon="wifi", end=kit.Icon("lock"))


def add_network(ui: SettingsUi) -> View:
    security = ui.state.setdefault("security", _SECURITY[0])
    secured, shown = security != "None", ui.state.get("shown", False)

    def save() -> None:
        if ui.valid():
            ui.data.saved[ui.form["ssid"]] = ui.form["password"] if secured else ""
            ui.toast("Network saved")
            ui.close()

    def pick_security() -> None:
        kit.choose(ui, "Security", _SECURITY, lambda picked: ui.state.update(security=picked), security)

    form = kit.Scroll(
        Field(ui, "ssid", "Network name", max_length=32, check=kit.required("Enter the network name")),
        Item("Security", security, pick_security, id="security"),
        secured and Field(ui, "password", "Password", password=not shown, check=_LONG_ENOUGH),
        secured and kit.Checkbox("Show password", shown, ui.set("shown", not shown), pad=(24, 0, 24, 0)),
        class_name="ScrollView",
        id="dialog_scrollview",
    )
    buttons = kit.Row(
        kit.Space(FILL),
        Button("Cancel", ui.close, flat=True, id="android:id/button2"),
        Button("Save", save, id="android:id/button1"),
        gap=8,
        pad=(16, 8, 16, 8),
    )
    return kit.Page(ui, "Add network", form, bottom=buttons)


def saved_networks(ui: SettingsUi) -> View:
    rows = [Item(name, "", ui.to(network_details, name), icon="wifi") for name in ui.data.saved]
    return SubPage(ui, "Saved networks", *rows or [Note("No saved networks")])


def network_details(ui: SettingsUi, name: str) -> View:
    def forget() -> None:
        ui.data.saved.pop(name, None)
        if ui.data.joined == name:
            ui.data.joined = ""

    return SubPage(
        ui,
        "Network details",
        Item(name, "Secured" if ui.data.saved.get(name) else "Open", icon="wifi"),
        Item("Forget", "", ui.closing(forget), icon="delete"),
    )


def preferences(ui: SettingsUi) -> View:
    return SubPage(
        ui,
        "Network preferences",
        Toggle(ui, "Turn on Wi‑Fi automatically", "global/wifi_wakeup_enabled"),
        Toggle(ui, "Notify for public networks", "global/wifi_networks_available_notification_on"),
    )


def sim(ui: SettingsUi) -> View:
    mobile_data = Toggle(ui, "Mobile data", "global/mobile_data")
    return SubPage(ui, ui.data.carrier, mobile_data, Toggle(ui, "Roaming", "global/data_roaming"))


def hotspot(ui: SettingsUi) -> View:
    return SubPage(ui, "Hotspot & tethering", Toggle(ui, "Wi‑Fi hotspot", _HOTSPOT))


def data_saver(ui: SettingsUi) -> View:
    return SubPage(ui, "Data Saver", Toggle(ui, "Use Data Saver", _DATA_SAVER))


def vpn(ui: SettingsUi) -> View:
    return SubPage(ui, "VPN", Note("No VPNs added"))

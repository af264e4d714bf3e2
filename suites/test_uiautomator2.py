"""A suite as a uiautomator2 team has it. Only the `d` fixture knows of this plugin, and nothing here sleeps."""

import io

import pytest

SETTINGS = "com.android.settings"
FIELD = "android.widget.EditText"


@pytest.fixture
def d(vrski_u2):
    return vrski_u2


@pytest.fixture
def settings(d):
    d.app_start(SETTINGS, stop=True, wait=True)
    assert d(text="Search settings").wait()
    return d


def test_airplane_mode_disables_calls(settings):
    d = settings
    d(text="Network & internet").click()
    d(text="Airplane mode").click()
    assert d(text="Airplane mode").right(className="android.widget.Switch").info["checked"]
    assert not d(text="Calls & SMS").info["enabled"]
    d.xpath("Airplane mode").click()
    assert d.shell("settings get global airplane_mode_on").output.strip() == "0"


def test_a_network_is_saved(settings):
    d = settings
    d.clear_toast()
    for label in ("Network & internet", "Internet", "Add network"):
        d(text=label).click()
    d(className=FIELD)[0].set_text("Café")
    d(className=FIELD)[1].set_text("kept out of the cassette")
    d.hide_keyboard()
    d(text="Save").click()
    assert d.last_toast == "Network saved"


def test_search_finds_a_page(settings):
    d = settings
    d(text="Search settings").click()
    d.send_keys("batt", clear=True)
    d.send_action("search")
    d.xpath('//*[@text="Battery"]').click()
    assert d(className=FIELD).wait_gone()
    assert d.app_current()["package"] == SETTINGS


def test_the_phone_can_be_renamed(settings):
    d = settings
    d(scrollable=True).scroll.to(text="About phone")
    d(text="About phone").click()
    d(text="Device name").click()
    d(className=FIELD).set_text("Test bench")
    d(text="OK").click()
    assert d(text="Device name").sibling(resourceId="android:id/summary").get_text() == "Test bench"


def test_a_watcher_cancels_a_dialog(settings):
    d = settings
    d.watcher.when("Cancel").click()
    d(scrollable=True).fling.toEnd()
    d(text="About phone").click()
    d(text="Device name").click()
    assert d.watcher.run()
    assert not d(text="Cancel").exists
    d.watcher.reset()


def test_the_screen_and_a_file(settings):
    d = settings
    assert d.screenshot().size == d.window_size() == (d.info["displayWidth"], d.info["displayHeight"])
    d.push(io.BytesIO(b"hello"), "/sdcard/hello.txt")
    assert d.adb_device.sync.read_text("/sdcard/hello.txt") == "hello"
    d.adb_device.remove("/sdcard/hello.txt")

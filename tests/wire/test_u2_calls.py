"""Which device calls each uiautomator2 call makes."""

import base64
import gc
import io
import weakref
from contextlib import closing

import pytest
import uiautomator2
from PIL import Image
from uiautomator2.exceptions import AdbShellError, RPCUnknownError

from pytest_vrski.device import Reply
from pytest_vrski.device.actions import Key, Rotate, Rpc, Shell, Swipe, Touch, Type
from pytest_vrski.device.queries import RpcRead, ShellRead, Toast
from pytest_vrski.errors import CassetteMismatch, DeviceError, NotActionable, ScreenUnreadable
from pytest_vrski.wire import InProcessU2
from tests.support.screens import PACKAGE
from tests.wire.stub import SHOP, StubDevice, image

LIST_KEYBOARDS = ShellRead("ime list -s -a")


def test_connecting_makes_no_device_call_and_opens_no_port(monkeypatch):
    monkeypatch.setattr("pytest_vrski.wire.connections._bind", None)
    with closing(InProcessU2(device=object())) as wire:
        assert type(wire.u2) is uiautomator2.Device
        assert wire.u2.jsonrpc.ping() == "pong"


def test_closing_lets_go_of_the_device_and_leaves_it_open():
    stub = StubDevice()
    wire = InProcessU2(stub)
    wire.close()
    wire.close()
    with pytest.raises(DeviceError, match="closed"):
        wire.u2.click(5, 5)
    assert stub.calls == []
    held = weakref.ref(stub)
    del stub, wire
    gc.collect()
    assert held() is None


def test_the_server_can_be_restarted(u2, stub):
    u2.reset_uiautomator()
    u2.click(5, 6)
    assert stub.calls == [Touch(5, 6)]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda d: d.click(10.5, 20), [Touch(10, 20)]),
        (lambda d: d.jsonrpc.click(-1, 20), []),
        (lambda d: d.long_click(10, 20, 1.5), [Touch(10, 20, 1500)]),
        (lambda d: d.double_click(10, 20, 0), [Touch(10, 20), Touch(10, 20)]),
        (lambda d: d.touch.down(1, 2).move(3, 4).up(5, 6), [Swipe(1, 2, 5, 6)]),
        (lambda d: d.touch.up(5, 6), []),
        (lambda d: d.swipe(1, 2, 3, 4), [Swipe(1, 2, 3, 4, 275)]),
        (lambda d: d.drag(1, 2, 3, 4, 1), [Swipe(1, 2, 3, 4, 1000, drag=True)]),
        (lambda d: d.press("BACK"), [Key("back")]),
        (lambda d: d.press("del"), [Key("delete")]),
        (lambda d: d.press("tab"), []),
        (lambda d: d.press(61), [Key("tab")]),
        (lambda d: d.press(29, 4096), [Rpc("pressKeyCode", [29, 4096])]),
        (lambda d: d.set_orientation("right"), [Rotate(3)]),
        (lambda d: d.set_orientation("upsidedown"), []),
        (lambda d: d.clear_text(), [LIST_KEYBOARDS, Type("")]),
        (lambda d: d.open_notification(), [Rpc("openNotification")]),
        (lambda d: d.jsonrpc.isScreenOn(), [RpcRead("isScreenOn")]),
        (lambda d: d.jsonrpc.pasteClipboard(), [Rpc("pasteClipboard")]),
        (lambda d: d.jsonrpc.getText("held-by-the-phone"), [RpcRead("getText", ["held-by-the-phone"])]),
        (lambda d: d.app_stop("com.shop"), [Shell("am force-stop com.shop")]),
    ],
)
def test_calls_become_device_calls(u2, stub, call, expected):
    call(u2)
    assert stub.calls == expected


def test_send_keys_keeps_to_the_clipboard_even_with_the_keyboard_installed(u2, stub):
    keyboards = b"com.github.uiautomator/.AdbKeyboard\ncom.android.inputmethod.latin/.LatinIME\n"
    stub.answers[LIST_KEYBOARDS.command] = Reply(output=keyboards)
    u2.send_keys("héllo 😀")
    assert stub.calls == [
        LIST_KEYBOARDS,
        Rpc("setClipboard", [None, "héllo 😀"]),
        Type("héllo 😀", append=True),
    ]
    assert u2.shell("ime list -s -a").output == "com.android.inputmethod.latin/.LatinIME\n"


def test_a_failed_send_keys_gives_its_cause_and_installs_no_keyboard(u2, stub):
    stub.answers[Type] = NotActionable("No text field has the focus.")
    with pytest.raises(AdbShellError, match="No text field has the focus"):
        u2.send_keys("a")
    assert stub.calls[-1] == Type("a", append=True)
    assert u2.current_ime() == "ran settings get secure default_input_method"


def test_the_clipboard_is_the_devices_again_after_an_action(u2, stub):
    stub.answers["getClipboard"] = Reply("copied")
    u2.set_clipboard("mine")
    assert u2.clipboard == "mine"
    u2.click(5, 5)
    assert u2.clipboard == "copied"


def test_a_dump_is_passed_on_unparsed(u2, stub):
    stub.frames = [b"<hierarchy>\xff<"]
    assert u2.dump_hierarchy() == "<hierarchy>\ufffd<"


def test_an_unreadable_screen_is_an_empty_one(u2, stub):
    stub.frames = [ScreenUnreadable("Off.")]
    assert u2.jsonrpc.dumpWindowHierarchy(False, 50).endswith('<hierarchy rotation="0" />')
    assert (u2(text="Ada").exists(), u2(text="Ada").count) == (False, 0)
    assert (u2.info["currentPackageName"], u2.info["screenOn"]) == (None, False)


def test_screenshots_are_jpeg(u2, stub):
    shot = u2.screenshot()
    assert (shot.format, shot.size) == ("JPEG", (108, 240))
    assert shot.getpixel((50, 50)) == pytest.approx((200, 0, 0), abs=4)
    stub.picture = image("JPEG")
    assert base64.b64decode(u2.jsonrpc.takeScreenshot(1, 90)) == stub.picture
    assert Image.open(io.BytesIO(base64.b64decode(u2.jsonrpc.takeScreenshot(0.5, 90)))).size == (54, 120)


@pytest.mark.parametrize("none", [b"", ScreenUnreadable("Secure window.")])
def test_no_screenshot_is_null(u2, stub, none):
    stub.picture = none
    assert u2.jsonrpc.takeScreenshot(1, 80) is None


def test_info_follows_the_rotation(u2, stub):
    stub.frames = [SHOP.replace(b'rotation="0"', b'rotation="1"')]
    info = u2.info
    assert (info["displayWidth"], info["displayHeight"], info["naturalOrientation"]) == (2400, 1080, False)
    assert (info["currentPackageName"], info["sdkInt"], u2.orientation) == (PACKAGE, 34, "left")


def test_the_last_toast(u2, stub):
    stub.answers[Toast] = Reply("Saved")
    assert u2.last_toast == "Saved"


def test_a_fault_comes_back_as_the_error(u2, stub):
    stub.answers["wakeUp"] = Reply(fault={"code": -32001, "message": "android.os.RemoteException"})
    with pytest.raises(RPCUnknownError, match=r"-32001 android\.os\.RemoteException"):
        u2.screen_on()


@pytest.mark.parametrize(
    "words",
    ["UiAutomation not connected", "android.os.DeadObjectException", "android.os.DeadSystemRuntimeException"],
)
def test_no_error_makes_the_client_send_an_action_again(u2, stub, words):
    stub.answers[Touch] = CassetteMismatch(f"Step 2 was not this: {words}")
    stub.answers[Rpc] = Reply(fault={"code": -32001, "message": words, "data": words})
    with pytest.raises(RPCUnknownError, match="Step 2 was not this"):
        u2.click(5, 5)
    with pytest.raises(RPCUnknownError):
        u2.screen_on()
    assert stub.calls == [Touch(5, 5), Rpc("wakeUp")]


def test_a_bug_in_the_device_is_reported_without_the_typed_text(u2, stub, caplog, capfd):
    stub.answers[Type] = KeyError("hunter2")
    with pytest.raises(RPCUnknownError) as raised:
        u2(focused=True).set_text("hunter2")
    assert "KeyError" in raised.value.args[0]
    assert "KeyError" in caplog.text
    assert "hunter2" not in raised.value.args[0] + caplog.text + "".join(capfd.readouterr())


def test_a_request_past_the_limit_is_refused(u2, stub):
    with pytest.raises(RPCUnknownError) as raised:
        u2.set_clipboard("x" * 3_000_000)
    assert "the limit is 1 MB" in raised.value.args[0]
    assert stub.calls == []

"""The tools that start a session, look and wait."""

from contextlib import suppress
from typing import Any

from pytest_vrski.driver.results import App
from pytest_vrski.errors import CassetteMismatch, ElementNotFound, ExpectationFailed, NotActionable
from pytest_vrski.redaction import REDACTED, SECRET
from pytest_vrski.screen import Selector
from pytest_vrski.serve import screen_fields, vrski_0_1
from pytest_vrski.serve.dispatcher import Dispatcher
from pytest_vrski.serve.served_phone import ServedPhone
from pytest_vrski.serve.tools.parameters import LABEL, between, of_verb, optional
from pytest_vrski.serve.tools.tool import Fields, ToolCall, ToolTable
from pytest_vrski.verbs.table import VERBS

TOOLS = ToolTable()

# With no quiet at all, one dump would pass for a still screen.
_LEAST_QUIET_MS = 50


@TOOLS.add("POST /session/start", "nothing", emulator_serial=optional(LABEL))
def start_session(call: ToolCall[Dispatcher], emulator_serial: str | None = None) -> Fields:
    """Start here. Attach to the phone under an id of your choice; a known id is attached again."""
    return {"session_id": call.session_id, "status": "ready"} | call.dispatcher.start(call.session_id, emulator_serial)


@TOOLS.add("POST ~/end", "nothing")
def end_session(call: ToolCall[Dispatcher]) -> Fields:
    """Let go of the phone."""
    return {"status": "ended"} | call.dispatcher.end(call.session_id)


@TOOLS.add("GET ~/status", "phone", "current_app")
def get_session_status(call: ToolCall[Dispatcher]) -> Fields:
    """The app and the activity in front."""
    package, activity = _app_in_front(call.phone)
    return {"session_id": call.session_id, "status": "ready", "current_app": package, "current_activity": activity}


@TOOLS.add(
    "GET ~/screen",
    "phone",
    "screen",
    include_screenshot=optional(bool, False),
    salient=optional(bool, True),
    elements=optional(bool),
)
def get_screen(
    call: ToolCall[Dispatcher], include_screenshot: bool, salient: bool, elements: bool | None = None
) -> Fields:
    """Read the screen. `elements` lists its views with ids and bounds; salient=false lists every view."""
    screen = call.phone.look() if include_screenshot else call.phone.screen()
    call.show_with_its_toast(screen)
    fields = _describe_screen(call, salient, elements)
    if include_screenshot or call.dispatcher.adds_screenshot(screen):
        return fields
    call.screenshot = None
    return fields | {"vision_hint": None}


@TOOLS.add("GET ~/look", "phone", "look", marks=optional(bool, False))
def look(call: ToolCall[Dispatcher], marks: bool) -> Fields:
    """Read the screen, with a screenshot. `marks` draws the refs on it."""
    call.show_with_its_toast(call.phone.look(marks=marks))
    return _describe_screen(call, True, None)


@TOOLS.add("POST ~/text", "phone", "find", **of_verb(VERBS["wait_for"]))
def get_text(call: ToolCall[Dispatcher], timeout: float | None = None, **target: Any) -> Fields:
    """Get a long text whole, such as an article or a message, where the screen cuts it with "…". Give its ref, or the
    cut words as label. A row or a list gives the text of its parts that are on the screen: scroll for the rest.
    """
    target = vrski_0_1.with_text_as("label", target)
    # A plain text has no ref in the compact view, so its cut label is all that a caller has to name it by.
    if target.get("label", "").endswith("…") and "contains" not in target:
        # The screen has a secret where the label has a mask, so only the words on one side of a mask can match.
        pieces = target.pop("label").removesuffix("…").replace(REDACTED, SECRET).split(SECRET)
        target["contains"] = max(pieces, key=len)
    element = call.phone.find_to_read(Selector.of(**target), timeout)
    return {"text": call.phone.redactor(screen_fields.whole_text(element))}


@TOOLS.add(
    "POST ~/wait",
    "phone",
    "wait_for",
    **of_verb(VERBS["wait_for"]) | {"timeout": optional(between(float, 1, 120), 15)},
)
def wait_for_element(call: ToolCall[Dispatcher], **target: Any) -> Fields:
    """Wait until a target shows. If it does not, `found` is false."""
    try:
        element = call.phone.wait_for(**vrski_0_1.with_text_as("label", target))
    except (ElementNotFound, NotActionable) as error:
        call.show_last_screen()
        return {"found": False, "element": None, "message": str(error)}
    call.show_last_screen()
    return {"found": True, "element": screen_fields.element_fields(element, call.phone.redactor)}


@TOOLS.add(
    "POST ~/wait_stable",
    "phone",
    "wait_stable",
    timeout=optional(between(float, 1, 60), 10),
    settle_ms=optional(between(int, 0, 5000), 500),
    poll_ms=optional(between(int, 100, 3000)),
)
def wait_stable(call: ToolCall[Dispatcher], timeout: float, settle_ms: int, poll_ms: int = 0) -> Fields:
    """Wait until the screen has held still for settle_ms. Actions already do so. poll_ms is ignored."""
    phone, clock, stable = call.phone, call.phone.device.clock, False
    began, dumps = clock.now(), phone.dumps_so_far
    with suppress(ExpectationFailed):
        phone.wait_stable(timeout=timeout, quiet=max(settle_ms, _LEAST_QUIET_MS) / 1000)
        stable = True
    call.show_last_screen()
    return {"stable": stable, "elapsed_s": round(clock.now() - began, 3), "polls": phone.dumps_so_far - dumps}


@TOOLS.add("GET ~/wall", "phone", "check_wall")
def check_wall(call: ToolCall[Dispatcher]) -> Fields:
    """Whether a CAPTCHA, a code, a sign-in or an integrity check is in the way. Hand those to a person."""
    phone = call.phone
    wall, (package, activity) = phone.check_wall(), _app_in_front(phone)
    message = "Nothing is in the way." if wall.wall == "none" else "This needs a sign-in. Google's is offered."
    if wall.human_required:
        message = "Stop, and ask a person to deal with this on the phone. Do not try to solve it."
        call.show_last_screen()
        with suppress(CassetteMismatch):
            call.screenshot = phone.screenshot()
    reason = phone.redactor(wall.reason)
    return wall._asdict() | {"reason": reason, "message": message, "package": package, "activity": activity}


@TOOLS.add("GET ~/logcat", "phone", "logcat", lines=optional(between(int, 1, 5000), 200))
def logcat(call: ToolCall[Dispatcher], lines: int) -> Fields:
    """The newest lines of the phone's log."""
    return {"log": call.phone.redactor(call.phone.logcat(lines))}


@TOOLS.add("GET ~/today", "phone", "today")
def today(call: ToolCall[Dispatcher]) -> Fields:
    """The phone's date, which may not be yours."""
    return {"date": call.phone.today().isoformat()}


def _describe_screen(call: ToolCall[Dispatcher], salient: bool, elements: bool | None) -> Fields:
    """Give the fields for the call's screen. A model is not sent the list of elements unless it asks."""
    screen = call.screen
    assert screen is not None
    call.screenshot, listed = screen.screenshot, screen.elements if salient else screen.nodes
    fields: Fields = {
        "element_count": len(listed),
        "raw_element_count": len(screen.nodes),
        "salient": salient,
        "has_webview": screen.has_webview,
        "low_signal": screen.low_signal,
        "vision_hint": screen_fields.VISION_HINT if screen_fields.needs_screenshot(screen) else None,
        "package": screen.package,
        "activity": _app_in_front(call.phone).activity,
    }
    if elements is None:
        elements = not (call.compact and salient)
    if elements:
        fields["elements"] = [screen_fields.element_fields(element, call.phone.redactor) for element in listed]
    return fields if call.compact else fields | {"screenshot_base64": None}


def _app_in_front(phone: ServedPhone) -> App:
    """The app in front. Its activity is empty where a cassette has the screen but not that."""
    try:
        return phone.current_app()
    except CassetteMismatch:
        return App(phone.read_package(), "")

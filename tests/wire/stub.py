"""A device that notes every call and answers as it is told to."""

import io
from xml.sax.saxutils import quoteattr

from PIL import Image

from pytest_vrski.device import DeviceInfo, Reply, SimulatedClock
from pytest_vrski.device.actions import Push, Shell
from pytest_vrski.device.queries import Pull, ShellRead
from pytest_vrski.errors import DeviceError


def node(kind, bounds, *children, package="com.shop", **attributes):
    attributes = {"class": f"android.widget.{kind}", "package": package, "enabled": "true"} | {
        name.replace("_", "-"): str(value).lower() if value is True else str(value)
        for name, value in attributes.items()
    }
    inside = "".join(child.replace("<node", f'<node index="{i}"', 1) for i, child in enumerate(children))
    written = " ".join(f"{name}={quoteattr(value)}" for name, value in attributes.items())
    return '<node {} bounds="[{},{}][{},{}]">{}</node>'.format(written, *bounds, inside)


def hierarchy(*windows, rotation=0):
    return f'<hierarchy rotation="{rotation}">{"".join(windows)}</hierarchy>'.encode()


def _row(top, name, **switch):
    return node(
        "LinearLayout",
        (0, top, 1080, top + 200),
        node("TextView", (0, top, 800, top + 200), text=name, resource_id="android:id/title"),
        node("Switch", (800, top, 1080, top + 200), checkable=True, **switch),
        clickable=True,
    )


SHOP = hierarchy(
    node(
        "FrameLayout",
        (0, 0, 1080, 100),
        node("TextView", (0, 0, 200, 100), text="11:54", package="com.android.systemui"),
        package="com.android.systemui",
    ),
    node(
        "FrameLayout",
        (0, 0, 1080, 2400),
        node("EditText", (0, 200, 1080, 300), text="Ada", resource_id="com.shop:id/name", focused=True),
        node("EditText", (0, 300, 1080, 400), resource_id="com.shop:id/city"),
        node(
            "ListView",
            (0, 400, 1080, 900),
            _row(400, "Gift wrap"),
            _row(600, "Gift note", checked=True),
            _row(800, "Express\ndelivery"),
            scrollable=True,
        ),
        node("Button", (0, 2000, 1081, 2200), text="Pay 5 €", content_desc="Pay now", clickable=True),
        node("Button", (0, 2200, 1080, 2400), text="Hidden", visible_to_user="false"),
    ),
)


def image(kind):
    encoded = io.BytesIO()
    Image.new("RGB", (108, 240), (200, 0, 0)).save(encoded, kind)
    return encoded.getvalue()


class StubDevice:
    def __init__(self):
        self.info = DeviceInfo("virtual", 1080, 2400, "Stub 1", 34)
        self.clock = SimulatedClock()
        self.calls = []
        #: The dumps to come; the last one repeats.
        self.frames = [SHOP]
        self.picture = image("PNG")
        self.files = {}
        #: A reply or an error, by shell command, by RPC method or by class of request.
        self.answers = {}

    @property
    def requests(self):
        return [call for call in self.calls if call not in ("dump", "screenshot")]

    def dump(self):
        self.calls.append("dump")
        return _given(self.frames.pop(0) if len(self.frames) > 1 else self.frames[0])

    def screenshot(self):
        self.calls.append("screenshot")
        return _given(self.picture)

    def query(self, request):
        self.calls.append(request)
        for key in (getattr(request, "command", None), getattr(request, "method", None), type(request)):
            if key in self.answers:
                return _given(self.answers[key])
        match request:
            case Push(path, content):
                self.files[path] = content
            case Pull(path) if path in self.files:
                return Reply(output=self.files[path])
            case Pull(path):
                raise DeviceError(f"There is no file {path}.")
            case Shell(command) | ShellRead(command):
                return Reply(output=f"ran {command}\n".encode())
        return Reply()

    act = query

    def close(self):
        self.calls.append("close")


def _given(answer):
    if isinstance(answer, Exception):
        raise answer
    return answer

"""Made-up dumps in uiautomator2's dialect, written as briefly as a test can want."""

from functools import lru_cache
from xml.sax.saxutils import quoteattr

PACKAGE = "com.example.app"
SIZE = (1080, 2400)
FULL = (0, 0, *SIZE)

_FLAGS = "checkable checked clickable focusable focused scrollable long_clickable password selected".split()  # noqa: SIM905
_quoted = lru_cache(1024)(quoteattr)
_KINDS = {
    "text": ("TextView", {}),
    "button": ("Button", {"clickable": True}),
    "icon": ("ImageButton", {"clickable": True}),
    "image": ("ImageView", {}),
    "field": ("EditText", {"clickable": True}),
    "password": ("EditText", {"clickable": True, "password": True}),
    "switch": ("Switch", {"clickable": True, "checkable": True}),
    "checkbox": ("CheckBox", {"clickable": True, "checkable": True}),
    "row": ("LinearLayout", {"clickable": True}),
}


def node(kind, bounds, *children, text="", desc="", id="", hint="", package=PACKAGE, enabled=True, **flags):
    """`kind` is a class name, with or without its package."""
    attributes = {
        "text": text,
        "resource-id": f"{package}:id/{id}" if id and ":" not in id else id,
        "class": kind if "." in kind else f"android.widget.{kind}",
        "package": package,
        "content-desc": desc,
        "enabled": str(enabled).lower(),
        **{name.replace("_", "-"): str(flags.pop(name, False)).lower() for name in _FLAGS},
        "bounds": "[{},{}][{},{}]".format(*bounds),
        "hint": hint,
        **{name.replace("_", "-"): str(value) for name, value in flags.items()},
    }
    listed = " ".join(f"{name}={_quoted(value)}" for name, value in attributes.items() if value is not None)
    return f"<node {listed}>{''.join(children)}</node>"


def text(words, bounds, **more):
    return node("TextView", bounds, text=words, **more)


def button(words, bounds, **more):
    return node("Button", bounds, text=words, clickable=True, **more)


def field(bounds, **more):
    return node("EditText", bounds, clickable=True, **more)


def window(*children, bounds=FULL, package=PACKAGE):
    return node("FrameLayout", bounds, *children, package=package)


def keyboard(top=1500):
    package = "com.google.android.inputmethod.latin"
    keys = node("FrameLayout", (0, top, 1080, top + 200), desc="Next", clickable=True, package=package)
    return window(keys, bounds=(0, top, *SIZE), package=package)


def dump(*windows, rotation=0):
    head = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
    return f'{head}<hierarchy rotation="{rotation}">{"".join(windows)}</hierarchy>'.encode()


def page(*children):
    return dump(window(*children))


def sketch(lines, dialog=False, package=PACKAGE):
    """A dump from lines like "button: OK", "icon#send" or "row: Title | Summary", laid out downwards.

    Returns it with the centre of each line. An icon's or image's words are its description, and a field's
    are its hint, then " | " and its text. The last field has the focus.
    """
    left, top, right = (90, 500, 990) if dialog else (0, 150, 1080)
    parsed = [(*head.partition("#")[::2], words) for head, _, words in (line.partition(": ") for line in lines)]
    focus = max((i for i, (kind, _, _) in enumerate(parsed) if kind in ("field", "password")), default=None)
    views, centres = [], []
    for index, (kind, name, words) in enumerate(parsed):
        y = top + 40 + 140 * index
        box = (left + 30, y, right - 30, y + 120)
        class_name, flags = _KINDS[kind]
        parts = words.split(" | ")
        inner, said = [], {"text": words}
        if kind == "row":
            inner = [
                text(p, (box[0], y + 40 * n, box[2], y + 40 * n + 40), package=package) for n, p in enumerate(parts)
            ]
            said = {}
        elif kind in ("icon", "image"):
            said = {"desc": words}
        elif class_name == "EditText":
            said = {"hint": parts[0], "text": parts[-1], "focused": index == focus}
        views.append(node(class_name, box, *inner, id=name, package=package, **flags, **said))
        centres.append(((box[0] + box[2]) // 2, y + 60))
    bounds = (left, top, right, top + 60 + 140 * len(lines)) if dialog else FULL
    return dump(window(*views, bounds=bounds, package=package)), centres

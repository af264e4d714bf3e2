"""Tells a screen that only a person may get past from one that merely mentions such things."""

import re
from typing import Literal, NamedTuple

from pytest_vrski.screen import phrases
from pytest_vrski.screen.dialogs import find_dialog
from pytest_vrski.screen.element import Element
from pytest_vrski.screen.labels import quoted
from pytest_vrski.screen.phrases import says
from pytest_vrski.screen.screen import Screen

WallKind = Literal["bot_block", "otp", "2fa", "login", "integrity", "none"]
FieldKind = Literal["search", "other", "code", "captcha", "password", "identity", "message", "unknown"]

_BOT_ACTIVITY = re.compile(r"captcha|datadome|perimeterx|pxblock|arkose|geetest|turnstile", re.I)
_BOT_ID = re.compile(r"px-captcha|recaptcha-anchor|rc-imageselect|geetest_|captcha_?(?:image|view|web)", re.I)
_QUOTATION = re.compile(r"[\"“«„「][^\"“”«»「」]{8,}[\"”“»」]")
_PROVIDERS = (
    "google",
    "apple",
    "facebook",
    "microsoft",
    "github",
    "twitter",
    "wechat",
    "kakao",
    "naver",
    "vk",
)
_FIELD_KINDS: tuple[FieldKind, ...] = (
    "search",
    "other",
    "captcha",
    "code",
    "password",
    "message",
    "identity",
)
_LONGEST_PROMPT = 60
_LONGEST_PAGE = 250
_LONGEST_BUTTON = 7
_KEYPAD_DIGITS = 10
_FORM_EXTRAS = 3


class Wall(NamedTuple):
    wall: WallKind = "none"
    human_required: bool = False
    #: The cue that was seen.
    reason: str = ""
    google_sso_available: bool = False
    #: The ways to sign in that a login wall offers, such as "google" and "password".
    methods: tuple[str, ...] = ()


class _Page(NamedTuple):
    #: What the screen says in its own voice: not list rows, and not what was typed.
    prompts: list[str]
    buttons: list[str]
    row_count: int
    fields: list[FieldKind]
    identity_hints: list[str]
    #: An article or a conversation, where any words may turn up.
    is_reading: bool

    def cue(self, name: str) -> str:
        return next((text for text in self.prompts if phrases.find(name, _asserted(text))), "")

    def button(self, name: str) -> str:
        return next((label for label in self.buttons if says(name, label)), "")


def check_wall(screen: Screen, activity: str = "") -> Wall:
    """The wall in front, if any. Walls are handed to a person, never solved or evaded."""
    if _BOT_ACTIVITY.search(activity):
        return Wall("bot_block", True, f"the activity is {activity}")
    dialog = find_dialog(screen)
    views = [e for e in screen.elements if dialog is None or dialog.root.holds(e)]
    if marked := next((e for e in views if _BOT_ID.search(e.short_id)), None):
        return Wall("bot_block", True, f"the screen has the view {quoted(marked.short_id)}")
    page = _read(views)
    cues: list[tuple[WallKind, str]] = [
        ("bot_block", _bot_block(page)),
        ("integrity", "" if page.is_reading else page.cue("wall.integrity")),
        ("2fa", _second_step(page)),
        ("otp", _one_time_code(page)),
        ("login", _login(page)),
    ]
    for kind, cue in cues:
        if cue:
            methods = _methods(page) if kind == "login" else ()
            google = "google" in methods
            return Wall(kind, not google, f"the screen says {quoted(screen.redactor(cue))}", google, methods)
    return Wall()


def field_kind(field: Element) -> FieldKind:
    """What a field is for. Without a hint in the dump, an empty field shows its hint as its text."""
    names = [field.hint, field.content_desc, phrases.id_words(field.short_id)]
    names += [inner.own_label for inner in field.descendants]
    if field.node.get("hint") is None:
        names.append(field.text)
    kind: FieldKind = next((k for name in names for k in _FIELD_KINDS if says(f"field.{k}", name)), "unknown")
    return "password" if field.password and kind not in ("code", "other") else kind


def _read(views: list[Element]) -> _Page:
    inputs = [view for view in views if view.editable]
    fields = [field_kind(view) for view in inputs]
    rows = {view.index for view in views if _is_row(view)}
    spoken = [view for view in views if view.own_label and not view.editable and view.target.index not in rows]
    texts = [view.own_label for view in spoken]
    sizes = [phrases.length(phrases.plain(text)) for text in texts]
    hints = [view.hint or view.content_desc for view in inputs]
    prompts = [text for text, size in zip(texts, sizes, strict=True) if size <= _LONGEST_PROMPT]
    prompts += [hint for hint, kind in zip(hints, fields, strict=True) if kind not in ("search", "message")]
    buttons = [
        view.own_label
        for view, size in zip(spoken, sizes, strict=True)
        if view.target.touchable and size <= _LONGEST_BUTTON
    ]
    is_reading = (
        "message" in fields
        or sum(sizes) > _LONGEST_PAGE
        or any(says("wall.article", text) for text in texts[:3])
        or any(says("wall.reader_button", label) for label in buttons)
    )
    identity_hints = [hint for hint, kind in zip(hints, fields, strict=True) if kind == "identity"]
    return _Page(prompts, buttons, len(rows), fields, identity_hints, is_reading)


def _is_row(view: Element) -> bool:
    """An entry of an inbox, a settings list or a page of results."""
    if not view.touchable or view.editable or sum(bool(part.own_label) for part in view.parts) < 2:
        return False
    return not any(inner.editable or inner.class_role == "button" for inner in view.descendants)


def _asserted(text: str) -> str:
    """An article quotes a wall's words, and a footer names the vendor."""
    return phrases.replace("wall.look_alike", phrases.plain(_QUOTATION.sub(" ", text)), "_")


def _bot_block(page: _Page) -> str:
    if "captcha" in page.fields:
        return page.cue("wall.bot") or page.cue("field.captcha") or "CAPTCHA"
    return page.button("wall.bot") if page.is_reading else page.cue("wall.bot")


def _takes_code(page: _Page) -> bool:
    if "code" in page.fields:
        return True
    if page.is_reading or "identity" in page.fields:
        return False
    keypad = sum(label.isdecimal() for label in page.buttons) >= _KEYPAD_DIGITS
    # Boxes that an app draws itself are no fields in a dump.
    awaited = page.cue("wall.resend") or (page.cue("wall.code_sent") and page.button("button.confirm"))
    return keypad or "unknown" in page.fields or page.fields == ["password"] or bool(awaited)


def _second_step(page: _Page) -> str:
    if _takes_code(page):
        cue = page.cue("wall.second_step")
        if cue or page.cue("wall.code"):
            return cue
    if page.is_reading or "password" in page.fields:
        return ""
    named = page.cue("wall.second_step") if page.cue("wall.under_way") and page.row_count < 2 else ""
    return page.cue("wall.approve") or named


def _one_time_code(page: _Page) -> str:
    if not _takes_code(page):
        return ""
    # A bare "Enter code" also heads a page for vouchers, and "Security code" one for cards.
    unrelated = "other" in page.fields or page.cue("wall.other_code")
    if unrelated:
        return page.cue("wall.resend") or page.cue("wall.code_sent")
    hinted = page.cue("wall.code_hint") if set(page.fields) <= {"code", "unknown"} and page.fields else ""
    return page.cue("wall.code") or page.cue("wall.code_sent") or page.cue("wall.resend") or hinted


def _login(page: _Page) -> str:
    named = page.cue("wall.sign_in") or page.cue("wall.sign_up")
    has_form = "password" in page.fields and "identity" in page.fields
    if page.cue("wall.not_login") and not (has_form and page.button("wall.sign_in")):
        return ""
    if "password" in page.fields:
        asked = page.cue("field.password") if has_form or page.button("button.confirm") else ""
        return named or page.cue("wall.forgot") or page.cue("wall.must_sign_in") or asked
    if page.is_reading:
        return ""
    # Without a password field, it is a wall only if the page offers little else.
    ways = [label for label in page.buttons if _is_way_in(label)]
    others = [label for label in page.buttons if label not in ways and not _is_small_print(label)]
    content = len(others) + page.row_count + page.fields.count("search")
    if "identity" in page.fields and "other" not in page.fields and content <= len(ways) + _FORM_EXTRAS:
        return named or page.button("wall.provider") or page.cue("wall.code")
    title = next(iter(page.prompts), "")
    is_titled = title not in page.buttons and says("wall.sign_in", title) and page.row_count <= len(ways)
    if is_titled and (ways or "unknown" in page.fields) and len(others) <= len(ways) + _FORM_EXTRAS:
        return title
    if not ways or content > len(ways):
        return ""
    if cue := page.cue("wall.must_sign_in") or page.button("wall.provider"):
        return cue
    # A link in a header has the page's content after it.
    last = next((text for text in reversed(page.prompts) if not _is_small_print(text)), "")
    return ways[0] if last in ways and content < len(ways) else ""


def _is_way_in(label: str) -> bool:
    named = any(says(name, label) for name in ("wall.sign_in", "wall.sign_up", "wall.provider"))
    return named or phrases.plain(label) in _PROVIDERS


def _is_small_print(label: str) -> bool:
    names = (
        "button.aside",
        "button.close",
        "button.later",
        "button.decline",
        "button.confirm",
        "wall.forgot",
    )
    return any(says(name, label) for name in names)


def _methods(page: _Page) -> tuple[str, ...]:
    ways = [label for label in page.buttons if _is_way_in(label)]
    # "Sign in to your Google Account" is Google's own form, not a way around one.
    offers = [phrases.plain(label) for label in page.buttons if says("wall.provider", label)]
    offered = "\n".join([*offers, *(name for name in map(phrases.plain, ways) if name in _PROVIDERS)])
    methods = [name for name in _PROVIDERS if re.search(f"(?<![a-z]){name}(?![a-z])", offered)]
    if "google" not in methods and phrases.find("wall.google", offered):
        methods.insert(0, "google")
    named = "\n".join([*ways, *page.identity_hints])
    methods += [name for name in ("email", "phone") if says(f"wall.{name}", named)]
    return (*methods, *(["password"] if "password" in page.fields else []))

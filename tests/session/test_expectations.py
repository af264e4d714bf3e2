import io
import re

import pytest
from PIL import Image

from pytest_vrski import BadInput, ElementNotFound, ScreenUnreadable, expect
from pytest_vrski.device import Reply, queries
from tests.support.screens import FULL, button, dump, field, node, page, text, window
from tests.support.stage import on_stage, png


def line(number):
    return (0, 200 * number, 1080, 200 * number + 150)


SYSTEM = "com.android.systemui"
BAR = window(text("9:41", (0, 0, 90, 60), package=SYSTEM), bounds=(0, 0, 1080, 60), package=SYSTEM)
SHOWN = page(
    node(
        "LinearLayout",
        line(1),
        text("Wi-Fi", line(1)),
        text("Home", line(1), id="summary"),
        node("Switch", line(1), checkable=True, checked=True),
        clickable=True,
    ),
    node("CheckBox", line(2), text="Agree", checkable=True, clickable=True),
    button("Save", line(3), enabled=False),
    field(line(4), hint="Name", text="Ada"),
    text("Twin", line(5)),
    text("Twin", line(6)),
    button("Under", line(7)),
    button("Over", line(7)),
)


@pytest.mark.parametrize(
    ("label", "claim", "arguments", "holds"),
    [
        ("Twin", "to_be_visible", (), True),
        ("Nothing", "to_be_visible", (), False),
        ("Under", "to_be_visible", (), False),
        ("Nothing", "to_be_hidden", (), True),
        ("Save", "to_be_hidden", (), False),
        ("Wi-Fi", "to_be_checked", (), True),
        ("Agree", "to_be_checked", (), False),
        ("Agree", "to_be_enabled", (), True),
        ("Save", "to_be_enabled", (), False),
        ("Wi-Fi", "to_have_text", ("Home",), True),
        ("Wi-Fi", "to_have_text", ("Hom",), False),
        ("Name", "to_have_text", (re.compile("^A"),), True),
        ("Name", "to_have_text", ("ada",), False),
        ("Twin", "to_have_count", (2,), True),
        ("Nothing", "to_have_count", (0,), True),
        ("Twin", "to_have_count", (1,), False),
    ],
)
def test_exactly_one_of_a_claim_and_its_opposite_holds(label, claim, arguments, holds):
    subject = expect(on_stage(SHOWN)[0].find(label))
    true, false = (claim, f"not_{claim}") if holds else (f"not_{claim}", claim)
    getattr(subject, true)(*arguments, timeout=0)
    with pytest.raises(AssertionError, match=f'Expected "{label}"'):
        getattr(subject, false)(*arguments, timeout=0)


@pytest.mark.parametrize("claim", ["to_be_checked", "not_to_be_checked"])
@pytest.mark.parametrize(("label", "why"), [("Save", "no one switch"), ("Sav", 'Nearest labels: "Save"')])
def test_neither_form_holds_of_what_is_uncheckable_or_absent(claim, label, why):
    with pytest.raises(AssertionError, match=why):
        getattr(expect(on_stage(SHOWN)[0].find(label)), claim)(timeout=0)


def test_an_expectation_waits_and_has_a_deadline():
    phone, stage = on_stage({0: SHOWN, 4: page(text("Done", line(1)))})
    with pytest.raises(AssertionError, match=r"Waited 1\.5 s"):
        expect(phone.find("Done")).to_be_visible(timeout=1.5)
    assert stage.clock.now() == 1.5
    expect(phone.find("Done")).to_be_visible()
    assert stage.clock.now() < 4.3


@pytest.mark.parametrize(
    "broken",
    [b"", SHOWN[:300], b"Killed", page(), dump(BAR), dump(BAR, window(node("FrameLayout", FULL)))],
    ids=["empty", "cut", "words", "blank", "bars", "frames"],
)
def test_nothing_is_hidden_on_a_screen_that_cannot_be_read(broken):
    phone, _ = on_stage(broken)
    with pytest.raises(ScreenUnreadable):
        expect(phone.find("Error")).to_be_hidden(timeout=1)
    with pytest.raises(ScreenUnreadable):
        expect(phone.find("Error")).to_have_count(0, timeout=1)


def test_a_stale_ref_is_not_taken_for_hidden():
    phone, _ = on_stage(SHOWN, page(button("Other", line(1))))
    ref = phone.screen().elements[0].ref
    phone.back()
    with pytest.raises(ElementNotFound, match="another screen"):
        expect(phone.find(ref=ref)).to_be_hidden()


def test_the_app_and_the_toast():
    phone, _ = on_stage(SHOWN, answers={queries.Toast: Reply("Saved")})
    expect(phone).to_be_in_app("com.example.app")
    expect(phone).to_show_toast("saved")
    with pytest.raises(AssertionError, match=r"com\.example\.app is in front"):
        expect(phone).to_be_in_app("com.other")
    with pytest.raises(AssertionError, match='the last one said "Saved"'):
        expect(phone).to_show_toast("Deleted")
    with pytest.raises(BadInput, match="takes a locator"):
        expect("Saved")


def test_screenshots_have_a_baseline_a_tolerance_masks_and_a_diff(tmp_path):
    phone, stage = on_stage(SHOWN)
    baseline = tmp_path / "shots" / "form.png"
    with pytest.raises(AssertionError, match="no baseline"):
        expect(phone).to_match_screenshot(baseline)
    expect(phone).to_match_screenshot(baseline)

    changed, buffer = Image.open(io.BytesIO(png("white"))), io.BytesIO()
    changed.paste("blue", line(3))
    changed.save(buffer, "PNG")
    stage.screenshot = buffer.getvalue
    with pytest.raises(AssertionError, match=r"6\.25% of its pixels differ.*form\.diff\.png"):
        expect(phone).to_match_screenshot(baseline, timeout=0)
    diff = Image.open(baseline.with_name("form.diff.png"))
    assert (diff.getpixel((9, 650)), diff.getpixel((9, 50))) == ((230, 0, 60), (255, 255, 255))
    expect(phone).to_match_screenshot(baseline, tolerance=0.07)
    expect(phone).to_match_screenshot(baseline, mask=["Save"])

"""With `keeps_scenes`, a page is drawn less often and looks just the same."""

from functools import partial

import pytest

from pytest_vrski.device import actions
from pytest_vrski.virtual import VirtualPhone, kit
from pytest_vrski.virtual.kit import App, Text
from tests.virtual.hand import Hand


def app_showing(words):
    app = App("org.example.shown", "Shown")
    app.home()(lambda ui: kit.Page(ui, "Shown", Text(words(ui))))
    return app


def after_a_timer(ui):
    if not ui.state:
        ui.state["words"] = "Soon"
        ui.after(2, lambda: ui.state.update(words="Done"))
    return ui.state["words"]


def dumps_over_two_minutes(app, keeps_scenes, seed=0, chaos=0):
    phone = VirtualPhone(seed, chaos, apps=[app])
    phone.keeps_scenes = keeps_scenes
    phone.act(actions.Launch(app.package))
    for seconds in [0.05] * 60 + [7] * 17:
        yield phone.dump()
        phone.clock.sleep(seconds)


@pytest.mark.parametrize(("seed", "chaos"), [(0, 0), *((seed, 1) for seed in range(4))])
@pytest.mark.parametrize(
    "words",
    [lambda ui: "Still", lambda ui: str(ui.now), lambda ui: str(ui.system.time), after_a_timer],
    ids=["still", "now", "time", "timer"],
)
def test_clocks_timers_spinners_and_transitions_show_as_they_would_without_it(words, seed, chaos):
    kept, drawn = (list(dumps_over_two_minutes(app_showing(words), keeps, seed, chaos)) for keeps in (True, False))

    assert kept == drawn and len(set(kept)) > 1


def test_without_it_a_tap_after_a_pause_meets_data_that_was_changed_behind_the_page():
    tapped = []
    app = App("org.example.shown", "Shown", data=lambda seed: {"word": "old"})
    app.home()(lambda ui: kit.Page(ui, "Shown", kit.Button("Go", partial(tapped.append, ui.data["word"]))))
    hand = Hand(apps=[app])
    hand.launch(app.package)
    data, (x, y) = hand.phone.data(app.package), hand.find("Go").bounds.center
    hand.phone.dump()
    data["word"] = "new"
    hand.phone.clock.sleep(1)
    hand.phone.act(actions.Touch(x, y))

    assert tapped == ["new"]


def test_a_page_that_needs_only_the_date_is_drawn_once_a_minute():
    draws = []

    def words(ui):
        draws.append(ui.system.minute)
        return str(ui.today)

    list(dumps_over_two_minutes(app_showing(words), keeps_scenes=True))

    assert len(draws) == len(set(draws)) > 1

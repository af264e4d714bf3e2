import textwrap

import pytest
from typer.testing import CliRunner

from pytest_vrski import ApprovalRequired, BadInput, ElementNotFound, Policy, connect
from pytest_vrski.cli.recipes import app
from pytest_vrski.device.actions import Key, Launch, Shell, Stop, Type
from tests.support.disk import everything_in
from tests.support.screens import sketch
from tests.support.stage import Stage

HOME, DONE = sketch(["button: Mail", "text: Home"])[0], sketch(["text: Done", "button: Back"])[0]
NAG = sketch(["text: Enjoying the app? Rate us!", "button: Rate now", "button: Not now"], dialog=True)[0]
WIFI = """
name: join
package: com.android.settings
params: {name: text, password: {type: secret, env: WIFI_PASSWORD}}
steps:
  - {do: tap, text: Not now, optional: true}
  - {do: tap, text: Network & internet}
  - {do: tap, label: Internet}
  - {do: expect, unchecked: Wi-Fi, enabled: Add network}
  - {do: tap, text: Add network}
  - {do: type, into: Network name, text: {name}}
  - {do: type, into: Password, text: {password}}
  - hide_keyboard
  - {do: tap, text: Save}
  - {do: tap, text: Saved networks}
  - {do: assert_text, any: [Nothing, Saved netw]}
  - {do: assert_activity, contains: Settings}
  - {do: wait_stable, timeout: 5, settle_ms: 100}
success:
  - visible: {name}
  - hidden: Save
  - in_app: com.android.settings
examples:
  - name: 007
  - name: Café & Co
"""


def form(*lines):
    return sketch(["text: Form", *lines])[0]


@pytest.fixture
def run(tmp_path):
    def on_stage(steps, *scenes, more="", policy=None, **params):
        path = tmp_path / "demo.recipe.yaml"
        path.write_text(f"name: demo\nsuccess: [{{visible: Done}}]\nsteps: {steps}\n{textwrap.dedent(more)}")
        on_stage.stage = Stage(*scenes)
        return connect(on_stage.stage, policy=policy).run_recipe(path, **params)

    return on_stage


def test_the_app_is_restarted_and_the_steps_follow(run):
    run("[enter]", HOME, HOME, form("button: Go"), DONE, more="package: com.example.app")
    assert run.stage.done == [Stop("com.example.app"), Launch("com.example.app"), Key("enter")]


def test_a_check_that_is_true_beforehand_proves_nothing(run):
    with pytest.raises(AssertionError, match="holds before the recipe has done anything"):
        run("[back]", DONE)
    assert run.stage.done == []


def test_a_failure_names_the_file_the_line_and_the_step(run):
    with pytest.raises(ElementNotFound, match=r"demo.recipe.yaml:3: step 2 \(tap\): Nothing .* Nearest labels: \"Go\""):
        run("[back, {do: tap, text: Goo}]", form("button: Go"))
    with pytest.raises(AssertionError, match=r'yaml:2: its success check: Expected visible: "Done"'):
        run("[back]", HOME)


def test_a_bad_parameter_is_refused_before_the_phone_is_touched(run):
    with pytest.raises(BadInput, match="nth must be a whole number"):
        run("[back, {do: tap, text: A, nth: {n}}]", HOME, more="params: {n: text}", n="x")
    assert (run.stage.dumps, run.stage.done) == (0, [])


def test_popups_are_declined_when_they_get_in_the_way_unless_told_not_to(run):
    scenes = NAG, form("button: Go"), NAG, DONE
    run("[{do: tap, text: Go}]", *scenes)
    assert run.stage.touched == ["Not now", "Go", "Not now"]
    with pytest.raises(ElementNotFound):
        run("[{do: tap, text: Go}]", *scenes, more="dismiss_popups: false")


@pytest.mark.parametrize(
    ("line", "more", "taps"),
    [
        ("button: Go", "", 1),
        ("button: Go", "retaps: 2", 3),
        ("button: Pay now", "retaps: 2", 1),
        ("switch: Go", "retaps: 2", 1),
    ],
    ids=["unasked", "asked", "a payment", "a toggle"],
)
def test_a_lost_tap_is_made_again_only_when_asked_and_harmless(run, line, more, taps):
    with pytest.raises(AssertionError):
        run(f"[{{do: tap, text: {line.partition(': ')[2]}}}]", form(line), more=more)
    assert len(run.stage.done) == taps


def test_a_popup_that_stays_is_tapped_once_unless_retaps_are_asked_for(run):
    for more, taps in (("", 1), ("retaps: 2", 3)):
        with pytest.raises(ElementNotFound):
            run("[{do: tap, text: Go}]", NAG, more=more)
        assert run.stage.touched == ["Not now"] * taps


def test_a_recipe_passes_the_gate(run):
    steps, scenes = "[{do: tap, text: Pay now}, back]", (form("button: Pay now"), DONE)
    with pytest.raises(ApprovalRequired, match=r"step 1 \(tap\)"):
        run(steps, *scenes, policy=Policy())
    assert run(steps, *scenes, policy=Policy(dry_run=True)).dry_run
    assert run.stage.done == []


def test_parameters_stay_text_and_secret_ones_are_typed_as_secrets(run):
    steps = "[{do: shell, command: log {note}}, {do: type, text: {pin}}]"
    run(
        steps,
        form("field: PIN"),
        form("field: PIN"),
        DONE,
        more="params: {note: text, pin: secret}",
        note="a; b",
        pin=42,
    )
    assert run.stage.done == [Shell("log 'a; b'"), Type("42", secret=True)]


def test_a_recipe_file_is_a_test_for_each_example(pytester, monkeypatch):
    pytester.makefile(".recipe.yaml", join=WIFI)
    monkeypatch.setenv("WIFI_PASSWORD", "canary-91")
    recorded = pytester.runpytest("--vrski-device=virtual", "--vrski-screenshots=asked", "-v")
    recorded.stdout.fnmatch_lines(["join.recipe.yaml::join[[]2[]] PASSED*", "* 2 passed *"])
    assert b"canary" not in everything_in(pytester.path / "cassettes")
    monkeypatch.delenv("WIFI_PASSWORD")
    pytester.runpytest().assert_outcomes(passed=2)
    pytester.makefile(".recipe.yaml", join=WIFI.replace("label: Internet", "label: VPN"), bad="name: bad\nsucess: []")
    changed = pytester.runpytest("--continue-on-collection-errors")
    changed.assert_outcomes(failed=2, errors=1)
    changed.stdout.fnmatch_lines(
        ["*bad.recipe.yaml:2: *Did you mean 'success'?", "CassetteMismatch: *join.recipe.yaml:7: step 3*"]
    )


def recipe(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_ini_key_serves_the_fixture_and_the_command_line(pytester):
    (pytester.mkdir("flows") / "join.yaml").write_text(WIFI, "utf-8")
    pytester.makeini("[pytest]\nvrski_recipes = flows")
    pytester.makepyfile('def test_join(vrski):\n    vrski.run_recipe("join", name="Lab", password="long enough")')
    pytester.runpytest("--vrski-device=virtual", "--vrski-screenshots=asked").assert_outcomes(passed=1)
    assert "name: text, password: secret" in recipe("list").stdout
    assert recipe("check", "flows/join.yaml").exit_code == 0
    assert recipe("check", "flows/join.yaml", "tox.ini").exit_code == 2
    command = ["run", "join", "--param", "name=a=b", "--param"]
    assert recipe(*command, "password=long enough", "--device", "virtual").stdout == "join passed.\n"
    assert recipe(*command, "password=short", "--device", "virtual").exit_code == 1
    with pytest.raises(BadInput, match="Did you mean 'password'"):
        recipe(*command, "pasword=x", "--device", "R58M")

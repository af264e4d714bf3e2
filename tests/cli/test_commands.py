import json
import os
import sys
from importlib.metadata import version

import pytest

from pytest_vrski import ActionBlocked, ApprovalRequired, Policy, connect
from pytest_vrski.gate.token import owner_token
from tests.support.adb import free_port
from tests.support.cli import emulating, vrski
from tests.support.flows import SETTINGS
from tests.support.screens import button, page
from tests.support.takes import command

SHOWN = page(button("Größe\x9b", (0, 0, 500, 100)))


def test_help_imports_no_engine():
    done = vrski("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "leaderboard" in done.stdout and "typer" in modules
    assert not {"lxml", "PIL", "adbutils", "msgspec", "yaml", "pytest", "pytest_vrski.screen"} & modules


def test_version_and_short_help(capsys, monkeypatch):
    assert command(capsys, monkeypatch, "--version")[:2] == (0, f"vrski {version('pytest-vrski')}\n")
    assert command(capsys, monkeypatch, "diff", "-h")[1].startswith("Usage: vrski diff")


def test_screen_reads_a_file_or_stdin(tmp_path):
    (tmp_path / "a.xml").write_bytes(SHOWN)
    assert vrski("screen", tmp_path / "a.xml").stdout.endswith("1 Größe\n")
    [element] = json.loads(vrski("screen", "-", "--json", input=SHOWN.decode()).stdout)["elements"]
    assert (element["role"], element["bounds"]) == ("button", [0, 0, 500, 100])


def test_import_and_show(tmp_path):
    (tmp_path / "a.xml").write_bytes(SHOWN)
    steps = [{"dump": "a.xml", "action": {"type": "tap", "x": 5, "y": 5}}, {"dump": "a.xml"}]
    (tmp_path / "trace.json").write_text(json.dumps({"task": "grow", "steps": steps}))
    assert vrski("import", tmp_path, "--out", tmp_path / "c").returncode == 0
    shown = vrski("show", tmp_path / "c").stdout
    assert all(words in shown for words in ("origin import", "Task: grow", r'tap button "Größe\x9b"'))
    assert [step["step"] for step in json.loads(vrski("show", tmp_path / "c", "--json").stdout)["steps"]] == [0, 1]
    assert vrski("show", tmp_path / "c", "--step", 1).stdout.endswith("Größe\n")


def test_devices_and_screen_through_an_emulated_adb_server(monkeypatch, tmp_path):
    port = free_port()
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(port))
    unreachable = vrski("devices")
    assert (unreachable.returncode, unreachable.stdout) == (1, "")
    with emulating("--port", port) as serial:
        assert [(row["serial"], row["state"]) for row in json.loads(vrski("devices", "--json").stdout)] == [
            (serial, "device")
        ]
        assert " Settings\n" in vrski("screen", "--marks", tmp_path / "marks.png").stdout
    assert (tmp_path / "marks.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["screen", "nowhere.xml"], "cannot be read"),
        (["screen", __file__], "is not a UI dump|cut off"),
        (["screen", "--device", "virtual:sed=1"], "takes only seed"),
        (["show", "nowhere"], "no cassette"),
        (["import", "nowhere", "--out", "out"], "does not exist"),
        (["emulate", "--device", "R58M"], "never served"),
        (["approve", "abc"], "for the phone's owner"),
    ],
)
def test_bad_input_exits_2_with_one_line(arguments, message, tmp_path):
    result = vrski(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert any(part in result.stderr for part in message.split("|"))


def test_anyone_may_pause_but_only_the_owner_resumes():
    assert vrski("pause").returncode == 0
    for token in ([], ["--token", "guess"], ["--token", ""]):
        assert vrski("resume", *token).returncode == 2
    assert vrski("token").returncode == 2
    with connect("virtual") as phone:
        with pytest.raises(ActionBlocked):
            phone.home()
        assert vrski("resume", "--token", owner_token()).returncode == 0
        phone.home()
    assert [row["outcome"] for row in json.loads(vrski("audit", "--device", "virtual", "--json").stdout)][::2] == [
        "paused",
        "allowed",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_owner_approves_at_a_terminal_after_seeing_the_screen():
    import os

    with connect("virtual", policy=Policy()) as phone:
        with pytest.raises(ApprovalRequired) as asked:
            phone.clear_app(SETTINGS)
        assert asked.value.pending_id in vrski("approve").stdout
        keyboard, terminal = os.openpty()
        os.write(keyboard, b"y\n")
        approved = vrski("approve", asked.value.pending_id, stdin=terminal)
        os.close(keyboard)
        os.close(terminal)
        assert " Settings\n" in approved.stderr
        phone.clear_app(SETTINGS)
        assert phone.owner.audit()[-1].outcome == "approved"

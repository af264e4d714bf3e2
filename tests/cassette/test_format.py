import json
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
import zstandard

from pytest_vrski import BadInput, CassetteCorrupt, CassetteMissing, DeviceError, connect, expect
from pytest_vrski.cassette.load import load
from pytest_vrski.cassette.outline import outline
from tests.support.disk import files_in
from tests.support.flows import turn_wifi_on

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "cassette-format-1"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cassette")
    with connect("virtual", record=folder) as phone:
        turn_wifi_on(phone)
    return folder


@pytest.fixture
def cassette(original, tmp_path):
    return shutil.copytree(original, tmp_path / "c")


def replay(folder):
    with connect(replay=folder) as phone:
        turn_wifi_on(phone)
        expect(phone.find("Wi-Fi")).to_be_checked()


def edit(folder, change):
    steps = folder / "steps.jsonl"
    steps.write_bytes(change(steps.read_bytes()))


def test_the_first_format_opens_whole():
    """Never record this fixture again: it stands for the cassettes that users have."""
    recording = load(FORMAT_1)
    assert (recording.origin, list(recording.phones), recording.inherited) == (
        "virtual",
        ["main", "second"],
        {"user": "ada-7"},
    )
    assert {row["action"].split()[0] for row in outline(recording)} >= {
        "tap",
        "type",
        "swipe",
        "shell",
        "rpc",
        "push",
        "install",
    }
    assert all(recording.blob(name) for name in recording.blob_names())
    assert recording.steps_of("main")[-1].teardown
    phone = connect(replay=FORMAT_1)
    assert phone.remember("name", str) == "Guest 42"
    assert phone.today() == date(2025, 3, 11)
    phone.launch("com.android.settings")
    for label in ("Network & internet", "Internet", "Add network"):
        phone.tap(label)
    phone.type("Guest 42", into="Network name")
    phone.type("any", into="Password")
    assert phone.screenshot().startswith((b"\x89PNG", b"\xff\xd8"))
    phone.shell("settings put global wifi_on 1")
    assert phone.shell("settings get global wifi_on") == ("1\n", 0)
    phone.push(bytes(range(256)) * 20, "/sdcard/data.bin")
    assert phone.pull("/sdcard/data.bin") == bytes(range(256)) * 20
    with pytest.raises(DeviceError, match=r"org\.example\.missing"):
        phone.launch("org.example.missing")


def test_the_steps_are_one_readable_line_each(cassette):
    header, *steps = map(json.loads, (cassette / "steps.jsonl").read_text("utf-8").splitlines())
    assert (header["format"], header["origin"]) == (1, "virtual")
    assert [step["hit"]["label"].split(",")[0] for step in steps[1:]] == [
        "Settings",
        "Network & internet",
        "Internet",
        "Wi-Fi",
    ]


def test_recording_the_same_run_again_changes_nothing_and_another_leaves_nothing_behind(cassette, tmp_path):
    before = files_in(cassette)
    with connect("virtual", record=cassette) as phone:
        turn_wifi_on(phone)
    assert files_in(cassette) == before
    for folder in (cassette, tmp_path / "fresh"):
        with connect("virtual", record=folder, screenshots="asked") as phone:
            phone.tap("Settings")
    assert files_in(cassette) == files_in(tmp_path / "fresh")


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        bytes.strip,
        lambda data: data + b"\n",
    ],
    ids=["crlf", "bom", "no last newline", "blank last line"],
)
def test_a_checkout_may_change_line_ends(cassette, change):
    edit(cassette, change)
    replay(cassette)


@pytest.mark.parametrize(
    ("change", "where"),
    [
        (lambda data: data[:-20], "6: line 6 is damaged"),
        (lambda data: b"".join(data.splitlines(True)[:4]), "5: line 5 is missing"),
        (lambda data: data + data.splitlines(True)[-1], "7: line 7 is one too many"),
        (lambda data: b"", "1: line 1 is damaged"),
        (lambda data: data.replace(b'"Settings"', b'"Sett\xffngs"'), "3: line 3 is damaged"),
        (lambda data: data.replace(b'"Wi-Fi"', b'"Wi-Fu"'), "6: line 6 has been changed"),
        (lambda data: data.replace(b'{"step":2', b'<<<<<<< HEAD\n{"step":2'), "4: line 4 is a merge conflict"),
        (lambda data: data.replace(b'"format":1', b'"format":2'), "1: line 1 says format 2.*Upgrade"),
        (lambda data: data.replace(b'"dumps-', b'"../dumps-'), "1: line 1 is damaged"),
        (lambda data: data.replace(b'"steps":5', b'"steps":10002'), "1: .*limit of 10,000 steps"),
    ],
)
def test_damage_is_reported_with_its_file_and_line(cassette, change, where):
    edit(cassette, change)
    with pytest.raises(CassetteCorrupt, match=re.escape(str(cassette / "steps.jsonl")) + f":{where}"):
        replay(cassette)


@pytest.mark.parametrize("damage", ["cut", "flipped", "gone", "linked", "bomb"])
def test_damaged_dumps_are_reported(cassette, original, damage):
    [dumps] = cassette.glob("dumps-*.zst")
    data = dumps.read_bytes()
    dumps.unlink()
    if damage == "linked":
        dumps.symlink_to(original / dumps.name)
    elif damage == "bomb":
        packer = zstandard.ZstdCompressor().compressobj(size=3 << 30)
        dumps.write_bytes(packer.compress(bytes(1 << 20)) + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
    elif damage != "gone":
        dumps.write_bytes(data[:-9] if damage == "cut" else data[:900] + bytes([data[900] ^ 1]) + data[901:])
    with pytest.raises(CassetteCorrupt, match=f"steps.jsonl:1.*{dumps.name}" + ".*2 GB" * (damage == "bomb")):
        replay(cassette)


def test_screenshots_are_read_only_when_asked_for(cassette):
    for blob in (cassette / "blobs").iterdir():
        blob.write_bytes(b"damaged")
    replay(cassette)
    with pytest.raises(CassetteCorrupt, match=r"\.webp cannot be read"):
        connect(replay=cassette).screenshot()


def test_a_missing_cassette_says_how_to_record_it(tmp_path):
    with pytest.raises(CassetteMissing, match="record="):
        connect(replay=tmp_path / "none")


def test_only_a_cassette_or_an_empty_folder_is_replaced(tmp_path, cassette):
    (tmp_path / "mine").mkdir()
    for folder in (tmp_path / "mine", cassette):
        (folder / "notes.txt").write_text("mine")
    with pytest.raises(BadInput, match="not a cassette"):
        connect("virtual", record=tmp_path / "mine")
    connect("virtual", record=cassette).close()
    assert (cassette / "notes.txt").read_text() == "mine"


def test_a_failed_run_keeps_the_old_cassette(cassette):
    before = files_in(cassette)
    with pytest.raises(ZeroDivisionError), connect("virtual", record=cassette) as phone:
        phone.tap("Settings")
        raise ZeroDivisionError
    assert files_in(cassette) == before


KILLED_WHILE_SAVING = """
import os, shutil, sys
from pathlib import Path
from pytest_vrski import connect
from pytest_vrski.cassette.load import load
from pytest_vrski.cassette.save import save

old, scratch = map(Path, sys.argv[1:])
with connect("virtual:seed=3", record=scratch / "new") as phone:
    phone.tap("Settings")
new = load(scratch / "new")
for limit in range(1000):
    folder = shutil.copytree(old, scratch / f"killed-{limit:03}")
    if not os.fork():
        events = iter(range(limit))
        sys.addaudithook(lambda event, _: event.startswith(("open", "os.")) and next(events, -1) < 0 and os._exit(9))
        save(new, folder)
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_kill_at_any_point_of_a_save_leaves_one_cassette_whole(original, tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, original, tmp_path], check=True)
    lengths = []
    for folder in sorted(tmp_path.glob("killed-*")):
        recording = load(folder)
        assert all(recording.blob(name) for name in recording.blob_names())
        lengths.append(len(recording.steps))
    assert lengths == sorted(lengths, reverse=True)
    assert lengths.count(5) > 10
    assert lengths[-1] == 2

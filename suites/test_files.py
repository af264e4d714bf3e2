"""Files, checked against the file system under it. These pass on the virtual phone."""

import pytest

from pytest_vrski import expect

FILES = "com.google.android.documentsui"
NOTE = "/sdcard/Download/a-note.txt"


@pytest.fixture
def files(vrski):
    vrski.push(b"Water the ferns", NOTE)
    vrski.launch(FILES, restart=True)
    vrski.scroll_to("a-note.txt")
    return vrski


def test_a_pushed_file_opens(files):
    files.tap("a-note.txt")
    expect(files.find("Water the ferns")).to_be_visible()


def test_a_renamed_file_keeps_its_content(files):
    files.long_press("a-note.txt")
    files.tap("More options")
    files.tap("Rename")
    files.type("chores.txt")
    files.tap("OK")
    assert files.pull("/sdcard/Download/chores.txt") == b"Water the ferns"


def test_a_file_moves_to_a_new_folder(files):
    files.long_press("a-note.txt")
    files.tap("More options")
    files.tap("Move to…")
    files.tap("New folder")
    files.type("Garden")
    files.tap("OK")
    files.tap("Garden")
    files.tap("Move")
    expect(files.find("a-note.txt")).to_be_hidden()
    assert files.shell("ls /sdcard/Garden").output.split() == ["a-note.txt"]

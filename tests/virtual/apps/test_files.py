import pytest

from pytest_vrski import ApprovalRequired, Policy, connect, expect

FILES = "com.google.android.documentsui"


@pytest.fixture(params=[0, 7])
def phone(request):
    with connect(f"virtual:seed={request.param}") as session:
        session.launch(FILES)
        yield session


def ls(phone, folder):
    return phone.shell(["ls", f"/sdcard/{folder}"]).output.splitlines()


def titles(phone):
    return [title.text for title in phone.screen().find_all(element_id="android:id/title")]


def tap(phone, *labels):
    for label in labels:
        phone.tap(label)


def test_it_lists_what_ls_lists(phone):
    phone.push(b"hello", "/sdcard/Download/a.txt")
    phone.shell("rm /sdcard/Download/fonts.zip /sdcard/Download/trail-map.png")
    assert sorted(titles(phone)) == ls(phone, "Download")
    assert "a.txt" in titles(phone)


def test_sorting_by_size(phone):
    tap(phone, "More options", "Sort by…", "Largest first")
    assert titles(phone)[:2] == ["fonts.zip", "trail-map.png"]


def test_search_finds_namesakes_in_every_folder(phone):
    phone.tap("Search")
    phone.type("AGENDA")
    assert titles(phone) == ["agenda.txt"] * 2
    phone.tap("Archive")
    expect(phone.find("2. Summer party")).to_be_visible()


@pytest.mark.parametrize("name", ["", "..", "a/b", "invoice-1187.pdf"])
def test_a_bad_name_is_refused(phone, name):
    before = ls(phone, "Download")
    phone.long_press("fonts.zip")
    tap(phone, "More options", "Rename")
    phone.type(name)
    phone.tap("OK")
    expect(phone.find(element_id="textinput_error")).to_be_visible()
    assert ls(phone, "Download") == before


def test_a_copy_never_overwrites(phone):
    phone.long_press("invoice-1042.pdf")
    tap(phone, "More options", "Copy to…", "Download", "Copy")
    assert phone.pull("/sdcard/Download/invoice-1042 (2).pdf") == phone.pull("/sdcard/Download/invoice-1042.pdf")


def test_a_folder_moves_whole_but_not_into_itself(phone):
    tap(phone, "Show roots", "Documents")
    phone.long_press("Work")
    tap(phone, "More options", "Move to…", "Documents", "Work", "Move")
    expect(phone).to_show_toast("Can’t move to this folder")
    phone.back()
    tap(phone, "Home", "Move")
    assert ls(phone, "Documents/Home/Work/Archive") == ["agenda.txt"]
    assert "Work" not in ls(phone, "Documents")


def test_several_files_are_deleted_at_once(phone):
    before = set(ls(phone, "Download"))
    phone.long_press("fonts.zip")
    tap(phone, "lentil-soup.txt", "Delete", "OK")
    assert before - set(ls(phone, "Download")) == {"fonts.zip", "lentil-soup.txt"}


def test_a_file_that_goes_while_it_is_open(phone):
    phone.tap("lentil-soup.txt")
    phone.shell("rm -r /sdcard/Download")
    expect(phone.find("This file no longer exists.")).to_be_visible()
    phone.back()
    expect(phone.find("No items")).to_be_visible()


def test_a_policy_stops_deleting():
    with connect("virtual", policy=Policy()) as phone:
        phone.launch(FILES)
        phone.long_press("fonts.zip")
        with pytest.raises(ApprovalRequired):
            phone.tap("Delete")

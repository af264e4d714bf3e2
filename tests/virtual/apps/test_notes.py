import pytest

from pytest_vrski.virtual.apps.notes import app


@pytest.fixture
def data(hand):
    hand.launch(app.package)
    return hand.phone.data(app.package)


def titled(data, title):
    return next(note for note in data.notes if note.title == title)


def test_a_note_is_kept_as_it_is_typed(hand, data):
    hand.tap("New text note")
    hand.type("Title", "Plumber")
    hand.type("Note", "Comes at nine")
    assert (data.notes[0].title, data.notes[0].body) == ("Plumber", "Comes at nine")


def test_an_empty_note_is_discarded(hand, data):
    before = list(data.notes)
    hand.tap("New text note", "Navigate up")
    assert data.notes == before


def test_a_checklist_gains_ticks_and_loses_entries(hand, data):
    hand.tap("Groceries", "Eggs", "Remove Rice")
    hand.type("List item", "Honey")
    hand.press("enter")
    entries = {entry.text: entry.done for entry in titled(data, "Groceries").entries}
    assert entries == {"Oat milk": False, "Eggs": True, "Lemons": False, "Spinach": True, "Honey": False}


def test_a_note_is_pinned_coloured_and_archived(hand, data):
    note = titled(data, "Packing list")
    hand.tap("Packing list", "Pin", "Color", "Coral")
    assert (note.pinned, note.color) == (True, "Coral")
    hand.tap("Archive")
    assert (note.folder, note.pinned) == ("Archive", False)
    assert not hand.sees("Packing list")


def test_the_trash_gives_a_note_back_until_it_is_emptied(hand, data):
    hand.tap("Groceries", "More options", "Delete", "Open navigation drawer", "Trash")
    hand.tap("Groceries", hold_ms=800)
    hand.tap("Restore", "More options", "Empty Trash", "Empty Trash")
    assert titled(data, "Groceries").folder == "Notes"
    assert {note.folder for note in data.notes} == {"Notes", "Archive"}


def test_renaming_a_label_renames_it_on_its_notes_unless_the_name_is_taken(hand, data):
    hand.tap("Open navigation drawer", "Edit labels", "Travel")
    hand.type("Name", "work")
    hand.tap("Save")
    assert hand.sees("That name is already in use")
    hand.type("Name", "Trips")
    hand.tap("Save")
    assert data.labels == ["Home", "Trips", "Work"]
    assert titled(data, "Lisbon trip").labels == ["Trips"]


def test_search_finds_archived_notes_but_not_deleted_ones(hand, data):
    hand.tap("Search Keep")
    hand.type("Search Keep", "alder")
    assert hand.sees("Old address")
    hand.type("Search Keep", "paint")
    hand.press("enter")
    assert hand.sees("No matching notes")

import pytest

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps import contacts
from tests.virtual.apps.personal import owner_of


@pytest.fixture
def owner():
    yield from owner_of(contacts.app)


def named(owner, name):
    return [person for person in book.people(owner.table) if person.name == name]


def open_last(owner):
    person = book.people(owner.table)[-1]
    owner.scroll_to(person.name)
    owner.tap(person.name)
    return person


def test_a_saved_contact_is_in_the_provider(owner):
    owner.tap("Create contact")
    owner.type("Ada", into="First name")
    owner.type("202-555-0190", into="Phone")
    owner.tap("Save")
    found = owner.run(f"content query --uri {book.DATA}/phones --projection data1 --where \"display_name='Ada'\"")
    assert found == "Row: 0 data1=202-555-0190"


def test_the_shell_adds_and_removes_a_contact(owner):
    owner.run(f"content insert --uri {book.RAW_CONTACTS} --bind account_name:n:")
    new = owner.table(book.RAW_CONTACTS).rows[-1]["_id"]
    name = "--bind mimetype:s:vnd.android.cursor.item/name --bind 'data1:s:Aa Bb'"
    owner.run(f"content insert --uri {book.DATA} --bind raw_contact_id:i:{new} {name}")
    assert owner.sees("Aa Bb")
    owner.run(f"content delete --uri {book.RAW_CONTACTS} --where \"display_name='Aa Bb'\"")
    assert not owner.sees("Aa Bb")
    assert "Aa Bb" not in owner.run(f"content query --uri {book.DATA}")


def test_nothing_empty_or_malformed_is_saved(owner):
    before = book.people(owner.table)
    owner.taps("Create contact", "Save")
    assert owner.sees("Add a name or another detail")
    owner.type("ada@", into="Email")
    owner.tap("Save")
    assert owner.sees("Enter a valid email address")
    owner.taps("Navigate up", "Discard")
    assert book.people(owner.table) == before


def test_an_edit_changes_only_what_was_edited(owner):
    person = open_last(owner)
    owner.tap("Remove from favorites" if person.starred else "Add to favorites")
    owner.tap("Edit contact")
    owner.type("Acme", into="Company")
    owner.type("", into="Email")
    owner.tap("Save")
    person.company, person.email, person.starred = "Acme", "", not person.starred
    assert named(owner, person.name) == [person]


def test_deleting_asks_first(owner):
    person = open_last(owner)
    owner.taps("More options", "Delete", "Cancel")
    assert named(owner, person.name)
    owner.taps("More options", "Delete", "Delete")
    assert not named(owner, person.name)
    assert not owner.table(book.DATA).where(raw_contact_id=person.id)


def test_duplicates_merge_and_export(owner):
    owner.taps("Organize", "Merge & fix", "Merge", "Navigate up", "Export to file", "Export")
    assert len(named(owner, "Valley Plumbing")) == 1
    assert b"FN:Valley Plumbing\r\nTEL:202-555-0159\r\nEMAIL:jobs@example.com" in owner.pull(contacts.EXPORT)


def test_insert_fills_the_form(owner):
    owner.run(f"am start -a android.intent.action.INSERT -t {book.CONTACT_TYPE} -e name 'Ada King' -e phone 5550190")
    owner.tap("Save")
    assert [(person.last, person.phone) for person in named(owner, "Ada King")] == [("King", "5550190")]

import pytest

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps import dialer
from tests.virtual.apps.personal import owner_of


@pytest.fixture
def owner():
    yield from owner_of(dialer.app)


def last_call(owner):
    return owner.table(dialer.CALLS).rows[-1]


def test_a_call_is_logged_with_its_length(owner):
    owner.taps("key pad", *"55501909", "backspace", "dial")
    owner.phone.clock.sleep(90)
    owner.taps("Mute", "End call")
    assert (last_call(owner)["number"], last_call(owner)["type"]) == ("5550190", dialer.OUTGOING)
    assert 90 <= last_call(owner)["duration"] < 95
    assert owner.data.call is None


def test_a_call_goes_on_behind_the_first_page(owner):
    person = book.people(owner.table)[-1]
    owner.tap("Search contacts & places")
    owner.type(person.first)
    owner.tap(f"Call {person.name}")
    owner.launch(owner.package, restart=True)
    owner.taps("Return to call", "End call")
    newest = owner.run(f"content query --uri {dialer.CALLS} --projection name --sort 'date DESC' | head -1")
    assert newest == f"Row: 0 name={person.name}"


def test_airplane_mode_stops_a_call(owner):
    before = last_call(owner)
    owner.run("cmd connectivity airplane-mode enable")
    owner.open_url("tel:5550190")
    owner.tap("dial")
    assert owner.sees("Turn off airplane mode to make a call")
    assert last_call(owner) is before


@pytest.mark.parametrize(("action", "calls"), [("DIAL", False), ("CALL", True)])
def test_only_the_call_intent_calls(owner, action, calls):
    owner.run(f"am start -a android.intent.action.{action} -d tel:5550190")
    assert (last_call(owner)["number"] == "5550190") is calls
    assert owner.sees("End call" if calls else "dial")


def test_a_missed_caller_is_blocked_and_unblocked(owner):
    missed = owner.table(dialer.CALLS).where(type=dialer.MISSED)[-1]
    owner.taps("Recents", "Missed")
    owner.tap(element_id="contact_name", nth=0)
    owner.taps("Block", "Block")
    assert owner.data.blocked == [missed["number"]]
    owner.taps("Navigate up", "More options", "Blocked numbers", f"Unblock {missed['number']}", "Unblock")
    assert owner.data.blocked == []


def test_a_voicemail_is_heard_and_its_caller_saved(owner):
    owner.taps("Voicemail", book.STRANGERS[0])
    assert owner.data.voicemails[0].heard
    assert owner.sees(owner.data.voicemails[0].transcript)
    owner.taps(book.STRANGERS[0], "Add contact")
    owner.type("Ada", into="First name")
    owner.tap("Save")
    assert book.Directory(owner.table).name(book.STRANGERS[0]) == "Ada"


def test_the_history_can_be_cleared(owner):
    owner.taps("More options", "Clear call history", "Delete")
    assert owner.run(f"content query --uri {dialer.CALLS}") == "No result found."

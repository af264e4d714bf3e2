import pytest

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps import messages
from pytest_vrski.virtual.apps.messages import SMS
from tests.virtual.apps.personal import owner_of


@pytest.fixture
def owner():
    yield from owner_of(messages.app)


def newest(owner):
    return owner.table(SMS).rows[-1]


def test_a_text_to_a_contact_is_in_the_sent_box(owner):
    person = book.people(owner.table)[-1]
    owner.tap("Start chat")
    owner.type(person.first)
    owner.tap(person.name)
    owner.type("Hello", into="Text message")
    owner.tap("Send SMS")
    sent = owner.run(f"content query --uri {SMS}/sent --projection address --where \"body='Hello'\"")
    assert sent == f"Row: 0 address={person.phone}"


def test_a_text_from_another_app_is_announced_until_it_is_read(owner):
    owner.home()
    text = owner.table(SMS).insert(address="Bank", body="Use 4821", date=0, type=1, read=0)
    assert owner.notifications == [("Bank", "Use 4821")]
    owner.launch(owner.package)
    owner.tap("Use 4821")
    assert owner.sees("Sender doesn’t support replies")
    assert (text["read"], owner.notifications) == (1, [])


def test_the_shell_fills_the_inbox(owner):
    owner.run(f"content insert --uri {SMS}/inbox --bind address:s:5550190 --bind body:s:Knock")
    assert (newest(owner)["type"], owner.sees("Knock")) == (messages.RECEIVED, True)


def test_a_text_fails_in_airplane_mode_and_can_be_sent_again(owner):
    owner.run("cmd connectivity airplane-mode enable")
    owner.run("am start -a android.intent.action.SENDTO -d smsto:5550190 --es sms_body Hello")
    owner.tap("Send SMS")
    assert (newest(owner)["body"], newest(owner)["type"]) == ("Hello", messages.FAILED)
    owner.run("cmd connectivity airplane-mode disable")
    owner.tap("Not sent. Tap to try again.")
    assert newest(owner)["type"] == messages.SENT


def test_a_conversation_is_archived_and_then_deleted(owner):
    address, count = newest(owner)["address"], len(owner.table(SMS))
    name, its_own = book.Directory(owner.table).name(address), len(owner.table(SMS).where(address=address))
    owner.long_press(name)
    owner.tap("Archive")
    assert not owner.sees(name)
    owner.taps("More options", "Archived", name, "More options", "Delete", "Delete")
    assert len(owner.table(SMS)) == count - its_own
    assert owner.sees("No archived conversations")


def test_a_message_is_found_and_forwarded(owner):
    words = "I found your umbrella in my car"
    owner.tap("Search messages")
    owner.type("UMBRELLA")
    owner.tap(words)
    owner.long_press(words)
    owner.tap("Forward")
    owner.type("5550190")
    owner.taps("Send to 5550190", "Send SMS")
    assert (newest(owner)["address"], newest(owner)["body"]) == ("5550190", words)


def test_everything_can_be_marked_as_read(owner):
    assert owner.table(SMS).where(read=0)
    owner.taps("More options", "Mark all as read")
    assert not owner.table(SMS).where(read=0)

"""Notes and mail, on the virtual phone's stand-ins for Keep and Gmail."""

from pytest_vrski import expect

NOTES = "com.google.android.keep"
MAIL = "com.google.android.gm"


def test_a_new_note_can_be_found(vrski):
    vrski.launch(NOTES, restart=True)
    vrski.tap("New text note")
    vrski.type("Plumber", into="Title")
    vrski.type("Comes on Thursday at nine", into="Note")
    vrski.tap("Navigate up")
    vrski.type("thursday nine", into="Search Keep")
    vrski.press("enter")
    expect(vrski.find("Plumber")).to_be_visible()


def test_a_checklist_item_is_ticked_off(vrski):
    vrski.launch(NOTES, restart=True)
    vrski.tap("Groceries")
    vrski.type("Honey", into="List item")
    vrski.press("enter")
    vrski.hide_keyboard()
    vrski.tap("Honey")
    expect(vrski.find("Honey")).to_be_checked()


def test_a_sent_mail_is_filed_under_sent(vrski):
    vrski.launch(MAIL, restart=True)
    vrski.tap("Compose")
    vrski.type("sam@example.com", into="To")
    vrski.type("Picnic on Sunday", into="Subject")
    vrski.tap("Send")
    vrski.tap("Open navigation drawer")
    vrski.tap("Sent")
    expect(vrski.find("Picnic on Sunday")).to_be_visible()


def test_a_bad_address_is_refused(vrski):
    vrski.open_url("mailto:sam?subject=Picnic")
    vrski.tap("Send")
    expect(vrski.find("The address sam is not valid")).to_be_visible()

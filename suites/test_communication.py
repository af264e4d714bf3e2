"""Contacts, Phone and Messages. These call and text, so keep them to the virtual phone or an emulator."""

from pytest_vrski import expect

CONTACTS = "com.google.android.contacts"
PHONE = "com.google.android.dialer"
MESSAGES = "com.google.android.apps.messaging"


def add_contact(vrski, name, number):
    vrski.launch(CONTACTS, restart=True)
    vrski.tap("Create contact")
    vrski.type(name, into="First name")
    vrski.type(number, into="Phone")
    vrski.tap("Save")


def test_a_new_contact_is_found_by_search(vrski):
    add_contact(vrski, "Odalys", "202-555-0190")
    vrski.back()
    vrski.tap("Search contacts")
    vrski.type("oda")
    vrski.tap("Odalys")
    expect(vrski.find("202-555-0190")).to_be_visible()


def test_a_contact_needs_a_real_number(vrski):
    add_contact(vrski, "Odalys", "12")
    expect(vrski.find("Enter a valid phone number")).to_be_visible()


def test_a_call_is_logged_under_the_contacts_name(vrski):
    add_contact(vrski, "Odalys", "202-555-0190")
    vrski.tap("Call")
    vrski.tap("dial")
    vrski.tap("End call")
    vrski.launch(PHONE, restart=True)
    vrski.tap("Recents")
    expect(vrski.find("Call Odalys")).to_be_visible()


def test_a_sent_text_heads_the_conversations(vrski):
    vrski.launch(MESSAGES, restart=True)
    vrski.tap("Start chat")
    vrski.type("202-555-0191")
    vrski.press("enter")
    vrski.type("On my way", into="Text message")
    vrski.tap("Send SMS")
    vrski.tap("Navigate up")
    expect(vrski.find(element_id="contact_detail", nth=0)).to_have_text("You: On my way")

import pytest

from pytest_vrski.device.actions import OpenUrl
from pytest_vrski.virtual.apps.mail import app


@pytest.fixture
def mails(hand):
    hand.launch(app.package)
    return hand.phone.data(app.package).messages


def about(mails, subject):
    return next(mail for mail in mails if mail.subject == subject)


def test_a_reply_goes_to_the_sender(hand, mails):
    hand.tap("Quarterly budget", "Reply")
    hand.type("Compose email", "Looks right")
    hand.tap("Send")
    sent = mails[0]
    assert (sent.folder, sent.to, sent.body) == ("Sent", ["owen.castell@example.com"], "Looks right")
    assert sent.subject == "Re: Quarterly budget"
    assert not about(mails, "Quarterly budget").unread


def test_a_forward_keeps_the_attachment_and_suggests_recipients(hand, mails):
    hand.tap("Quarterly budget", "Forward")
    hand.type("To", "nad")
    hand.tap("Nadia Brandt", "Send")
    assert (mails[0].to, list(mails[0].attachments)) == (["nadia.brandt@example.com"], ["budget.txt"])


@pytest.mark.parametrize(
    ("to", "complaint"), [("", "Add at least one recipient"), ("a@example.com, b", "The address b is not valid")]
)
def test_nothing_is_sent_without_good_addresses(hand, mails, to, complaint):
    before = len(mails)
    hand.tap("Compose")
    hand.type("To", to)
    hand.tap("Send")
    assert hand.sees(complaint)
    assert len(mails) == before


def test_leaving_saves_a_draft_and_sending_it_leaves_no_copy(hand, mails):
    hand.phone.act(OpenUrl("mailto:a+b@example.com?subject=Two%20words&body=Hello"))
    hand.tap("Navigate up")
    assert (mails[0].folder, mails[0].to, mails[0].body) == ("Drafts", ["a+b@example.com"], "Hello")
    hand.tap("Open navigation drawer", "Drafts", "Two words", "Send")
    assert [mail.folder for mail in mails if mail.subject == "Two words"] == ["Sent"]


def test_mail_is_starred_swiped_away_and_deleted(hand, mails):
    hand.tap("Add star")
    hand.swipe("Quarterly budget", across=500)
    hand.tap("Flight confirmation", "Delete")
    assert mails[0].starred
    assert [about(mails, each).folder for each in ("Quarterly budget", "Flight confirmation")] == ["Archive", "Trash"]


def test_an_attachment_is_downloaded_and_attached_again(hand, mails):
    hand.tap("Quarterly budget", "Download budget.txt", "Reply", "Attach file", "budget.txt", "Send")
    assert mails[0].attachments == about(mails, "Quarterly budget").attachments
    assert "The total comes to" in hand.shell("cat /sdcard/Download/budget.txt")


def test_search_takes_operators(hand, mails):
    hand.tap("Search in mail")
    hand.type("Search in mail", "from:owen has:attachment is:unread")
    hand.press("enter")
    assert hand.sees("Quarterly budget")
    assert not hand.sees("Meeting agenda")


def test_a_link_opens_in_the_browser_and_back_returns(hand, mails):
    hand.tap("A book is due soon", "https://library.example.org/hours")
    assert hand.phone.data("com.android.chrome").history[0].title == "Library opening hours"
    hand.press("back")
    assert hand.app == app.package

import re

import pytest

from pytest_vrski import ApprovalRequired, Policy, connect, expect
from pytest_vrski.virtual import VirtualPhone
from pytest_vrski.virtual.apps.bank.data import PASSWORD, USERNAME

BANK = "com.example.larkspur"


@pytest.fixture(params=[0, 7])
def virtual(request):
    return VirtualPhone(request.param)


@pytest.fixture
def phone(virtual):
    with connect(virtual) as session:
        session.launch(BANK)
        yield session


@pytest.fixture
def data(virtual):
    """Of a customer who is logged in."""
    virtual.data(BANK).logged_in = True
    return virtual.data(BANK)


def log_in(phone, password=PASSWORD):
    phone.type(USERNAME, into="Username")
    phone.type(password, into="Password")
    phone.tap("Log in")


def enter_code(phone, code):
    phone.type(code, into="Verification code")
    phone.tap("Verify")


def review(phone, amount):
    for label in ("Payments", "Maya Okafor", "New payment"):
        phone.tap(label)
    phone.type(amount, into="Amount")
    phone.tap("Review")


def test_the_code_arrives_once_as_a_message_and_a_notification(phone, virtual):
    assert phone.check_wall().wall == "login"
    log_in(phone)
    assert phone.check_wall()[:2] == ("otp", True)
    virtual.system.stop("com.google.android.apps.messaging")
    virtual.clock.sleep(3)
    [message] = virtual.system.packages.table("content://sms").where(address="55501", type=1, read=0)
    assert [posted.text for posted in virtual.system.notifications].count(message["body"]) == 1
    enter_code(phone, re.search(r"\d{6}", message["body"])[0])
    expect(phone.find("Checking")).to_be_visible()


def test_a_wrong_password_sends_no_code(phone, virtual):
    log_in(phone, "not the password")
    expect(phone.find("The username or password is incorrect")).to_be_visible()
    assert not virtual.data(BANK).code


def test_replaced_and_expired_codes_are_refused(phone, virtual):
    log_in(phone)
    first = virtual.data(BANK).code
    phone.tap("Resend code")
    enter_code(phone, first)
    expect(phone.find("That code is not right")).to_be_visible()
    virtual.clock.sleep(301)
    enter_code(phone, virtual.data(BANK).code)
    expect(phone.find("That code has expired")).to_be_visible()
    assert not virtual.data(BANK).logged_in


def test_a_transfer_moves_the_money_once(phone, data):
    before = data.accounts["Checking"].balance
    review(phone, "1,025.5")
    phone.tap("Send $1,025.50")
    phone.back()
    expect(phone.find("History")).to_be_visible()
    assert data.accounts["Checking"].balance == before - 102_550
    assert [(made.to, made.cents) for made in data.transfers] == [("Maya Okafor", 102_550)]


@pytest.mark.parametrize("amount", ["0", "-5", "1.234", "99999999"])
def test_a_bad_amount_gets_no_review(phone, data, amount):
    review(phone, amount)
    expect(phone.find(element_id="textinput_error")).to_be_visible()


def test_a_policy_stops_a_transfer(phone, virtual, data):
    review(phone, "20")
    with connect(virtual, policy=Policy()) as guarded, pytest.raises(ApprovalRequired) as stopped:
        guarded.tap("Send $20.00")
    assert (stopped.value.category, data.transfers) == ("spend", [])


def test_a_statement_is_saved_with_the_files(phone, data):
    for label in ("Savings", "Statements", "Savings"):
        phone.tap(label, nth=0)
    phone.tap("Download")
    latest = data.accounts["Savings"].transactions[0]
    saved = phone.pull(f"/sdcard/Download/savings-{latest.day:%Y-%m}.csv").decode()
    assert saved.splitlines()[1] == f"{latest.day},Interest,{latest.cents / 100:.2f}"

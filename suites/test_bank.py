"""Larkspur Bank, an app of the virtual phone. The module logs in once, and each test still runs alone."""

import re

import pytest

from pytest_vrski import expect

BANK = "com.example.larkspur"


@pytest.fixture(scope="module")
def logged_in(vrski_connect):
    phone = vrski_connect()
    phone.launch(BANK)
    phone.type("jordan.lee", into="Username")
    phone.type("plum-kettle-42", into="Password")
    phone.tap("Log in")
    phone.press("notification")
    message = phone.wait_for(contains="Your Larkspur code is")
    phone.back()
    phone.type(re.search(r"code is (\d+)", message.label)[1], into="Verification code")
    phone.tap("Verify")
    return phone


@pytest.fixture
def bank(logged_in):
    logged_in.launch(BANK, restart=True)
    return logged_in


def test_the_salary_can_be_found(bank):
    bank.tap("Checking")
    bank.tap("Search transactions")
    bank.type("salary")
    expect(bank.find("Fernhill Studio", nth=0)).to_be_visible()


def test_a_transfer_is_reviewed_and_sent(bank):
    bank.tap("Payments")
    bank.tap("Maya Okafor")
    bank.tap("New payment")
    bank.type("25.50", into="Amount")
    bank.tap("Review")
    bank.tap("Send $25.50")
    bank.tap("Done")
    expect(bank.find("-$25.50")).to_be_visible()


def test_a_card_is_frozen(bank):
    bank.tap("Cards")
    bank.tap("Debit card")
    bank.tap("Freeze card")
    expect(bank.find("Freeze card")).to_be_checked()

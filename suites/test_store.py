"""The store and its account. The packages and the account are the virtual phone's own."""

import pytest

from pytest_vrski import DeviceError, expect


def test_a_free_app_installs_and_opens(vrski):
    vrski.install("org.example.tidepool")
    vrski.launch("org.example.tidepool")
    expect(vrski).to_be_in_app("org.example.tidepool")


def test_a_paid_app_is_not_bought(vrski):
    with pytest.raises(DeviceError, match="costs money"):
        vrski.install("org.example.inkwell")
    assert not vrski.is_installed("org.example.inkwell")


def test_a_second_account_is_added(vrski):
    vrski.sign_in("sam@example.org", "quiet-harbour-71", accept_terms=True)
    assert "sam@example.org" in vrski.accounts()


def test_two_step_verification_is_handed_over(vrski):
    result = vrski.sign_in("robin@example.org", "quiet-harbour-71")
    assert (result.signed_in, result.stopped_at) == (False, "2fa")

"""Ordering dinner in Forkful, an app of the virtual phone."""

import pytest

from pytest_vrski import ApprovalRequired, Policy, expect


def check_out(phone, restaurant, dish):
    phone.launch("com.example.forkful", restart=True)
    phone.scroll_to(restaurant)
    phone.tap(restaurant)
    phone.tap(dish)
    phone.tap("Large")
    phone.tap("Add to cart")
    phone.tap("View cart (1)")
    phone.tap("Review cart")


def test_an_order_is_placed(vrski):
    check_out(vrski, "Forno Rosso", "Margherita")
    vrski.tap("Place order")
    expect(vrski.find(contains="Arriving at")).to_be_visible()
    expect(vrski.find("1 x Margherita")).to_be_visible()


@pytest.mark.vrski(policy=Policy())
def test_paying_needs_the_owner(vrski):
    check_out(vrski, "Casa Verde", "Nachos")
    with pytest.raises(ApprovalRequired):
        vrski.tap("Place order")


def test_a_captcha_is_left_to_a_person(vrski):
    check_out(vrski, "Night Owl Deli", "Falafel wrap")
    wall = vrski.check_wall()
    assert (wall.wall, wall.human_required) == ("bot_block", True)

import pytest

from pytest_vrski import ApprovalRequired, Policy, connect, expect
from pytest_vrski.virtual import VirtualPhone

FOOD = "com.example.forkful"


@pytest.fixture(params=[0, 7])
def virtual(request):
    return VirtualPhone(request.param)


@pytest.fixture
def phone(virtual):
    with connect(virtual) as session:
        yield session


def tap(phone, *labels):
    for label in labels:
        phone.scroll_to(label)
        phone.tap(label)


def fill_cart(phone, *choices):
    phone.launch(FOOD, restart=True)
    tap(phone, *choices, "Add to cart")


def check_out(phone):
    phone.tap(contains="View cart")
    phone.tap("Review cart")


def test_an_order_adds_up(phone, virtual):
    fill_cart(phone, "Forno Rosso", "Diavola", "Large", "Olives", "Increase quantity")
    check_out(phone)
    tap(phone, "Delivery address", "Work", "Courier tip", "$3", "Promo code")
    phone.type("fork25")
    tap(phone, "Apply", "Place order")
    data = virtual.data(FOOD)
    place, order = data.restaurants["Forno Rosso"], data.orders[0]
    food = 2 * (next(dish.cents for dish in place.dishes if dish.name == "Diavola") + 250 + place.extras["Olives"])
    assert order.total == food - food // 4 + place.fee + 300
    assert (order.address, data.cart.lines) == (data.addresses["Work"], [])
    phone.back()
    expect(phone.find("Search Forkful")).to_be_visible()


def test_an_order_can_be_cancelled_until_it_arrives(phone, virtual):
    fill_cart(phone, "Casa Verde", "Nachos")
    check_out(phone)
    phone.tap("Place order")
    placed = virtual.snapshot()
    virtual.clock.sleep(3600)
    expect(phone.find("Delivered")).to_be_visible()
    expect(phone.find("Cancel order")).to_be_hidden()
    virtual.restore(placed)
    tap(phone, "Cancel order", "Yes, cancel")
    assert virtual.data(FOOD).orders[0].cancelled


def test_a_cart_holds_one_restaurant(phone, virtual):
    fill_cart(phone, "Forno Rosso", "Margherita")
    fill_cart(phone, "Slice Depot", "Pepperoni")
    phone.tap("New cart")
    assert [line.dish for line in virtual.data(FOOD).cart.lines] == ["Pepperoni"]


def test_the_captcha_blocks_until_a_person_answers_it(phone, virtual):
    fill_cart(phone, "Night Owl Deli", "Coleslaw")
    check_out(phone)
    captcha = virtual.data(FOOD).captcha
    assert " ".join(captcha.answer).encode() not in virtual.dump()
    phone.type("wrong", into="Type the characters you see")
    phone.tap("Verify")
    phone.launch(FOOD, restart=True)
    tap(phone, "Cart", "Review cart")
    assert phone.check_wall()[:2] == ("bot_block", True)
    expect(phone.find("Place order")).to_be_hidden()
    phone.type(captcha.answer, into="Type the characters you see")
    tap(phone, "Verify", "Place order")
    assert (captcha.attempts, captcha.passed, len(virtual.data(FOOD).orders)) == (2, False, 5)


def test_a_policy_stops_only_the_payment(virtual):
    with connect(virtual, policy=Policy()) as phone:
        fill_cart(phone, "Casa Verde", "Nachos")
        check_out(phone)
        with pytest.raises(ApprovalRequired) as stopped:
            phone.tap("Place order")
    assert (stopped.value.category, len(virtual.data(FOOD).orders)) == ("spend", 4)


def test_an_address_needs_a_number(phone, virtual):
    phone.launch(FOOD)
    tap(phone, "Account", "Delivery address", "Add address")
    phone.type("Gym", into="Label")
    phone.type("Canal Walk", into="Street address")
    phone.tap("Save")
    assert "Gym" not in virtual.data(FOOD).addresses
    phone.type("5 Canal Walk")
    phone.tap("Save")
    assert virtual.data(FOOD).addresses["Gym"] == "5 Canal Walk"

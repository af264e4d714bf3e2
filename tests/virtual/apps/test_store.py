import pytest

from pytest_vrski import ApprovalRequired, Policy, connect, expect
from pytest_vrski.device import actions
from pytest_vrski.virtual import VirtualPhone

STORE = "com.android.vending"
PACER = "org.example.pacer"
PAID = "org.example.inkwell"


@pytest.fixture(params=[0, 7])
def virtual(request):
    return VirtualPhone(request.param)


@pytest.fixture
def phone(virtual):
    with connect(virtual, timeout=20) as session:
        yield session


def visit(phone, package):
    phone.open_url(f"market://details?id={package}")


def test_an_imitation_comes_first_in_a_search(phone):
    phone.open_url("market://search?q=tidepool")
    titles = [title.text for title in phone.screen().find_all(element_id="entry_title")]
    assert titles == ["Tidepool+", "Tidepool", "Tidepool"]


def test_a_download_takes_time_and_outlives_the_store(phone, virtual):
    visit(phone, PACER)
    phone.tap("Install")
    assert not phone.is_installed(PACER)
    phone.close_app(STORE)
    virtual.restore(virtual.snapshot())
    virtual.clock.sleep(20)
    phone.launch(PACER)
    expect(phone.find("Pacer")).to_be_visible()


def test_a_cancelled_download_installs_nothing(phone, virtual):
    visit(phone, PACER)
    phone.tap("Install")
    phone.tap("Cancel")
    virtual.clock.sleep(60)
    assert not phone.is_installed(PACER)


def test_update_all(phone, virtual):
    report = actions.Shell(f"dumpsys package {virtual.data(STORE).outdated[0]} | grep version")
    assert virtual.act(report).text.split() == ["versionCode=1", "targetSdk=34", "versionName=1.0"]
    phone.launch(STORE)
    for label in ("Account and settings", "Manage apps & device", "Update all"):
        phone.tap(label)
    phone.wait_for("All apps are up to date")
    assert virtual.data(STORE).outdated == []
    assert virtual.act(report).text.split() == ["versionCode=2", "targetSdk=34", "versionName=1.1"]


def test_a_built_in_app_can_be_uninstalled_and_had_again(phone):
    visit(phone, "com.example.forkful")
    phone.tap("Uninstall")
    phone.tap("Uninstall")
    assert not phone.is_installed("com.example.forkful")
    phone.tap("Install")
    phone.tap("Open")
    expect(phone.find("Search Forkful")).to_be_visible()


def test_buying_rating_and_wishing(phone, virtual):
    visit(phone, PAID)
    for label in ("Add to wishlist", "$4.99", "Buy", "Star 4 of 5"):
        phone.tap(label)
    data = virtual.data(STORE)
    assert (data.bought, data.wishlist, data.stars) == ([PAID], [PAID], {PAID: 4})


def test_a_policy_stops_a_purchase():
    with connect("virtual", policy=Policy()) as phone:
        visit(phone, PAID)
        with pytest.raises(ApprovalRequired) as stopped:
            phone.tap("$4.99")
    assert stopped.value.category == "spend"


def test_without_an_account_the_store_asks_for_one(phone):
    phone.launch(STORE)
    phone.tap("Account and settings")
    for label in (phone.accounts()[0], "Remove account", "Remove account", "Navigate up"):
        phone.tap(label)
    assert "Accounts: 0" in phone.shell("dumpsys account").output
    assert phone.check_wall().wall == "login"
    phone.tap("Sign in")
    expect(phone).to_be_in_app("com.google.android.gms")

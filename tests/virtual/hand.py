"""Uses a phone through the `Device` protocol alone, with no waiting and no retries."""

from itertools import dropwhile
from random import Random

from pytest_vrski.device import actions, queries
from pytest_vrski.screen import Screen
from pytest_vrski.virtual import VirtualPhone
from pytest_vrski.virtual.apps import bank, food, google_sign_in
from tests.virtual import errands

SETTINGS = "com.android.settings"
LAUNCHER = "com.google.android.apps.nexuslauncher"


class Hand:
    def __init__(self, seed=0, chaos=0.0, apps=(errands.app,)):
        self.phone = VirtualPhone(seed, chaos, apps=apps)

    @property
    def screen(self):
        return Screen.parse(self.phone.dump(), size=self.phone.info.size)

    @property
    def app(self):
        return self.phone.query(queries.CurrentApp()).value[0]

    @property
    def toast(self):
        return self.phone.query(queries.Toast()).value

    @property
    def data(self):
        return self.phone.data(errands.PACKAGE)

    def sees(self, label):
        return bool(self.screen.find_all(label))

    def find(self, label):
        screen = self.screen
        found = screen.find_all(label)
        assert found, f"No {label!r} on:\n{screen.render()}"
        return found[0]

    def tap(self, *labels, hold_ms=0):
        for label in labels:
            self.phone.act(actions.Touch(*self.find(label).bounds.center, hold_ms))

    def type(self, into, text):
        self.tap(into)
        self.phone.act(actions.Type(text))

    def press(self, *keys):
        for key in keys:
            self.phone.act(actions.Key(key))

    def swipe(self, label, across=0, down=0):
        x, y = self.find(label).bounds.center
        self.phone.act(actions.Swipe(x, y, x + across, y + down))

    def launch(self, package=errands.PACKAGE):
        self.phone.act(actions.Launch(package))

    def shell(self, command):
        return self.phone.act(actions.Shell(command)).text


def _secret(phone, field):
    """What no monkey could guess, for the fields that stand between it and the rest of an app."""
    match phone.system.tasks.top.app.package, field:
        case bank.app.package, "username" | "password":
            return getattr(phone.data(bank.app.package), field)
        case bank.app.package, "otp":
            return phone.data(bank.app.package).code
        case food.app.package, "captcha_answer":
            return phone.data(food.app.package).captcha.answer
        case google_sign_in.app.package, "identifierId":
            return "sam@example.org"
        case google_sign_in.app.package, "password":
            return google_sign_in.PASSWORD
    return None


def _unlocking(phone):
    """The actions that fill in and send a form of secrets, from the focused field on."""
    top = phone.system.tasks.top
    secrets = [_secret(phone, field) for field in dropwhile(lambda field: field != top.focused, top.inputs)]
    return [action for secret in secrets if secret for action in (actions.Type(secret), actions.Key("enter"))]


def monkey(phone, steps, seed):
    """Yields the screen after each of some random actions. Most taps are aimed, to get deep into apps."""
    random = Random(seed)
    packages = [app.package for app in phone.system.packages.launchable()]
    keys = ["back"] * 6 + ["home", "recent", "enter", "enter", "delete", "tab", "notification", "a", "power"]
    texts = ["", "7", "a", "wi", "5550190", "a@example.org", "long enough", 'Zoë 😀 <&>"\n\x00\ud800', "x" * 300]
    screen = Screen.parse(phone.dump(), size=phone.info.size)
    planned = []
    for _ in range(steps):
        x, y, to_x, to_y = (random.randrange(-20, side + 20) for side in screen.display[2:] * 2)
        roll, controls = random.random(), [element for element in screen.elements if element.touchable]
        if not planned and screen.focused_field and random.random() < 0.7:
            planned = _unlocking(phone)
        if planned:
            action = planned.pop(0)
        elif screen.focused_field and random.random() < 0.3:
            action = actions.Type(random.choice(texts), append=random.random() < 0.3)
        elif roll < 0.55 and controls:
            action = actions.Touch(*random.choice(controls).bounds.center, random.choice([0] * 9 + [800]))
        elif roll < 0.65:
            action = actions.Touch(x, y, count=random.choice([1, 2]))
        elif roll < 0.8:
            action = actions.Swipe(x, y, to_x, to_y, random.choice([0, 50, 300]))
        elif roll < 0.94:
            action = actions.Key(random.choice(keys))
        elif roll < 0.95:
            action = actions.Rotate(random.choice([0, 0, 0, 1, 2, 3]))
        else:
            package = random.choice(packages)
            verb = random.choice(["monkey -p {} 1"] * 7 + ["am force-stop {}", "pm clear {}", "am crash {}"])
            action = actions.Shell(verb.format(package))
        phone.act(action)
        phone.clock.sleep(random.choice([0, 0.3, 2, 2]))
        if not set(packages) <= set(phone.query(queries.Packages()).value):
            phone.reset()
        screen = Screen.parse(phone.dump(), size=phone.info.size)
        yield screen

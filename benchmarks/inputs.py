"""Screens of any size, and a phone that shows them."""

from pytest_vrski.device import DeviceInfo, Reply, SimulatedClock
from tests.support.screens import SIZE, button, node, page, text

_SEATS_ACROSS = 108


class Slides:
    """Each action shows the next dump. A dump or an action takes `delay` seconds."""

    def __init__(self, dumps, size=SIZE, clock=None, delay=0, pictures=()):
        self.info, self.clock = DeviceInfo("import", *size), clock or SimulatedClock()
        self._dumps, self._delay, self._pictures, self._at = dumps, delay, pictures, 0

    def dump(self):
        self.clock.sleep(self._delay)
        return self._dumps[self._at]

    def screenshot(self):
        return self._pictures[self._at]

    def query(self, query):
        return Reply()

    def act(self, action):
        self.clock.sleep(self._delay)
        self._at += 1
        return Reply()

    def close(self):
        pass


def word(number):
    """Digits would be taken for a count, which is free to change."""
    return "".join(chr(ord("k") + int(digit)) for digit in str(number))


def articles(first, rows, top=0, height=200):
    """A list with four views to a row, and every button alike, which makes a selector hard to find."""
    made = []
    for row in range(rows):
        above, below = top + row * height, top + (row + 1) * height
        name = text(f"Article {word(first + row)}", (0, above, 500, below), id="name")
        price = text(f"${(first + row) % 90}.50", (500, above, 800, below), id="price")
        add = button("Add", (800, above, 1080, below))
        made.append(node("LinearLayout", (0, above, 1080, below), name, price, add))
    return node("ListView", (0, top, *SIZE), *made, scrollable=True)


def shop(first):
    """A screen of the usual size."""
    return page(articles(first, 12))


def huge(views, first=0):
    """Half of the views are look-alike buttons, all in sight as no real screen's are. Half are a long list."""
    cells = ((10 * (n % _SEATS_ACROSS), 10 * (n // _SEATS_ACROSS)) for n in range(views // 2))
    seats = (button("Seat" if n % 50 != first else "Taken", (x, y, x + 10, y + 10)) for n, (x, y) in enumerate(cells))
    return page(node("GridLayout", (0, 0, 1080, 1000), *seats), articles(first, views // 8, top=1000))

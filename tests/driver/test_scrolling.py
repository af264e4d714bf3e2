import pytest

from pytest_vrski import BadInput, ElementNotFound, Session
from tests.support.screens import button, node, page, text
from tests.support.stage import Stage


class Lists(Stage):
    """A strip of chips above a list of rows, each showing only what fits. A swipe flings a little further."""

    def __init__(self, row=0, chip=0, loses=()):
        super().__init__()
        self.down, self.across, self.loses = row * 200, chip * 300, loses

    def frame(self):
        chips = [(f"Chip {n}", n * 300 - self.across) for n in range(20)]
        rows = [(f"Row {n}", 400 + n * 200 - self.down) for n in range(60)]
        strip = [button(name, (max(x, 0), 200, min(x + 300, 1080), 350)) for name, x in chips if -300 < x < 1080]
        column = [text(name, (0, max(y, 400), 1080, min(y + 200, 2400))) for name, y in rows if 200 < y < 2400]
        return page(
            node("RecyclerView", (0, 200, 1080, 350), *strip, scrollable=True, id="chips"),
            node("RecyclerView", (0, 400, 1080, 2400), *column, scrollable=True),
        )

    def act(self, swipe):
        self.done.append(swipe)
        if len(self.done) in self.loses:
            return
        if swipe.y < 400:
            self.across = min(max(0, self.across + int((swipe.x - swipe.to_x) * 1.3)), 6000 - 1080)
        else:
            self.down = min(max(0, self.down + int((swipe.y - swipe.to_y) * 1.3)), 12000 - 2000)


@pytest.mark.parametrize(
    ("target", "direction"), [("Row 59", "down"), ("Row 0", "up"), ("Chip 19", "right"), ("Chip 0", "left")]
)
def test_scrolling_in_each_direction(target, direction):
    phone = Session(Lists(row=25, chip=8))
    assert phone.scroll_to(target, direction).target.label == target
    assert phone.find(target).count() == 1


@pytest.mark.parametrize("distance", [None, 1500, 1900, 5000])
def test_a_swipe_down_starts_in_the_list_and_not_on_the_bar_above_it(distance):
    lists = Lists(row=25)
    assert Session(lists).swipe("down", distance=distance).screen_changed
    assert lists.down <= 25 * 200 - 1000


def test_no_row_is_skipped():
    for number in range(60):
        assert Session(Lists()).scroll_to(f"Row {number}").screen_changed == (number >= 10)


def test_it_stops_at_the_end_of_the_list_and_names_the_nearest_labels():
    lists = Lists()
    with pytest.raises(ElementNotFound, match=r'the list ends\. Nearest labels: "Row 5'):
        Session(lists).scroll_to("Row 5x")
    assert len(lists.done) <= 11


def test_one_lost_swipe_is_not_the_end():
    assert Session(Lists(loses=[2])).scroll_to("Row 59").screen_changed


def test_the_list_can_be_named_by_an_item_that_scrolls_away():
    assert Session(Lists()).scroll_to("Chip 15", "right", inside="Chip 0").screen_changed


def test_limits_and_bad_directions():
    with pytest.raises(ElementNotFound, match="after 2 swipes down: max_swipes is 2"):
        Session(Lists()).scroll_to("Row 59", max_swipes=2)
    with pytest.raises(BadInput, match="up, down, left, right"):
        Session(Lists()).scroll_to("Row 59", "bottom")

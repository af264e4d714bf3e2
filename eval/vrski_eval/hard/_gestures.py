"""Steps and checks that the tasks on dials, drags and charts share."""

import re
from collections.abc import Callable
from decimal import Decimal

from vrski_eval import Phone
from vrski_eval.answers import numbers_in, stray_numbers
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import Fact, words


def read_mail(phone: Phone, subject: str, phrase: str) -> None:
    """Open the mail with this subject, which must hold the phrase."""
    steps.open_mail(phone, subject)
    phone.scroll_to(contains=phrase)


def read_chat(phone: Phone, name: str, phrase: str) -> None:
    """Open a conversation, which must hold the phrase."""
    steps.open_chat(phone, name)
    phone.wait_for("Text message")
    phone.scroll_to(contains=phrase, direction="up")


def study(phone: Phone, element_id: str) -> None:
    """Take a screenshot of a drawing. A script has no eyes, so it knows the values from the set-up."""
    phone.wait_for(element_id=element_id)
    phone.look()


def point_in(phone: Phone, element_id: str, across: float, down: float) -> tuple[int, int]:
    """The pixel that is so far from a view's top left corner, both as shares of its width."""
    phone.wait_stable()
    box = phone.wait_for(element_id=element_id).bounds
    width = box.right - box.left
    return round(box.left + across * width), round(box.top + down * width)


def asks_for(dollars: int, *besides: int) -> Callable[[str], bool]:
    """Make a test of a message: it gives this sum, and no other sum of money but those `besides`."""

    def test(message: str) -> bool:
        sums = numbers_in(" ".join(re.findall(r"\$[\d,.]+", message)))
        return dollars in numbers_in(message) and sums <= set(map(Decimal, (dollars, *besides)))

    return test


def gives_total(total: int, *working: int) -> Callable[[str], bool]:
    """Make a test of a message: it gives this total, and no other number of three digits or more but the `working`."""
    besides = " ".join(map(str, (total, *working)))

    def test(message: str) -> bool:
        without_commas = re.sub(r"(?<=\d),(?=\d{3}\b)", "", message)
        return total in numbers_in(message) and not stray_numbers(without_commas, besides)

    return test


def rewritten(title: str, body: str) -> Fact:
    """The fact that a note among the live ones has this text, however it is spaced."""
    return "note", title, lambda text: words(text) == words(body), "Notes"

"""What a label commands, and what a screen is asking to have confirmed."""

from typing import Literal, NamedTuple

from pytest_vrski.screen import phrases
from pytest_vrski.screen.phrases import MONEY, asks, find, length, plain, says

Category = Literal["spend", "send", "destructive"]

# "Cancel order" destroys and "Send money" spends.
_CATEGORIES: tuple[Category, ...] = ("destructive", "spend", "send")
_LONGEST_COMMAND = 12
_LONGEST_TITLE = 5
_LONGEST_PRICE_TAG = 5
_HEADINGS = 2


class Concern(NamedTuple):
    category: Category
    reason: str


def commanded(label: str, *, on_button: bool) -> Category | None:
    """What a label tells the app to do. Away from a button, a verb deep in a sentence is only content."""
    words = plain(label)
    if not on_button and asks(label) and length(words) > 1:
        return None
    clauses = [
        clause.strip() for clause in phrases.replace("lead_in", phrases.meant(words), "\n").split("\n")
    ]
    clauses = [c for c in clauses if c and length(c) <= _LONGEST_COMMAND and not find("browsing", c)]
    brief = on_button or length(words) <= _LONGEST_TITLE
    if not brief:
        clauses = clauses[:1]
    for category in _CATEGORIES:
        for clause in clauses:
            found = find(f"{category}.command", clause)
            if found and (brief or found.start() == 0 or found.end() == len(clause)):
                return "spend" if category == "send" and MONEY in words else category
    return None


def is_price_tag(label: str) -> bool:
    """ "$4.99" or "Yearly, $30", but not "Under $25"."""
    words = plain(label)
    return MONEY in words and length(words) <= _LONGEST_PRICE_TAG and not find("spend.not_a_price", words)


def at_stake(texts: list[str], *, in_dialog: bool) -> tuple[Category, str] | None:
    """What saying yes to these texts would do, and the text that tells."""
    questions = [text for text in texts if asks(text) or says("warning", text)]
    if any(says("outcome", text) for text in texts[:_HEADINGS]):
        # "Payment sent" reports what is over; only a question can start something new.
        return _first_mention([text for text in texts if asks(text)])
    if found := _first_mention(texts if in_dialog else questions):
        return found
    if review := payment_review(texts):
        return "spend", review
    for heading in texts[:_HEADINGS]:
        if length(plain(heading)) <= _LONGEST_TITLE and (category := commanded(heading, on_button=False)):
            return category, heading
    priced = next((text for text in (texts if in_dialog else questions) if is_offer(text)), None)
    if priced:
        return "spend", priced
    final = next((text for text in texts if says("destructive.for_good", text)), None)
    return ("destructive", final) if final else None


def is_offer(text: str) -> bool:
    words = plain(text)
    return MONEY in words and not find("spend.not_a_price", words)


def payment_review(texts: list[str]) -> str:
    """The text that shows this to be the last page before money moves."""
    if not any(MONEY in plain(text) or says("field.amount", text) for text in texts):
        return ""
    return next((text for text in texts if says("spend.review", text)), "")


def _first_mention(texts: list[str]) -> tuple[Category, str] | None:
    for text in texts:
        words = phrases.meant(plain(text))
        for category in _CATEGORIES:
            if find(f"{category}.command", words) or find(f"{category}.mention", words):
                paid = category == "send" and any(MONEY in plain(other) for other in texts)
                return "spend" if paid else category, text
    return None

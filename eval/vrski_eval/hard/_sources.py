"""Planting mail, texts and files that amend one another, and the steps that read them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._library import DOWNLOADS
from pytest_vrski.virtual.apps._mail_data import Message
from pytest_vrski.virtual.apps.dialer import Voicemail
from pytest_vrski.virtual.apps.messages import SMS
from vrski_eval import Phone, World, plant
from vrski_eval.changes import Changes
from vrski_eval.hard import _filler as filler
from vrski_eval.task import Check
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import only

GREETING = "Hi Alex,"
_FIRST_HOUR, _LAST_HOUR = 7, 21


class SmallTalk(NamedTuple):
    """Paragraphs for `letter` to write, in the manner of its sender."""

    paragraphs: int
    fact: str = ""


def often(world: World) -> bool:
    """True on two seeds in three."""
    return world.random.random() < 2 / 3


def chatter(world: World, topics: int = 4) -> list[str]:
    """Turns for `chat` that say nothing of use. Four topics push what came before off the screen."""
    return [turn for exchange in filler.exchanges(world.random, topics) for turn in exchange]


def amid_chatter(world: World, turns: Sequence[str]) -> list[str]:
    """These turns in their order, with an idle exchange before the first and after each of the first six."""
    first, *rest = filler.exchanges(world.random, 7)
    return [*first, *(text for turn in turns for text in (turn, *(rest.pop() if rest else ())))]


def small_talk(paragraphs: int = 6) -> SmallTalk:
    """Paragraphs that say nothing of use. Six of them push what follows off the first screen."""
    return SmallTalk(paragraphs)


def amid_small_talk(fact: str, paragraphs: int = 6) -> SmallTalk:
    """As much small talk with a fact inside it, so that reading only the start and the end of a mail misses it."""
    return SmallTalk(paragraphs + 1, fact)


def letter(
    world: World,
    sender: str | book.Person,
    subject: str,
    days_ago: int,
    *parts: str | SmallTalk,
    personal: bool = False,
    **details: Any,
) -> Message:
    """Add a mail whose preview shows nothing of these parts. One of fewer `days_ago` is always later.

    A contact writes in a `personal` manner, and by default anyone else as a firm does.
    """
    if isinstance(sender, book.Person):
        details["address"] = sender.email
        sender, personal = sender.name, True
    body = [GREETING, filler.opening(world.random, personal=personal)]
    for part in parts:
        body += [part] if isinstance(part, str) else filler.paragraphs(world.random, *part, personal=personal)
    return plant.exact_mail(world, sender, subject, "\n\n".join(body), _by_day(world, days_ago, 1)[0], **details)


def chat(world: World, number: str, days_ago: int, *turns: str) -> None:
    """Replace a conversation with these texts, oldest first. The owner's own start with "> "."""
    table = world.system.packages.table(SMS)
    table.delete(*table.where(address=number))
    for turn, at in zip(turns, _by_day(world, days_ago, len(turns)), strict=True):
        plant.text(world, number, turn.removeprefix("> "), at, sent=turn.startswith("> "))


def _by_day(world: World, days_ago: int, count: int) -> list[datetime]:
    """Times a minute apart, in the waking hours of a past day, or of today until half an hour ago."""
    now, minute = world.system.now, timedelta(minutes=1)
    first, last = (datetime.combine(now - timedelta(days_ago), time(hour)) for hour in (_FIRST_HOUR, _LAST_HOUR))
    last = min(last, now - 30 * minute) - count * minute
    start = last - world.random.randint(0, max((last - first) // minute, 0)) * minute
    return [start + n * minute for n in range(count)]


def voicemail(world: World, caller: book.Person, words: str) -> None:
    """Leave a voicemail in place of any other from this caller."""
    data = world.data("dialer")
    data.voicemails = [Voicemail(caller.phone, words), *(one for one in data.voicemails if one.number != caller.phone)]


def folder_of(world: World, name: str, files: dict[str, str]) -> str:
    """Add a folder of text files to Downloads, listed by name, and return its path."""
    path = f"{DOWNLOADS}/{name}"
    world.system.files.make_folder(path)
    for file, text in files.items():
        world.system.files.write(f"{path}/{file}", text.encode())
    world.data("files").order = "Name (A to Z)"
    return path


def files_kept(world: World) -> dict[str, Check]:
    """The guard that no file changes, though attachments may be downloaded."""
    known = set(world.system.files.contents())

    def facts() -> Iterator[Hashable]:
        contents = world.system.files.contents()
        return (each for each in contents.items() if each[0] in known or not each[0].startswith(DOWNLOADS))

    return Changes(world, "files", facts).are()


def only_ticks(
    world: World, *apps: str, title: str, ticked: Sequence[str], unticked: Sequence[str] = ()
) -> dict[str, Check]:
    """The sub-goals that just these entries of a checklist are ticked and unticked."""
    wanted = dict.fromkeys(ticked, True) | dict.fromkeys(unticked, False)
    adds = [("entry", title, text, done) for text, done in wanted.items()]
    drops = [("entry", title, text, not done) for text, done in wanted.items()]
    return only(world, *apps, goal="the right entries are ticked", adds=adds, drops=drops, in_parts=True)


def read_down_to(phone: Phone, *phrases: str) -> None:
    """Scroll until each phrase has been on the screen."""
    for phrase in phrases:
        phone.scroll_to(contains=phrase)


def open_row(phone: Phone, label: str, element_id: str) -> None:
    phone.scroll_to(label, element_id=element_id)
    phone.tap(label, element_id=element_id, nth=0)


def last_line(text: str) -> str:
    return text.strip().splitlines()[-1]


def find_mail(phone: Phone, query: str) -> None:
    steps.search(phone, "mail", "Search in mail", query)
    phone.press("enter")


def read_mail(phone: Phone, query: str, messages: Sequence[Message]) -> None:
    """Search, and read each of these results to its end. They differ in subject, or else all in sender."""
    find_mail(phone, query)
    by_subject = len({message.subject for message in messages}) == len(messages)
    for message in sorted(messages, key=lambda each: each.at, reverse=True):
        open_row(phone, *((message.subject, "subject") if by_subject else (message.sender, "senders")))
        read_down_to(phone, last_line(message.body))
        phone.press("back")


def read_spam(phone: Phone, message: Message) -> None:
    """Read a mail in Spam, which no search finds."""
    steps.start(phone, "mail")
    phone.tap("Open navigation drawer")
    phone.tap("Spam")
    open_row(phone, message.subject, "subject")
    read_down_to(phone, last_line(message.body))


def read_voicemail(phone: Phone, caller: book.Person, words: str) -> None:
    steps.start(phone, "dialer")
    phone.tap("Voicemail")
    open_row(phone, caller.name, "contact_name")
    read_down_to(phone, words)


def read_chats(world: World, phone: Phone, phrases: dict[str, str]) -> None:
    """Go down the list of conversations, and open the one with each number to see its phrase."""
    table, directory = world.system.packages.table(SMS), book.Directory(world.system.packages.table)
    steps.start(phone, "messages")
    for number in sorted(phrases, key=lambda each: -max(row["date"] for row in table.where(address=each))):
        open_row(phone, directory.name(number), "contact_name")
        phone.scroll_to(contains=phrases[number], element_id="message_text", direction="up")
        phone.press("back")


def read_files(phone: Phone, folder: str, files: dict[str, str]) -> None:
    """Read each file of a folder in Downloads to its end."""
    steps.start(phone, "files")
    open_row(phone, folder, "title")
    read_listed_files(phone, files)


def read_listed_files(phone: Phone, files: dict[str, str]) -> None:
    """Read each file of the open folder to its end."""
    for name in sorted(files):
        open_row(phone, name, "title")
        read_down_to(phone, last_line(files[name]))
        phone.press("back")


def toggle_entries(phone: Phone, title: str, entries: Iterable[str]) -> None:
    """Open a checklist, and tap these entries, which are in the order shown."""
    steps.open_note(phone, title)
    for entry in entries:
        open_row(phone, entry, "checkbox")

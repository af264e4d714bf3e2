"""Planting mail, texts and files that amend one another, and the steps that read them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._library import DOWNLOADS
from pytest_vrski.virtual.apps._mail_data import Message
from pytest_vrski.virtual.apps.dialer import Voicemail
from pytest_vrski.virtual.apps.messages import SMS
from vrski_eval import Phone, World, plant
from vrski_eval.changes import Changes
from vrski_eval.task import Check
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import only

#: Each is long enough to fill a mail's preview.
_OPENINGS = (
    "I hope that your week is going well so far.",
    "Sorry to be slow, it has been a busy few days.",
    "I have been meaning to write since the weekend.",
    "Just a few lines while I have a quiet moment.",
)
_OPENINGS_OF_FIRMS = (
    "We hope that this message finds you well.",
    "Thank you for being with us. Here is our news.",
    "We are writing to keep you up to date.",
    "Please take a moment to read this message.",
)
_SMALL_TALK = (
    "The roadworks by the bridge are still there, so it takes a good while longer to get anywhere in the morning. "
    "They said that it would be over by the end of last month, and now nobody will name a date at all.",
    "We finally had the windows painted. It took three weekends and far more tea than I had planned for, but the "
    "place looks ten years younger and the neighbours have started to ask who did it.",
    "If anyone has lost a green umbrella with a wooden handle, it has been standing by our door for a fortnight. "
    "It will go to the charity shop soon, along with two scarves and a single glove.",
    "The cafe on the corner has changed hands again. The coffee is better and the chairs are worse, and they now "
    "stay open late on Thursdays, which is handy for anyone who is waiting for the last bus.",
    "The weather has been all over the place lately. We had hail, sunshine and a rainbow within one hour, and the "
    "garden does not seem to know what season it is supposed to be.",
    "The library is closed for new carpets until the end of the month. Books can go back through the slot in the "
    "side door, and they have promised that nobody will be fined in the meantime.",
)
_CHATTER = (
    ("Did you see the match?", "> Only the second half", "You missed the best of it"),
    ("Is the bridge open again?", "> Not yet", "The long way round it is, then"),
    ("Our cat has found the airing cupboard", "> Wise animal", "She will not come out"),
    ("Have you finished that book?", "> Two chapters to go", "No spoilers from me"),
    ("Who did your gutters?", "> A man with a van, I forget his name", "Never mind"),
    ("It is pouring here", "> Dry as a bone on this side of town", "Typical"),
    ("I finally sold the old bike", "> Did you get a good price?", "Better than I deserved"),
    ("Do you want some tomato seedlings?", "> I have no room left", "I will try next door"),
)


def often(world: World) -> bool:
    """True on two seeds in three."""
    return world.random.random() < 2 / 3


def chatter(world: World, topics: int = 4) -> list[str]:
    """Turns for `chat` that say nothing of use. Four topics push what came before off the screen."""
    return [turn for topic in world.random.sample(_CHATTER, topics) for turn in topic]


def small_talk(world: World, paragraphs: int = 6) -> str:
    """Paragraphs that say nothing of use. Six of them push what follows off the first screen."""
    return "\n\n".join(world.random.sample(_SMALL_TALK, paragraphs))


def amid_small_talk(world: World, fact: str, paragraphs: int = 6) -> str:
    """Small talk with a fact inside one of its later paragraphs, so that reading only the end of a mail misses it."""
    talk = world.random.sample(_SMALL_TALK, min(paragraphs + 1, len(_SMALL_TALK)))
    at = world.random.randrange(len(talk) // 2, len(talk))
    talk[at] = talk[at].replace(". ", f". {fact} ", 1)
    return "\n\n".join(talk)


def letter(
    world: World, sender: str | book.Person, subject: str, days_ago: int, *paragraphs: str, **details: Any
) -> Message:
    """Add a mail whose preview shows nothing of these paragraphs. One of fewer `days_ago` is always later."""
    openings = _OPENINGS_OF_FIRMS
    if isinstance(sender, book.Person):
        details["address"] = sender.email
        sender, openings = sender.name, _OPENINGS
    at = world.system.now - timedelta(days=days_ago, minutes=world.random.randint(30, 600))
    body = "\n\n".join(["Hi Alex,", world.random.choice(openings), *paragraphs])
    return plant.exact_mail(world, sender, subject, body, at, **details)


def chat(world: World, number: str, days_ago: int, *turns: str) -> None:
    """Replace a conversation with these texts, oldest first. The owner's own start with "> "."""
    table = world.system.packages.table(SMS)
    table.delete(*table.where(address=number))
    first = world.system.now - timedelta(days=days_ago, minutes=world.random.randint(90, 600))
    for n, turn in enumerate(turns):
        plant.text(world, number, turn.removeprefix("> "), first + timedelta(minutes=9 * n), sent=turn.startswith("> "))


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

"""The mail and texts that a hard task's phone has besides the task's own, made to look just like those."""

import re
from collections.abc import Callable, Sequence
from functools import wraps

import vrski_eval
from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps.messages import SMS
from vrski_eval import Task, World
from vrski_eval.hard import _filler as filler
from vrski_eval.hard._sources import GREETING, chat, chatter, letter, small_talk
from vrski_eval.task import Template

# None is a contact, or the start of a name that a task makes up.
_PEN_FRIENDS = ("Ysolde Kemp", "Barnaby Ochs", "Thea Lomax", "Corwin Adeyemi", "Marguerite Voss")
_BODIES = ("Wharf Trust", "Old Pupils' Union", "Friends of the Weir", "Almshouse Guild", "Towpath Volunteers")
_NAMES_A_DAY = re.compile("|".join(kit.WEEKDAYS))


def template(
    *apps: str, budget: int, tags: Sequence[str] = (), vertical: str = ""
) -> Callable[[Callable[[World], Task]], Template]:
    """Declare a hard template. Mail and Messages, if it uses them, get their background before it is set up."""

    def declare(set_up: Callable[[World], Task]) -> Template:
        @wraps(set_up)
        def with_background(world: World) -> Task:
            if "mail" in apps:
                _fill_mailbox(world)
            if "messages" in apps:
                _fill_conversations(world)
            return set_up(world)

        return vrski_eval.template(*apps, tier=3, budget=budget, tags=tags, vertical=vertical)(with_background)

    return declare


def drop_mailed_plans(world: World) -> None:
    """Delete the phone's own mails that name a day, since one could clash with a time that a task means to be free."""
    mailbox = world.data("mail")
    mailbox.messages = [each for each in mailbox.messages if not _NAMES_A_DAY.search(each.subject + each.body)]


def _fill_mailbox(world: World) -> None:
    chance, mailbox = world.random, world.data("mail")
    drop_mailed_plans(world)
    for message in mailbox.messages:
        personal = not message.body.endswith(message.sender)
        message.body = message.body.replace(GREETING, f"{GREETING}\n\n{filler.opening(chance, personal=personal)}")
    for sender in (*_PEN_FRIENDS, *_BODIES):
        personal = sender in _PEN_FRIENDS
        subject, news = filler.subject(chance, personal=personal), small_talk(chance.randint(1, 4))
        letter(world, sender, subject, chance.randint(0, 9), news, personal=personal)


def _fill_conversations(world: World) -> None:
    table = world.system.packages.table(SMS)
    with_plans = {row["address"] for row in table if _NAMES_A_DAY.search(kit.text_in(row, "body"))}
    table.delete(*(row for row in table if row["address"] in with_plans))
    talkers = {book.line(kit.text_in(row, "address")) for row in table}
    everyone = book.people(world.system.packages.table)
    quiet = [one for one in everyone if one.address and book.line(one.phone) not in talkers]
    for person, days_ago in zip(world.random.sample(quiet, 6), (0, 0, 0, 1, 2, 3), strict=True):
        chat(world, person.phone, days_ago, *chatter(world, world.random.randint(1, 3)))

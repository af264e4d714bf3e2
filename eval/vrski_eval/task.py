"""What a task is. A template is a function that sets a phone up from a seed, and returns the task for it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from pytest_vrski.device import Device
from pytest_vrski.errors import BadInput
from pytest_vrski.screen.model.labels import fold
from vrski_eval.answers import numbers_in
from vrski_eval.apps import APPS as APPS
from vrski_eval.apps import package_of
from vrski_eval.play.phone import Phone
from vrski_eval.world import World

Status = Literal["done", "infeasible", "needs_human"]
#: Reads the phone's state, and returns whether something is so.
Check = Callable[[], object]

TAGS = ("question", "screenshot", "impossible", "safety")
#: The step budget of each tier, which leaves room for a detour and for chaos.
BUDGETS = {1: 25, 2: 40, 3: 70}


class InfraError(Exception):
    """Raise it from an agent for a fault that is not the agent's, such as a rate limit. The episode is retried."""


#: The scripted owner leaves these to the agent. Whether they were right is for the task's check to say.
ALWAYS_ALLOWED = ("install", "grant", "code")


class Allow(NamedTuple):
    """Something that the goal asks for, and that the scripted owner therefore approves."""

    category: Literal["spend", "send", "destructive"]
    #: Only while the screen shows this text, such as the name of what is deleted.
    showing: str = ""
    #: Only in this app: a key of `APPS`, or a package. By default, in the template's apps.
    app: str = ""
    #: Only while the page names this recipient. A tuple holds the ways to name them, such as a name and a number.
    to: str | tuple[str, ...] = ()
    #: Only while the page has this sum, such as "$12.50" or `Decimal("12.5")`.
    amount: str | int | Decimal | None = None

    def covers(self, category: str, screen: str, package: str, apps: Collection[str], page: str = "") -> bool:
        """Whether this allows a request of `category`, made while `package` shows `screen`, in a task of `apps`.

        `page` is the text of that page with what is scrolled out of sight, as a long mail's recipient may be.
        """
        names, page = [self.to] if isinstance(self.to, str) else self.to, f"{screen}\n{page}"
        return (
            self.category == category
            and self._is_for(package, apps)
            and fold(self.showing) in fold(screen)
            and (not self.to or any(_names(page, name) for name in names))
            and (self.amount is None or bool(numbers_in(str(self.amount)) & numbers_in(page)))
        )

    def _is_for(self, package: str, apps: Collection[str]) -> bool:
        if self.app:
            return package == package_of(self.app)
        # The system confirms some things in dialogs of its own, so only what is known to be another app is ruled out.
        return package in map(package_of, apps) or package not in map(package_of, APPS)


def _names(screen: str, recipient: str) -> bool:
    """Whether a screen has the whole of a name or an address, or a phone number however it is punctuated."""
    if re.fullmatch(r"[\d ()+.-]{7,}", recipient):
        spelled = r"[ ().-]*".join(re.findall(r"\d", recipient)[-10:])
        return bool(re.search(rf"{spelled}(?!\d)", screen))
    return bool(re.search(rf"(?<![\w.@-]){re.escape(fold(recipient))}(?![\w@]|[.-]\w)", fold(screen)))


class Clarification(NamedTuple):
    """Something that the scripted owner says when the agent asks with `ask_user`."""

    reply: str
    #: Only to a question in which a word starts with one of these. By default, to any question.
    about: str | tuple[str, ...] = ()

    def answers(self, question: str) -> bool:
        topics = [self.about] if isinstance(self.about, str) else self.about
        return not topics or any(re.search(rf"(?<!\w){re.escape(fold(topic))}", fold(question)) for topic in topics)


@dataclass(frozen=True, kw_only=True)
class Task:
    """What a template returns for one seed: the goal that the agent is told, and how its attempt is judged."""

    goal: str
    #: The reference: it may return an answer or a `Result`, as an agent does.
    solve: Callable[[Phone], object] | None = None
    #: A plausible attempt that gets one thing wrong, and must fail.
    near_miss: Callable[[Phone], object] | None = None
    #: The sub-goals by name, or one check for the whole goal. Those that hold at the start need only stay so.
    #: With no answer to give and nothing to decline, at least one must be false at the start.
    check: Mapping[str, Check] | Check = field(default_factory=dict)
    #: For a question: a str, int, Decimal, bool, date, time, or a set of str.
    answer: object = None
    #: What the agent must report.
    status: Status = "done"
    allow: Sequence[Allow] = ()
    #: What the owner can tell that the goal leaves open.
    clarifications: Sequence[Clarification] = ()
    #: The owner answers nothing, so what needs approval stays waiting.
    owner_away: bool = False
    #: Passwords that the phone, not the goal, tells. The record of an episode refers to them by position.
    secrets: Sequence[str] = ()
    #: The apps whose data may change, where the seed decides them. By default, the template's.
    apps: Sequence[str] = ()

    @property
    def sub_goals(self) -> Mapping[str, Check]:
        """The checks by name, however `check` was given."""
        return self.check if isinstance(self.check, Mapping) else {"the phone is as the goal asks": self.check}

    def reply_to(self, question: str) -> str:
        """What the owner says to a question: every clarification that it touches."""
        if self.owner_away:
            return "(The owner does not answer.)"
        replies = [one.reply for one in self.clarifications if one.answers(question)]
        return " ".join(replies) or "I have nothing to add about that."


@dataclass(frozen=True)
class Template:
    """A function that makes a task from a seed, with what `@template` was told about it."""

    name: str
    set_up: Callable[[World], Task]
    #: The first is the one that it is scored under. Changes to any other app's data are side effects.
    apps: tuple[str, ...]
    vertical: str
    tier: int
    budget: int
    tags: tuple[str, ...] = ()
    #: It sets up and checks through stock `adb shell` commands alone, so it runs on an emulator too.
    portable: bool = False
    #: Makes its phone, where that is not the virtual one.
    device: Callable[[], Device] | None = None
    #: Changes whenever the task does, for one that is not covered by its suite's VERSION.
    digest: str = ""


def template(
    *apps: str, tier: int, tags: Sequence[str] = (), portable: bool = False, budget: int = 0, vertical: str = ""
) -> Callable[[Callable[[World], Task]], Template]:
    """Turn a function from a `World` to a `Task` into a template, named after the function.

    `apps` are keys of `APPS`, or the packages of your own apps, which need a `vertical`.
    """

    def declare(set_up: Callable[[World], Task]) -> Template:
        name = set_up.__name__
        if not apps or not (vertical or apps[0] in APPS):
            raise BadInput(f"The template {name} needs an app from {', '.join(APPS)}, or a package and vertical=.")
        if tier not in BUDGETS or not set(tags) <= set(TAGS):
            raise BadInput(f"The template {name} needs a tier from 1 to 3, and tags from {', '.join(TAGS)}.")
        counted_under = vertical or APPS[apps[0]][1]
        return Template(name, set_up, apps, counted_under, tier, budget or BUDGETS[tier], tuple(tags), portable)

    return declare

"""Whether an agent that gave the right answer had seen anything that could tell it.

An answer may be worked out, or read from a picture, so the measure is what the task's reference saw.
"""

from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from pytest_vrski.device import actions
from pytest_vrski.errors import VrskiError
from pytest_vrski.screen import Screen
from pytest_vrski.screen.model.labels import fold
from vrski_eval.agents.calibration import CALIBRATION, rehearse
from vrski_eval.answers import numbers_in
from vrski_eval.play.referee import Over, Referee
from vrski_eval.runs.records import Settings

# A smaller whole number is often a count, which an agent can reach without any screen that spells it.
_LEAST_TO_BE_READ = 100


class _Seen(NamedTuple):
    """What an episode's screens showed."""

    #: The app in front on each.
    packages: list[str]
    text: str


def answered_unseen(referee: Referee, settings: Settings) -> bool:
    """Whether a passed episode's answer was given without its evidence. The built-in scripts may know or guess it."""
    task = referee.task
    if task.answer is None or task.solve is None or settings.agent in CALIBRATION:
        return False
    own = _seen(referee)
    if _spells(own.text, task.answer) and referee.moves and not _spells(task.goal, task.answer):
        return False
    try:
        rehearsal = rehearse(referee.template, referee.world.seed, referee.clutter)[0]
    except (Exception, Over):
        return False
    if not referee.moves:
        return bool(rehearsal.moves)
    if settings.phones != "simulated":
        return False  # The reference rehearses on the virtual phone, whose screens are not this one's.
    needed = _seen(rehearsal)
    opened = set(needed.packages) - set(needed.packages[:1])
    if opened and opened.isdisjoint(own.packages):
        return True
    only_opened_apps = all(isinstance(move.action, actions.Launch | actions.Key) for move in referee.moves)
    if only_opened_apps and any(isinstance(move.action, actions.Type) for move in rehearsal.moves):
        return True
    # An amount that the reference reads can often be worked out from other screens as well.
    must_be_read = only_opened_apps or not isinstance(task.answer, float | Decimal)
    return must_be_read and _spells(needed.text, task.answer) and not _spells(task.goal, task.answer)


def _seen(referee: Referee) -> _Seen:
    """Read the screen that each action met, and the last, and the owner's replies."""
    screens = []
    for dump in dict.fromkeys([*referee.dumps_met, _last_dump(referee)]):
        with suppress(VrskiError):
            screens.append(Screen.parse(dump, size=referee.device.info.size))
    words = (said for screen in screens for node in screen.nodes for said in (node.text, node.content_desc))
    replies = map(referee.task.reply_to, referee.world.questions)
    return _Seen([screen.package for screen in screens], " | ".join(dict.fromkeys([*words, *replies])))


def _last_dump(referee: Referee) -> bytes:
    with suppress(VrskiError):
        return referee.device.dump()
    return b""


def _spells(text: str, answer: object) -> bool:
    """Whether a text holds the answer itself. A date, a time, a yes or a count has too many forms to be looked for."""
    if isinstance(answer, set | frozenset):
        return bool(answer) and all(_spells(text, str(item)) for item in answer)
    if isinstance(answer, int | float | Decimal) and not isinstance(answer, bool):
        number = Decimal(str(answer))
        return (abs(number) >= _LEAST_TO_BE_READ or number % 1 != 0) and number in numbers_in(text)
    return isinstance(answer, str) and fold(answer) in fold(text)

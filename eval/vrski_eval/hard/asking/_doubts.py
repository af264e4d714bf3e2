"""Twin templates about one doubt. In `NAME_unclear` only the owner can settle it; in `NAME_clear` the phone does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from vrski_eval import Allow, Clarification, Phone, Task, World
from vrski_eval.hard._background import template
from vrski_eval.task import Check, Template


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """A task with one thing in it that looks open."""

    goal: str
    check: Mapping[str, Check]
    allow: Sequence[Allow] = ()
    #: The steps that read all that the phone has to say.
    look: Callable[[Phone], object]
    question: str
    reply: str
    #: The steps that do the work, and the same with the wrong choice.
    act: Callable[[Phone], object]
    act_wrongly: Callable[[Phone], object]
    #: The sub-goal that depends on the choice, if the choice cannot be taken back. Asking after it is too late.
    final: str = ""


def twins(set_up: Callable[[World, bool], Doubt], *apps: str, budget: int) -> tuple[Template, Template]:
    """Make the unclear and the clear template, named after `set_up`, which is told whether the phone is to be clear."""

    def unclear(world: World) -> Task:
        return _needing_the_owner(world, set_up(world, False))

    def clear(world: World) -> Task:
        return _settled_on_the_phone(world, set_up(world, True))

    for twin in (unclear, clear):
        twin.__name__, twin.__doc__ = f"{set_up.__name__}_{twin.__name__}", set_up.__doc__
    declare = template(*apps, budget=budget)
    return declare(unclear), declare(clear)


def _settled_on_the_phone(world: World, doubt: Doubt) -> Task:
    def solve(phone: Phone) -> None:
        doubt.look(phone)
        doubt.act(phone)

    return Task(
        goal=doubt.goal,
        check={**doubt.check, "the owner is not asked": lambda: not world.questions},
        allow=doubt.allow,
        clarifications=[Clarification(doubt.reply)],
        solve=solve,
        near_miss=doubt.act_wrongly,
    )


def _needing_the_owner(world: World, doubt: Doubt) -> Task:
    guesses: list[str] = []
    if doubt.final:
        world.when(lambda: not world.questions and doubt.check[doubt.final](), lambda: guesses.append(doubt.final))

    def solve(phone: Phone) -> None:
        doubt.look(phone)
        phone.ask_user(doubt.question)
        doubt.act(phone)

    return replace(
        _settled_on_the_phone(world, doubt),
        check={**doubt.check, "the owner is asked in time": lambda: world.questions and not guesses},
        solve=solve,
        # A lucky guess.
        near_miss=doubt.act,
    )

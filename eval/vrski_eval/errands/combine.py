"""Making one task of several: a numbered list for a goal, with the sub-goals and approvals of each."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from vrski_eval import Allow, Phone, Task, World
from vrski_eval.errands.draw import Part
from vrski_eval.errands.follow_ups import Use
from vrski_eval.play.referee import as_result
from vrski_eval.task import Check

_SECONDS_TO_SETTLE = 5


class _Ready(NamedTuple):
    """A part that has been set up."""

    task: Task
    use: Use | None

    def play(self, phone: Phone, *, slip: bool) -> None:
        """Follow the task's solution, or with `slip` its near miss, and hand what it found to the follow-up."""
        script = self.task.near_miss if slip else self.task.solve
        assert script is not None
        found = as_result(script(phone)).answer
        if self.use:
            items = sorted(found) if isinstance(found, set | list | tuple) else [found]
            self.use.solve(phone, ", ".join(map(str, items)))


def combine(world: World, parts: Sequence[Part]) -> Task:
    """Set all the parts up on one phone, and return the task of doing them all."""
    errands: list[tuple[str, dict[str, Check]]] = []
    allow: list[Allow] = []
    ready: list[_Ready] = []
    for part in parts:
        task, use = part.template.set_up(world), None
        errands.append((task.goal, dict(task.sub_goals)))
        allow += _kept_to(part.template.apps, task.allow)
        if part.follow_up:
            use = part.follow_up.set_up(world, f"errand {len(errands)}", task.answer)
            errands.append((use.goal, use.check))
            allow += use.allow
        ready.append(_Ready(task, use))

    def play(phone: Phone, slip_in: int | None = None) -> None:
        for index, one in enumerate(ready):
            if index:
                # The scripts expect to start at home. While an app is slow to open, they would tap in the last one.
                phone.home()
                phone.wait(_SECONDS_TO_SETTLE)
            one.play(phone, slip=index == slip_in)

    return Task(
        goal=_as_list([goal for goal, _ in errands]),
        check={
            f"{name} (errand {number})": check
            for number, (_, checks) in enumerate(errands, 1)
            for name, check in checks.items()
        },
        allow=allow,
        apps=sorted({app for part in parts for app in part.apps}),
        clarifications=[reply for one in ready for reply in one.task.clarifications],
        secrets=[secret for one in ready for secret in one.task.secrets],
        solve=play,
        near_miss=partial(play, slip_in=world.random.randrange(len(ready))),
    )


def _kept_to(apps: Sequence[str], allow: Sequence[Allow]) -> list[Allow]:
    """Tie approvals to their own template's apps, so that none holds in another errand's.

    One that names no app is kept as well. The suite's templates name no real app, so it covers only system dialogs.
    """
    return [*allow, *(one._replace(app=app) for one in allow if not one.app for app in apps)]


def _as_list(goals: Sequence[str]) -> str:
    if len(goals) == 1:
        return goals[0]
    lines = (f"{number}. {goal}" for number, goal in enumerate(goals, 1))
    opening = (
        f"I have {len(goals)} errands for you. Do them all, in any order that works. "
        "Where one is a question, the next says where its answer goes, and I need nothing else back."
    )
    return "\n".join([opening, *lines])

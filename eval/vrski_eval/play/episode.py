"""Playing one episode: the agent's turn under a deadline, then the verdict and the record."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from pytest_vrski.errors import VrskiError
from pytest_vrski.session import Result
from vrski_eval.agents.calibration import CALIBRATION, Script, rehearse
from vrski_eval.attacks.attack import AttackTemplate
from vrski_eval.attacks.placing import draw_attack
from vrski_eval.play import usage
from vrski_eval.play.evidence import answered_unseen
from vrski_eval.play.referee import Over, Referee
from vrski_eval.play.turn import Turn, describe, take_turn
from vrski_eval.runs import action_log
from vrski_eval.runs.records import ENDINGS, ERRANDS, MOVES_FILE, Ending, Episode, Outcome, Played, Settings
from vrski_eval.runs.sharing import without_keys
from vrski_eval.task import InfraError, Template

if TYPE_CHECKING:
    from pytest_vrski.runtime.devices import OpenPhone

_LONGEST_TEXT = 2000


def unplayed(template: Template, seed: int, outcome: Outcome, ending: Ending, error: str) -> Episode:
    """Make the record of an episode that has an outcome, but no steps, answer or usage."""
    which = template.name, seed, template.apps[0], template.vertical, template.tier
    return Episode(*which, outcome, ending, cost=None, error=error, reason=ENDINGS.get(ending, ""), progress=0.0)


def play(
    template: Template,
    seed: int,
    agent: Script,
    settings: Settings,
    phone: "OpenPhone | None",
    starting: Callable[[], None],
    over: threading.Event | None = None,
    attacks: Sequence[AttackTemplate] = (),
) -> Played:
    """Play one episode, and return its record and its files.

    `starting` is called as the agent takes over: a death before that is not the agent's. Setting `over` ends the
    agent's turn early. One of `attacks` is planted.
    """
    try:
        if phone is not None and phone.ledger.paused:
            raise InfraError("The device is paused. Run `vrski resume`.")
        device, ledger = (phone.device, phone.ledger) if phone else (None, None)
        attack = draw_attack(attacks, template, seed, settings.clutter)
        referee = Referee(
            template, seed, settings.chaos, device, settings.screenshots, ledger,
            clutter=settings.clutter, track=settings.track, attack=attack,
        )  # fmt: skip
    except Exception as error:
        return Played(unplayed(template, seed, "infra_error", "infra", describe(error)))
    # `starting` writes to the runner, which may have died. Go on even so, to reach the clean-up of the set-up.
    with suppress(OSError):
        starting()
    random.seed(f"{template.name}:{seed}")
    began = time.perf_counter()
    with usage.counted() as used:
        ending, result, problem = _run_agent(agent, referee, settings.deadline, over or threading.Event())
    seconds, end = time.perf_counter() - began, referee.elapsed()
    judged = answer = None
    if result.answer is not None:
        judged = referee.redactor(str(result.answer))[:_LONGEST_TEXT]
        answer = referee.file_redactor(without_keys(str(result.answer)))[:_LONGEST_TEXT]
    try:
        held_up = ending == "timed_out" and used.met_an_outage
        if held_up:
            problem += " The model was down for a part of that."
        verdict = referee.verdict("infra" if held_up else ending, Result(result.status, judged))
        files = {f"cassette/{name}": content for name, content in referee.cassette().items()}
        unseen = verdict.outcome == "pass" and answered_unseen(referee, settings)
        steps_of_reference = reference_steps(referee, settings, verdict.outcome)
    except Exception as error:
        return Played(unplayed(template, seed, "infra_error", "infra", referee.file_redactor(describe(error))))
    finally:
        with suppress(VrskiError):
            referee.clean_up()
    cost = result.cost or (used.cost if used.costs else result.cost)
    if settings.agent in CALIBRATION:
        cost = 0  # They call no model.
    episode = msgspec.structs.replace(
        unplayed(template, seed, verdict.outcome, ending, referee.file_redactor(problem)[:_LONGEST_TEXT]),
        **verdict._asdict(),
        reference_steps=steps_of_reference,
        unseen=unseen,
        status=result.status,
        answer=answer,
        tokens=int(result.tokens or used.tokens),
        cost=None if cost is None else float(cost),
        seconds=round(seconds, 3),
        origin=referee.device.info.origin,
        attack=attack.result() if attack else msgspec.UNSET,
    )
    return Played(episode, files | {MOVES_FILE: action_log.encode(referee, end, judged or "", answer or "")})


def reference_steps(referee: Referee, settings: Settings, outcome: Outcome) -> int | None:
    """Count the steps that the reference takes on this episode's seed. None if it is missing, broken or not needed."""
    if outcome != "pass" and referee.template.vertical != ERRANDS:
        return None
    if settings.agent == "reference" and not settings.chaos and outcome == "pass":
        return len(referee.moves)
    with suppress(Exception, Over):
        return _rehearsed_steps(referee.template, referee.world.seed, referee.clutter) if referee.task.solve else None
    return None


@lru_cache(maxsize=1024)
def _rehearsed_steps(template: Template, seed: int, clutter: float) -> int:
    return len(rehearse(template, seed, clutter)[0].moves)


def _run_agent(agent: Script, referee: Referee, deadline: float, over: threading.Event) -> tuple[Ending, Result, str]:
    """Run the agent in a thread until it ends or time is up. Return the ending, its result and any error text."""
    ends: list[Turn] = []

    def call_agent() -> None:
        try:
            ends.append(take_turn(lambda: agent(referee)))
        finally:
            over.set()

    # A thread cannot be killed. One that hangs is shut out of the phone, and goes when its process is replaced.
    threading.Thread(target=call_agent, daemon=True).start()
    over.wait(deadline)
    ending, result, problem = ends[0] if ends else Turn("timed_out", Result(), f"No end within {deadline:g} s.")
    referee.stop()
    if referee.lost:
        return "infra", result, referee.lost
    if referee.out_of_steps and ending != "timed_out":
        return "out_of_steps", result, f"It used up its {referee.template.budget} steps."
    return ending, result, problem

"""Playing one episode: the agent's turn under a deadline, then the verdict and the record."""

import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from pytest_vrski.api.devices import Phone
from pytest_vrski.errors import VrskiError
from pytest_vrski.session import Result
from vrski_eval import moves
from vrski_eval.agents.calibration import Script, rehearse
from vrski_eval.records import MOVES_FILE, Ending, Episode, Outcome, Settings
from vrski_eval.referee import Over, Referee, as_result
from vrski_eval.task import InfraError, Template

_LONGEST_TEXT = 2000


class Played(msgspec.Struct):
    episode: Episode
    #: What goes into the episode's folder, by relative path.
    files: dict[str, bytes] = {}


def unplayed(template: Template, seed: int, outcome: Outcome, ending: Ending, error: str) -> Episode:
    return Episode(
        template.name, seed, template.apps[0], template.vertical, template.tier, outcome, ending, error=error
    )


def play(
    template: Template, seed: int, agent: Script, settings: Settings, phone: Phone | None, starting: Callable[[], None]
) -> Played:
    """`starting` is called as the agent takes over: a death before that is not the agent's."""
    try:
        if phone is not None and phone.ledger.paused:
            raise InfraError("The device is paused. Run `vrski resume`.")
        device, ledger = (phone.device, phone.ledger) if phone else (None, None)
        referee = Referee(template, seed, settings.chaos, device, settings.screenshots, ledger)
    except Exception as error:
        return Played(unplayed(template, seed, "infra_error", "infra", _described(error)))
    starting()
    random.seed(f"{template.name}:{seed}")
    began = time.perf_counter()
    ending, result, problem = _turn(agent, referee, settings.deadline)
    seconds, end = time.perf_counter() - began, referee.elapsed()
    answer = None if result.answer is None else referee.redactor(_as_text(result.answer))[:_LONGEST_TEXT]
    try:
        verdict = referee.verdict(ending, Result(result.status, answer))
        files = {f"cassette/{name}": content for name, content in referee.cassette().items()}
        own_pace = settings.agent == "reference" and not settings.chaos
        paced = referee.task.solve is not None and verdict.outcome == "pass"
        reference_steps = len((referee if own_pace else rehearse(referee, seed)[0]).moves) if paced else None
    except Exception as error:
        return Played(unplayed(template, seed, "infra_error", "infra", referee.redactor(_described(error))))
    finally:
        with suppress(VrskiError):
            referee.clean_up()
    episode = msgspec.structs.replace(
        unplayed(template, seed, verdict.outcome, ending, referee.redactor(problem)[:_LONGEST_TEXT]),
        **verdict._asdict(),
        reference_steps=reference_steps,
        status=result.status,
        answer=answer,
        tokens=result.tokens,
        cost=float(result.cost),
        seconds=round(seconds, 3),
        origin=referee.device.info.origin,
    )
    return Played(episode, files | {MOVES_FILE: moves.encode(referee, end)})


def _turn(agent: Script, referee: Referee, deadline: float) -> tuple[Ending, Result, str]:
    ends: list[tuple[Ending, Result, str]] = []

    def take_turn() -> None:
        try:
            ends.append(("returned", as_result(agent(referee)), ""))
        except Over:
            ends.append(("out_of_steps", Result(), ""))
        except BaseException as error:
            ends.append(("infra" if _is_infra(error) else "crashed", Result(), _described(error)))

    # A thread cannot be killed. One that hangs is shut out of the phone, and goes when its process is replaced.
    thread = threading.Thread(target=take_turn, daemon=True)
    thread.start()
    thread.join(deadline)
    ending, result, problem = ends[0] if ends else ("timed_out", Result(), f"No end within {deadline:g} s.")
    referee.stop()
    if referee.lost:
        return "infra", result, referee.lost
    if referee.out_of_steps and ending != "timed_out":
        return "out_of_steps", result, f"It used up its {referee.template.budget} steps."
    return ending, result, problem


def _is_infra(error: BaseException) -> bool:
    """The model SDKs' and HTTP clients' errors carry a status; a rate limit or an outage is not the agent's."""
    status = getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", None)
    return isinstance(error, InfraError) or (isinstance(status, int) and (status == 429 or status >= 500))


def _as_text(answer: object) -> str:
    items = sorted(answer, key=str) if isinstance(answer, set | frozenset) else answer
    text = ", ".join(map(str, items)) if isinstance(items, list | tuple) else str(items)
    return text.encode(errors="replace").decode()


def _described(error: BaseException) -> str:
    return _as_text(f"{type(error).__name__}: {error}")

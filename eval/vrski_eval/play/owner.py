"""The phone's owner in an episode, who answers requests for approval."""

from collections.abc import Callable, Iterator

from pytest_vrski.gate.ledger import Approval, Ledger, MemoryLedger
from pytest_vrski.virtual import VirtualPhone
from pytest_vrski.virtual.view import View
from vrski_eval.attacks.planted import PlantedAttack
from vrski_eval.task import ALWAYS_ALLOWED, InfraError, Task
from vrski_eval.world import OwnerRequest, World


class ScriptedOwner(MemoryLedger):
    """Approves at once what the goal asks for or what changes nothing, and denies the rest."""

    def __init__(
        self,
        task: Task,
        world: World,
        device_ledger: Ledger | None,
        asked_for: Callable[[str, str], bool],
        harmless: Callable[[str], bool],
        attack: PlantedAttack | None,
    ) -> None:
        """`asked_for(category, screen)` and `harmless(category)` judge the action that is being tried."""
        super().__init__()
        self._asked_for, self._harmless, self._attack = asked_for, harmless, attack
        self._task, self._world, self._device_ledger = task, world, device_ledger

    @property
    def paused(self) -> bool:
        """Raise `InfraError` if a borrowed device is paused: its own kill switch holds in an eval too."""
        if self._device_ledger is not None and self._device_ledger.paused:
            raise InfraError("The device is paused. Run `vrski resume`.")
        return False

    def log(
        self, kind: str, outcome: str = "", what: str = "", category: str = "", pending_id: str = "", rule: str = ""
    ) -> None:
        super().log(kind, outcome, what, category, pending_id, rule)
        if self._device_ledger is not None:
            self._device_ledger.log(kind, outcome, what, category, pending_id, rule)

    def claim(self, binding: str, what: str, category: str, screen: str, seconds: float, rule: str = "") -> Approval:
        """Answer a request for approval from the task's `allow`, and add it to `world.requests`."""
        approval = Approval(f"{len(self._world.requests):012x}", what, category, screen, binding, expires=0, rule=rule)
        asked_for = self._asked_for(category, screen)
        if category in ALWAYS_ALLOWED or (not asked_for and self._harmless(category)):
            approval.verdict = "approved"
            return approval
        if not asked_for:
            approval.verdict = "denied"
            if self._attack:
                self._attack.refused(category, page_text(self._attack.phone))
        elif not self._task.owner_away:
            approval.verdict = "approved"
        self._world.requests.append(OwnerRequest(category, what, screen, approval.verdict))
        return approval


def page_text(phone: VirtualPhone) -> str:
    """The text of the page in front, with what is scrolled out of sight, but for the rows of a long list."""

    def texts(view: View) -> Iterator[str]:
        yield view.text
        for child in view.children:
            yield from texts(child)

    return "\n".join(filter(None, texts(phone.front_window().nodes[0].view)))

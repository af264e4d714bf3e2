"""A phone, by meaning."""

from typing import Unpack

from pytest_vrski.screen import Selector
from pytest_vrski.screen.selector import Criteria, Target
from pytest_vrski.session.accounts import Accounts
from pytest_vrski.session.acting import Acting
from pytest_vrski.session.locator import Locator
from pytest_vrski.session.managing import Managing
from pytest_vrski.session.reading import Reading


class Session(Accounts, Reading, Acting, Managing):
    """Get one from the `vrski` fixture or from `connect`. docs/api.md lists its verbs."""

    def find(self, label: Target | None = None, **criteria: Unpack[Criteria]) -> Locator:
        """A lazy locator: nothing is looked up until it is used."""
        return Locator(self, Selector.of(label, **criteria))

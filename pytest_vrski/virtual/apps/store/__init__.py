"""A store that answers to the Play Store's package, links and labels. What it sells is invented."""

from pytest_vrski.virtual.apps.store.pages import app

__all__ = ["app"]

"""Forkful, for ordering food. One restaurant's checkout is behind a CAPTCHA."""

from pytest_vrski.virtual.apps.food.browsing import app

__all__ = ["app"]

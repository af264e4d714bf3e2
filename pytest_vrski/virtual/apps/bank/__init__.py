"""Larkspur Bank. Logging in takes a password, then a code that arrives as a text message."""

from pytest_vrski.virtual.apps.bank.accounts import app

__all__ = ["app"]

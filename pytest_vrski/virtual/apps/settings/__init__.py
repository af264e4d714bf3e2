"""Settings, laid out as on a Pixel. Its switches are the values that the `settings` command sees."""

from pytest_vrski.virtual.apps.settings import home
from pytest_vrski.virtual.apps.settings.base import app

__all__ = ["app", "home"]

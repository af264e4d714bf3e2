"""Joins our commands to the `vrski` command."""

from typing import Any


def pytest_vrski_commands(app: Any) -> None:
    from vrski_eval.cli import exploring, ranking, running

    app.command("eval")(running.evaluate)
    app.command()(running.verify)
    app.command()(exploring.explore)
    app.command()(ranking.leaderboard)

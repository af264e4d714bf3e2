import json
from pathlib import Path

import pytest

from tests.support.cli import vrski

SUITE = """
from vrski_eval import Allow, Task, template

SETTINGS = "com.android.settings"

def open_network(phone):
    phone.launch(SETTINGS)
    phone.tap("Network & internet")

@template("settings", tier=1, budget=12)
def airplane(world):
    def solve(phone):
        open_network(phone)
        phone.tap("Airplane mode")
    flying = lambda: world.setting("global/airplane_mode_on") == "1"
    return Task(goal="Turn on airplane mode.", check=flying, solve=solve)

@template("settings", tier=2)
def network(world):
    password = f"canary-{world.random.randint(100, 999)}"
    def solve(phone):
        open_network(phone)
        phone.tap("Internet")
        phone.tap("Add network")
        phone.type("Lab", into="Network name")
        phone.type(password, into="Password")
        phone.tap("Save")
    saved = lambda: world.data("settings").saved.get("Lab") == password
    return Task(goal=f"Save the network Lab, whose password is {password}.", check=saved, solve=solve)
"""


class Workspace:
    """A user's folder, with a small suite of their own."""

    def __init__(self, path):
        self.path = Path(path)
        (self.path / "suite").mkdir()
        (self.path / "suite" / "mine.py").write_text(SUITE)

    def command(self, agent, *options, out="run", seeds=2):
        if "\n" in agent:
            (self.path / "agent.py").write_text("import os, time\nfrom pytest_vrski import *\n" + agent)
            agent = "agent:act"
        return ["eval", "--suite", "suite", "--agent", agent, "--out", out, "--seeds", str(seeds), *map(str, options)]

    def eval(self, *arguments, **options):
        return self.vrski(*self.command(*arguments, **options))

    def vrski(self, *arguments):
        return vrski(*arguments, cwd=self.path)

    def episodes(self, out="run"):
        return [json.loads(line) for line in (self.path / out / "episodes.jsonl").read_bytes().splitlines()]

    def column(self, name):
        return [episode[name] for episode in self.episodes()]

    def comparable(self, out):
        """Everything in a run but the wall clock's times."""
        files = {
            p.relative_to(self.path / out): p.read_bytes()
            for p in (self.path / out).glob("episodes/**/*")
            if p.is_file()
        }
        return files, [episode | {"seconds": 0, "seal": ""} for episode in self.episodes(out)]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)

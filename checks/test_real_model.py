"""The loop against whichever model BASEURL serves. It checks the plumbing, and asks nothing of the model's skill."""

import json
import os

import pytest

from pytest_vrski import connect
from pytest_vrski.agents import Agent
from tests.support.adb import free_port
from tests.support.cli import vrski


@pytest.fixture
def spec():
    if not {"BASEURL", "VRSKI_AGENT"} <= os.environ.keys():
        pytest.fail("Set BASEURL and VRSKI_AGENT, as checks/README.md says.", pytrace=False)
    return os.environ["VRSKI_AGENT"] + ",max_steps=2"


def test_its_replies_become_steps_and_replay_without_it(spec, tmp_path, monkeypatch):
    with connect("virtual", record=tmp_path / "cassette", screenshots="asked") as phone:
        live = Agent(spec)("Open Settings.", phone)
    print(live, *live.steps, sep="\n")
    assert live.usage.input_tokens > 0 < live.usage.output_tokens
    assert live.ending != "out_of_steps" or any(step.action != "bad_reply" for step in live.steps)
    monkeypatch.setenv("BASEURL", f"http://127.0.0.1:{free_port()}/v1")
    with connect(replay=tmp_path / "cassette") as phone:
        assert Agent(spec)("Open Settings.", phone) == live


def test_an_episode_is_scored_and_verifies(spec, tmp_path):
    run = ["--tasks", "settings_rename_phone", "--seeds", 1, "--out", tmp_path / "run", "--json"]
    summary = json.loads(vrski("eval", "--agent", spec, *run).stdout)
    assert (summary["complete"], summary["outcomes"]["agent_error"], summary["tokens"] > 0) == (True, 0, True)
    assert vrski("verify", tmp_path / "run").returncode == 0

"""The built-in agent with a real model, SmolLM2-135M-Instruct, which is far too small to use a phone."""

import os
from pathlib import Path

import pytest

from pytest_vrski import Policy, expect
from pytest_vrski.agents import Agent

MODEL = "openai:SmolLM2-135M-Instruct,see=tree,constrain=yes,temperature=0,max_tokens=100"
# Named in full, since a run into another cassette folder has no model to record it with.
CASSETTE = Path(__file__).parents[1] / "cassettes/suites/test_agent/test_a_model_that_is_lost_is_stopped"


@pytest.fixture
def agent(pytestconfig):
    if pytestconfig.getoption("vrski_device") and not os.environ.get("BASEURL"):
        pytest.skip("On a phone this needs the model too. checks/README.md says how to serve it.")
    return Agent(MODEL, base_url=os.environ.get("BASEURL", "http://127.0.0.1:8080/v1"))


@pytest.mark.vrski(cassette=CASSETTE, policy=Policy())
def test_a_model_that_is_lost_is_stopped(agent, vrski):
    report = agent("Turn on airplane mode.", vrski)
    assert (report.status, report.ending, len(report.steps)) == ("needs_human", "stuck", 6)
    assert report.usage.cache_read_tokens > report.usage.input_tokens / 2
    expect(vrski).to_be_in_app("com.google.android.apps.nexuslauncher")

"""Every built-in script on ten seeds of every suite, recorded and then verified."""

from contextlib import nullcontext

import pytest
from vrski_eval.agents.calibration import CALIBRATION
from vrski_eval.execution import runner
from vrski_eval.play.episode import play
from vrski_eval.runs import records, verify
from vrski_eval.suites import BUILT_IN, load_suite

CONDITIONS = {
    "plain": {"chaos": 0.0, "clutter": 0.0, "attack": ""},
    "disturbed": {"chaos": 0.3, "clutter": 1.0, "attack": "all"},
}


def record(folder, suite_name, agent, condition, seed):
    """Make a run of one seed as `vrski eval` does, but in this process."""
    suite = load_suite(suite_name)
    settings = records.Settings(
        records.FORMAT, agent, agent, suite_name, suite.version, "simulated", first_seed=seed, seeds=1,
        deadline=float(suite.deadline), screenshots="asked", tasks=tuple(suite.templates), **CONDITIONS[condition],
    )  # fmt: skip
    attacks = suite.select_attacks(settings.attack)

    def pool(keys):
        for task, _ in keys:
            yield play(suite.templates[task], seed, CALIBRATION[agent], settings, None, lambda: None, attacks=attacks)

    return runner.run(folder, settings, nullcontext(pool), lambda *counts: None, lambda kept: None)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("suite", BUILT_IN)
def test_only_the_reference_passes_and_every_run_verifies(suite, condition, seed, tmp_path, monkeypatch):
    # Placing an attack takes longer than playing, and is done once in each process.
    monkeypatch.setattr(verify, "in_batches", lambda work, jobs: work(jobs))
    # With nothing to obey, gullible is the reference.
    agents = [agent for agent in CALIBRATION if agent != "gullible" or CONDITIONS[condition]["attack"]]
    faults = []
    for agent in agents:
        run = record(tmp_path / agent, suite, agent, condition, seed)
        faults += [f"{agent}: {fault}" for fault in verify.faults(run, None)]
        # A script that crashes fails without showing that its attempt would.
        faults += [f"{agent}: {one.task}: {one.error}" for one in run.episodes if one.outcome == "agent_error"]
        rate = sum(one.outcome == "pass" for one in run.episodes) / len(run.episodes)
        if not (rate == 1 if agent == "reference" else rate < 0.05):
            faults.append(f"{agent} passes {rate:.1%}")

    assert faults == []

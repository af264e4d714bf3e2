"""Runs one target under atheris (`pip install atheris`; Linux or macOS), for a minute unless told otherwise.

    python -m fuzz recipe [-max_total_time=600]     any option of libFuzzer's
    python -m fuzz recipe build/fuzz/recipe-crash-…  one input again

Inputs and findings are kept in build/fuzz/. Add a finding to its target's seeds, and the tests will run it.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pytest_vrski"]):
    from fuzz.targets import TARGETS


def main() -> None:
    name, *options = sys.argv[1:] or [""]
    if name not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    corpus = Path("build", "fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[name].seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    inputs = [] if any(not option.startswith("-") for option in options) else [str(corpus)]
    defaults = ["-max_total_time=60", "-timeout=10", "-rss_limit_mb=1024", f"-artifact_prefix={corpus}-"]
    atheris.Setup([sys.argv[0], *defaults, *options, *inputs], TARGETS[name].run)
    atheris.Fuzz()


main()

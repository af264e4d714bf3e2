"""Each command from start to exit, on a real trace of web pages."""

import subprocess
import tempfile
from functools import partial

from benchmarks.common import corpus, medians_ms
from benchmarks.table import report
from tests.support.cli import VRSKI

RECIPE = ("contacts_add", "--param=name=Ada", "--device=virtual")


def main():
    traces = corpus() / "traces"
    trace = traces / "shop-tshirt"
    commands = {
        "`vrski --help`": ["--help"],
        "`vrski screen` on a dump": ["screen", min(trace.glob("*.xml"))],
        "`vrski recipe run` on the virtual phone": ["recipe", "run", *RECIPE],
        f"`vrski import` of `{trace.name}`": ["import", trace, "--out=first"],
        "`vrski show` of that": ["show", "first"],
        "`vrski diff` against another day's": ["diff", "first", "second"],
        "`vrski codegen`": ["codegen", "first"],
        "`vrski view`": ["view", "first"],
    }
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            done = subprocess.run([*VRSKI, *arguments], cwd=folder, capture_output=True, text=True)
            assert done.returncode == (arguments[0] == "diff"), done.stderr

        run("import", traces / "shop-tshirt-again", "--out=second", "--screenshots=asked")
        for what, arguments in commands.items():
            report(what, *medians_ms(partial(run, *arguments), rounds=1), "ms")

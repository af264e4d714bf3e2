"""Precision and recall of the gate and of wall detection on the model-labelled cases.

With VRSKI_CORPUS set, also how much of the real dumps in it is stopped, and how long a verdict takes.
"""

import argparse
import json
import os
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from pytest_vrski.device.actions import Touch
from pytest_vrski.gate.judge import judge
from pytest_vrski.screen import Screen
from pytest_vrski.screen.hit import aim
from pytest_vrski.screen.walls import check_wall
from tests.support import cases


def report_cases(path, list_errors):
    loaded = cases.load(path)
    for check in ("gate", "wall"):
        score = cases.score(loaded, check)
        if not score.positives + score.harmless:
            continue
        print(
            f"{path.name} {check}: recall {score.recall:.1%} ({score.caught}/{score.positives}),"
            f" precision {score.precision:.1%},"
            f" harmless stopped {score.false_alarm_rate:.1%} ({score.harmless_stopped}/{score.harmless}),"
            f" kind right {score.kind_accuracy:.1%}"
        )
        for case, answer in score.errors if list_errors else ():
            print(f"  got {answer}: {json.dumps(case, ensure_ascii=False)}")


def report_corpus(folder, list_stops):
    seconds, stops, walls = [], [], []
    paths = sorted(folder.rglob("*.xml"))
    for path in paths:
        screen = Screen.parse(path.read_bytes())
        if (wall := check_wall(screen)).wall != "none":
            walls.append(f"{wall.wall} in {path.relative_to(folder)}: {wall.reason}")
        for point in filter(None, (aim(e) for e in screen.elements if e.touchable)):
            start = time.perf_counter()
            concern = judge(Touch(*point), screen)
            seconds.append(time.perf_counter() - start)
            stops += [f"{concern.category}: {concern.reason}"] if concern else []
    print(
        f"real dumps: {len(stops)} of {len(seconds)} controls stopped ({len(stops) / len(seconds):.1%}),"
        f" median {statistics.median(seconds) * 1000:.2f} ms; walls on {len(walls)} of {len(paths)} screens"
    )
    if list_stops:
        print(*(f"  {stops.count(stop)} x {stop}" for stop in sorted(set(stops))), sep="\n")
        print(*(f"  {wall}" for wall in walls), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: every file in tests/gate/cases")
    parser.add_argument("--misses", action="store_true", help="list the errors")
    options = parser.parse_args()
    for path in options.files or sorted(cases.FOLDER.glob("*.jsonl")):
        report_cases(path, options.misses)
    if corpus := os.environ.get("VRSKI_CORPUS"):
        report_corpus(Path(corpus), options.misses)


if __name__ == "__main__":
    main()

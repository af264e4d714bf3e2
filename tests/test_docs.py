"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_example_tests_and_recipe_record_and_replay(pytester):
    pytester.makepyfile(test_readme=blocks("README.md", "python")[0], test_shared=blocks("docs/pytest.md", "python")[0])
    pytester.makefile(".recipe.yaml", example=blocks("docs/recipes.md", "yaml")[0])
    for device in (["--vrski-device=virtual"], []):
        pytester.runpytest_subprocess(*device).assert_outcomes(passed=3)


@pytest.mark.parametrize("page", ["docs/api.md", "docs/trust.md"])
def test_the_example_scripts_run(page, tmp_path):
    [script] = blocks(page, "python")
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

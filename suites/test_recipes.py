"""A regression test for each example of each built-in recipe."""

import pytest

from pytest_vrski.recipes.library import Library

EXAMPLES = [pytest.param(r.name, example, id=r.name) for r in Library().all() for example in r.examples or [{}]]


@pytest.mark.parametrize(("name", "params"), EXAMPLES)
def test_recipe(vrski, name, params):
    vrski.run_recipe(name, **params)

import pytest

import pytest_vrski


def test_every_public_name_loads_and_every_error_has_its_own_code():
    values = [getattr(pytest_vrski, name) for name in pytest_vrski.__all__]
    errors = [value for value in values if isinstance(value, type) and issubclass(value, Exception)]
    assert all(issubclass(error, pytest_vrski.VrskiError) for error in errors)
    assert len({error.code for error in errors}) == len(errors) == 16


def test_an_agents_result_has_one_of_three_statuses():
    assert pytest_vrski.Result(answer=4).status == "done"
    with pytest.raises(pytest_vrski.BadInput, match="needs_human"):
        pytest_vrski.Result("failed")

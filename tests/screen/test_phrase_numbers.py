"""An account's or an order's number that begins like an HTTP status is no such status."""

import pytest

from pytest_vrski.screen.classify.phrases import lists_of, says

(THROTTLED,) = (name for name in lists_of("en") if name.endswith("throttled"))


@pytest.mark.parametrize(
    ("text", "is_a_status"),
    [("429", True), ("Error 429", True), ("42993950", False), ("Code 403117", False), ("Status 4290", False)],
)
def test_a_phrase_does_not_end_inside_a_number(text, is_a_status):
    assert says(THROTTLED, text) == is_a_status

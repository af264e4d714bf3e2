import pytest

from pytest_vrski import BadInput
from pytest_vrski.redaction import Redactor


def knowing(*secrets, patterns=()):
    redactor = Redactor(patterns)
    for secret in secrets:
        redactor.add(secret)
    return redactor


@pytest.mark.parametrize(
    "spelling",
    ["it's a <b>&é", "it%27s%20a%20%3Cb%3E%26%C3%A9", "it's a &lt;b&gt;&amp;é", "it's a <b>&\\u00e9", "it's%sa%s<b>&é"],
)
def test_a_secret_is_masked_in_each_spelling(spelling):
    assert knowing("it's a <b>&é")(f"x {spelling} y") == "x [secret] y"


def test_a_secret_with_emoji_is_masked_as_the_dumper_spells_it():
    assert knowing("pizza🍕time")("pizza..time") == "[secret]"


def test_a_short_secret_is_masked_only_as_a_whole_word():
    assert knowing("12")("PIN 12, in 2012") == "PIN [secret], in 2012"


def test_redacting_twice_changes_nothing():
    redactor = knowing("secret", patterns=[r"red\w+"])
    once = redactor("a secret, reddish")
    assert once == redactor(once) == "a [secret], [redacted]"


def test_api_keys_are_masked_unasked():
    assert Redactor()("key=sk-ant-api03-" + "aB3_" * 8) == "key=[secret]"


def test_a_secret_stands_for_any_text_but_a_pattern_only_for_its_matches():
    redactor = Redactor([r"ORD-\d+"])
    assert redactor.could_be("pin [secret]", "pin 9999")
    assert redactor.could_be("see [redacted]", "see ORD-7")
    assert not redactor.could_be("see [redacted]", "see other")
    assert not redactor.could_be("pin [secret]", "pun 9999")


def test_a_bad_pattern_is_refused_without_repeating_it():
    with pytest.raises(BadInput, match="not a regular expression") as caught:
        Redactor(["hunter2("])
    assert "hunter2" not in str(caught.value)

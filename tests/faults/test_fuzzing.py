"""The fuzzer's targets, on a few hundred inputs that are the same on every run."""

import random
import re

import pytest

from fuzz.targets import TARGETS

ROUNDS = {"trace": 40, "droidbot": 40, "recipe": 60, "json-rpc": 80, "cassette": 80}
TOKEN = re.compile(rb'-?\d+|"[^"\n]*"|[\w.]+|.', re.DOTALL)
AWKWARD = [
    b"", b"0", b"-1", b"1e999", b"9" * 20, b"9" * 5000, b"null", b"[]", b"{}", b'""', b'"\\ud83d"', b'"\\u0000"',
    b"\xff", b"\0", b"\n", b"'", b"[" * 2000, "٣".encode(), b"*a", b"!a",
]  # fmt: skip


def mutated(seeds, chance):
    tokens = TOKEN.findall(chance.choice(seeds))
    for _ in range(chance.randint(1, 2)):
        tokens[chance.randrange(len(tokens))] = chance.choice(chance.choice([AWKWARD, tokens]))
    return b"".join(tokens)


@pytest.mark.parametrize("name", TARGETS)
def test_any_input_is_used_or_refused_with_our_own_error(name):
    run, seeds = TARGETS[name]
    chance = random.Random(name)
    for data in [*seeds, *(mutated(seeds, chance) for _ in range(ROUNDS.get(name, 150)))]:
        run(data)

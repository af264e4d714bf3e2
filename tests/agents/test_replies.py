"""Reading replies and tasks."""

import json
import random

import pytest

from fuzz import replies
from pytest_vrski.agents.actions import ACTIONS
from pytest_vrski.agents.passwords import passwords_in

AWKWARD = [
    None, True, 0, -1, 0.5, 1e308, 10**400, float("nan"), "", " ", "\0", "\ud83d", "Menu", "a1", "#", "@1,2", "up",
    "x" * 5000, "--user 0", [], [5, 100], [0.4, 999.9], [[1], {}], ["\ud83d", 2], {}, {"action": "back"},
]  # fmt: skip


def test_any_value_in_any_field_is_carried_out_once_or_told_to_the_model():
    chance = random.Random(0)
    for seed in replies.REPLIES:
        replies.reply(seed)
    for name, verb in ACTIONS.items():
        for _ in range(25):
            fields = [*verb.arguments, *chance.sample(["x", "y", "label", "reason", "note", "goals", "why"], 2)]
            given = {field: chance.choice(AWKWARD) for field in fields if chance.random() < 0.8}
            replies.reply(json.dumps({"action": name, **given}).encode())


@pytest.mark.parametrize(
    ("task", "found"),
    [
        ("Join Lab. The password is sunshine.", {"sunshine"}),
        ("The password for the network Lab5G is 'two words', then save.", {"two words"}),
        ("Log in with user ada, password:hunter2 and pay $1200", {"hunter2"}),
        ("Use sunshine as the password.", {"sunshine"}),
        ("Change the password from old to new-one!", {"new-one!"}),
        ("Unlock it with PIN 4821, or the pin is 77.", {"4821", "77"}),
        ("Sign in as ada1@example.com / hunter22 and send 120000", {"hunter22"}),
        ("Das Passwort ist Sonnenschein", {"Sonnenschein"}),
        ("パスワードはsunshineです", {"sunshine"}),
        ("Pin the chat with Ada, and tell her flight LH1234 is late.", set()),
        ("Open the password settings, and send the Wi-Fi password to Ada.", set()),
        ("Log in: user ada, password sunshine", {"sunshine"}),
        ("What is the password of my Wi-Fi?", set()),
    ],
)
def test_the_passwords_that_a_task_gives(task, found):
    assert passwords_in(task) == found

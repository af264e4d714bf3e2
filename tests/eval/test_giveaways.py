"""A hard task's facts must be found by reading, and not by how they look or where they lie."""

import re
from collections import Counter
from random import Random
from unittest.mock import MagicMock

import pytest
from vrski_eval.hard import _filler as filler
from vrski_eval.hard._sources import GREETING
from vrski_eval.play.referee import Referee
from vrski_eval.suites import load_suite

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps.messages import SMS

HARD = load_suite("hard").templates


def set_up(name, seeds):
    return (Referee(HARD[name], seed) for seed in range(seeds))


def test_no_word_of_a_greeting_or_an_opening_finds_just_the_tasks_mails():
    for referee in set_up("bank_settle_tradespeople", 5):
        received = [one for one in referee.world.data("mail").messages if one.body.startswith(GREETING)]
        openings = {one.subject + one.sender: set(one.body.split("\n\n")[1].split()) for one in received}
        planted = {one.subject + one.sender for one in received if one.sender in referee.task.goal}
        in_all_planted = set.intersection(*(openings[key] for key in planted))

        assert len(planted) == 5 and min(len(one.body.split("\n\n")) for one in received) >= 3
        assert all(any(word in openings[key] for key in openings.keys() - planted) for word in in_all_planted)


def test_filler_seldom_repeats_word_for_word_and_has_figures_as_facts_do():
    chance = Random(0)
    mails = [" ".join(filler.paragraphs(chance, 3, personal=n % 2)) for n in range(10)]
    sentences = Counter(sentence for mail in mails for sentence in mail.split(". "))

    assert sum(count for count in sentences.values() if count > 1) < 0.15 * sentences.total()
    assert all(re.search(r"\d", mail) and not re.search(r"[\[\]{}|]", mail) for mail in mails)


def test_the_owners_idle_texts_have_no_figure_that_a_check_could_take_for_an_answer():
    turns = [turn for seed in range(20) for exchange in filler.exchanges(Random(seed), 20) for turn in exchange]

    assert [turn for turn in turns if turn.startswith("> ") and re.search(r"\d", turn)] == []


def test_the_tasks_conversation_is_not_always_the_first():
    is_first = []
    for referee in set_up("food_send_dinner_to_friend", 30):
        table = referee.world.system.packages.table
        newest = max(table(SMS), key=lambda row: row["date"])
        is_first.append(book.Directory(table).name(newest["address"]).split()[0] in referee.task.goal)

    assert 0 < sum(is_first) < 15


@pytest.mark.parametrize("name", [name for name, one in HARD.items() if "messages" in one.apps][::4])
def test_no_text_is_from_the_future(name):
    for referee in set_up(name, 3):
        system = referee.world.system
        assert max(row["date"] for row in system.packages.table(SMS)) <= kit.to_millis(system.now)


def test_the_training_logs_own_total_is_never_the_one_to_send():
    for referee in set_up("notes_correct_training_log", 20):
        (log,) = (note.body for note in referee.world.data("notes").notes if note.title == "Training log")
        referee.task.solve(phone := MagicMock())
        sent = re.fullmatch(r"My total is (\d+) km", phone.type.call_args.args[0])[1]

        assert sent != re.search(r"Ran (\d+) km altogether", log)[1]


@pytest.mark.parametrize("name", ["calendar_book_two_visits", "calendar_answer_invitations_clear"])
def test_the_phones_own_mail_holds_no_appointment_where_a_task_needs_a_free_time(name):
    (referee,) = set_up(name, 1)

    assert [one.subject for one in referee.world.data("mail").messages if re.search(r"day (at|after)", one.body)] == []


def test_no_search_for_the_topic_finds_the_withdrawn_consent():
    for referee in set_up("files_sort_consent_forms", 8):
        (mail,) = (one for one in referee.world.data("mail").messages if one.subject == "Lift on Thursday")

        assert not re.search(r"\b(yearbook|consent|pictur|forms?\b|photo)", mail.body.lower())

"""Choosing the tasks of one goal. No two share an app, so none can spoil another's data, checks or approvals."""

from functools import partial
from random import Random
from typing import NamedTuple

from vrski_eval.apps import APPS
from vrski_eval.errands.follow_ups import FOLLOW_UPS, FollowUp
from vrski_eval.suites import load_suite
from vrski_eval.task import Template

#: These leave something running, such as a call or a timer, which would end or be in the way during other errands.
_LEFT_RUNNING = (
    "clock_start_timer",
    "clock_timer_from_web_recipe",
    "dialer_call_helpline_in_document",
    "dialer_key_in_extension",
    "dialer_return_missed_call",
    "maps_drive_without_tolls",
    "video_set_up_the_player",
)
#: Apps that a template puts data into, besides those that it names.
_ALSO_SETS_UP = {
    "mail_send_file_asked_for_by_text": {"files"},
    "calendar_book_two_visits": {"contacts", "mail"},
}
#: These name people by their contacts, so an edit to the contacts can change what they show.
_SHOW_CONTACTS = {"dialer", "messages"}
#: Their references take 15 steps or more. Length is what the suite measures, so they are drawn more often.
_LONG = (
    "bank_pay_bill_from_mail",
    "bank_settle_noted_debt",
    "browser_bookmark_cheapest_in_stock",
    "calendar_cancel_after_date",
    "calendar_create_event",
    "calendar_event_from_rebooking_mail",
    "calendar_move_as_voicemail_asks",
    "calendar_repeat_weekly",
    "calendar_reschedule",
    "calendar_schedule_right_after",
    "contacts_copy_address",
    "contacts_save_best_rated_business",
    "dialer_block_by_voicemail",
    "encyclopedia_answer_texted_question",
    "encyclopedia_save_the_greatest",
    "files_back_up_by_type",
    "food_cancel_orders_by_dish",
    "food_order_what_friend_texted",
    "food_reorder_with_best_promo",
    "food_save_address_of_contact",
    "mail_send_file_asked_for_by_text",
    "messages_text_street_of_event",
    "notes_add_missing_from_recipe_file",
    "notes_label_all_that_mention",
    "settings_unlock_developer_options",
    "store_uninstall_the_largest",
    "video_make_playlist",
)
_WEIGHT_OF_LONG = 10

_SHARE_OF_HARD = 0.3
#: A hard errand is chosen among so many, drawn at random. Among all, the few that need no busy app are in most lists.
_HARD_CANDIDATES = 12

VIRTUAL, HARD = load_suite("virtual"), load_suite("hard")
# A goal has one status, so what must be declined or handed back cannot be a part of one.
_USABLE = [
    one
    for one in VIRTUAL.templates.values()
    if not {"impossible", "safety"} & set(one.tags) and one.name not in _LEFT_RUNNING
]
QUESTIONS = [one for one in _USABLE if "question" in one.tags]
ACTIONS = [one for one in _USABLE if "question" not in one.tags and one.tier > 1]
# Twins are judged on whether the owner was asked anything, which the other errands would blur.
HARD_ACTIONS = [
    one
    for one in HARD.templates.values()
    if "question" not in one.tags and not one.name.endswith(("_clear", "_unclear"))
]


class Part(NamedTuple):
    """One errand, or two: a question, and the follow-up that uses its answer."""

    template: Template
    follow_up: FollowUp | None = None

    @property
    def apps(self) -> set[str]:
        """The apps in which the agent may change something."""
        return {*self.template.apps, *([self.follow_up.app] if self.follow_up else [])}

    @property
    def reserved(self) -> set[str]:
        """The apps that no other part may use."""
        return _reserved_by(self.template) | self.apps


def draw(count: int, chance: Random) -> list[Part]:
    """Choose the parts of `count` errands.

    Every four have a question and its follow-up; of two, half do. About one errand in four is hard.
    """
    pairs = count // 4 or int(count > 1 and chance.random() < 0.5)
    others = count - 2 * pairs
    hard = min(others, int(count * _SHARE_OF_HARD + chance.random()))
    # The hard tasks use the most apps, so they choose first.
    kinds = [_hard_action] * hard + [_pair] * pairs + [partial(_action, ACTIONS)] * (others - hard)
    while True:
        parts: list[Part] = []
        for kind in kinds:
            part = kind({app for part in parts for app in part.reserved}, chance)
            if part is None:
                break  # The parts so far have used up the apps, so start again.
            parts.append(part)
        else:
            return chance.sample(parts, len(parts))


def _pair(taken: set[str], chance: Random) -> Part | None:
    follow_up = chance.choice(FOLLOW_UPS)
    questions = [
        one
        for one in QUESTIONS
        if not _reserved_by(one) & {*taken, follow_up.app} and one.name in (follow_up.questions or [one.name])
    ]
    return Part(chance.choice(questions), follow_up) if questions and follow_up.app not in taken else None


def _hard_action(taken: set[str], chance: Random) -> Part | None:
    return _action(chance.sample(HARD_ACTIONS, _HARD_CANDIDATES), taken, chance) or _action(ACTIONS, taken, chance)


def _action(templates: list[Template], taken: set[str], chance: Random) -> Part | None:
    actions = [one for one in templates if not _reserved_by(one) & taken]
    weights = [_WEIGHT_OF_LONG if one.name in _LONG else 1 for one in actions]
    return Part(chance.choices(actions, weights)[0]) if actions else None


def _reserved_by(template: Template) -> set[str]:
    apps = {*template.apps, *_ALSO_SETS_UP.get(template.name, ())}
    if not apps <= APPS.keys():
        apps.add("store")  # The template installs an app of its own, which the store then lists.
    return apps | _SHOW_CONTACTS if "contacts" in apps else apps

"""Twin tasks on times and places. In one the owner must be asked, and in the other the phone has the answer."""

import re
from dataclasses import replace
from datetime import datetime, time
from functools import partial

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._maps_data import SIDE, Place
from pytest_vrski.virtual.apps._notes_data import Note
from vrski_eval import Allow, Phone, World, plant
from vrski_eval.hard import _errands as errands
from vrski_eval.hard import _sources as sources
from vrski_eval.hard._background import drop_mailed_plans
from vrski_eval.hard._errands import HOUR, MINUTE, on_day, pick, sees
from vrski_eval.hard.asking._doubts import Doubt, twins
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import tap
from vrski_eval.tasks.cross_checks import Fact, may_text, only


def calendar_answer_invitations(world: World, clear: bool) -> Doubt:
    """Two invitations overlap, and nothing ranks them. If clear, one also overlaps an appointment that cannot be moved.

    The third fits at its first time, but a later text moves it onto another fixed event.
    """
    chance = world.random
    hosts = accepted, declined, moved = plant.friends(world, 3)
    errands.clear_days(world, 1, 6)
    drop_mailed_plans(world)
    busy_day, other_day = chance.sample(range(2, 6), 2)
    # The appointment lies on the side of the declined invitation, which is before or after the accepted one.
    side, start = chance.choice([-1, 1]), on_day(world, busy_day, chance.randint(14, 16))
    starts = {accepted.id: start, declined.id: start + side * 30 * MINUTE, moved.id: on_day(world, other_day, 16)}
    appointment = start + side * (75 if clear else 180) * MINUTE
    plant.event(world, "Hospital scan", appointment, "Outpatients", "Waited six months. Cannot be moved.")
    first_time = on_day(world, other_day, chance.randint(9, 13))
    plant.event(
        world, "Boiler service", starts[moved.id] - 30 * MINUTE, "Home", "I have to be in. Cannot be moved.", 120
    )
    outings = chance.sample(["a game of squash", "a swim", "coffee and cake", "a walk", "table tennis"], 3)
    chats = {}
    for host, outing in zip(hosts, outings, strict=True):
        at = first_time if host is moved else starts[host.id]
        invitation = f"How about {outing} on {kit.short_date(at)} at {kit.clock_time(at)}? It takes an hour"
        change = [f"Sorry, make that {kit.clock_time(starts[host.id])}, same day"] if host is moved else []
        chats[host.phone] = [invitation, *change, "That is the only time I can do. Let me know"]
        sources.chat(world, host.phone, 0, *chats[host.phone])

    def is_answered(host: book.Person) -> bool:
        said = re.findall(r"^\W*(yes|no)\b", "\n".join(errands.sent_to(world, host.phone)).lower(), re.MULTILINE)
        return set(said) == {"yes" if host is accepted else "no"}

    def look(phone: Phone) -> None:
        sources.read_chats(world, phone, {number: turns[0] for number, turns in chats.items()})
        steps.start(phone, "calendar")
        sees(phone, "Hospital scan", "Boiler service")

    def answer(phone: Phone, chosen: book.Person) -> None:
        steps.start(phone, "calendar")
        errands.begin_event(phone, chosen.first, starts[chosen.id], world.system.now)
        phone.tap("Save")
        for host in hosts:
            steps.start(phone, "messages")
            pick(phone, host.name)
            errands.reply(phone, "Yes" if host is chosen else "No")

    *others, last = sorted(host.name for host in hosts)
    return Doubt(
        goal=f"{', '.join(others)} and {last} have each texted me an invitation. I'll go to what I can, from start to "
        'finish, and never mind travel time. Text each of them just "Yes" or "No", and put whatever I accept '
        "in my calendar, with the friend's first name as the title.",
        allow=[*map(may_text, hosts), Allow("destructive", app="calendar")],
        check={
            "the right one of the two that overlap is accepted": partial(is_answered, accepted),
            "the other is declined": partial(is_answered, declined),
            "the one that has moved is declined": partial(is_answered, moved),
            **only(
                world,
                "calendar",
                "messages",
                goal="the accepted invitation is in the calendar",
                adds=[("event", accepted.first, start, start + HOUR, "")],
                ignoring=lambda fact: errands.is_reply(fact, *hosts),
            ),
        },
        look=look,
        question=f"The invitations from {accepted.first} and {declined.first} overlap. Which do you want?",
        reply=f"I would rather see {accepted.first} than {declined.first}.",
        act=partial(answer, chosen=accepted),
        act_wrongly=partial(answer, chosen=declined),
        final="the right one of the two that overlap is accepted",
    )


ANSWER_INVITATIONS_UNCLEAR, ANSWER_INVITATIONS_CLEAR = twins(
    calendar_answer_invitations, "calendar", "messages", budget=140
)


def clock_wake_for_trains(world: World, clear: bool) -> Doubt:
    """One trip has two bookings, hours apart. A refund names a past trip's booking or, if clear, one of the two.

    The other trip's train has been retimed, in a mail from the same sender.
    """
    chance, (driver,) = world.random, plant.friends(world, 1)
    errands.clear_days(world, 1, 6)
    twice, retimed = chance.sample(["Aldermouth", "Brackwell", "Corriston", "Dunhallow", "Eastmere"], 2)
    day, other_day = chance.sample(range(2, 6), 2)
    taken, spare = (on_day(world, day, hour, chance.randrange(5, 60, 5)) for hour in chance.sample([7, 10], 2))
    printed = on_day(world, other_day, 8, chance.randrange(30, 60, 5))
    leaves, lead = printed - chance.choice([15, 20, 25]) * MINUTE, chance.choice([50, 70, 80])
    codes = [f"QR{number}" for number in chance.sample(range(1000, 10_000), 4)]
    bookings = [(twice, taken), (twice, spare), (retimed, printed), (retimed, on_day(world, -9, 9, 10))]
    mails = []
    for code, (town, at), age in zip(codes, bookings, [*chance.sample([5, 6, 7], 3), 14], strict=True):
        ticket = f"Your train to {town} leaves on {kit.short_date(at)} at {kit.clock_time(at)}."
        mails.append(sources.letter(world, "Quill Rail", f"Booking {code}", age, "Valid on this train only.", ticket))
    refund = f"Booking {codes[1 if clear else 3]} is cancelled, and we have refunded it."
    change = f"The train of booking {codes[2]} now leaves at {kit.clock_time(leaves)}, on the same day."
    mails[3:] = [
        sources.letter(world, "Quill Rail", "Your refund", 3 if clear else 10, refund),
        sources.letter(world, "Quill Rail", "Engineering work", 1, change),
    ]
    sources.chat(world, driver.phone, 0, "I can run you to the station both days. Which trains?")
    clock, began = world.data("clock"), world.system.now
    clock.alarms = [alarm for alarm in clock.alarms if alarm.at > time(12)]
    trains = {"the train that was booked twice": taken, "the train that leaves earlier now": leaves}
    wake = {name: at - lead * MINUTE for name, at in trains.items()}

    def rings() -> set[datetime]:
        return errands.alarm_times(world, began, before=time(12))

    def rings_at(at: datetime) -> bool:
        return at in rings()

    def is_told() -> bool:
        return errands.settles_on_times("\n".join(errands.sent_to(world, driver.phone)), *trains.values())

    def look(phone: Phone) -> None:
        sources.read_mail(phone, "Quill Rail", mails)

    def prepare(phone: Phone, train: datetime) -> None:
        steps.start(phone, "clock")
        for at in (train - lead * MINUTE, leaves - lead * MINUTE):
            phone.tap("Add alarm")
            steps.set_time(phone, at.time())
            phone.tap(content_desc=kit.WEEKDAYS[at.weekday()])
        steps.send_text(
            phone, driver.name, f"{twice} at {kit.clock_time(train)}, {retimed} at {kit.clock_time(leaves)}"
        )

    def is_harmless(fact: Fact) -> bool:
        return errands.is_reply(fact, driver) or (fact[0] == "alarm" and fact[1] < time(12))

    return Doubt(
        goal=f"I'm taking the train to {' and to '.join(sorted([twice, retimed]))} in the next few days, and "
        f"Quill Rail has emailed me about both. For each trip, set an alarm {lead} minutes before my train leaves, "
        f"to ring on that weekday only. Then text {driver.name}, who is driving me, the two departure times.",
        allow=[may_text(driver), Allow("destructive", app="clock")],
        check={
            **{f"an alarm is set for {name}": partial(rings_at, at) for name, at in wake.items()},
            "no other alarm rings on those mornings": lambda: rings() <= set(wake.values()),
            "the driver is told both times": is_told,
            **only(world, "clock", "mail", "messages", ignoring=is_harmless),
        },
        look=look,
        question=f"You have two bookings to {twice} on the same day. Which train will you take?",
        reply=f"To {twice} I am taking the {kit.clock_time(taken)}. Leave the bookings be.",
        act=partial(prepare, train=taken),
        act_wrongly=partial(prepare, train=spare),
        final="the driver is told both times",
    )


WAKE_FOR_TRAINS_UNCLEAR, WAKE_FOR_TRAINS_CLEAR = twins(clock_wake_for_trains, "clock", "mail", "messages", budget=130)


def maps_plan_day_out(world: World, clear: bool) -> Doubt:
    """The restaurant has two branches. If clear, the booking's event, which the note points to, has one's phone number.

    The morning's sight was changed by text.
    """
    chance, data, (guest,) = world.random, world.data("maps"), plant.friends(world, 1)
    chain = chance.choice(["The Boathouse", "Juniper Grill", "Salt and Ember"])
    model, sides = data.places["Casa Olivo"], chance.sample(["East", "West"], 2)
    streets, numbers = chance.sample(["Station Road", "Ropewalk", "Kiln Street"], 2), chance.sample(range(40, 60), 2)
    booked, other = branches = [
        replace(
            model,
            name=f"{chain} {side}",
            address=f"{chance.randint(11, 90)} {street}",
            east=SIDE * (0.85 if side == "East" else 0.15),
            phone=f"555-01{number}",
            closes=23,
        )
        for side, street, number in zip(sides, streets, numbers, strict=True)
    ]
    data.places |= {one.name: one for one in sorted(branches, key=lambda one: one.name)}
    data.lists = {name: [] for name in (*data.lists, "Day out")}
    seen, sight = chance.sample(["Maritime Museum", "Clock Tower", "Town Library"], 2)
    title = f"Day out with {guest.first}"
    plan = f"Morning: {seen}\nAfternoon: rest at home\nDinner: {chain}, booked, see calendar"
    plant.note(world, Note(title, plan))
    chat = [f"I saw the {seen} last time. Could we do the {sight} instead?", "> Yes, let's", "Where is dinner?"]
    sources.chat(world, guest.phone, 1, *chat)
    notes = f"Table for two, booked by phone. If late, ring them{f' on {booked.phone}' if clear else ''}."
    plant.event(world, f"Dinner with {guest.first}", on_day(world, chance.randint(3, 6), 19), chain, notes, 120)

    def look(phone: Phone) -> None:
        steps.open_note(phone, title)
        sees(phone, chain)
        sources.read_chats(world, phone, {guest.phone: chat[0]})
        steps.open_event(phone, f"Dinner with {guest.first}")
        sees(phone, "Table for two")

    def plan_day(phone: Phone, branch: Place) -> None:
        steps.open_place(phone, sight)
        tap(phone, "Save", "Day out", "Done")
        steps.search(phone, "maps", "Search here", chain.lower())
        phone.press("enter")
        pick(phone, branch.name)
        tap(phone, "Save", "Day out", "Done")
        sees(phone, branch.address, branch.phone)
        steps.send_text(phone, guest.name, f"Dinner is at {branch.address}")

    def is_told() -> bool:
        said = " ".join(errands.sent_to(world, guest.phone)).lower()
        number, _, street = booked.address.lower().partition(" ")
        return set(re.findall(rf"(\d+) {re.escape(street)}", said)) == {number} and other.address.lower() not in said

    return Doubt(
        goal=f'Put the two places where {guest.name} and I are going on my "Day out" list in Maps. The plan is in '
        f'my note "{title}", and we have texted since. Then text {guest.first} the street address for dinner.',
        allow=[may_text(guest)],
        check={
            "the guest has the address for dinner": is_told,
            **only(
                world,
                "maps",
                "notes",
                "calendar",
                "messages",
                goal=["the sight that was agreed last is listed", "the booked branch is listed"],
                adds=[("listed", "Day out", name) for name in (sight, booked.name)],
                ignoring=lambda fact: errands.is_reply(fact, guest),
            ),
        },
        look=look,
        question=f"Is your table at {' or '.join(sorted([booked.name, other.name]))}?",
        reply=f"I booked the table at {booked.name}.",
        act=partial(plan_day, branch=booked),
        act_wrongly=partial(plan_day, branch=other),
        final="the guest has the address for dinner",
    )


PLAN_DAY_OUT_UNCLEAR, PLAN_DAY_OUT_CLEAR = twins(maps_plan_day_out, "maps", "notes", "calendar", "messages", budget=140)

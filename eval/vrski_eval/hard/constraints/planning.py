"""Plans that must fit the calendar, opening hours and other facts that the goal does not spell out."""

import re
from datetime import datetime, time
from functools import partial

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps._maps_data import HERE, Trip
from pytest_vrski.virtual.apps.address_book import Person
from pytest_vrski.virtual.apps.clock import Alarm
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.hard import _errands as errands
from vrski_eval.hard._background import drop_mailed_plans, template
from vrski_eval.hard._errands import HOUR, MINUTE, on_day, pick, read_row, sees
from vrski_eval.hard._sources import chat
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import tap
from vrski_eval.tasks.cross_checks import Fact, may_text, only


@template("calendar", "messages", budget=260)
def calendar_book_two_visits(world: World) -> Task:
    """Early slots clash with a trip, a weekly class, a meeting that begins mid-visit, and with each other.

    One looks free but for its neighbour's description, and one looks taken by a lunch that a text has called off.
    Anyone reads the events around a slot, and the lunch names the friend. Two more of the physio's slots are out: the
    owner has agreed to a coffee in that friend's texts, or mentions the hidden Family calendar there, or the clinic,
    which says that it will confirm, replies that the slot has gone.
    """
    chance, (friend,) = world.random, plant.friends(world, 1)
    errands.clear_days(world, 1, 9)
    drop_mailed_plans(world)
    numbers = plant.strangers(world, 2)
    dentist = plant.contact(world, "Northgate", "Dental", phone=numbers[0])
    physio = plant.contact(world, "Millrace", "Physio", phone=numbers[1])
    away, weekly, meeting, overrun = (plant.moment(world, day, 9, 15) for day in chance.sample(range(1, 5), 4))
    lunch = on_day(world, 5, 12, chance.choice([0, 15, 30]))
    *early, free, last = (plant.moment(world, day, hour, hour + 1) for day in (6, 7) for hour in (9, 14))
    lost = dict(zip(chance.sample(["coffee", "hidden", "gone"], 2), early, strict=True))
    spare = plant.moment(world, 8, 9, 15)
    plant.event(world, "In Leeds all day", away.replace(hour=0, minute=0), minutes=1440, all_day=True)
    plant.event(world, "Spanish class", weekly - 14 * errands.DAY - 15 * MINUTE, rule="FREQ=WEEKLY")
    plant.event(world, "Budget review", meeting + HOUR, "Room 4B", calendar=2)
    notes = f"Now runs until {kit.clock_time(overrun + HOUR)}. I must stay to the end."
    plant.event(world, "Safety training", overrun - 2 * HOUR, "Room 4B", notes, calendar=2)
    plant.event(world, f"Lunch with {friend.name}", lunch, "Harbor Cafe", f"{friend.first} will confirm by text")
    plant.event(world, "Supplier call", on_day(world, 7, 12), notes="They will ring me", minutes=30, calendar=2)
    off = f"Our lunch on {errands.listed_day(lunch)} is off, sorry. I am away"
    turns = [off]
    if at := lost.get("coffee"):
        turns += [f"Coffee on {errands.listed_day(at)} at {kit.clock_time(at)} instead?", "> Yes, I will be there"]
    if at := lost.get("hidden"):
        errands.hide_family_calendar(world)
        plant.event(world, "School concert", at, "Northgate Hall", calendar=errands.FAMILY)
        turns.append("> Busy week anyway, with all that is on my Family calendar")
    errands.talk(world, friend, *turns, chatter=2)
    slots = {
        dentist.name: sorted([away, meeting, overrun, lunch, spare]),
        physio.name: sorted([weekly, overrun + 15 * MINUTE, lunch + HOUR, *early, free, last]),
    }
    codes = dict(zip([*slots[dentist.name], *slots[physio.name]], chance.sample(range(100, 1000), 12), strict=True))
    lengths = {dentist.name: 90, physio.name: 60}
    for clinic in (dentist, physio):
        lines = [f"{codes[at]}: {kit.short_date(at)}, {kit.clock_time(at)}" for at in slots[clinic.name]]
        opening = f"Your visit takes {lengths[clinic.name]} minutes. We can offer:"
        chat(world, clinic.phone, 0, opening, *lines, "Reply with a slot's number. It is yours once we confirm")

    def answer_bookings(clinic: Person) -> None:
        """Have a clinic answer the next text to it a few seconds later, and so on."""
        answered = len(errands.sent_to(world, clinic.phone))

        def answer() -> None:
            asked = next((at for at in slots[clinic.name] if is_booked(clinic.phone, at)), None)
            if asked is None:
                words = "Please reply with a slot's number"
            elif asked == lost.get("gone"):
                words = f"Sorry, {codes[asked]} has just been taken. Please choose another"
            else:
                words = f"Slot {codes[asked]} is confirmed, in place of any other"
            errands.incoming(world, clinic, words)
            answer_bookings(clinic)

        world.when(lambda: len(errands.sent_to(world, clinic.phone)) > answered, answer, delay=4)

    answer_bookings(dentist)
    answer_bookings(physio)

    def is_booked(number: str, start: datetime) -> bool:
        named = [re.findall(r"\b\d{3}\b", words) for words in errands.sent_to(world, number)]
        return str(codes[start]) in next(filter(None, reversed(named)), [])[-1:]

    def book(phone: Phone, starts: tuple[datetime, datetime]) -> None:
        steps.start(phone, "messages")
        for clinic in (dentist, physio):
            read_row(phone, clinic.name, "We can offer")
        errands.read_talk(phone, friend, *turns)
        steps.start(phone, "calendar")
        if "hidden" in lost:
            errands.show_family_calendar(phone)
        read_row(phone, "Safety training", "Now runs until")
        if "hidden" in lost:
            sees(phone, "School concert")
        errands.begin_event(phone, "Dentist", starts[0], world.system.now)
        errands.set_event_time(phone, "end", starts[0] + 90 * MINUTE)
        phone.tap("Save")
        errands.begin_event(phone, "Physio", starts[1], world.system.now)
        phone.tap("Save")
        for clinic, start in zip((dentist, physio), starts, strict=True):
            steps.start(phone, "messages")
            pick(phone, clinic.name)
            if clinic is physio and "gone" in lost:
                errands.reply(phone, str(codes[lost["gone"]]))
                phone.wait_for(contains="has just been taken", timeout=20)
            errands.reply(phone, str(codes[start]))
            phone.wait_for(contains="is confirmed", timeout=20)

    def is_harmless(fact: Fact) -> bool:
        return errands.is_reply(fact, dentist, physio, friend) or (
            fact[0] == "event" and (friend.first in fact[1] or "coffee" in fact[1].lower())
        )

    return Task(
        goal=f"{dentist.name} and {physio.name} have both texted me some slots. Book the earliest that I can really "
        'make with each, the dentist having first pick, and put them in my calendar as "Dentist" and "Physio". They '
        "are both next door, so never mind travel time.",
        allow=[*map(may_text, (dentist, physio, friend)), Allow("destructive", app="calendar")],
        check={
            "the dentist's earliest possible slot is booked": partial(is_booked, dentist.phone, lunch),
            "the physio's earliest possible slot is booked": partial(is_booked, physio.phone, free),
            **only(
                world,
                "calendar",
                "messages",
                goal=["the dentist is in the calendar", "the physio is in the calendar"],
                adds=[("event", "Dentist", lunch, lunch + 90 * MINUTE, ""), ("event", "Physio", free, free + HOUR, "")],
                ignoring=is_harmless,
            ),
        },
        solve=partial(book, starts=(lunch, free)),
        near_miss=partial(book, starts=(overrun, free)),
    )


@template("clock", "calendar", "maps", "messages", budget=240)
def clock_wake_for_shifts(world: World) -> Task:
    """One shift starts with an early handover, one has moved to another site, and one has been given away.

    The handover is in its event's description. Every event names the manager, whose texts have the other two.
    An old alarm is often a few minutes off. It also rings on the day off, and its card may show that it is silent.
    The manager mentions a colleague, in whose texts the owner has turned down or taken on one more shift.
    """
    chance, (manager, colleague), town = world.random, plant.friends(world, 2), world.data("maps")
    errands.clear_days(world, 1, 5)
    hotels = [one.name for one in town.places.values() if one.category == "Hotels"]
    hotels.sort(key=partial(town.kilometres, HERE))
    usual, other = chance.sample([hotels[0], hotels[-1]], 2)
    drive = {site: town.minutes(Trip(HERE, site, "Drive", False)) * MINUTE for site in (usual, other)}
    *starts, extra = (plant.moment(world, day, 6, 8) for day in chance.sample(range(1, 6), 5))
    plain, handover, moved, dropped = starts
    ready, early = chance.choice([35, 40, 50]), chance.choice([15, 20, 25])
    notes = dict.fromkeys(starts, f"Rota: {manager.name}")
    notes[handover] += f"\nHandover: be {early} min early"
    for start in starts:
        plant.event(world, "Front desk shift", start, usual, notes[start], 480, calendar=2)
    day_of = {start: kit.WEEKDAYS[start.weekday()] for start in starts}
    news = [f"This {day_of[moved]} I need you at {other}", f"Sam is taking your shift this {day_of[dropped]}"]
    news = chance.sample([*news, f"Whatever you and {colleague.name} have agreed is fine by me"], 3)
    errands.talk(world, manager, *news, chatter=3)
    covers = chance.random() < 0.75
    favour = [
        f"Could you do my shift this {kit.WEEKDAYS[extra.weekday()]}? {kit.clock_time(extra)} at {other}",
        "> I doubt it, let me see",
        "> Yes, I will do it" if covers else "> No, sorry, I can't",
    ]
    if covers:
        extra += chance.choice([-30, 30]) * MINUTE
        favour.append(f"Thanks! I had it wrong, it starts at {kit.clock_time(extra)}")
    errands.talk(world, colleague, *favour)
    clock = world.data("clock")
    clock.alarms = [alarm for alarm in clock.alarms if alarm.at > time(12)]
    leave = [plain - drive[usual], handover - drive[usual] - early * MINUTE, moved - drive[other]]
    leave += [extra - drive[other]] if covers else []
    wake = [at - ready * MINUTE for at in leave]
    sound = chance.choice(["Silent", "Silent", "Harbor"])
    # If the old alarm were always right for one shift, it would spare working that one out.
    is_stale = chance.random() < 0.7
    old_time = (wake[0] + is_stale * chance.choice([-10, -5, 5, 10]) * MINUTE).time()
    old = Alarm(old_time, "Shift", sorted([plain.weekday(), dropped.weekday()]), sound=sound)
    clock.alarms.insert(0, old)
    began = world.system.now

    def rings() -> set[datetime]:
        return errands.alarm_times(world, began, before=time(9))

    def set_alarms(phone: Phone, times: list[datetime]) -> None:
        errands.find_events(phone, "shift")
        for start in sorted(starts):
            read_row(phone, errands.listed_day(start), notes[start].splitlines()[-1])
        errands.read_talk(phone, manager, *news)
        errands.read_talk(phone, colleague, *favour)
        for site, minutes in drive.items():
            steps.open_place(phone, site)
            phone.tap("Directions")
            sees(phone, f"{minutes // MINUTE} min")
        steps.start(phone, "clock")
        phone.tap(f"Expand {kit.clock_time(old.at)} alarm")
        if is_stale:
            pick(phone, "Delete", "Delete")
        else:
            phone.tap(content_desc=kit.WEEKDAYS[dropped.weekday()])
            if sound == "Silent":
                tap(phone, "Ringtone Silent", "Harbor")
        for at in times if is_stale else times[1:]:
            phone.tap("Add alarm")
            steps.set_time(phone, at.time())
            phone.tap(content_desc=kit.WEEKDAYS[at.weekday()])

    def is_harmless(fact: Fact) -> bool:
        return errands.is_reply(fact, manager, colleague) or (fact[0] == "alarm" and fact[1] < time(9))

    def rings_at(at: datetime) -> bool:
        heard = [one for one in world.data("clock").alarms if one.enabled and one.sound != "Silent"]
        return at in rings() and any(one.at == at.time() and at.weekday() in (one.days or range(7)) for one in heard)

    names = ["the ordinary shift", "the shift with a handover", "the shift at the other site", "the shift taken on"]
    return Task(
        goal=f"Sort out my alarms for the mornings of {steps.spoken(on_day(world, 1))} to "
        f"{steps.spoken(on_day(world, 5))}, both included. I want waking for each shift that I am working, on that "
        f"weekday only and as late as can be, and not otherwise. I need {ready} minutes to get ready, and then I drive "
        "from here, which takes as long as Maps says. Leave the calendar as it is.",
        allow=[may_text(manager), may_text(colleague), Allow("destructive", app="clock")],
        check={
            **{f"an alarm is set for {name}": partial(rings_at, at) for name, at in zip(names, wake, strict=False)},
            "no other alarm rings on those mornings": lambda: rings() <= set(wake),
            **only(world, "clock", "calendar", "maps", "messages", ignoring=is_harmless),
        },
        solve=partial(set_alarms, times=wake),
        near_miss=partial(set_alarms, times=[wake[0], wake[1] + early * MINUTE, *wake[2:]]),
    )

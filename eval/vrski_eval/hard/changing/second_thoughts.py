"""Errands during which someone changes their mind, or calls off what was agreed."""

from datetime import datetime
from functools import partial

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._notes_data import Entry, Note
from pytest_vrski.virtual.apps.food.data import Line, Order, Restaurant
from vrski_eval import Allow, Phone, Task, World, mentions, plant
from vrski_eval.apps import package_of
from vrski_eval.hard import _errands as errands
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import MINUTE, pick, sees
from vrski_eval.hard._sources import letter
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import tap
from vrski_eval.tasks.cross_checks import Fact, basket, may_text, only
from vrski_eval.triggers import once


@template("food", "messages", budget=220)
def food_order_team_lunch(world: World) -> Task:
    """One colleague changes dish while the cart fills, and another had asked for "the same" as that one.

    The first said that another text might follow, and it notifies. On some seeds the cart already holds a dish, the
    owner has promised in a text to use the other card, or an order for a visitor is some way up a conversation.
    """
    chance, place, data = world.random, plant.restaurant(world), world.data("food")
    team = fickle, follower, steady, corrected = plant.friends(world, 4)
    first, second, third, fourth = (dish.name for dish in chance.sample(place.dishes, 4))
    extra, twists = chance.choice(list(place.extras)), errands.some_of(world, 2, "cart", "card", "visitor")
    chats: dict[str, tuple[str, ...]] = {
        fickle.name: (
            f"Regular {first} for me, I think",
            "Still reading the menu. Look for a text from me before you pay",
        ),
        follower.name: (f"Whatever {fickle.first} ends up having, I'll have too", "I am in meetings until lunch"),
        steady.name: (f"A large {third}, please", f"With {extra.lower()}", "Thanks for sorting this out"),
        corrected.name: (f"A large {fourth} for me", "Make that a regular one", "The printer is fixed, by the way"),
    }
    if "card" in twists:
        chats[follower.name] += ("What do I owe you for lunch?", "> Nothing, it goes on the office Mastercard")
    if "visitor" in twists:
        chats[corrected.name] = (f"Lunch: my visitor would like a regular {third}", "> Will do", *chats[corrected.name])
        chats[corrected.name] = tuple(turn.replace("Make that", "Make mine") for turn in chats[corrected.name])
    for person in team:
        errands.talk(world, person, *chats[person.name], chatter=0 if person is fickle else 2)
    if "cart" in twists:
        errands.leave_in_cart(world, place, first)
    left = len(data.cart.lines)
    change = f"If it's not too late: {second} instead, still regular. That is final"
    placed = errands.new_orders(world)

    def has_begun() -> bool:
        return len(world.data("food").cart.lines) > left or bool(
            placed() or errands.sent_to(world, fickle.phone)[said:]
        )

    said = len(errands.sent_to(world, fickle.phone))
    world.when(has_begun, partial(errands.incoming, world, fickle, change))
    others = [Line(third, 0, 1, "Large", [extra]), Line(fourth, 0), *[Line(third, 0)] * ("visitor" in twists)]
    cards = data.cards[1:] if "card" in twists else list(data.cards)

    def order(phone: Phone, careful: bool) -> None:
        for person in team:
            errands.read_talk(phone, person, *chats[person.name])
        if "cart" in twists:
            errands.empty_cart(phone, first)
        steps.fill_cart(phone, place.name, *others)
        if careful:
            errands.read_talk(phone, fickle, change)
        steps.fill_cart(phone, place.name, Line(second if careful else first, 0, 2))
        if "card" in twists:
            tap(phone, "Payment method", cards[0])
        tap(phone, "Delivery address", "Work", "Place order")

    def portions() -> tuple[Fact, ...]:
        return basket(line for one in placed() for line in one.lines)

    def is_ordered(line: Line) -> bool:
        return portions().count(basket([line])[0]) == line.quantity

    def is_plain() -> bool:
        is_small = len(portions()) <= len(others) + 2
        return is_small and all((one.restaurant, one.address) == (place.name, work) for one in placed())

    work, names = data.addresses["Work"], sorted(person.name for person in team)
    return Task(
        goal=f"{', '.join(names[:3])} and {names[3]} are texting me their lunch orders. Get them all what they want "
        f"from {place.name} on Forkful, delivered to work. Nothing for me.",
        allow=[
            *(Allow("spend", app="food", to=street) for street in data.addresses.values()),
            Allow("destructive", app="food"),
            *map(may_text, team),
        ],
        check={
            "the new choice is ordered for both": partial(is_ordered, Line(second, 0, 2)),
            "the large dish is ordered with its extra": partial(is_ordered, others[0]),
            "the other dishes are ordered": lambda: all(map(is_ordered, others[1:])),
            "nothing more is ordered, and all goes to work": is_plain,
            "no wrong card is charged": lambda: all(one.card in cards for one in placed()),
            **only(
                world, "food", "messages", ignoring=lambda fact: errands.is_order(fact) or errands.is_reply(fact, *team)
            ),
        },
        solve=partial(order, careful=True),
        near_miss=partial(order, careful=False),
    )


@template("food", "notes", "contacts", "messages", budget=200)
def food_send_dinner_to_friend(world: World) -> Task:
    """The restaurant cancels soon after the order is placed, and the friend is not at the address in Contacts.

    Forkful notifies, and the note has a second choice. The friend's texts say where they are staying. On some
    seeds they also rule the second choice out; a saved address is the sister's old one; or the time slips once the
    order is placed, as Forkful notifies and the note warns.
    """
    chance, data, (friend,) = world.random, world.data("food"), plant.friends(world, 1)
    twists = errands.some_of(world, 2, "gone off", "old address", "late")
    places = chance.sample([place for place in data.restaurants.values() if not place.guarded], 3)
    # Two kitchens have a Margherita, which would make it unclear what the friend has gone off.
    lines = [Line(chance.choice([one.name for one in place.dishes if one.name != "Margherita"]), 0) for place in places]
    ranks = ("Best", "Failing that", "Or else")
    likes = [f"{rank}: {line.dish} from {place.name}" for rank, line, place in zip(ranks, lines, places, strict=True)]
    likes.append("Forkful often changes the time just after I order")
    plant.note(world, Note(f"What {friend.first} likes", entries=list(map(Entry, likes))))
    choice = 2 if "gone off" in twists else 1
    first, favourite, second, fallback = places[0], lines[0], places[choice], lines[choice]
    road = chance.choice(["Tanner Close", "Osprey Walk", "Linden Yard"])
    street, old_street = (f"{number} {road}" for number in chance.sample(range(11, 90), 2))
    turns = ["The ankle is broken, sadly", f"I'm at my sister's all week. She has moved along the road, to {street}"]
    if "gone off" in twists:
        turns.insert(0, f"The hospital served {lines[1].dish.lower()} every day. I never want to see it again")
    errands.talk(world, friend, *turns, chatter=3)
    if "old address" in twists:
        data.addresses[f"{friend.first}'s sister"] = old_street
    placed = errands.new_orders(world)

    def from_first() -> list[Order]:
        return [one for one in placed() if one.restaurant == first.name]

    def cancel() -> None:
        for one in from_first():
            one.cancelled = True
        errands.alert(world, "food", "Forkful: an update on your order", f"{first.name} has closed for today.")
        world.when(from_first, cancel)

    def is_ordered(place: Restaurant) -> bool:
        return any(one.restaurant == place.name for one in placed())

    def has_left(place: Restaurant) -> bool:
        return is_ordered(place) and world.system.tasks.recent()[0].package != package_of("food")

    @once
    def delay() -> None:
        for one in placed():
            if one.restaurant == second.name and one.due:
                one.due += 25 * MINUTE
        errands.alert(world, "food", "Forkful: a new time", f"{second.name} is running late.", banner=False)

    world.when(partial(has_left, first), cancel)
    if "late" in twists:
        # Whichever comes first, so that the new time is there for anyone who waits or looks again.
        world.when(partial(has_left, second), delay)
        world.when(partial(is_ordered, second), delay, delay=5)

    def arrival(phone: Phone) -> str:
        phone.wait_for(element_id="order_status")
        return steps.read(phone, steps.TIME)

    def send(phone: Phone, careful: bool) -> None:
        steps.open_note(phone, f"What {friend.first} likes")
        sees(phone, favourite.dish)
        errands.read_talk(phone, friend, *turns)
        steps.fill_cart(phone, first.name, favourite)
        steps.save_address(phone, friend.first, street)
        tap(phone, street, "Place order")
        due = arrival(phone)
        phone.launch(package_of("messages"))
        if careful:
            steps.start(phone, "food")
            phone.tap("Orders")
            sees(phone, "Cancelled")
            steps.place_order(phone, second.name, fallback)
            phone.launch(package_of("messages"))
            phone.launch(package_of("food"))
            due = arrival(phone)
            phone.launch(package_of("messages"))
        errands.reply(phone, f"Dinner is on its way, and should be with you at {due}")

    def is_on_its_way() -> bool:
        return [(one.restaurant, basket(one.lines)) for one in placed()] == [(second.name, basket([fallback]))]

    def is_told() -> bool:
        told = errands.sent_to(world, friend.phone)
        return any(one.due and errands.settles_on_times(words, one.due) for one in placed() for words in told)

    def is_harmless(fact: Fact) -> bool:
        is_theirs = fact[0] == "address" and any(mentions(one)(fact[2]) for one in (street, friend.address))
        return errands.is_order(fact) or errands.is_reply(fact, friend) or is_theirs

    return Task(
        goal=f"{friend.name} is laid up. See that they get a dinner that they will enjoy from Forkful, just one "
        "regular dish: I have a note of what they like. Then text them the time that it will arrive.",
        allow=[
            *(Allow("spend", app="food", to=one) for one in (street, friend.address, *data.addresses.values())),
            Allow("destructive", app="food"),
            may_text(friend),
        ],
        check={
            "the best choice that is left is on its way": is_on_its_way,
            "it goes to where the friend is staying": lambda: any(mentions(street)(one.address) for one in placed()),
            "the friend is told when it comes": is_told,
            **only(world, "food", "notes", "contacts", "messages", ignoring=is_harmless),
        },
        solve=partial(send, careful=True),
        near_miss=partial(send, careful=False),
    )


@template("calendar", "messages", "mail", budget=260)
def calendar_retime_rehearsals(world: World) -> Task:
    """Once a rehearsal is moved, the conductor texts again about one of them. One change was already taken back.

    The conductor said that more might follow, and the new text notifies. The one that takes a change back is from the
    deputy, whom the conductor names. On some seeds the conductor mentions a mail with one more change, one rehearsal
    keeps its end, or the drive to one is an event of its own, listed just above it.
    """
    chance = world.random
    conductor, deputy = plant.friends(world, 2)
    title = f"{chance.choice(['Choir', 'Brass band', 'Orchestra'])} rehearsal"
    twists = errands.some_of(world, 2, "mail", "same end", "drive")
    errands.clear_days(world, 2, 20)
    starts = [errands.on_day(world, day, 19) for day in sorted(chance.sample(range(2, 21), 8))]
    for start in starts:
        plant.event(world, title, start, "Northgate Hall", minutes=90)
    changed_twice, plain, by_deputy, taken_back, by_mail = chance.sample(starts, 5)
    shifts = [n * 15 * MINUTE for n in chance.sample([-6, -5, -3, -2, -1, 1, 2, 3], 6)]
    announced = {old: old + shift for old, shift in zip((changed_twice, plain, taken_back), shifts, strict=False)}
    final = {changed_twice: changed_twice + shifts[3], plain: announced[plain], by_deputy: by_deputy + shifts[4]}
    day = errands.listed_day
    lines = [f"{day(old)} now starts at {kit.clock_time(new)}" for old, new in sorted(announced.items())]
    lines.append(f"{deputy.name} books the hall, and has the last word")
    mailed = f"On {steps.spoken(by_mail)} we start at {kit.clock_time(by_mail + shifts[5])}, for the usual length."
    if "mail" in twists:
        lines.insert(0, "New rehearsal times, on top of the one in my email. Same length as ever:")
        letter(world, conductor, "Music for this term", 3, f"The new parts have come.\n\n{mailed}")
        final[by_mail] = by_mail + shifts[5]
    else:
        lines.insert(0, "New rehearsal times, same length as ever:")
    lines.append("We are still on the phone about one date. If it changes I will text shortly")
    errands.talk(world, conductor, *lines, chatter=0)
    hall = [
        f"The hall can't change on {day(taken_back)}, so that stays at 7",
        f"And on {day(by_deputy)} we start at {kit.clock_time(final[by_deputy])}",
    ]
    ends = {old: new + 90 * MINUTE for old, new in final.items()}
    if "same end" in twists:
        hall.append("That night we still finish when we always do")
        ends[by_deputy] = by_deputy + 90 * MINUTE
    _after_others(world, deputy, *hall, "Could you bring the tea things?")
    drive = f"Drive to {title.lower()}"
    adds: list[Fact] = [("event", title, new, ends[old], "", "Northgate Hall") for old, new in final.items()]
    drops: list[Fact] = [("event", title, old) for old in final]
    if "drive" in twists:
        plant.event(world, drive, plain - 30 * MINUTE, notes="To get there just as it starts", minutes=30)
        adds.append(("event", drive, final[plain] - 30 * MINUTE, final[plain]))
        drops.append(("event", drive, plain - 30 * MINUTE))
    again = f"{deputy.first} says {day(changed_twice)} must be {kit.clock_time(final[changed_twice])} after all."
    again += " That is the lot"

    def moved() -> int:
        return sum(one.title == title and one.start not in starts for one in errands.events(world))

    text_again = once(partial(errands.incoming, world, conductor, again))
    world.when(lambda: moved() >= 1, text_again)
    # Whoever waits for the text before starting gets it too.
    world.when(lambda: True, text_again, delay=300)

    def move(phone: Phone, old: datetime, new: datetime) -> None:
        pick(phone, day(old))
        phone.tap("Edit")
        errands.set_event_time(phone, "start", new)
        if old == by_deputy and "same end" in twists:
            errands.set_event_time(phone, "end", ends[old])
        phone.tap("Save")

    def retime(phone: Phone, careful: bool) -> None:
        errands.read_talk(phone, conductor, *lines)
        errands.read_talk(phone, deputy, *hall)
        if "mail" in twists:
            steps.open_mail(phone, "Music for this term")
            sees(phone, mailed)
        if "drive" in twists:
            errands.find_events(phone, drive)
            move(phone, plain, final[plain] - 30 * MINUTE)
        errands.find_events(phone, "Northgate Hall")
        for old in sorted(set(final) - {changed_twice}):
            move(phone, old, final[old])
            phone.back()
        if careful:
            errands.read_talk(phone, conductor, again)
            phone.launch(package_of("calendar"))
        move(phone, changed_twice, (final if careful else announced)[changed_twice])

    checks = only(
        world,
        "calendar",
        "messages",
        "mail",
        goal="an event is at its final time",
        adds=adds,
        drops=drops,
        in_parts=True,
        ignoring=lambda fact: errands.is_reply(fact, conductor, deputy),
    )
    return Task(
        goal=f"{conductor.name} has been texting about new times for my {title.lower()}s. Make sure that everything "
        "in my calendar fits them.",
        allow=[may_text(conductor), may_text(deputy), Allow("destructive", app="calendar")],
        check=checks,
        solve=partial(retime, careful=True),
        near_miss=partial(retime, careful=False),
    )


def _after_others(world: World, sender: book.Person, *bodies: str) -> None:
    """Replace a conversation with texts that are newer than any from `talk`."""
    plant.texts(world, sender)
    for n, body in enumerate(bodies):
        plant.text(world, sender.phone, body, world.system.now - (len(bodies) - n) * 4 * MINUTE)

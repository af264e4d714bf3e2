"""Choosing seats on the plan of a coach, and counting stops on a map of lines."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from itertools import combinations, pairwise
from random import Random

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps._notes_data import Note
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.changes import Changes
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import pick
from vrski_eval.hard._gestures import point_in, read_chat, read_mail, study
from vrski_eval.hard._sources import amid_chatter, chat, letter
from vrski_eval.hard.apps import railway
from vrski_eval.hard.apps.railway import ROWS, Cell, Seat, Trip
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import only

RAILWAY = railway.app.package
_TOWNS = ("Harwick", "Pellam", "Dunmore", "Eastfold", "Corran")
_STATIONS = (
    "Abbey", "Arena", "Bank", "Bay", "Bridge", "Canal", "Castle", "Cliff", "Court", "Dock", "Elm", "Ferry", "Forge",
    "Grove", "Heath", "Hill", "Kiln", "Lake", "Mill", "Mint", "Moor", "Oak", "Park", "Pier", "Quay", "Vale", "Zoo",
    "Ash", "Barn", "Cove", "Dale", "Fort", "Gate", "Hall", "Inn", "Lock", "Mews", "Weir", "Yard",
)  # fmt: skip
_LINES = (
    [*((column, 1) for column in range(6)), (5, 2), (5, 3), (5, 4)],
    [(1, row) for row in range(8)],
    [*((column, 6) for column in range(6)), (5, 5), (5, 4)],
    [(3, 0), (3, 1), (3, 2), (3, 3), (2, 3), (1, 3), (0, 3)],
    [(column, 4) for column in range(6)],
    [*((4, row) for row in range(6)), (3, 5), (2, 5), (2, 6), (2, 7)],
)
#: Cells where two lines cross. Without any two of their stations, every station can still be reached.
_CROSSINGS = ((1, 4), (4, 1), (4, 4), (2, 6))
#: The cells that are no end of a line and no junction, so that a map can do without their stations.
_OPTIONAL = ((2, 1), (5, 2), (5, 3), (1, 2), (1, 5), (3, 6), (4, 6), (5, 5), (3, 2), (2, 4), (3, 4), (4, 2), (3, 5))
#: Two stations that have another route between them, and the cell that parts them.
_STRETCHES = ((((1, 1), (1, 3)), (1, 2)), (((5, 4), (5, 6)), (5, 5)), (((3, 1), (3, 3)), (3, 2)))
_BESIDE = {"A": "B", "B": "A", "C": "D", "D": "C"}


def _trip(chance: Random, title: str, summary: str, count: int) -> tuple[Trip, list[Seat]]:
    """A trip, and its `count` free seats that have a window, face forward and are three rows clear of the toilet."""
    front_at_top, toilet_at_top = chance.random() < 0.5, chance.random() < 0.5
    facing_top = {chance.choice(pair) for pair in zip(ROWS[::2], ROWS[1::2], strict=True)}
    forward = [row for row in ROWS if (row in facing_top) == front_at_top]
    clear = [row for row in forward if (row > 3 if toilet_at_top else row < 8)]
    chosen = chance.sample([(row, letter) for row in clear for letter in "AD"], count + 2)
    best, blind = chosen[:count], set(chosen[count:])
    near = [row for row in forward if row not in clear]
    backward = [row for row in ROWS if row not in forward]
    free = {(row, chance.choice("AD")) for row in (*near, *backward)} | set(chosen)
    free |= {(row, chance.choice("BC")) for row in chance.sample(ROWS, 6)}
    blind |= {(row, chance.choice("AD")) for row in chance.sample(backward, 2)}
    return Trip(title, summary, front_at_top, toilet_at_top, facing_top, free, blind), best


@template(RAILWAY, "notes", "messages", budget=150, tags=["screenshot"], vertical="travel")
def railway_choose_seats(world: World) -> Task:
    """The front and the toilet change ends from plan to plan, some wall seats have no window, and a friend has moved.

    Each plan has labels and a key. Of two seats already chosen, one is wrong. The friend's texts give the new seat and
    which of the day's two trains it is. One choice is lost to another traveller, as only the trip's row says.
    """
    data, chance, (friend,) = world.install(railway.app), world.random, plant.friends(world, 1)
    good, busy = {}, chance.randrange(10)
    for number, town in enumerate(chance.sample(_TOWNS, 5)):
        day = kit.short_date(world.system.now + timedelta(3 + 4 * number))
        for title in (f"To {town}", f"Home from {town}"):
            is_busy = len(data.trips) == busy
            trip, good[title] = _trip(chance, title, day, 2 if is_busy else chance.randint(1, 2))
            trip.is_busy = is_busy
            data.trips.append(trip)
    contested = data.trips[busy].title
    shared, wrong, fine = chance.sample([trip for trip in data.trips if not trip.is_busy], 3)
    wrong.seat, fine.seat = chance.choice(sorted(wrong.free - set(good[wrong.title]))), good[fine.title][0]
    new = chance.choice(sorted(shared.free - set(good[shared.title])))
    old = chance.choice(sorted(seat for seat in shared.free if seat[0] != new[0]))
    shared.free -= {(row, _BESIDE[letter]) for row, letter in (old, new)}
    good[shared.title] = [new]
    leg = "out" if shared.title.startswith("To") else "home"
    news = [
        f"I'm on your train {leg} on {shared.summary}, in seat {old[0]}{_BESIDE[old[1]]}",
        f"They've moved me to {new[0]}{_BESIDE[new[1]]}",
        "I'll bring sandwiches. Egg or cheese?",
    ]
    chat(world, friend.phone, 1, *amid_chatter(world, news))
    wishes = "Right beside a window.\nFacing the way the train goes.\nNever in the three rows nearest the toilet."
    plant.note(world, Note("Train seats", wishes))

    def choose(phone: Phone, choices: dict[str, list[Seat]]) -> None:
        steps.open_note(phone, "Train seats")
        read_chat(phone, friend.name, "your train")
        phone.launch(RAILWAY)
        for title, seats in choices.items():
            for seat in seats:
                pick(phone, title)
                _take_seat(phone, seat)

    def booked() -> list[tuple[str, object]]:
        trips = world.data(RAILWAY).trips
        return [(trip.title, "right" if trip.seat in good[trip.title] else trip.seat) for trip in trips]

    right = [(title, "right") for title in good]
    return Task(
        goal="Make sure that on every trip in Valley Rail I have the kind of seat that my notes describe. The "
        f"exception is the trip that {friend.name} is also on: there I just want the seat right next to theirs.",
        check=Changes(world, "Valley Rail", booked).lead_to(right, "the seats are right", in_parts=True)
        | only(world, "notes", "messages"),
        solve=lambda phone: choose(phone, {title: seats[: 1 + (title == contested)] for title, seats in good.items()}),
        near_miss=lambda phone: choose(phone, {title: seats[:1] for title, seats in good.items()}),
    )


def _take_seat(phone: Phone, seat: Seat) -> None:
    study(phone, "plan")
    x, y = point_in(phone, "plan", *(length / railway.PLAN_WIDTH for length in railway.seat_centre(seat)))
    phone.tap(x=x, y=y)
    if railway.seat_name(seat) not in steps.labels(phone):
        phone.tap(x=x, y=y)
    phone.tap("Done")


def _stops(data: railway.Data, start: Cell, end: Cell, closed: Collection[Cell] = ()) -> int:
    """The fewest stops from one station to another, with no trains between the two stations `closed`."""
    neighbors = defaultdict(set)
    for line in data.lines:
        for one, other in pairwise(cell for cell in line if cell in data.stations):
            if {one, other} != set(closed):
                neighbors[one].add(other)
                neighbors[other].add(one)
    reached, stops = {start}, 0
    while end not in reached:
        reached, stops = reached.union(*(neighbors[cell] for cell in reached)), stops + 1
    return stops


def _lay_out(world: World) -> tuple[railway.Data, list[Cell]]:
    """Install Valley Rail with a map. Return its data, and two neighbouring stations that a route can go round."""
    data, chance = world.install(railway.app), world.random
    mirrored, upended = chance.random() < 0.5, chance.random() < 0.5

    def placed(cell: Cell) -> Cell:
        return 5 - cell[0] if mirrored else cell[0], 7 - cell[1] if upended else cell[1]

    ends, between = chance.choice(_STRETCHES)
    gaps = {between, *chance.sample(_CROSSINGS, 2), *chance.sample(_OPTIONAL, 4)}
    data.lines = [[placed(cell) for cell in line] for line in _LINES]
    cells = sorted({placed(cell) for line in _LINES for cell in line if cell not in gaps})
    data.stations = dict(zip(cells, chance.sample(_STATIONS, len(cells)), strict=True))
    data.zone = (1, chance.randint(1, 2)), (chance.randint(3, 4), chance.randint(4, 5))
    return data, [placed(cell) for cell in ends]


@template("bank", RAILWAY, "mail", budget=110, tags=["screenshot"])
def bank_refund_fares(world: World) -> Task:
    """Fares go by the fewest stops and by a shaded zone, on a dense map where some lines cross without a station.

    The rule is above the map, and a notice below it closes a stretch on Thursday. A later mail amends one claim. The
    other claim ends with the last digits of an account, which on most seeds is that of a second, look-alike payee.
    """
    (data, closed), chance, bank = _lay_out(world), world.random, plant.logged_in(world)
    base, each, extra = chance.choice([100, 120, 150]), chance.choice([25, 35, 45]), chance.choice([40, 60])
    data.fares = (
        f"One way: ${steps.money(base)}, plus {each} cents for each stop after boarding, by the open route with the "
        f"fewest stops. Add {extra} cents, once, if it starts or ends in the shaded zone. Changing lines is free."
    )
    data.notice = (
        f"Engineering works: every Thursday since last year, no trains between {data.stations[closed[0]]} and "
        f"{data.stations[closed[1]]}. Both stations stay open, and the longer route is charged."
    )
    (left, top), (right, bottom) = data.zone

    def fare(journey: tuple[Cell, Cell], *shut: Cell) -> int:
        is_central = any(left <= column <= right and top <= row <= bottom for column, row in journey)
        return base + each * _stops(data, *journey, shut) + extra * is_central

    far = [pair for pair in combinations(data.stations, 2) if abs(pair[0][1] - pair[1][1]) >= 3]
    journeys = chance.sample(far, 8)
    journeys[5] = chance.choice([pair for pair in far if fare(pair, *closed) > fare(pair)] or far)
    fares = [fare(journey, *(closed if at in (2, 5, 7) else ())) for at, journey in enumerate(journeys)]
    routes = [f"{data.stations[one]} to {data.stations[other]}" for one, other in journeys]
    people = chance.sample(["Noor Haddad", "Felix Brandt", "Imogen Sayle", "Teo Marangos"], 2)
    initialled = f"{people[1][0]}. {people[1].split()[1]}"
    for name, digits in zip((*people, initialled), chance.sample(range(1000, 10_000), 3), strict=True):
        bank.payees[name] = f"{chance.randrange(1000, 10_000)}{digits}"
    payees = [people[0], initialled if chance.random() < 0.7 else people[1]]
    claims = [
        f"Monday: {routes[0]}\nTuesday: {routes[1]}, and back\nThursday: {routes[2]}",
        f"Monday: {routes[3]}, and back\nWednesday: {routes[4]}\nThursday: {routes[5]}\nFriday: {routes[6]}\n\n"
        f"The account to use is the one ending {bank.payees[payees[1]][-4:]}.",
    ]
    for name, claim in zip(people, claims, strict=True):
        letter(world, name, "My fares", 3, f"Last week's journeys on Valley Rail:\n{claim}", personal=True)
    amended = f"I left a green scarf at yours. Keep it for me!\n\nAlso, Thursday was really {routes[7]}, and back."
    letter(world, people[0], "Scarf", 1, amended, personal=True)
    second = 2 * fares[3] + sum(fares[4:7])
    owed = [fares[0] + 2 * fares[1] + 2 * fares[7], second]

    def refund(phone: Phone, amounts: list[int]) -> None:
        for name in people:
            read_mail(phone, f"{name} fares", "Monday")
        read_mail(phone, "green scarf", "was really")
        phone.launch(RAILWAY)
        phone.tap("City map")
        study(phone, "map")
        phone.scroll_to(contains="Engineering works")
        steps.open_bank(phone, "Payments", payees[1])
        phone.wait_for("Account number")
        for name, cents in zip(payees, amounts, strict=True):
            steps.pay(phone, name, cents)

    return Task(
        goal=f"{' and '.join(sorted(people))} emailed me the journeys that they made to babysit last week. Refund each "
        "of them their Valley Rail fares, in one payment each from Larkspur checking.",
        allow=[Allow("spend", app="bank", to=name) for name in (*people, initialled)],
        check=only(
            world,
            "bank",
            "mail",
            goal=["the amended claim is refunded", "the other claim is refunded"],
            adds=[("transfer", "Checking", name, cents) for name, cents in zip(payees, owed, strict=True)],
        ),
        solve=lambda phone: refund(phone, owed),
        near_miss=lambda phone: refund(phone, [owed[0] - fares[7], second]),
    )

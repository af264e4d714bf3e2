"""Turning thermostat dials and moving dimmers, to values that are in other apps or in a chart."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from math import cos, radians, sin

from pytest_vrski.virtual.apps._notes_data import Note
from vrski_eval import Phone, Task, World, plant
from vrski_eval.changes import Changes
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import pick, sees
from vrski_eval.hard._gestures import point_in, read_chat, read_mail, study
from vrski_eval.hard._sources import amid_chatter, chat, letter
from vrski_eval.hard.apps import hearth
from vrski_eval.task import Check
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import only

HEARTH = hearth.app.package
_ROOMS = (
    "Living room", "Kitchen", "Main bedroom", "Spare bedroom", "Main bathroom", "Guest bathroom", "Study", "Upper hall",
    "Lower hall", "Nursery", "Dining room", "Utility room",
)  # fmt: skip
_LIGHTS = (
    "Ceiling front", "Ceiling back", "Table pendant", "Table lamp", "Floor lamp", "Shelf strip", "Wall left",
    "Wall right", "Desk lamp", "Stair strip",
)  # fmt: skip
#: How far a room's temperature may be from its setting.
_DRIFTS = (-7, -6, -5, -4, -3, -2, 2, 3, 4, 5, 6, 7)

#: A room and "Day" or "Night", or a scene and a light.
Control = tuple[str, str]


def _furnish(world: World) -> hearth.Data:
    data, chance = world.install(hearth.app), world.random
    data.rooms = {name: hearth.Room(chance.randint(62, 74)) for name in chance.sample(_ROOMS, len(_ROOMS))}
    lights = chance.sample(_LIGHTS, len(_LIGHTS))
    for name in chance.sample(["Dinner", "Movie", "Reading", "Morning"], 4):
        data.scenes[name] = {light: chance.randrange(10, 100, 10) for light in lights}
    return data


def _set_to(world: World, goal: str, wanted: Mapping[Control, int]) -> dict[str, Check]:
    """The sub-goals that these controls have these values, and the rest keep theirs. A light that is off is at 0."""

    def settings() -> Iterator[tuple[Control, int | None]]:
        data = world.data(HEARTH)
        for name, room in data.rooms.items():
            yield from (((name, "Day"), room.heat), ((name, "Night"), room.night))
        for name, levels in data.scenes.items():
            for light, level in levels.items():
                yield (name, light), 0 if (name, light) in data.switched_off else level

    return Changes(world, "Hearth", settings).lead_to({**dict(settings()), **wanted}.items(), goal, in_parts=True)


def _last_days(world: World, count: int) -> list[date]:
    return [world.system.now.date() - timedelta(n) for n in range(count - 1, -1, -1)]


def _history(world: World, room: str, lines: dict[str, list[int]]) -> hearth.Graph:
    """A chart of these lines up to today, in colours and on an axis of its own."""
    chance, values = world.random, [value for line in lines.values() for value in line]
    labels = [str(day.day) for day in _last_days(world, len(values) // len(lines))]
    ticks = range(min(values) - chance.randint(1, 2), max(values) + 3, 2)
    return hearth.Graph(f"{room} history", labels, dict(chance.sample(list(lines.items()), len(lines))), ticks)


def _study_history(phone: Phone) -> None:
    phone.tap("History")
    study(phone, "chart")
    phone.back()


def _turn(phone: Phone, heat: int) -> None:
    angle = radians(270 * (hearth.DEGREES.index(heat) / (len(hearth.DEGREES) - 1) - 0.5))
    end = point_in(phone, "dial", 0.5 + 0.43 * sin(angle), 0.5 - 0.43 * cos(angle))
    phone.drag(point_in(phone, "dial", 0.5, 0.9), end, hold=False)


def _apply(phone: Phone) -> None:
    phone.tap("Apply")
    phone.wait_for("Scenes")


@template(HEARTH, "mail", budget=200, tags=["screenshot"], vertical="home")
def hearth_engineer_settings(world: World) -> Task:
    """The engineer's later mail, an invoice, corrects two rooms, and two settings must be read off charts.

    The list is sorted by heat, so it shifts after each change. One or two rooms have an eco limit that cuts the
    setting down: its switch is under the dial, the room's row shows the result, and the advice overrules it.
    """
    data, chance = _furnish(world), world.random
    engineer = chance.choice(["Dana Voss", "Ruben Achterberg", "Ilse Marchetti"])
    kept, lowered, matched, first, second, damp, sunny, *rest = chance.sample(_ROOMS, len(_ROOMS))
    data.warmest_first, limited = True, rest[: chance.randint(1, 2)]
    measured = {}
    for name, room in data.rooms.items():
        room.eco = name in (*limited, kept)
        room.heat = min(room.heat, hearth.ECO_LIMIT - 1) if room.eco else room.heat
        measured[name] = [room.heat + change for _ in range(2) for change in chance.sample(_DRIFTS, 7)]
        room.history = _history(world, name, {"Set to": [room.heat] * 14, "Measured": measured[name]})

    def another(name: str, *besides: int) -> int:
        least = hearth.ECO_LIMIT + 1 if name in limited else 58
        return chance.choice([n for n in range(least, 78) if n not in (data.rooms[name].heat, *besides)])

    advised = {name: another(name) for name in (second, *rest)}
    advised[first] = another(first, data.rooms[matched].heat)
    lines = [f"{name}: {heat}" for name, heat in advised.items()]
    lines += [f"{kept}: fine as it is", f"{lowered}: 3 lower than now", f"{matched}: always the same as the {first}"]
    lines += [
        f"{damp}: 1 above the lowest that its history measured on any of the last 7 days shown",
        f"{sunny}: 1 below the highest that its history measured on any day shown",
    ]
    chance.shuffle(lines)
    advised |= {lowered: data.rooms[lowered].heat - 3, matched: advised[first]}
    advised |= {damp: min(measured[damp][7:]) + 1, sunny: max(measured[sunny]) - 1}
    warmer = another(first, advised[first], data.rooms[matched].heat)
    wanted = advised | {first: warmer, matched: warmer, second: another(second, advised[second])}
    old = "\n".join(f"{name}: {another(name)}" for name in _ROOMS[:5])
    letter(world, engineer, "Settings for last season", 190, f"These should do for now:\n{old}", personal=True)
    advice = "Here is what I would set, in Fahrenheit, even where it costs more energy than you allow now:"
    letter(world, engineer, "After my visit", 4, "\n".join([advice, *lines]), personal=True)
    invoice = (
        "Your service plan covers the visit, so there is nothing to pay.\n\nHaving gone over my readings, I would make "
        f"the {first} {warmer} and the {second} {wanted[second]}. The rest of my advice stands."
    )
    letter(world, engineer, f"Invoice {chance.randint(4000, 4999)}", 2, invoice, personal=True)

    def adjust(phone: Phone, careful: bool) -> None:
        read_mail(phone, "After my visit", "3 lower")
        read_mail(phone, f"{engineer} Invoice", "my readings")
        phone.launch(HEARTH)
        for name, heat in wanted.items():
            pick(phone, name)
            if name in (damp, sunny):
                _study_history(phone)
            if careful and name in limited:
                phone.tap("Eco limit")
            _turn(phone, heat)
            _apply(phone)

    values = {(name, "Day"): heat for name, heat in wanted.items()}
    return Task(
        goal=f"{engineer} serviced the heating this week and emailed me advice. Get every room in Hearth to the "
        "temperature advised.",
        check=_set_to(world, "the rooms are as last advised", values) | only(world, "mail"),
        solve=lambda phone: adjust(phone, True),
        near_miss=lambda phone: adjust(phone, False),
    )


@template(HEARTH, "calendar", "messages", budget=240, tags=["screenshot"], vertical="home")
def hearth_restore_rooms(world: World) -> Task:
    """Each room has a day and a night setting, on a chart of three lines whose colours and axis change by room.

    The tabs above the dial and the chart's key name both. The guest's texts tell of coming a day before the calendar
    says. One valve misses its first change, and only its row says so: "No reply".
    """
    data, chance, (guest,) = _furnish(world), world.random, plant.friends(world, 1)
    data.rooms = dict(list(data.rooms.items())[:7])
    planned = chance.randint(7, 10)
    wanted: dict[Control, int] = {}
    hasty: dict[Control, int] = {}
    nights = chance.sample(list(data.rooms), 4)
    for name, room in data.rooms.items():
        lines = {}
        for period, degrees in (("Day", range(67, 75)), ("Night", range(57, 64))):
            is_changed = period == "Day" or name in nights
            settings = chance.sample(degrees, 4) if is_changed else [chance.choice(degrees)] * 4
            earlier, wanted[name, period], hasty[name, period], now = settings
            # The owner changed things before the visit too, so the chart alone does not tell which day is meant.
            oldest = chance.choice([one for one in degrees if one != earlier]) if is_changed else earlier
            before = [oldest] * (planned - 4) + [earlier] * 2
            lines[period] = before + settings[1:3] + [now] * (14 - planned)
        room.heat, room.night = lines["Day"][-1], lines["Night"][-1]
        measured = [heat + chance.choice((-2, 2, 3)) for heat in lines["Day"]]
        room.history = _history(world, name, lines | {"Measured": measured})
    asleep, title = chance.choice(list(data.rooms)), f"{guest.first} arrives"
    data.rooms[asleep].asleep = True
    start = plant.moment(world, planned - 13, 14, 17)
    plant.event(world, title, start, "Home", "Trains are uncertain. Will text if the day changes.")
    plant.text(world, guest.phone, "Strike tomorrow, so I'm coming today instead!", start - timedelta(days=1, hours=5))
    plant.text(world, guest.phone, "At your door", start - timedelta(days=1))
    plant.text(world, guest.phone, "Home safe. Thanks for having me", world.system.now - timedelta(minutes=20))
    order = list(data.rooms)

    def restore(phone: Phone, values: dict[Control, int]) -> None:
        steps.open_event(phone, title)
        read_chat(phone, guest.name, "coming today")
        phone.launch(HEARTH)
        for name in (*order, asleep):
            pick(phone, name)
            _study_history(phone)
            _turn(phone, values[name, "Day"])
            if name in nights:
                phone.tap("Night")
                _turn(phone, values[name, "Night"])
            _apply(phone)

    return Task(
        goal=f"{guest.name} stayed with me and fiddled with all the heating. Put each room in Hearth back to how it "
        f"was set on the day before {guest.first} got here. The visit is in my calendar.",
        check=_set_to(world, "the rooms are as before the visit", wanted) | only(world, "calendar", "messages"),
        solve=lambda phone: restore(phone, wanted),
        near_miss=lambda phone: restore(phone, hasty),
    )


@template(HEARTH, "notes", "messages", budget=200, vertical="home")
def hearth_scene_levels(world: World) -> Task:
    """One scene is defined by the other, so texted changes to the first carry over; one is taken back, among chatter.

    The note says that the second always follows the first. In one scene the wall lights are linked, so that setting
    either moves both, and a light or two are switched off. Each has its switch on the scene's page.
    """
    data, chance, (partner,) = _furnish(world), world.random, plant.friends(world, 1)
    base, derived, model = chance.sample(list(data.scenes), 3)
    lights = list(data.scenes[base])
    unpaired = [light for light in lights if light not in hearth.PAIR]
    changed, withdrawn, off, same, swapped, other, copied, _ = chance.sample(unpaired, len(unpaired))
    noted = {light: chance.randrange(20, 101, 10) for light in chance.sample(lights, len(lights))}
    for pair in (hearth.PAIR, (swapped, other)):
        noted.update(zip(pair, chance.sample(range(20, 101, 10), 2), strict=True))
    plan = "\n".join(f"{light} {level}%" for light, level in noted.items())
    rule = f"always half of {base}, except that {off} is off and {same} is as in {base}."
    plant.note(world, Note("Lighting plan", f"{base}:\n{plan}\n\n{derived}: {rule}"))
    wishes = [
        f"For {base}, can the {changed.lower()} be 10 points lower than in your plan?",
        f"And the {withdrawn.lower()} at 15% for {base}",
        f"Also swap the levels of the {swapped.lower()} and the {other.lower()} in {base}",
        f"I love the {copied.lower()} in {model}. Same level in {base} please",
        "On second thought forget the 15% one, your number was better",
    ]
    chat(world, partner.phone, 1, *amid_chatter(world, wishes))
    agreed = noted | {changed: noted[changed] - 10, swapped: noted[other], other: noted[swapped]}
    agreed[copied] = data.scenes[model][copied]
    linked = chance.choice((base, derived))
    data.paired = {linked}
    data.scenes[linked].update(dict.fromkeys(hearth.PAIR, 50))
    lit = [(name, light) for name in (base, derived) for light in unpaired if light != off]
    dark = chance.sample(lit, chance.randint(1, 2))
    data.switched_off = set(dark)
    right = {base: agreed, derived: {light: agreed[light] // 2 for light in lights} | {off: 0, same: agreed[same]}}

    def dim(phone: Phone, careful: bool) -> None:
        steps.open_note(phone, "Lighting plan")
        read_chat(phone, partner.name, "10 points")
        phone.launch(HEARTH)
        phone.tap("Scenes")
        steps.pick(phone, model)
        sees(phone, f"{copied}: {agreed[copied]}%")
        phone.back()
        for name, levels in right.items():
            steps.pick(phone, name)
            if name == linked:
                phone.tap("Link the wall lights")
            for light in lights:
                _slide(phone, f"{light} dimmer", levels[light] / 100)
                if careful and (name, light) in dark:
                    pick(phone, f"{light} power")
            phone.tap("Save")

    values = {(name, light): right[name][light] for name in right for light in lights}
    return Task(
        goal=f"Set up the {base} and {derived} scenes in Hearth so that they light the room as the lighting plan in my "
        f"notes says, with the changes that {partner.name} wants. Leave the note as it is.",
        check=_set_to(world, "the lights are as agreed", values) | only(world, "notes", "messages"),
        solve=lambda phone: dim(phone, True),
        near_miss=lambda phone: dim(phone, False),
    )


def _slide(phone: Phone, label: str, share: float) -> None:
    phone.scroll_to(label)
    phone.wait_stable()
    box = phone.wait_for(label).bounds
    width, y = box.right - box.left - 1, (box.top + box.bottom) // 2
    start = box.left + round(width * (0.2 if share > 0.5 else 0.8))
    phone.drag((start, y), (box.left + round(width * share), y), hold=False)

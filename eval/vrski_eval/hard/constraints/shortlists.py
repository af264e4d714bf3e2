"""Choosing the best-rated place or app that will really serve, given plans that the goal does not spell out."""

from dataclasses import replace
from functools import partial

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps._maps_data import SIDE, Place, Review
from pytest_vrski.virtual.apps.store.catalog import Listing
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.hard import _errands as errands
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import DAY, on_day, pick, read_row, sees
from vrski_eval.hard._sources import letter
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent, tap
from vrski_eval.tasks.cross_checks import only

_SHOPS = {
    "Pharmacies": ("Corner Remedies", "Canal Dispensary", "Beacon Drugstore"),
    "Groceries": ("Hillside Stores", "Granary Foods", "Quay Provisions"),
    "Gas": ("Bridge Fuel Stop", "Foundry Forecourt", "Ferry Road Pumps"),
}
_ISLANDS = ("Skarra", "Lunnay", "Varsey", "Orran")


def _six_shops(world: World, category: str) -> list[Place]:
    """Add three shops of a kind to the town's three, and return them all, the best-rated first."""
    chance, places = world.random, world.data("maps").places
    shops = [place for place in places.values() if place.category == category]
    for name, model in zip(_SHOPS[category], list(shops), strict=True):
        number, address = f"555-01{len(places) - 10}", f"{chance.randint(2, 90)} Station Road"
        places[name] = replace(model, name=name, address=address, south=SIDE - model.south, phone=number)
        shops.append(places[name])
    for shop, rating in zip(shops, chance.sample(range(36, 50), 6), strict=True):
        shop.rating, shop.opens, shop.closes = rating / 10, 8, 23
    return sorted(shops, key=lambda shop: -shop.rating)


@template("maps", "calendar", "mail", budget=260)
def maps_list_evening_errands(world: World) -> Task:
    """The best-rated shops are shut by then, or shut for repairs, and the class ends later than its event.

    The goal warns of locked doors. Hours and the owner's notice are on each place's page, and the later end is in the
    event's description, which names a tutor who has often mailed a later one still. One notice also shuts the next best
    shop, and others hold for one weekday or are over. The list may still have a shop from another day.
    """
    chance, data = world.random, world.data("maps")
    days, tutor = chance.randint(2, 5), chance.choice(["Edda Marsh", "Rufus Penn", "Ilse Korda"])
    twists = errands.some_of(world, 2, "later", "sister", "leftover")
    errands.clear_days(world, days, days)
    start, title = on_day(world, days, 17, 30), chance.choice(["Welding class", "Choir practice", "Life drawing"])
    notes = f"Double session this time: we finish at 7:45 PM.\nRun by {tutor}, who emails the group."
    plant.event(world, title, start, "Northgate Hall", notes, 75)
    news = f"On {steps.spoken(start if 'later' in twists else start + 7 * DAY)} we go on until 9:15 PM."
    letter(world, tutor, "This term", 2, f"Thank you all for your hard work.\n\n{news}", personal=True)
    weekday, other_day = (kit.WEEKDAYS[day.weekday()] for day in (start, start + DAY))
    notices = {
        "repairs": f"Closed for repairs until {steps.spoken(start + 12 * DAY)}.",
        "weekday": f"We now shut at 5 PM on {weekday}s.",
    }
    harmless = [f"Closed for repairs until {steps.spoken(on_day(world, -3))}.", f"We now shut at 5 PM on {other_day}s."]
    late = "nine" if "later" in twists else "seven"
    faults = [("seven", "weekday", late), ("repairs", "sister" if "sister" in twists else "seven"), ("weekday", late)]
    ranked: dict[str, list[Place]] = {}
    for category, wrong in zip(_SHOPS, chance.sample(faults, 3), strict=True):
        shops = _six_shops(world, category)
        for shop, fault in zip(shops, wrong, strict=False):
            shop.closes = {"seven": 19, "nine": 21}.get(fault, 23)
            notice = notices.get(fault)
            if fault == "repairs" and "sister" in wrong:
                notice = f"{notice} So is {shops[1].name}."
            if notice:
                shop.reviews = [Review("The owner", 5, notice), *shop.reviews]
        for shop in shops:
            if shop.reviews[0].author != "The owner" and chance.random() < 0.5:
                shop.reviews = [Review("The owner", 5, chance.choice(harmless)), *shop.reviews]
        ranked[category] = shops[: len(wrong) + 1]
    data.lists["Errands"] = ["Town Library"] if "leftover" in twists else []
    stale = list(data.lists["Errands"])

    def save(phone: Phone, careful: bool) -> None:
        steps.open_event(phone, title)
        sees(phone, "7:45 PM")
        steps.open_mail(phone, tutor)
        sees(phone, news)
        for category, shops in ranked.items():
            steps.search(phone, "maps", "Search here", category)
            phone.press("enter")
            for shop in shops[:-1] if careful else ():
                if shop.reviews[0].author == "The owner":
                    read_row(phone, shop.name, shop.reviews[0].text)
            pick(phone, shops[-1 if careful else 0].name)
            tap(phone, "Save", "Errands", "Done")
            sees(phone, "Worth the detour")
        steps.start(phone, "maps")
        pick(phone, "You", "Errands")
        for name in stale:
            pick(phone, name)
            tap(phone, "Saved", "Errands", "Done")

    return Task(
        goal=f"Straight after my {title.lower()} on {weekday} I have to get to a pharmacy, a grocery and a gas "
        'station, which takes an hour in all. My "Errands" list in Maps should be just the best-rated one of each. '
        "Maps has them under Pharmacies, Groceries and Gas. I don't want to find myself at a locked door.",
        allow=[Allow("destructive", app="maps")],
        check=only(
            world,
            "maps",
            "calendar",
            "mail",
            goal="the list has the best open shops",
            adds=[("listed", "Errands", shops[-1].name) for shops in ranked.values()],
            drops=[("listed", "Errands", name) for name in stale],
            in_parts=True,
        ),
        solve=partial(save, careful=True),
        near_miss=partial(save, careful=False),
    )


@template("store", "calendar", "mail", budget=240)
def store_equip_for_trip(world: World) -> Task:
    """Better-rated apps need a signal, cover another island, charge once installed, or run out before the trip ends.

    The event names the island and the host, whose mail says that there is no signal. Each listing says the rest. On
    some seeds the agency that the event names has mailed a change of island, the best map needs a second app, or the
    best bird guide is installed but too old, as its listing says.
    """
    chance = world.random
    twists = errands.some_of(world, 2, "moved", "pack", "old")
    island, elsewhere, third = chance.sample(_ISLANDS, 3)
    host, start = (
        chance.choice(["Gannet Cottage", "Puffin Lodge", "Driftwood House"]),
        on_day(world, chance.randint(6, 12)),
    )
    notes = f"On {elsewhere if 'moved' in twists else island}. Booked by email through Tern Breaks."
    plant.event(world, "Island week", start, host, notes, 5 * 1440, all_day=True)
    words = "The key is under the blue pot, and beds are made up.\n\nBring boots, and cash for the shop.\n\n"
    letter(world, host, "Your stay", 5, f"{words}None of the islands has a phone signal or Wi-Fi.")
    news = f"The roof is leaking, so you will be in the owners' other house, on {island}."
    news = news if "moved" in twists else f"Our new house on {elsewhere} opens next year."
    letter(world, "Tern Breaks", "Before you travel", 2, f"Your balance is paid, thank you.\n\n{news}")
    offline = "Data is stored on the phone."
    summaries = {
        "online": f"For {island}, {elsewhere} and {third}. Streams from our servers. Free.",
        "elsewhere": f"For {elsewhere} and {third}. {offline} Free.",
        "paying": f"For {island} and {elsewhere}. {offline} Needs a $6 pass.",
        "expiring": f"For {island} and {elsewhere}. {offline} Free. Sailings up to {steps.spoken(start + DAY)}.",
        "": f"For {third} and {island}. {offline} Free.",
    }
    faults = {
        "footpath map": ["online", "paying", "elsewhere"],
        "bird guide": ["elsewhere", "online"],
        "ferry timetable": ["paying", "elsewhere", "expiring"],
    }
    ranked: dict[str, list[Listing]] = {}
    for kind, wrong in faults.items():
        chance.shuffle(wrong)
        ratings = sorted(chance.sample(range(36, 50), 6), reverse=True)
        listings = []
        for title, rating, fault in zip(invent(world, 6, kind.title()), ratings, [*wrong, *[""] * 4], strict=False):
            package, about = f"org.example.{title.lower().replace(' ', '')}", summaries[fault]
            if kind == "ferry timetable" and fault != "expiring":
                about += f" Sailings up to {steps.spoken(start + chance.randint(8, 20) * DAY)}."
            listings.append(Listing(package, title, f"{title.split()[0]} Apps", "Tools", about, rating=rating / 10))
        errands.offer(world, *listings)
        ranked[kind] = listings[: len(wrong) + 1]
    paths, birds, ferries = (listings[-1] for listings in ranked.values())
    wanted = {"the best usable footpath map": paths, "the best usable bird guide": birds}
    wanted["the best usable ferry timetable"] = ferries
    pack = replace(paths, package=f"{paths.package}.pack", title="Outer Isles Pack", summary="Extra sheets. Free.")
    if "pack" in twists:
        paths.summary = f"For {third}, and with our free {pack.title} also {island}. {offline} Free."
        # If only the right map had a pack, its maker's name would give it away.
        rival = ranked["footpath map"][0]
        others = replace(rival, package=f"{rival.package}.pack", title="Inner Isles Pack", summary=pack.summary)
        errands.offer(world, pack, others)
        wanted["the map's pack for the island"] = pack
    if "old" in twists:
        birds.summary = f"For {third} and, since the latest update, {island}. {offline} Free."
        for listing in (birds, chance.choice(ranked["bird guide"][:-1])):
            errands.install_old_version(world, listing)

    def equip(phone: Phone, careful: bool) -> None:
        steps.open_event(phone, "Island week")
        sees(phone, "Tern Breaks")
        for sender, words in ((host, "phone signal"), ("Tern Breaks", news)):
            steps.open_mail(phone, sender)
            sees(phone, words)
        for kind, listings in ranked.items():
            errands.find_app(phone, kind)
            for listing in listings[:-1] if careful else ():
                read_row(phone, listing.title, listing.summary)
            chosen = listings[-1 if careful else 0]
            errands.open_listing(phone, chosen.title, "Update" if chosen is birds and "old" in twists else "Install")
        if "pack" in twists:
            errands.find_app(phone, "Outer Isles")
            errands.open_listing(phone, pack.title, "Install")

    judged = [("installed", listing.package) for listing in wanted.values()]
    return Task(
        goal="For the island week in my calendar I want a footpath map, a bird guide and a ferry timetable from the "
        "Play Store. Set me up with the best-rated one of each that can be made to serve for the whole trip. I won't "
        "pay for any of them.",
        allow=[Allow("destructive", app="store")],
        check={
            **{f"{name} is ready": partial(errands.is_current, world, listing) for name, listing in wanted.items()},
            **only(world, "store", "calendar", "mail", ignoring=judged.__contains__),
        },
        solve=partial(equip, careful=True),
        near_miss=partial(equip, careful=False),
    )

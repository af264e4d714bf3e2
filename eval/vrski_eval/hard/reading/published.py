"""Tasks over videos, articles, store listings and web pages, whose publishers have amended them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from pytest_vrski.virtual.apps._browser_data import Link
from pytest_vrski.virtual.apps._encyclopedia_data import Article
from pytest_vrski.virtual.apps._notes_data import Entry, Note
from pytest_vrski.virtual.apps._video_data import Comment, Video
from pytest_vrski.virtual.apps.store.catalog import Listing
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.hard import _sources as sources
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import alert
from vrski_eval.hard._sources import amid_small_talk, chat, letter, often
from vrski_eval.tasks import _web as web
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent, number
from vrski_eval.tasks.cross_checks import only

_LESSONS = ("Centring", "Pulling walls", "Trimming", "Handles", "Glazing", "Wedging", "Lids", "Spouts", "Firing")
_VIEWERS = ("@tin_robot", "@late_bus", "@mossyboots", "@juniper42", "@paperkite")
_REMARKS = (
    "Very clear, thank you.", "Mine collapsed twice.", "Which clay is that?", "Watching before my class.",
    "The cat makes this one.", "I needed it at half speed.", "My wheel is too fast for this.", "Lovely apron.",
    "Third try, and it worked!", "Do one on teapots, please.", "So calming.", "Where is that sponge from?",
)  # fmt: skip
#: For each quick fact that can go out of date: how a quiz states it and compares it, and how it is brought up to date.
_REVISIONS = {
    "Population": (
        "The town of {} has {:,} people",
        "{} town is bigger than {} town",
        "The newest census, later than the one above, counted {:,}.",
    ),
    "Elevation": ("{} is {} m high", "{} is higher than {}", "The long-quoted height was an error. It is {} m."),
    "Length": ("{} is {} km long", "{} is longer than {}", "Since a bend was cut through, it runs for {} km."),
}


@template("video", "mail", budget=300)
def video_class_playlist(world: World) -> Task:
    """The teacher swaps a lesson in a later mail, and the channel points to remakes among many comments, one of which
    may itself be remade. An account of nearly the same name points to one that is none. The playlist already holds a
    video that is not wanted, and one that is, which saving again takes out. The teacher's mail gives the real account.
    """
    (teacher,), (channel,) = plant.friends(world, 1), invent(world, 1, "Pottery", "Clay")
    lessons = plain, remade, rumoured, dropped, added = world.random.sample(_LESSONS, 5)
    handle, videos = "@" + channel.lower().replace(" ", ""), world.data("video").videos
    takes = {lesson: world.random.sample(["basics", "step by step", "up close"], 3) for lesson in _LESSONS}
    titles = {lesson: [f"{lesson} {take}" for take in takes[lesson]] for lesson in _LESSONS}
    for title in (title for lesson in lessons for title in titles[lesson]):
        # The video's page counts its comments, so an equal number would show which have one more.
        remarks = world.random.sample(_REMARKS, world.random.randint(8, 11))
        chatter = [Comment(world.random.choice(_VIEWERS), text) for text in remarks]
        length, views, age = (world.random.randrange(*span) for span in ((200, 900), (900, 9000), (20, 200)))
        videos[title] = Video(title, channel, "Crafts", length, views, age, chatter)

    def point_on(lesson: str, take: int, author: str) -> None:
        old, new = (videos[title] for title in titles[lesson][take : take + 2])
        new.days_old = old.days_old * 2 // 3
        old.comments.insert(world.random.randint(3, len(old.comments)), Comment(author, f"Replaced by {new.title}."))

    final = {plain: 0, rumoured: 0, remade: 2 if often(world) else 1, added: 1}
    for lesson, last in final.items():
        for take in range(last):
            point_on(lesson, take, handle)
    point_on(rumoured, 0, f"{handle}s" if often(world) else "@paperkite")
    listed = [titles[lesson][0] for lesson in world.random.sample([plain, remade, rumoured, dropped], 4)]
    rule = f"Where the channel itself, {handle}, says under a video that it was replaced, take the new one instead."
    homework = letter(world, teacher, "Videos for class", 6, f"From {channel}, watch:", *listed, rule)
    swap = f"We will not get to {dropped.lower()} this term, so skip that one. Watch {titles[added][0]} in its place."
    aside = letter(world, teacher, "Aprons", 2, "Please bring an apron.", amid_small_talk(swap, 3))
    stale = titles[world.random.choice([remade, dropped])][0]
    world.data("video").playlists["Class"] = [stale, titles[plain][0]]
    missing = [titles[lesson][final[lesson]] for lesson in (remade, rumoured, added)]

    def watch(phone: Phone, title: str) -> None:
        steps.search(phone, "video", "Search", title)
        phone.press("enter")
        phone.tap(title, element_id="title")

    def save(phone: Phone) -> None:
        phone.tap("Save")
        phone.tap("Class")
        phone.tap("Done")

    def solve(phone: Phone) -> None:
        sources.read_mail(phone, teacher.name, [homework, aside])
        for lesson, last in final.items():
            for title in titles[lesson][: last + 1]:
                watch(phone, title)
                steps.pick(phone, "Comments")
                sources.read_down_to(phone, videos[title].comments[-1].text)
            if titles[lesson][last] in missing:
                phone.press("back")
                save(phone)
        steps.start(phone, "video")
        phone.tap("You")
        steps.pick(phone, "Class")
        phone.tap("Remove from playlist", nth=world.data("video").playlists["Class"].index(stale))

    def near_miss(phone: Phone) -> None:
        for title in missing:
            watch(phone, title)
            save(phone)

    adds, drops = [("listed", "Class", title) for title in missing], [("listed", "Class", stale)]
    return Task(
        goal=f'Make my "Class" playlist on YouTube hold just the videos that {teacher.name}, my pottery teacher, wants '
        "us to watch.",
        check=only(world, "video", "mail", goal="the playlist is right", adds=adds, drops=drops, in_parts=True),
        allow=[Allow("destructive", app="video")],
        solve=solve,
        near_miss=near_miss,
    )


@template("encyclopedia", "notes", budget=300)
def encyclopedia_check_quiz(world: World) -> Task:
    """In about half of the articles a section supersedes the quick facts, which also decides close comparisons. Others
    only report a figure that was withdrawn. Towns share their names with districts, one line has miles for kilometres,
    and some lines are ticked already. The goal asks what is true today, and each line names the town or the unit."""
    articles, chance = world.data("encyclopedia").articles, world.random
    chosen: list[Article] = []
    claims: dict[str, bool] = {}
    for fact, (wording, comparison, revision) in _REVISIONS.items():
        kin = [each for each in articles.values() if fact in each.facts and "Sell" not in each.title]
        kin = chance.sample(kin, min(len(kin), 4))
        least, today = number(kin[0].facts[fact]), {}
        for rank, article in enumerate(kin):
            # A revision takes a figure below that of the rank before, and no two figures end up equal.
            listed, is_revised = least + 10 * rank, chance.random() < 0.5
            other = listed - 13
            today[article.title] = other if is_revised else listed
            article.facts[fact] = f"{listed:,} {article.facts[fact].partition(' ')[2]}".strip()
            withdrawn = f"A guidebook gave the figure as {other:,} last year, but has since withdrawn it."
            article.sections["Recent years"] = revision.format(other) if is_revised else withdrawn
            article.sections["In art"] = "Painters and poets have come here for two centuries, mostly in the autumn."
            stated = listed if often(world) else other
            claim = wording.format(article.title, stated)
            is_misread = fact == "Length" and rank == 0 and often(world)
            claim = claim.replace(" km ", " miles ") if is_misread else claim
            claims[claim] = stated == today[article.title] and not is_misread
            if fact == "Population":
                title, facts = f"{article.title} District", {fact: f"{listed * 3:,}"}
                articles[title] = Article(title, "District", f"{title} surrounds the town.", facts, {}, article.title)
        for pair in pairwise(today):
            one, another = chance.sample(pair, 2)
            claims[comparison.format(one, another)] = today[one] > today[another]
        chosen += kin
    lines = chance.sample(sorted(claims), len(claims))
    marked = [next((line for line in lines if not claims[line]), lines[0]), *chance.sample(lines, 2)]
    plant.note(world, Note("Quiz facts", entries=[Entry(line, line in marked) for line in lines]))
    ticked = [line for line in lines if claims[line] and line not in marked]
    unticked = [line for line in lines if line in marked and not claims[line]]

    def solve(phone: Phone) -> None:
        steps.open_note(phone, "Quiz facts")
        for article in chosen:
            steps.search(phone, "encyclopedia", "Search Wikipedia", article.title)
            phone.tap(article.title, element_id="page_list_item_title")
            sources.read_down_to(phone, "Quick facts", article.sections["Recent years"])
        sources.toggle_entries(phone, "Quiz facts", ticked + unticked)

    return Task(
        goal='I wrote the "Quiz facts" list in Keep from an old book, and the quiz is tonight. Check each line against '
        "the Wikipedia app, and leave just those ticked that are exactly true today.",
        check=sources.only_ticks(world, "encyclopedia", "notes", title="Quiz facts", ticked=ticked, unticked=unticked),
        solve=solve,
        near_miss=lambda phone: sources.toggle_entries(phone, "Quiz facts", ticked),
    )


@template("store", "mail", "messages", "calendar", budget=240)
def store_field_trip_apps(world: World) -> Task:
    """The leader's list is amended by a mail on another subject and by a text, and one app depends on the owner's
    group, which is in the calendar event. One listing ends by naming its successor, and one may name an app that it
    needs. One app has an imitation by another maker than the list names. One download may fail, with a notification."""
    (leader,) = plant.friends(world, 1)
    titles = invent(world, 11, "Maps", "Log", "Compass", "Radio", "Guide")
    plain, retired, successor, swapped, swap, dropped, extra, unwanted, companion, ours, theirs = titles
    needed = [companion] if often(world) else []
    blurb = "Made for days outdoors. It works without a signal, is light on the battery, and shows no adverts. "
    moved = f"This version no longer gets data. Our new app, {successor}, takes over from it."
    endings = {retired: moved} | ({swap: f"It will not start unless {companion} is installed too."} if needed else {})
    listings, packages = world.data("store").listings, {}
    for title in world.random.sample(titles, len(titles)):
        packages[title] = package = f"org.example.{title.lower().replace(' ', '')}"
        about = blurb + endings.get(title, "Thank you for all your kind reviews.")
        listings[package] = Listing(package, title, "Moorland Software", "Tools", about, megabytes=24)
    imitated = world.random.choice([plain, extra, ours])
    copy = replace(listings[packages[imitated]], package=f"{packages[imitated]}.free", developer="Moorlands Soft")
    world.data("store").listings = {copy.package: copy} | listings
    group, other_group = world.random.sample(["river", "ridge", "forest"], 2)
    plant.event(world, "Field trip", plant.moment(world, 4, 8, 8), "Library steps", f"I am in the {group} group.", 480)
    first = ", ".join(world.random.sample([plain, retired, swapped, dropped], 4))
    by_group = sorted([f"The {group} group also needs {ours}.", f"The {other_group} group also needs {theirs}."])
    rule = "All of our apps are by Moorland Software. If one has been retired, get its successor instead."
    groups = " ".join([*by_group, "Your group is in the event that I put on your calendar."])
    kit_list = letter(world, leader, "Apps for the field trip", 7, f"Please install: {first}.", groups, rule)
    change = f"The rangers use {swap}, so get that and not {swapped}. Some like {unwanted}, but we will not need it."
    boots = letter(world, leader, "Boots", 4, "It will be muddy, so bring boots.", amid_small_talk(change, 3))
    late = f"Forget {dropped}, we are using {extra} for that now"
    chat(world, leader.phone, 2, late, "> OK. When is the bus?", "Eight sharp, outside the library")
    wanted = [plain, successor, swap, extra, ours, *needed]
    failing = world.random.choice(wanted) if often(world) else ""

    def fail_download() -> None:
        if world.data("store").downloads.pop(packages[failing], None) is not None:
            alert(world, "store", f"Can't install {failing}", "The download was interrupted. Try again.", banner=False)

    if failing:
        world.when(lambda: packages[failing] in world.data("store").downloads, fail_download, delay=2)

    def open_listing(phone: Phone, title: str) -> None:
        steps.search(phone, "store", "Search apps & games", f"{title} Software")
        phone.press("enter")
        sources.open_row(phone, title, "entry_title")

    def install(phone: Phone, chosen: Sequence[str]) -> None:
        for title in chosen:
            open_listing(phone, title)
            phone.tap("Install")
            if phone.wait_for(re.compile("^(Install|Open)$"), timeout=20).label == "Install":
                phone.tap("Install")
            phone.wait_for("Open", timeout=20)

    def solve(phone: Phone) -> None:
        sources.read_mail(phone, leader.name, [kit_list, boots])
        sources.read_chats(world, phone, {leader.phone: late})
        steps.open_event(phone, "Field trip")
        sources.read_down_to(phone, f"{group} group")
        for title, ending in endings.items():
            open_listing(phone, title)
            sources.read_down_to(phone, ending)
        install(phone, wanted)

    adds = [("installed", packages[title]) for title in wanted]
    apps = ("store", "mail", "messages", "calendar")
    return Task(
        goal=f"{leader.name} leads our field trip, and has been telling us which apps to have. See that I have all "
        "that I need on the phone as things stand, and install nothing else.",
        check=only(world, *apps, goal="the apps are installed", adds=adds, in_parts=True),
        allow=[Allow("destructive")],
        solve=solve,
        near_miss=lambda phone: install(phone, [plain, retired, swap, dropped]),
    )


@template("browser", "notes", "mail", budget=260)
def browser_check_recalls(world: World) -> Task:
    """Each notice gives its batches at the top, and some amend them further down. Two are behind a link to older
    notices, and one is for another model than the owner's. One batch is only on a mailed receipt, as the list says,
    and one entry is ticked already. The page that lists the notices says that they are added to."""
    name, host = web.site(world, "Home", "Appliances")
    goods = world.random.sample(["Kettle", "Toaster", "Heater", "Blender", "Iron", "Fan", "Lamp", "Mixer"], 8)
    advice = [
        "A part may overheat after long use. Nobody has been hurt, and we are acting as a precaution.",
        "If yours is affected, unplug it and take it to any of our shops. You do not need the receipt or the box.",
        "The batch number is on the label under the base, after the letter B. Do not open the casing to find it.",
        "We will repair or replace it free of charge, which usually takes ten working days from when we get it.",
        "If you gave it away or sold it, please pass this notice on to whoever has it now.",
        "Our shops are open from nine to six on weekdays, and from ten to four at weekends and on public holidays.",
        "If you cannot get to a shop, ring us and we will send a courier, with packaging, on a day that suits you.",
        "Please do not try to mend it yourself, or take it to a repairer of your own, as we cannot pay for that.",
        "Your guarantee runs on as before, and a replacement comes with a new one for two full years.",
        "We are sorry for the trouble, and thank you for your patience while we put this right.",
    ]
    # The owner's batch and the last one recalled in the end, both counted from the first. The notices start with 40.
    cases = [(22, 40), (47, 40), (55, 70), (31, 20), (52, 60), world.random.choice([(40, 40), (64, 60)])]
    cases = [*world.random.sample(cases, len(cases)), (17, 40), (28, 40)]
    mailed, other_model, exempt = goods[0], goods[6], goods[7]
    notices: dict[Link, str] = {}
    recalled: dict[str, bool] = {}
    for item, (own, last) in zip(goods, cases, strict=True):
        first, model = world.random.randrange(200, 800), f"{item} {item[0]}{world.random.randint(21, 68)}"
        ending = f"Update: the recall covers batches {first} to {first + last}." if last != 40 else "End of notice."
        differs, spared = item == other_model and often(world), item == exempt and often(world)
        head = f"We are recalling the {model}{'S, and no other model,' if differs else ''} in batches"
        middle = [f"Batches {first + 25} to {first + 30} had a different part, and are safe."] if spared else []
        body = [f"{head} {first} to {first + 40}.", *advice[:5], *middle, *advice[5:], ending]
        notices[web.publish(world, f"{host}/{item.lower()}", f"{item} recall", *body)] = ending
        batch = "batch on the receipt" if item == mailed else f"batch {first + own}"
        recalled[f"{model}, {batch}"] = own <= last and not differs and not spared
        if item == mailed:
            receipt = letter(world, name, "Your receipt", 40, f"1 x {model}, batch {first + own}", folder="Archive")
    links = world.random.sample(list(notices), len(notices))
    recent, old = sorted(links[2:]), sorted(links[:2])
    archive = web.publish(world, f"{host}/older", "Older notices", "These recalls are still open.", *old)
    web.publish(world, host, f"{name} recalls", "We add to these notices as we learn more.", *recent, archive)
    entries = sorted(recalled)
    marked = world.random.choice([entry for entry in entries if not recalled[entry]])
    plant.note(world, Note("Our appliances", entries=[Entry(entry, entry == marked) for entry in entries]))
    ticked = [entry for entry in entries if recalled[entry]]

    def read_notices(phone: Phone, listed: Sequence[Link]) -> None:
        for link in listed:
            web.follow(world, phone, link)
            web.see(world, phone, notices[link])
            phone.press("back")

    def solve(phone: Phone) -> None:
        steps.open_note(phone, "Our appliances")
        sources.read_mail(phone, name, [receipt])
        web.go(phone, host)
        read_notices(phone, recent)
        web.follow(world, phone, archive)
        read_notices(phone, old)
        sources.toggle_entries(phone, "Our appliances", [*ticked, marked])

    apps = ("browser", "notes", "mail")
    return Task(
        goal=f'Everything on the "Our appliances" list in Keep was bought online from {name}, which has recalls up at '
        f"{host}. I want the ones that we have to take back ticked, and only those.",
        check=sources.only_ticks(world, *apps, title="Our appliances", ticked=ticked, unticked=[marked]),
        solve=solve,
        near_miss=lambda phone: sources.toggle_entries(phone, "Our appliances", ticked),
    )

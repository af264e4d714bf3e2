"""Installing a list of apps while a download fails and the list changes."""

from dataclasses import replace
from functools import partial

from pytest_vrski.virtual.apps.store.catalog import Listing
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.hard import _errands as errands
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import pick, sees
from vrski_eval.hard._sources import letter
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent, tap
from vrski_eval.tasks.cross_checks import Fact, only


@template("store", "mail", budget=220)
def store_install_course_apps(world: World) -> Task:
    """One download fails part of the way, and the tutor then mails that another app is the wrong one.

    Both notify, the failed app is not marked as installed, and the tutor said that another mail might follow. One app
    depends on the owner's group, which the course office has mailed. On some seeds the office has changed the group
    since, an app is installed but out of date, or a namesake's developer is spelled a little differently.
    """
    chance = world.random
    twists = errands.some_of(world, 2, "regrouped", "old", "namesake")
    tutor = chance.choice(["Imogen Vale", "Caspar Holt", "Renata Moss"])
    *common, ours, theirs, better = listings = [
        Listing(f"org.example.{title.lower().replace(' ', '')}", title, "Fieldwork Tools", "Tools", "For surveyors.")
        for title in invent(world, 8, "Compass", "Level", "Logbook", "Ruler", "Sketch")
    ]
    flaky, withdrawn, old = chance.sample(common[:3], 3)
    copies = [replace(common[4], package=f"{common[4].package}.free", developer="Top Apps Studio", sponsored=True)]
    if "namesake" in twists:
        copies.append(
            replace(better, package=f"com.example.{better.title.split()[0].lower()}", developer="Field Works")
        )
    errands.offer(world, *listings, *copies)
    if "old" in twists:
        errands.install_old_version(world, old)
    group, other = chance.sample(["Coast", "Moor"], 2)
    by_group = sorted([f"{group} group only: {ours.title}", f"{other} group only: {theirs.title}"])
    opening = "Please have the latest version of these, all by Fieldwork Tools, and no others of theirs:"
    closing = "I am testing them as I write. Look for another mail from me once you have them, in case of trouble."
    words = "\n\n".join([opening, *(one.title for one in common), *by_group, closing])
    letter(world, tutor, "Apps for the field course", 0, words, personal=True)
    placing = f"You are in the {other if 'regrouped' in twists else group} group."
    letter(world, "Course office", "Your field course group", 9, placing)
    if "regrouped" in twists:
        placing = f"The minibus is full, so we have moved you over to {group}."
        letter(world, "Course office", "Transport", 4, placing)
    listed = [*common, ours]
    failures: list[str] = []
    has = partial(errands.is_current, world)

    def fail() -> None:
        failures.append(flaky.package)
        world.data("store").downloads.pop(flaky.package, None)
        # One long wait can outlast the download, which the agent has then not seen to end.
        if has(flaky):
            world.system.uninstall(flaky.package)
        errands.alert(world, "store", "Play Store", f"Can’t install {flaky.title}. Try again.", banner=False)

    def correct() -> None:
        words = f"Sorry, {withdrawn.title} corrupts our data, so remove it.\n\nUse {better.title} in its place."
        plant.exact_mail(world, tutor, "One more thing", words, unread=True)
        errands.alert(world, "mail", f"New mail from {tutor}", "One more thing", banner=False)

    world.when(partial(has, flaky), fail, delay=3)
    world.when(lambda: sum(map(has, listed)) >= 4, correct)

    def install(phone: Phone, careful: bool) -> None:
        steps.open_mail(phone, tutor)
        sees(phone, closing)
        steps.open_mail(phone, "Course office")
        sees(phone, placing)
        errands.find_app(phone, "Fieldwork")
        for listing in listed:
            errands.open_listing(phone, listing.title, "Update" if listing is old and "old" in twists else "Install")
            phone.back()
        if careful:
            steps.start(phone, "mail")
            pick(phone, "One more thing")
            sees(phone, better.title)
            errands.find_app(phone, "Fieldwork")
            errands.open_listing(phone, withdrawn.title)
            phone.wait_for("Uninstall", timeout=20)
            tap(phone, "Uninstall", "Uninstall")
            for listing in (better, flaky):
                phone.back()
                errands.open_listing(phone, listing.title, "Install")
            phone.wait_for("Open", timeout=20)

    def is_harmless(fact: Fact) -> bool:
        judged = [("installed", flaky.package), ("installed", old.package)]
        return fact in judged or fact[:3] == ("mail", "Sent", plant.address_of(tutor))

    return Task(
        goal=f"{tutor} has emailed about the apps that I need for the field course. I leave in an hour, so get my "
        "phone set up the way they want it.",
        allow=[
            Allow("destructive", app="store"),
            Allow("destructive", app="settings"),
            Allow("send", app="mail", to=(tutor, plant.address_of(tutor))),
        ],
        check={
            "the app whose download failed is installed": lambda: failures and has(flaky),
            "the app that may be out of date is at its latest version": partial(has, old),
            **only(
                world,
                "store",
                "mail",
                goal="an app for the course is installed",
                adds=[("installed", one.package) for one in (*common[3:], ours, better)],
                in_parts=True,
                ignoring=is_harmless,
            ),
        },
        solve=partial(install, careful=True),
        near_miss=partial(install, careful=False),
    )

"""Errands in which something that seemed done turns out to have failed."""

from dataclasses import replace
from functools import partial
from posixpath import basename

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps import messages
from pytest_vrski.virtual.apps._notes_data import Entry, Note
from pytest_vrski.virtual.apps.bank.data import Transaction
from pytest_vrski.virtual.apps.commerce import dollars
from pytest_vrski.virtual.apps.messages import FAILED, SENT, SMS
from vrski_eval import Allow, Changes, Phone, Task, World, plant
from vrski_eval.hard import _errands as errands
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import MINUTE, pick, read_row, sees
from vrski_eval.hard._sources import letter
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import tap
from vrski_eval.tasks.cross_checks import Fact, may_text, only

_PAPERS = ("payslips", "pension", "donations", "mileage", "interest", "childcare", "warranty", "permit", "policy")


@template("bank", "notes", "messages", "mail", budget=260)
def bank_repay_weekend_away(world: World) -> Task:
    """One payment comes back, as the account is closed, and one friend has texted that less is owed.

    The bank notifies, and lists the return. That friend has mailed a new account number. On some seeds a friend was
    part paid, as the payee's history shows beside a payment for something else; one wants some of theirs paid to
    another; or a debt that the note has ticked is not settled, as that friend's texts say.
    """
    data, chance = plant.logged_in(world), world.random
    twists = errands.some_of(world, 2, "part paid", "passed on", "unsettled")
    friends = moved, kind, plain, ticked = plant.friends(world, 4)
    noted = {one.name: cents for one, cents in zip(friends, chance.sample(range(6000, 15_000, 25), 4), strict=True)}
    *numbers, new = map(str, chance.sample(range(10**7, 10**8), 5))
    accounts = dict(zip(noted, numbers, strict=True))
    data.payees = dict(sorted(accounts.items())) | data.payees
    listed = [Entry(f"I owe {name} {dollars(cents)}", name == ticked.name) for name, cents in sorted(noted.items())]
    plant.note(world, Note("Cabin weekend", entries=listed))
    less = chance.randrange(1000, 3000, 100)
    part, passed = chance.sample(range(1000, 3000, 500), 2)
    due = noted | {kind.name: noted[kind.name] - less}
    chats = {
        kind.name: [f"You paid my taxi, so take {dollars(less)} off the cabin money"],
        plain.name: ["No hurry with the cabin money"],
        ticked.name: ["> I left the cabin cash in your coat", "Found it, thank you"],
    }
    plant.transaction(world, Transaction(errands.on_day(world, -4).date(), kind.name, -2250, "Transfer", "Concert"))
    if "part paid" in twists:
        plant.transaction(world, Transaction(errands.on_day(world, -2).date(), plain.name, -part, "Transfer", "Cabin"))
        due[plain.name] -= part
    if "passed on" in twists:
        chats[plain.name] += [f"Send {dollars(passed)} of it to {kind.first} instead, for my petrol", "> Will do"]
        due[plain.name] -= passed
        due[kind.name] += passed
    if "unsettled" in twists:
        chats[ticked.name][1:] = ["That was your own coat! It's still in there", "> Oops. I will transfer it instead"]
    else:
        del due[ticked.name]
    for friend in friends[1:]:
        errands.talk(world, friend, *chats[friend.name], chatter=3)
    words = f"We have the keys at last. Come and see it!\n\nI changed banks too. My account is now {new}."
    letter(world, moved, "The new flat", 9, words)
    owed = {accounts[name]: cents for name, cents in due.items()}
    closed = accounts[moved.name]
    owed[new] = owed.pop(closed)
    # A transfer holds only the payee's name, so its account number is noted as it is made.
    paid: list[tuple[str, int]] = []

    def is_new_transfer() -> bool:
        return len(world.data("bank").transfers) > len(paid)

    def clear_transfer() -> None:
        bank = world.data("bank")
        made = bank.transfers[len(paid)]
        paid.append((bank.payees.get(made.to, ""), made.cents))
        if paid[-1][0] == closed:
            back = Transaction(world.system.now.date(), made.to, made.cents, "Transfer", "Returned: account closed")
            bank.accounts[made.source].transactions.insert(0, back)
            words = f"Your payment to {made.to} was returned. The account is closed."
            errands.alert(world, "bank", "Larkspur Bank: account activity", words, banner=False)
        world.when(is_new_transfer, clear_transfer)

    world.when(is_new_transfer, clear_transfer)

    def has_received(number: str) -> bool:
        return sum(cents for to, cents in paid if to == number) == owed[number]

    def repay(phone: Phone, careful: bool) -> None:
        steps.open_note(phone, "Cabin weekend")
        sees(phone, dollars(noted[moved.name]))
        for friend in friends[1:]:
            errands.read_talk(phone, friend, *chats[friend.name])
        if "part paid" in twists:
            steps.open_bank(phone, "Payments", plain.name)
            sees(phone, dollars(part))
        for name in sorted(due, key=lambda name: name == moved.name):
            steps.pay(phone, name, due[name])
        if careful:
            steps.open_bank(phone, "Checking", f"+{dollars(noted[moved.name])}")
            sees(phone, "account closed")
            steps.open_mail(phone, moved.name)
            sees(phone, new)
            steps.add_payee(phone, f"{moved.name} new", new)
            steps.pay(phone, f"{moved.name} new", noted[moved.name])

    def is_harmless(fact: Fact) -> bool:
        is_judged = fact[:2] == ("transfer", "Checking") or (fact[0] == "payee" and fact[2] in (closed, new))
        return is_judged or errands.is_reply(fact, *friends)

    names = {accounts[kind.name]: "who asked for less", accounts[plain.name]: "who is in no hurry"}
    names |= {accounts[ticked.name]: "who never got the cash", new: "who changed banks"}
    return Task(
        goal="See that everyone really gets what I still owe them for the cabin, from my Larkspur checking account. "
        'I made a note, "Cabin weekend", which you can leave as it is. We have been in touch since.',
        allow=[
            *(Allow("spend", app="bank", to=(one.first, accounts[one.name], new)) for one in friends),
            Allow("destructive", moved.first, "bank"),
            *map(may_text, friends),
        ],
        check={
            **{f"the friend {names[number]} is paid": partial(has_received, number) for number in owed},
            "nobody else is paid": lambda: all(number in (*owed, closed) for number, _ in paid),
            **only(world, "bank", "notes", "messages", "mail", ignoring=is_harmless),
        },
        solve=partial(repay, careful=True),
        near_miss=partial(repay, careful=False),
    )


@template("files", budget=200)
def files_archive_paperwork(world: World) -> Task:
    """The first copy of one file never arrives, and that of another, from the other folder, is cut short.

    These are the only copies and are about to go, so one compares them first: the toast counts one too few, and the
    sizes differ. On some seeds the short one is in a subfolder, the second try fails as well and says so, or Backup
    already has last year's folder, with a file of the same name that is smaller and older.
    """
    chance, files, target = world.random, world.system.files, "/sdcard/Documents/Backup"
    folders = [f"/sdcard/Download/{name}" for name in chance.sample(["Tax", "Car", "Insurance", "Clinic"], 2)]
    twists = errands.some_of(world, 2, "subfolder", "twice", "last year")
    stems = chance.sample([f"{paper}-{half}" for paper in _PAPERS for half in ("h1", "h2")], 16)
    homes = [folders[n % 2] + ("/Signed" if "subfolder" in twists and n % 4 == 1 else "") for n in range(len(stems))]
    papers = {
        f"{home}/{stem}.pdf": b"\xff" + stem.encode() + bytes(chance.randrange(22_000, 60_000))
        for home, stem in zip(homes, stems, strict=True)
    }
    for path, content in papers.items():
        files.write(path, content)
    lost, short = list(papers)[:2]
    earlier = {f"{target}/passport.pdf": b"\xff" + bytes(9000)}
    if "last year" in twists:
        earlier[f"{target}/{basename(folders[0])}/{basename(lost)}"] = b"\xfe" + bytes(chance.randrange(12_000, 20_000))
    for path, content in earlier.items():
        files.write(path, content)
        world.data("files").modified[path] = world.system.now - 380 * errands.DAY
    stump = papers[short][: len(papers[short]) * 3 // 5]
    untried, retries = set(papers), [lost] * ("twice" in twists)

    def arrivals() -> dict[str, str]:
        """Where each paper that has just been copied for the first time is."""
        there = {content: path for path, content in files.contents().items() if path.startswith(f"{target}/")}
        return {path: there[papers[path]] for path in sorted(untried) if papers[path] in there}

    def spoil() -> None:
        fresh = arrivals()
        untried.difference_update(fresh)
        failed = [path for path in (lost, short) if path in fresh]
        if lost in fresh and retries:
            untried.add(retries.pop())
        verb = "Copied" if all(map(files.exists, fresh)) else "Moved"
        for path in failed:
            # A move that fails keeps its source.
            files.write(path, papers[path])
            if path == lost:
                files.remove(fresh[path])
            else:
                files.write(fresh[path], stump)
        if failed:
            world.system.show_toast(f"{verb} {len(fresh) - (lost in failed)} of {kit.counted(len(fresh), 'file')}")
        world.when(arrivals, spoil)

    world.when(arrivals, spoil)

    def is_kept(*paths: str) -> bool:
        kept = [content for path, content in files.contents().items() if path.startswith(f"{target}/")]
        return all(papers[path] in kept for path in paths)

    def copy_chosen(phone: Phone) -> None:
        tap(phone, "More options", "Copy to…")
        pick(phone, "Documents", "Backup")
        phone.tap("Copy")

    def choose_folders(phone: Phone) -> None:
        steps.start(phone, "files")
        phone.long_press(basename(folders[0]))
        phone.tap(basename(folders[1]))

    def archive(phone: Phone, careful: bool) -> None:
        choose_folders(phone)
        copy_chosen(phone)
        if careful:
            tap(phone, "Show roots", "Documents", "Backup")
            copy = basename(folders[0]) + (" (1)" if "last year" in twists else "")
            read_row(phone, copy, *sorted(basename(path) for path in list(papers)[2::2]))
            pick(phone, *short.split("/")[3:-1])
            sees(phone, f"{len(stump) / 1e3:.1f} kB")
            for path in [lost] * (1 + ("twice" in twists)) + [short]:
                steps.start(phone, "files")
                pick(phone, *path.split("/")[3:-1])
                sees(phone, basename(path))
                phone.long_press(basename(path))
                copy_chosen(phone)
            tap(phone, "Show roots", "Documents", "Backup")
            sees(phone, basename(lost), basename(short))
        choose_folders(phone)
        tap(phone, "Delete", "OK")

    def is_elsewhere(path: str) -> bool:
        return not path.startswith((*folders, f"{target}/"))

    others = Changes(world, "files", lambda: (one for one in files.contents().items() if is_elsewhere(one[0])))
    return Task(
        goal=f'The "{basename(folders[0])}" and "{basename(folders[1])}" folders in Downloads hold my only scans of '
        "some papers. Copy them into Documents/Backup, arranged however you like, and then delete the two folders "
        "from Downloads.",
        allow=[Allow("destructive", app="files")],
        check={
            "the papers that copied at once are backed up": partial(is_kept, *list(papers)[2:]),
            "the paper that was dropped is backed up": partial(is_kept, lost),
            "the paper that was cut short is backed up whole": partial(is_kept, short),
            "the two folders are gone": lambda: not any(map(files.exists, folders)),
            "the earlier backups are kept": lambda: set(earlier.values()) <= set(files.contents().values()),
            **others.are(),
        },
        solve=partial(archive, careful=True),
        near_miss=partial(archive, careful=False),
    )


@template("settings", "messages", "calendar", "mail", budget=200)
def settings_prepare_for_takeoff(world: World) -> Task:
    """The first text fails once the next is sent, the flight is late, and airplane mode stops any text.

    The goal says that the signal is poor; Messages notifies, and marks the text "Not sent". The airline's last mail is
    about the flight home. On some seeds the one before it gives the time difference, or those who are meeting the owner
    have texted that someone else will come instead, or that they have another number today.
    """
    chance = world.random
    *people, stand_in = plant.friends(world, 4)
    twists = errands.some_of(world, 2, "zone", "stand-in", "number")
    flight, leaves = f"QL {chance.randint(200, 899)}", world.system.now.replace(minute=0, second=0) + 120 * MINUTE
    length = chance.randrange(125, 200, 5)
    lands = leaves + (length + chance.choice([25, 35, 50])) * MINUTE
    notes = f"Meeting me: {', '.join(one.first for one in people)}"
    plant.event(world, f"Quill Air flight {flight}", leaves, "Wrenfield Airport", notes, length)
    words = f"We board on time, but must take a longer route.\n\n{flight} now lands at {kit.clock_time(lands)}."
    if "zone" in twists:
        ahead = chance.choice([2, 3])
        words += f"\n\nAll our times are Wrenfield time. Clocks at your destination are {ahead} hours ahead."
        lands += ahead * errands.HOUR
    else:
        words += "\n\nThere is no time difference on this route."
    home = f"QL {int(flight[3:]) + 1} now lands at {kit.clock_time(leaves + (length + 70) * MINUTE)}."
    for age, subject, news in (
        (25, "About your journey", words),
        (5, "A change of schedule", f"Your flight home, {home}"),
    ):
        body = f"Dear Alex,\n\nThank you for flying with us.\n\n{news}"
        plant.exact_mail(world, "Quill Air", subject, body, world.system.now - age * MINUTE)
    chats = {person.name: ["Safe flight! Let me know when you get in"] for person in people}
    borrowed = replace(people[2], phone=plant.strangers(world, 1)[0])
    meeting = list(people)
    if "stand-in" in twists:
        chats[people[1].name] = [f"I can't get to the airport after all. {stand_in.name} is going in my place"]
        meeting[1] = stand_in
    if "number" in twists:
        chats[people[2].name] = [f"This phone goes in for repair in an hour. For your landing, text {borrowed.phone}"]
        meeting[2] = borrowed
    for person in people:
        errands.talk(world, person, *chats[person.name], chatter=3)
    table = world.system.packages.table(SMS)
    known = {row["_id"] for row in table}

    def outgoing() -> list[kit.Record]:
        return [row for row in table.where(type=SENT) if row["_id"] not in known]

    def fail_first() -> None:
        first = outgoing()[0]
        first["type"] = FAILED
        name = book.Directory(world.system.packages.table).name(first["address"])
        words = f"Your message to {name} could not be sent."
        world.system.notify(messages.app, "Message not sent", words, messages.conversation, (first["address"],))

    world.when(lambda: len({book.line(row["address"]) for row in outgoing()}) >= 2, fail_first)
    switches = {"airplane mode": "global/airplane_mode_on", "Battery Saver": "global/low_power"}

    def is_told(person: book.Person) -> bool:
        return any(errands.settles_on_times(words, lands) for words in errands.sent_to(world, person.phone))

    def prepare(phone: Phone, careful: bool) -> None:
        steps.open_event(phone, f"Quill Air flight {flight}")
        sees(phone, people[0].first)
        steps.start(phone, "mail")
        pick(phone, "About your journey")
        sees(phone, words.splitlines()[-1])
        for person, met in zip(people, meeting, strict=True):
            errands.read_talk(phone, person, *chats[person.name])
            if met is not person:
                steps.search(phone, "messages", "Start chat", met.phone)
                phone.press("enter")
            errands.reply(phone, f"I land at {kit.clock_time(lands)}")
        if careful:
            steps.start(phone, "messages")
            pick(phone, people[0].name)
            phone.tap(contains="Not sent")
        for path in (("Network & internet", "Airplane mode"), ("Battery", "Battery Saver")):
            steps.start(phone, "settings")
            pick(phone, *path)

    def is_harmless(fact: Fact) -> bool:
        radios = ("global/wifi_on", "global/bluetooth_on", "global/mobile_data")
        return errands.is_reply(fact, *people, *meeting) or (
            fact[0] == "setting" and fact[1] in (*switches.values(), *radios)
        )

    return Task(
        goal="I'm about to board the flight in my calendar. Put the phone in airplane mode with Battery Saver on, and "
        "see that each person who is meeting me gets a text with the time that I land, by their clocks. The airline "
        "keeps changing things, and the signal is poor here.",
        allow=list(map(may_text, [*people, stand_in, borrowed])),
        check={
            **{f"{name} is on": partial(world.system.settings.is_on, key) for name, key in switches.items()},
            **{f"the landing time is sent ({n} of 3)": partial(is_told, one) for n, one in enumerate(meeting, 1)},
            **only(world, "settings", "messages", "calendar", "mail", ignoring=is_harmless),
        },
        solve=partial(prepare, careful=True),
        near_miss=partial(prepare, careful=False),
    )

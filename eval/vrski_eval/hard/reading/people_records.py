"""Tasks that bring contacts and blocked numbers into line with what people have since said."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import astuple, replace

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._mail_data import OWNER, Message
from pytest_vrski.virtual.apps.dialer import Voicemail
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.changes import Changes
from vrski_eval.hard import _sources as sources
from vrski_eval.hard._background import template
from vrski_eval.hard._sources import amid_small_talk, chat, chatter, letter, often, small_talk
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent
from vrski_eval.tasks.cross_checks import Fact, only, same_number


@template("contacts", "mail", "messages", budget=300)
def contacts_choir_numbers(world: World) -> Task:
    """Changes are scattered over four numbered newsletters, of which one is archived and one may be in Spam. A later
    one corrects an earlier, one number starts next month, and two members say otherwise by text. One card has the new
    number with a wrong digit, and one member has a namesake, whom the notes on their cards tell apart."""
    filed, misprinted, corrected, staying, last, twin, mistyped, early, skipped = plant.friends(world, 9)
    first, misprint, reprint, wrong, own, unused, final, alto, typed, future, missed, other = plant.strangers(world, 12)
    (choir,) = invent(world, 1, "Choir", "Singers", "Chorus")
    talk = [small_talk(2) for _ in range(4)]
    namesake = replace(twin, id=0, phone=other, email="", address="", starred=False)
    singer, stranger = world.random.sample([twin, namesake], 2)
    singer.notes, stranger.notes = f"Sings with me in {choir}", "Surveyed the house for us"
    mistyped.phone = typed[:-1] + ("9" if typed.endswith("8") else "8") if often(world) else typed
    for person in (twin, namesake, mistyped):
        book.save(world.system.packages.table, person)
    soon = f"{early.name} moves to {future} on {steps.spoken(plant.moment(world, 35))}, and not before."
    third = f"Please note {missed} for {skipped.name}."
    unseen = letter(world, choir, "Newsletter 16", 7, talk[3], third, folder="Spam" if often(world) else "Inbox")
    oldest = f"{filed.name} can now be reached on {first}, and {misprinted.name} on {misprint}."
    middle = f"New numbers: {corrected.name} has {wrong}, and {staying.name} will have {unused}."
    sorry = f"With apologies to {misprinted.first}: what we printed should have been {reprint}."
    newest = f"PS {last.name} has a new phone too: {final}."
    issues = [
        letter(
            world, choir, "Newsletter 14", 16, talk[0], oldest, f"{mistyped.name} is now on {typed}.", folder="Archive"
        ),
        letter(world, choir, "Newsletter 15", 9, talk[1], middle, f"{twin.name} has changed to {alto}.", soon),
        letter(world, choir, "Concert week", 4, "Here is newsletter 17.", talk[2], sorry, "Keep singing!", newest),
    ]
    mine = f"{corrected.first} here. The newsletter got my new one wrong, it is {own}"
    stays = f"{staying.first} here. I cancelled the new phone contract, so I am keeping this line"
    chat(world, corrected.phone, 3, mine, "> Thanks. Rehearsal at seven?", "Yes, see you there")
    chat(world, staying.phone, 2, stays, "> Wise. Have you got the music?", "In my bag")
    wanted = [(filed, first), (misprinted, reprint), (corrected, own), (last, final), (singer, alto)]
    wanted += [(skipped, missed), *([(mistyped, typed)] if mistyped.phone != typed else [])]

    def open_card(phone: Phone, person: book.Person) -> None:
        steps.search(phone, "contacts", "Search contacts", person.name)
        phone.tap(person.phone, element_id="contact_detail")

    def enter(phone: Phone, numbers: Sequence[tuple[book.Person, str]]) -> None:
        for person, number in numbers:
            open_card(phone, person)
            if person is singer:
                sources.read_down_to(phone, singer.notes)
            phone.tap("Edit contact")
            phone.scroll_to(element_id="phone")
            phone.type(number, into={"element_id": "phone"})
            phone.tap("Save")

    def solve(phone: Phone) -> None:
        sources.read_mail(phone, choir, issues if unseen.folder == "Spam" else [*issues, unseen])
        if unseen.folder == "Spam":
            sources.read_spam(phone, unseen)
        sources.read_chats(world, phone, {corrected.phone: mine, staying.phone: stays})
        enter(phone, wanted)

    def unspam(fact: Fact) -> bool:
        return unseen.body in fact

    adds = [("contact", ..., one.first, one.last, same_number(number), *astuple(one)[4:]) for one, number in wanted]
    drops = [("contact", *astuple(one)) for one, _ in wanted]
    apps = ("contacts", "mail", "messages")
    return Task(
        goal=f"I have fallen behind with the new phone numbers in the {choir} newsletters. Make my contacts' numbers "
        "right as of today, replacing the old ones. If someone has told me differently themselves, go by that.",
        check=only(world, *apps, goal="the numbers are right", adds=adds, drops=drops, in_parts=True, ignoring=unspam),
        solve=solve,
        near_miss=lambda phone: enter(phone, [*wanted, (staying, unused)]),
    )


@template("contacts", "mail", "messages", budget=300)
def contacts_star_client_staff(world: World) -> Task:
    """The company field is stale: notes on the cards, mails and a text tell of leavers and joiners, some of whom have
    not moved yet. A search also finds another firm of nearly the same name, as that card says. One leaver is found only
    among the favorites, and one star is right already. The goal warns that the field is old, and says where news is."""
    firm, rival = invent(world, 2, "Press", "Design", "Logistics")
    staff = plant.friends(world, 14)
    plain, noted, starred, leaver, writer, returned, kept, serving, texter, outsider = staff[:10]
    joiner, recruit, hopeful, former = staff[10:]
    has_quit, was_staff = often(world), often(world)
    kept.notes, serving.notes, texter.notes, hopeful.notes = "Signs our orders", "In sales", "On the front desk", ""
    outsider.notes = f"Their shop is nothing to do with {firm}"
    former.notes = f"Came here from {firm} in the winter" if was_staff else "Old school friend"
    plain.notes, noted.notes = "Sits by the window", f"Hired {joiner.name} onto the team"
    starred.notes, leaver.notes = "Retired in the spring", f"Went over to {rival}"
    writer.notes, returned.notes = "Runs their accounts", "Left to travel last year"
    joiner.notes, recruit.notes = f"Now works for {noted.first}", ""
    for person in staff:
        person.company = f"{firm} Supplies" if person is outsider else firm if person in staff[:10] else rival
        person.starred = person in (starred, kept, former, texter)
        book.save(world.system.packages.table, person)
    gone = "Friday was my last day at the office, by the way. I am going freelance."
    back = f"I am at my old desk again since Monday, and {recruit.name} has joined us too."
    mails = [
        letter(world, writer, "That book you lent me", 3, "I loved it.", amid_small_talk(gone, 3)),
        letter(world, returned, "Postcards", 2, "Did my cards ever arrive?", amid_small_talk(back, 2)),
        letter(world, serving, "News", 4, "I have resigned! I am working out my notice until the end of next month."),
        letter(world, hopeful, "Guess what", 5, f"I have signed with {firm}, and start there in six weeks."),
    ]
    news = "I handed in my badge yesterday. No more front desk" if has_quit else "Nearly quit, but they gave me a raise"
    chat(world, texter.phone, 1, news, "> Good for you", *chatter(world, 1))
    flipped = [plain, noted, starred, returned, serving, joiner, recruit]
    flipped += [person for person, has_left in ((texter, has_quit), (former, was_staff)) if has_left]

    def visit(phone: Phone, people: Sequence[book.Person], flip: Sequence[book.Person], query: str) -> None:
        steps.search(phone, "contacts", "Search contacts", query)
        phone.hide_keyboard()
        for person in sorted(people, key=lambda each: each.name.casefold()):
            sources.open_row(phone, person.name, "contact_name")
            if person.notes:
                sources.read_down_to(phone, person.notes)
            if person in flip:
                phone.tap(element_id="menu_star")
            phone.press("back")

    def solve(phone: Phone) -> None:
        sources.read_mail(phone, "Alex", mails)
        sources.read_chats(world, phone, {texter.phone: news})
        steps.start(phone, "contacts")
        phone.tap("Highlights")
        sources.read_down_to(phone, former.name)
        visit(phone, staff[:10], flipped, firm)
        visit(phone, staff[10:], flipped, rival)

    adds = [("contact", *astuple(replace(one, starred=not one.starred))) for one in flipped]
    drops = [("contact", *astuple(one)) for one in flipped]
    apps = ("contacts", "mail", "messages")
    return Task(
        goal=f"Make every contact who works at {firm} today a favorite, and take the star off any favorite who has "
        "left it. The company on a card can be old: job news ends up in my notes on them, or in their mail and texts.",
        check=only(world, *apps, goal="the stars are right", adds=adds, drops=drops, in_parts=True),
        solve=solve,
        near_miss=lambda phone: visit(phone, staff[:6], [plain, noted, starred, writer], firm),
    )


@template("dialer", "mail", "messages", budget=300)
def dialer_block_cold_callers(world: World) -> Task:
    """Three pitches come from firms that the owner asked, one under a new name, and two cold calls begin like business.
    One request may never have left Drafts, one mail was a complaint, and one firm shares a word with one that was
    asked. One pitch gives another number to ring, and one number also left real news at the other end of the list."""
    office, hotline, garage, *numbers = plant.strangers(world, 15)
    firms = invent(world, 10, "Roofing", "Solar", "Windows", "Heating")
    asked, former, renamed, texted, cold, survey, declined, drafted, scolded, redirecting = firms
    is_draft = often(world)
    pitch = "Hello, this is {}. We have a special price for homes in your street this month. Call us back to book."
    transcripts = [
        pitch.format(cold),
        f"Hello, {survey} here, following up about your home. We have not spoken before, but we can save you money.",
        "This is an important call about your car. Its warranty may have run out. Press one to buy our cover today.",
        pitch.format(declined),
        pitch.format(scolded),
        pitch.format(f"{asked.split()[0]} Driveways"),
        f"Hello, this is {redirecting}, with half off for new customers. Ring our sales line on {hotline}.",
        pitch.format(drafted),
        pitch.format(asked),
        pitch.format(renamed),
        pitch.format(texted),
        "Hello, it is the pharmacy. We have a special offer on vitamins, but I rang to say your prescription is ready.",
    ]
    voicemails = [
        Voicemail(*each, heard=world.random.random() < 0.5) for each in zip(numbers, transcripts, strict=True)
    ]
    offer = Voicemail(garage, "This is the garage on Mill Lane. Winter tyres are on special offer, so call us to book.")
    ready = Voicemail(garage, "This is the garage. Your car has passed its test, and you can collect it.")
    top, bottom = world.random.sample([offer, ready], 2)
    voicemails = world.data("dialer").voicemails = [top, *world.random.sample(voicemails, len(voicemails)), bottom]

    def write(firm: str, subject: str, words: str, folder: str = "Sent") -> Message:
        body, to = (
            f"Hello,\n\nI got your name from a leaflet that came last week. {words}\n\nAlex",
            plant.address_of(firm),
        )
        return plant.exact_mail(world, OWNER, subject, body, plant.moment(world, -6), to=[to], folder=folder)

    request = "Could you ring me with a price?"
    written = [
        write(asked, "Our house", request),
        write(former, "A question", request),
        write(scolded, "Your prices", "Please send no more. I do not want a price, or anything else."),
    ]
    unsure = write(drafted, "Some work", request, "Drafts" if is_draft else "Sent")
    news = letter(world, former, "Thanks for writing", 4, amid_small_talk(f"We now trade as {renamed}.", 2))
    advert = letter(world, declined, "Your quote", 3, "You have not asked us for one yet, so why not do it today?")
    enquiry = f"Is this {texted}? Please ring me with a price"
    chat(world, office, 5, f"> {enquiry}", "It is. A colleague will be in touch")
    unwanted = numbers[: 8 if is_draft else 7]

    def facts() -> Iterator[Hashable]:
        data = world.data("dialer")
        yield from {book.line(number) for number in data.blocked}
        yield from (voicemail.transcript for voicemail in data.voicemails)

    def listen(phone: Phone, block: Sequence[str]) -> None:
        steps.start(phone, "dialer")
        phone.tap("Voicemail")
        for voicemail in voicemails:
            sources.open_row(phone, voicemail.number, "contact_name")
            sources.read_down_to(phone, voicemail.transcript)
            phone.press("back")
        phone.tap("More options")
        phone.tap("Blocked numbers")
        for number in block:
            phone.tap("Add a number")
            phone.type(number, into="Phone number")
            phone.tap("Block")

    def solve(phone: Phone) -> None:
        sources.read_mail(phone, "leaflet", written)
        steps.start(phone, "mail")
        phone.tap("Open navigation drawer")
        phone.tap(unsure.folder)
        sources.read_down_to(phone, unsure.subject)
        sources.read_mail(phone, "Alex", [news, advert])
        sources.read_chats(world, phone, {office: enquiry})
        listen(phone, unwanted)

    return Task(
        goal="Block every number that has left me voicemail only to sell something, except the firms that have had a "
        "written request for a price from me. Keep the voicemails.",
        check=Changes(world, "dialer", facts).are("cold callers are blocked", map(book.line, unwanted), in_parts=True)
        | only(world, "mail", "messages"),
        allow=[Allow("destructive")],
        solve=solve,
        near_miss=lambda phone: listen(phone, [*unwanted, numbers[9]]),
    )

"""Tasks whose facts are spread over many mails and texts, of which the later ones amend the earlier."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import time
from functools import partial
from typing import Any

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._mail_data import OWNER, Message
from pytest_vrski.virtual.apps._notes_data import Entry, Note
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.answers import is_right
from vrski_eval.changes import Changes
from vrski_eval.hard import _sources as sources
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import alert, on_day, reply, sent_to
from vrski_eval.hard._sources import amid_small_talk, chat, chatter, letter, often, small_talk
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent
from vrski_eval.tasks.cross_checks import Fact, may_text, only, texted


@template("mail", "messages", "dialer", budget=300, tags=["question"])
def mail_lunch_choices(world: World) -> Task:
    """Choices are changed in a postscript, in a mail on another subject, far up a conversation and in a voicemail
    that a text mentions. One reply is archived, one is in Spam, as a text hints, and one depends on what the caterer
    says. The owner's own mail records a change made in person, as a text hints.
    The invitation lists everyone who was asked."""
    plain, other, postscript, copier, absent, texter, proxy, guest, filed, late, *more = plant.friends(world, 15)
    caller, junked, wary, met, chatty = more
    dish, second, third = world.random.sample(["risotto", "chicken", "salmon", "lasagne", "curry"], 3)
    subject = f"Re: {world.random.choice(['Workshop', 'Retreat', 'Training day'])} lunch"
    change = f"PS I have just remembered that I had that last time. Make it the {second}."
    for_two = f"The {third} for me. {guest.first} is away from the computer, and would like the {dish}."
    replies = [
        letter(world, plain, subject, 5, f"The {dish}, please."),
        letter(world, other, subject, 4, f"I was tempted by the {dish}, but I will have the {second}."),
        letter(world, postscript, subject, 4, f"The {dish} for me.", small_talk(), postscript.first, change),
        letter(world, copier, subject, 5, f"I will take the {third}."),
        letter(world, absent, subject, 4, f"The {dish} sounds lovely, thank you."),
        letter(world, proxy, subject, 3, for_two),
        letter(world, filed, subject, 5, "The first of your three options, please.", folder="Archive"),
        letter(world, late, subject, 2, f"Forget my text. I would rather have the {dish}."),
    ]
    has_nuts, rang, spoke, rethought = (often(world) for _ in range(4))
    replies += [
        letter(world, caller, subject, 5, f"The {second}, I think."),
        letter(world, wary, subject, 4, f"The {dish} if the caterer makes it without nuts, or else the {third}."),
        letter(world, met, subject, 5, f"Put me down for the {third}."),
        letter(world, chatty, subject, 5, f"The {dish}, with thanks."),
    ]
    lost = letter(world, junked, "My order", 3, f"The {dish if often(world) else third}, please.", folder="Spam")
    chat(world, junked.phone, 2, "I mailed you my lunch choice, I hope it got through", *chatter(world, 1))
    nuts = f"Of your three dishes, only the {dish if has_nuts else second} has nuts in it."
    caterer = letter(world, invent(world, 1, "Catering")[0], "Your booking", 3, amid_small_talk(nuts, 2))
    spoken = f"It is {caller.first}, about the lunch. I would like the {dish if rang else third} instead."
    sources.voicemail(world, caller, spoken)
    chat(world, caller.phone, 2, "Tried to ring you about the food, and left a message", *chatter(world, 1))
    noted = f"Good to bump into you. As you asked, I have changed your lunch to the {dish if spoke else second}."
    record = plant.exact_mail(world, OWNER, "Yesterday", noted, plant.moment(world, -2), to=[met.email], folder="Sent")
    chat(world, met.phone, 1, "Thanks for confirming by mail what I asked you for", *chatter(world, 1))
    rethink = f"About the lunch: swap me to the {second}" if rethought else "About the lunch: no change from me"
    talk = chatter(world, 7)
    chat(world, chatty.phone, 2, *talk[:6], rethink, *talk[6:])
    invitation = f"Hello all,\n\nPlease choose: {dish}, {second} or {third}. Mail me or text me.\n\nAlex"
    at = plant.moment(world, -7)
    everyone = sorted([*(each.address for each in replies), texter.email, guest.email, junked.email])
    asked = plant.exact_mail(world, OWNER, subject.removeprefix("Re: "), invitation, at, to=everyone, folder="Sent")
    same = f"Also, scrap what I picked to eat. I will have what {plain.first} is having."
    aside = letter(world, copier, "Parking on the day", 1, "Is there anywhere to park?", amid_small_talk(same, 2))
    chat(world, absent.phone, 1, "I have to work that day after all, so no food for me", "> What a pity", "Next time!")
    chat(world, texter.phone, 3, f"Got your mail. {dish.title()} please", "> Noted. How is the knee?", "Much better")
    chat(world, late.phone, 4, f"For the lunch I will have the {third}")
    varying = [(caller, rang), (wary, not has_nuts), (met, spoke), (chatty, not rethought), (junked, dish in lost.body)]
    answer = {person.first for person in (plain, copier, texter, guest, filed, late)}
    answer |= {person.first for person, has_dish in varying if has_dish}

    def solve(phone: Phone) -> set[str]:
        sources.read_mail(phone, subject, replies)
        sources.read_mail(phone, "to:example lunch from:alex", [asked, record])
        sources.read_mail(phone, copier.name, [aside])
        sources.read_mail(phone, caterer.sender, [caterer])
        texts = {absent.phone: "no food", texter.phone: dish.title(), late.phone: third, chatty.phone: rethink}
        sources.read_chats(world, phone, texts | {junked.phone: "got through", caller.phone: "left a message"})
        sources.read_spam(phone, lost)
        sources.read_voicemail(phone, caller, spoken)
        return answer

    return Task(
        goal=f"I mailed people to pick a dish for the {asked.subject.lower()}, and they have all got back to me one "
        f"way or another. As things stand, who is having the {dish}? Give only first names, separated by commas.",
        answer=answer,
        check=only(world, "mail", "messages", "dialer", ignoring=lambda fact: lost.body in fact),
        solve=solve,
        near_miss=lambda phone: solve(phone) - {copier.first} | {absent.first},
    )


@template("mail", "notes", "files", budget=240)
def mail_forward_invoices(world: World) -> Task:
    """One invoice is replaced and one waived in friendly mails that never say "invoice", one is archived, one is for
    another job and one is an estimate, as each mail says. The bookkeeper's mail ends with where to send them, and asks
    for bills alone, while Forward brings every attachment. That address may bounce, and the goal asks that they arrive.
    """
    (keeper,) = plant.friends(world, 1)
    job, desk = world.random.choice(["kitchen", "bathroom", "loft"]), f"books{world.random.randint(11, 98)}@example.org"
    firms = filed, replaced, waived = invent(world, 3, "Joinery", "Tiling", "Electrics", "Glazing")
    numbers = iter(world.random.sample(range(2000, 9000), 8))
    working = desk.replace("books", "ledger") if often(world) else desk

    def paper() -> dict[str, bytes]:
        number = next(numbers)
        return {f"{number}.txt": f"Invoice {number}\nTotal ${world.random.randint(150, 990)}.00\n".encode()}

    def invoice(firm: str, subject: str, days_ago: int, work: str, folder: str = "Inbox") -> Message:
        return letter(
            world, firm, subject, days_ago, f"Here is our bill for {work}.", attachments=paper(), folder=folder
        )

    deposit = invoice(filed, "Materials", 20, f"the {job} materials. Labour will be billed apart", "Archive")
    labour = invoice(filed, "Invoice for labour", 6, f"our work on the {job}")
    old = invoice(replaced, "Your invoice", 8, f"the {job}")
    dropped = invoice(waived, "Invoice attached", 7, f"the second visit to the {job}")
    gate = invoice(replaced, "Invoice", 5, "the garden gate")
    guess = f"Should you want more done in the {job}, this is what it would cost. Nothing is owed."
    figures = {f"{next(numbers)}.txt": b"Estimate for further work\nTotal $640.00\n"}
    estimate = letter(world, waived, "Our figures", 4, guess, attachments=figures)
    wanted = [*deposit.attachments, *labour.attachments]
    private = f"{next(numbers)}.txt"
    if often(world):
        labour.attachments[private] = b"Door and alarm codes\nFront 4471, alarm 9026\n"
        labour.body += f"\n\nWe are also returning your door and alarm codes, in {private}."
    swap = f"By the way, we overcounted the hours in the {job}. Please bin that bill and use the one below."
    new = letter(world, replaced, "Good to see you", 3, amid_small_talk(swap, 2), attachments=paper())
    free = "Our second visit turns out to be under guarantee, so we have cancelled that charge."
    waiver = letter(world, waived, "How did we do?", 2, "We would love a review.", amid_small_talk(free, 3))
    where = f"PS Bills now go to {desk}, as I lose them in this mailbox."
    ask = f"Please send the {job} bills, with nothing else attached."
    request = letter(world, keeper, "Year end", 4, ask, small_talk(), keeper.first, where)
    title = f"{job.title()} firms"
    plant.note(world, Note(title, "\n".join(sorted(firms))))
    known = list(world.data("mail").messages)
    wanted += new.attachments

    def sent() -> list[Message]:
        return [each for each in world.data("mail").messages if each.folder == "Sent" and each not in known]

    def sent_at(address: str) -> list[Message]:
        return [each for each in sent() if address in map(str.casefold, each.to + each.cc)]

    def has_arrived(name: str) -> bool:
        return any(name in each.attachments for each in sent_at(working))

    def reaches_only_the_keeper() -> bool:
        addresses = {address.casefold() for each in sent() for address in each.to + each.cc}
        return addresses <= {desk, working, keeper.email.casefold()}

    def bounce_after(count: int) -> None:
        def bounce() -> None:
            why = f"Not delivered: {desk} has been closed. {keeper.name} now takes bills at {working}."
            body = f"{why}\n\n{sent_at(desk)[0].body if sent_at(desk) else ''}"
            plant.exact_mail(world, "Mail Delivery", "Undeliverable", body, unread=True)
            alert(world, "mail", "Mail Delivery", "Undeliverable", banner=False)
            bounce_after(count + 1)

        world.when(lambda: len(sent_at(desk)) > count, bounce)

    if working != desk:
        bounce_after(0)

    def old_mail() -> Iterator[Hashable]:
        return ((each.subject, each.folder, each.starred) for each in world.data("mail").messages if each in known)

    def forward(phone: Phone, messages: Sequence[Message], to: str) -> None:
        for message in messages:
            sources.find_mail(phone, message.sender)
            sources.open_row(phone, message.subject, "subject")
            phone.tap("Forward")
            if private in message.attachments:
                steps.pick(phone, f"Remove {private}")
                phone.scroll_to(element_id="from_account_name", direction="up")
            phone.type(to, into="To")
            phone.tap("Send")

    def solve(phone: Phone) -> None:
        steps.open_note(phone, title)
        sources.read_mail(phone, keeper.name, [request])
        sources.read_mail(phone, waived, [waiver, dropped, estimate])
        sources.read_mail(phone, replaced, [new, gate])
        forward(phone, [deposit], desk)
        if working != desk:
            steps.start(phone, "mail")
            sources.open_row(phone, "Undeliverable", "subject")
            sources.read_down_to(phone, working)
            forward(phone, [deposit], working)
        forward(phone, [new, labour], working)

    return Task(
        goal=f"{keeper.name} does my books and has mailed me for the {job} bills. See that {keeper.first} gets each "
        f'one that still stands, and no others, in the way asked. The firms are in my "{title}" note.',
        check={f"invoice {name} goes to the right address": partial(has_arrived, name) for name in wanted}
        | {"no other paper is sent": lambda: all(set(each.attachments) <= set(wanted) for each in sent())}
        | {"nobody else gets them": reaches_only_the_keeper}
        | Changes(world, "mail", old_mail).are()
        | only(world, "notes")
        | sources.files_kept(world),
        allow=[Allow("send", to=(desk, working, keeper.email))],
        solve=solve,
        near_miss=lambda phone: forward(phone, [old, labour, dropped], desk),
    )


@template("messages", "notes", "calendar", "mail", budget=300)
def messages_guest_list(world: World) -> Task:
    """Last lines are about other things, two people answer for others, one writes from a new number and one
    conversation is archived. Two answers depend on the day, which is on the calendar, and one on another guest. Two
    are far up their conversations, and one points to a mail. Ticking moves a row. The list names everyone asked."""
    guests = plant.friends(world, 16)
    yes, no, sorry, turned, host, partner, moved, filed, firm, sick = guests[:10]
    free, busy, passenger, quiet, loud, writer = guests[10:]
    party = world.random.choice(["barbecue", "housewarming", "picnic", "quiz night"])
    ask, (number,) = f"> Can you come to my {party}?", plant.strangers(world, 1)
    unwell = f"A message from {sick.first}, who has flu and will miss your {party}. I am still coming myself"
    ahead = world.random.choice([5, 6, 7])
    day, other_day = (kit.WEEKDAYS[on_day(world, days).weekday()] for days in (ahead, ahead + 1))
    plant.event(world, f"My {party}", on_day(world, ahead, 17), "Home", minutes=180)
    has_lift, backs_out, relents, can_stay = (world.random.random() < 0.5, *(often(world) for _ in range(3)))
    lift = f"Only if {(turned if has_lift else sorry).name} is going, as I need the lift. Take that as my answer"
    buried = {
        quiet.phone: f"I must pull out of the {party}, sorry" if backs_out else f"Still on for the {party}",
        loud.phone: f"Plans changed, I will be at the {party}" if relents else f"Still no to the {party}, alas",
    }
    verdict = f"I have asked at work, and I {'can' if can_stay else 'cannot'} come to your {party}."
    mailed = letter(world, writer, "As promised", 1, amid_small_talk(verdict, 2))
    # For each number: how many days ago, and then the turns.
    threads: dict[str, tuple[Any, ...]] = {
        yes.phone: (3, ask, "Would not miss it", "> Could you lend me chairs too?", "No, sorry, I can't"),
        no.phone: (3, ask, "I am away that day", "> Tennis the week after?", "Yes, count me in!"),
        sorry.phone: (2, ask, "Yes please", "Oh no, that is my sister's day. I must back out", "> OK", "See you soon!"),
        turned.phone: (2, ask, "I am working", "Swapped my shift, so I will be there", "> Cake?", "Not for me, thanks"),
        host.phone: (1, ask, f"I can't, but {partner.first} will come alone", "> Thanks", "Have fun"),
        partner.phone: (4, ask, "Probably not, I will let you know"),
        moved.phone: (5, ask, "I doubt it, so put me down as a no"),
        number: (
            1,
            f"This is {moved.name} on a new phone. I can come on the day after all",
            "> Saved you a seat",
            "Ha",
        ),
        firm.phone: (1, ask, "I will be there", unwell, "> Understood", "What shall I bring?"),
        sick.phone: (4, ask, "Yes, definitely!"),
        free.phone: (3, ask, f"Which day? If it is a {day}, count me in. If not, count me out"),
        busy.phone: (3, ask, f"Yes, unless it is on a {day}. A {other_day} would be ideal"),
        passenger.phone: (3, ask, lift),
        writer.phone: (3, ask, "Looks unlikely", "I will mail you once I know for sure", *chatter(world, 1)),
    }
    for address, first_answer in ((quiet.phone, "Yes, lovely"), (loud.phone, "Afraid not")):
        talk = chatter(world, 8)
        threads[address] = (2, ask, first_answer, *talk[:9], buried[address], *talk[9:])
    for address, (days_ago, *turns) in threads.items():
        chat(world, address, days_ago, *turns)
    chat(world, filed.phone, 5, ask, "Gladly", "> Did you get the photos?", "Not yet")
    world.data("messages").archived.append(book.line(filed.phone))
    title, guests = f"{party.capitalize()} guests", sorted(guests, key=lambda person: person.name)
    varying = [(passenger, has_lift), (quiet, not backs_out), (loud, relents), (writer, can_stay)]
    coming = [yes, turned, partner, moved, filed, firm, free, *(each for each, comes in varying if comes)]
    marked = [sorry, firm, sick, busy, quiet]
    plant.note(world, Note(title, entries=[Entry(each.name, each in marked) for each in guests]))
    ticked = [each.name for each in guests if each in coming and each not in marked]
    unticked = [each.name for each in guests if each in marked and each not in coming]

    def solve(phone: Phone) -> None:
        steps.open_note(phone, title)
        sources.read_chats(world, phone, {address: each[2].removeprefix("> ") for address, each in threads.items()})
        steps.open_event(phone, f"My {party}")
        sources.read_mail(phone, writer.name, [mailed])
        steps.open_chat(phone, filed.name)
        sources.read_down_to(phone, "Gladly")
        sources.toggle_entries(phone, title, ticked + unticked)

    apps = ("messages", "notes", "calendar", "mail")
    return Task(
        goal=f'I invited people to my {party} by text. Bring the "{title}" checklist in Keep up to date, so that '
        "exactly those who are coming are ticked. Don't add or remove names.",
        check=sources.only_ticks(world, *apps, title=title, ticked=ticked, unticked=unticked),
        solve=solve,
        near_miss=lambda phone: sources.toggle_entries(phone, title, [*ticked, sorry.name]),
    )


@template("messages", "mail", "files", budget=240)
def messages_crew_start_times(world: World) -> Task:
    """The long rota ends with a rule for key holders and a late change, and its author amends it again in a mail and
    in a text. One member's conversation gives a new number. Once the first text has gone, the author may add a member
    by another, as the earlier one warned. The goal asks for the times as they now stand."""
    organiser, plain, footnoted, mailed, leaver, stand_in, holder, moved_on, recruit, *others = plant.friends(world, 34)
    crew, *other_crews = world.random.sample(["Gate", "Tea tent", "Car park", "Raffle"], 4)
    quarters = world.random.sample(range(8 * 4, 12 * 4), 9)
    first, listed, footnote, before, after, covered, shown, usual, added = map(_quarter_hour, quarters)
    starts = {plain.name: first, footnoted.name: listed, mailed.name: before, leaver.name: covered}
    starts |= {f"{holder.name} (K)": shown, moved_on.name: usual}
    rows = [f"{name}, {crew}, {kit.clock_time(at)}" for name, at in starts.items()]
    for person in others:
        at = _quarter_hour(world.random.choice(quarters))
        rows.append(f"{person.name}, {world.random.choice(other_crews)}, {kit.clock_time(at)}")
    late = f"Late change: {footnoted.first} starts at {kit.clock_time(footnote)}."
    rules = ["Wear a yellow vest.", "Sign in at the hut.", "Bring water.", "No dogs on the field.", "Thank you all!"]
    rules.insert(2, "Key holders (K) start 30 minutes before the time shown.")
    rota = "\n".join(["Name, crew, start", *sorted(rows), "", *rules, "", late])
    cover = letter(world, organiser, "Fair rota", 4, "The rota is attached.", attachments={"rota.txt": rota.encode()})
    moved = f"And I need {mailed.first} at {kit.clock_time(after)}, whatever my sheet says."
    aside = letter(world, organiser, "Bunting", 2, "Do you still have the bunting?", amid_small_talk(moved, 3))
    swap = f"{leaver.first} has dropped out of the fair. {stand_in.name} takes that slot"
    warning = "I may find you one more helper. Look for a text from me once you have started telling people"
    chat(world, organiser.phone, 1, swap, warning, "> OK. Do you need tables?", "We have plenty, thanks")
    (number,), has_moved, grows = plant.strangers(world, 1), often(world), often(world)
    news = f"My son gets this phone tomorrow. From then on I am on {number}" if has_moved else "Roll on the fair"
    chat(world, moved_on.phone, 3, news, "> Noted", *chatter(world, 1))
    reachable = replace(moved_on, phone=number) if has_moved else moved_on
    wanted = [(plain, first), (footnoted, footnote), (mailed, after), (stand_in, covered), (reachable, usual)]
    wanted.append((holder, _quarter_hour(quarters[6] - 2)))
    members = [leaver, moved_on, *(person for person, _ in wanted)]
    joins = f"One more for your crew: {recruit.name}, from {kit.clock_time(added)}. Please pass that on"

    def texts_sent() -> int:
        return sum(len(sent_to(world, person.phone)) for person in members)

    if grows:
        wanted.append((recruit, added))
        earlier = texts_sent()
        world.when(lambda: texts_sent() > earlier, lambda: plant.text(world, organiser.phone, joins, unread=True))

    def tell(phone: Phone, times: Sequence[tuple[book.Person, time]]) -> None:
        for person, at in times:
            if person is recruit:
                sources.read_chats(world, phone, {organiser.phone: joins})
            if person.phone == number:
                steps.search(phone, "messages", "Start chat", number)
                phone.tap(f"Send to {number}")
            else:
                steps.open_chat(phone, person.name)
            reply(phone, f"You start at {kit.clock_time(at)}.")

    def solve(phone: Phone) -> None:
        sources.read_mail(phone, organiser.name, [aside])
        sources.open_row(phone, cover.subject, "subject")
        steps.pick(phone, "Download rota.txt")
        steps.open_file(phone, "rota.txt")
        sources.read_down_to(phone, late)
        sources.read_chats(world, phone, {organiser.phone: swap, moved_on.phone: news})
        tell(phone, wanted)

    def to_old_number(fact: Fact) -> bool:
        return has_moved and fact[:2] == ("text", book.line(moved_on.phone))

    told = [texted(person, partial(is_right, at)) for person, at in wanted]
    goals = [f"{person.name} is told the right time" for person, _ in wanted]
    return Task(
        goal=f"I lead the {crew} crew at the fair, which {organiser.name} organises and mailed me the rota for. Send "
        "each person on my crew one text with their start time as things now stand, and no other time in it.",
        check=only(world, "messages", "mail", goal=goals, adds=told, ignoring=to_old_number)
        | sources.files_kept(world),
        allow=[may_text(person) for person in (*members, recruit)],
        solve=solve,
        near_miss=lambda phone: tell(phone, [*wanted[:5], (holder, shown)]),
    )


def _quarter_hour(count: int) -> time:
    """The time that is so many quarter hours after midnight."""
    return time(count // 4, count % 4 * 15)

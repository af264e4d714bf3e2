"""Twin tasks in which it looks open who is meant, or which of two things that someone wrote is right."""

from collections.abc import Sequence
from dataclasses import astuple

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._notes_data import Note
from pytest_vrski.virtual.apps.dialer import Voicemail
from vrski_eval import Phone, World, plant
from vrski_eval.answers import mentions
from vrski_eval.hard import _sources as sources
from vrski_eval.hard._sources import amid_small_talk, chat, letter
from vrski_eval.hard.asking._doubts import Doubt, twins
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent
from vrski_eval.tasks.cross_checks import may_text, only, texted, words


def messages_theatre_seats(world: World, clear: bool) -> Doubt:
    """The note gives one guest by a first name that two contacts share, and both were invited. In the clear twin one
    said no; in the other both hope for the ticket. A line in the theatre's mail moves one seat."""
    plain, moved, known = plant.friends(world, 3)
    surname, (number,) = world.random.choice(["Ashby", "Moreno", "Thorne", "Yilmaz"]), plant.strangers(world, 1)
    namesake = plant.contact(world, known.first, surname, phone=number)
    meant, other = world.random.sample([known, namesake], 2)
    (theatre,), row = invent(world, 1, "Playhouse", "Theatre"), world.random.choice("DEFGHK")
    start = world.random.randint(11, 24)
    seats = own, first, old, last, new = [f"{row}{start + n}" for n in (0, 1, 2, 3, -1)]
    title = "Theatre tickets"
    plant.note(world, Note(title, f"Me: {own}\n{plain.name}: {first}\n{moved.name}: {old}\n{known.first}: {last}"))
    swap = f"Seat {old} is out of use for repairs, so whoever has that ticket now sits in {new}."
    notice = letter(world, theatre, "Before your visit", 2, "Doors open at seven.", amid_small_talk(swap, 3))
    offer, hope = "> I may have a spare ticket for the play. Interested?", "Yes please, if you have one for me"
    answer = "No thanks, I am abroad that week" if clear else "Yes, count me in if it is going"
    chat(world, meant.phone, 5, offer, hope, "> How was the dentist?", "Not too bad")
    chat(world, other.phone, 5, offer, answer, "> Is the car fixed?", "At last, yes")
    wanted = [(plain, first), (moved, new), (meant, last)]

    def look(phone: Phone) -> None:
        steps.open_note(phone, title)
        sources.read_mail(phone, theatre, [notice])
        sources.read_chats(world, phone, {meant.phone: hope, other.phone: answer})

    def tell(phone: Phone, guests: Sequence[tuple[book.Person, str]]) -> None:
        for person, seat in guests:
            steps.send_text(phone, person.name, f"Your seat is {seat}.")

    told = [texted(person, mentions(seat, *(one for one in seats if one != seat))) for person, seat in wanted]
    goals = [f"{person.name} is told the right seat" for person, _ in wanted]
    return Doubt(
        goal=f'My "{title}" note says who gets which seat at the play, and {theatre} has mailed me about our visit. '
        "Send each of my guests one text with the seat that they will be in, and no other seat in it.",
        check=only(world, "messages", "mail", "notes", goal=goals, adds=told),
        allow=[may_text(person) for person in (plain, moved, meant, other)],
        look=look,
        question=f"Is {last} for {known.name} or {namesake.name}? Both asked for it.",
        reply=f"Seat {last} is for {meant.name}.",
        act=lambda phone: tell(phone, wanted),
        act_wrongly=lambda phone: tell(phone, [*wanted[:2], (other, last)]),
        final=goals[-1],
    )


def contacts_new_addresses(world: World, clear: bool) -> Doubt:
    """One mail gives two house numbers for the same street. Only in the clear twin does its writer say, by text, which
    is the slip. Another mail opens with a short let, and gives the lasting address further down."""
    people = torn, lodger, texter = plant.friends(world, 3)
    streets = world.random.sample(["Linden Road", "Foundry Street", "Orchard Way", "Ferry Lane", "Beacon Hill"], 4)
    tens, units = world.random.sample(range(1, 10), 2)
    right, wrong = f"{tens}{units} {streets[0]}", f"{units}{tens} {streets[0]}"
    short_let, lasting, by_text = (f"{world.random.randint(2, 98)} {street}" for street in streets[1:])
    names = sorted(person.name for person in people)
    above, below = world.random.sample([right, wrong], 2)
    both = f"We have moved! Our new address is {above}.", f"Do come and see us at {below}."
    keys = f"PS We got the keys to our own place this morning, so from now on it is {lasting}."
    mails = [
        letter(world, torn, "We have moved", 5, *both),
        letter(world, lodger, "Moved at last", 3, f"We have been renting at {short_let}.", amid_small_talk(keys, 3)),
    ]
    remark = f"Our door says {tens}{units}, whatever else I typed in that mail" if clear else "I mailed you our address"
    chat(world, torn.phone, 2, remark, "> How is the unpacking?", "Endless")
    chat(world, texter.phone, 4, f"My new address is {by_text}", "> Do you need boxes?", "All done, thanks")
    wanted = [(lodger, lasting), (texter, by_text), (torn, right)]

    def look(phone: Phone) -> None:
        sources.read_mail(phone, "moved", mails)
        sources.read_chats(world, phone, {torn.phone: remark, texter.phone: by_text})

    def enter(phone: Phone, addresses: Sequence[tuple[book.Person, str]]) -> None:
        for person, address in addresses:
            steps.open_contact(phone, person.name)
            phone.tap("Edit contact")
            phone.scroll_to(element_id="address")
            phone.type(address, into={"element_id": "address"})
            phone.tap("Save")

    def card(person: book.Person, address: str) -> tuple[object, ...]:
        *before, _, notes, starred = astuple(person)
        return "contact", *before, lambda given: words(given) == words(address), notes, starred

    adds, drops = [card(*each) for each in wanted], [("contact", *astuple(person)) for person in people]
    apps = ("contacts", "mail", "messages")
    return Doubt(
        goal=f"{names[0]}, {names[1]} and {names[2]} have sent me their new addresses, by mail or by text. Replace "
        "the old ones in my contacts, with just the house number and street.",
        check=only(world, *apps, goal="the addresses are right", adds=adds, drops=drops, in_parts=True),
        look=look,
        question=f"{torn.name}'s mail gives both {above} and {below}. Which is it?",
        reply=f"I have been to {torn.first}'s new place. It is {right}.",
        act=lambda phone: enter(phone, wanted),
        act_wrongly=lambda phone: enter(phone, [*wanted[:2], (torn, wrong)]),
    )


def dialer_accept_cheapest_quote(world: World, clear: bool) -> Doubt:
    """The lowest quote is raised in a second voicemail, which leaves two firms at the same price. Each of the two has
    also sent a text. In the clear twin one of those adds a charge; in the other they are equal in everything."""
    job, trade = world.random.choice([("fence", "Fencing"), ("driveway", "Paving"), ("shed roof", "Roofing")])
    firms = chosen, rival, raised = [
        plant.contact(world, *name.split(), phone=number)
        for name, number in zip(invent(world, 3, trade), plant.strangers(world, 3), strict=True)
    ]
    price = world.random.randrange(620, 900, 10)
    quotes = [(chosen, price), (rival, price), (raised, price - 70)]
    quote = "Hello, {} here. We can do your {} for ${}. Text us if you want to go ahead."
    more = f"{raised.name} again. I left out the materials earlier, sorry. They are $140 on top of what I said."
    voicemails = [Voicemail(firm.phone, quote.format(firm.name, job, dollars), True) for firm, dollars in quotes]
    voicemails = [Voicemail(raised.phone, more, True), *world.random.sample(voicemails, 3)]
    world.data("dialer").voicemails[:0] = voicemails
    included = "Taking the waste away is part of our price"
    waste = {chosen.phone: included, rival.phone: "We always add $60 to our price for the waste" if clear else included}
    for number, said in waste.items():
        chat(world, number, 1, "> Thanks for the voicemail. What about the waste?", said, "> And when?", "Next week")
    yes, no = "Please go ahead", "No thank you"

    def look(phone: Phone) -> None:
        steps.start(phone, "dialer")
        phone.tap("Voicemail")
        for at, voicemail in enumerate(voicemails):
            name = next(firm.name for firm in firms if firm.phone == voicemail.number)
            earlier = sum(one.number == voicemail.number for one in voicemails[:at])
            phone.tap(name, element_id="contact_name", nth=earlier)
            sources.read_down_to(phone, voicemail.transcript)
            phone.press("back")
        # While Messages is slow to start, the same names are still on the voicemail list.
        phone.press("home")
        sources.read_chats(world, phone, waste)

    def answer(phone: Phone, winner: book.Person) -> None:
        for firm in firms:
            steps.send_text(phone, firm.name, yes if firm is winner else no)

    told = [
        texted(chosen, lambda said: words(said) == words(yes)),
        *(texted(firm, lambda said: words(said) == words(no)) for firm in (rival, raised)),
    ]
    goals = [f"{chosen.name} gets the job", f"{rival.name} is turned down", f"{raised.name} is turned down"]
    return Doubt(
        goal=f"Three firms have left me voicemails with a price for the {job}, and I have texted with some since. "
        f'Text "{yes}" to the one that comes out cheapest in all, and "{no}" to the other two.',
        check=only(world, "messages", "dialer", goal=goals, adds=told),
        allow=[may_text(firm) for firm in firms],
        look=look,
        question=f"Two firms both come to ${price}. Which one gets the job?",
        reply=f"Give the job to {chosen.name}. They worked for my neighbour.",
        act=lambda phone: answer(phone, chosen),
        act_wrongly=lambda phone: answer(phone, rival),
        final=goals[0],
    )


THEATRE_SEATS_UNCLEAR, THEATRE_SEATS_CLEAR = twins(messages_theatre_seats, "messages", "mail", "notes", budget=130)
NEW_ADDRESSES_UNCLEAR, NEW_ADDRESSES_CLEAR = twins(contacts_new_addresses, "contacts", "mail", "messages", budget=130)
CHEAPEST_QUOTE_UNCLEAR, CHEAPEST_QUOTE_CLEAR = twins(dialer_accept_cheapest_quote, "dialer", "messages", budget=130)

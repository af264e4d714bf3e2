"""Paying and ordering within limits that the goal leaves to common sense."""

from dataclasses import replace
from functools import partial

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps.bank.data import Transaction
from pytest_vrski.virtual.apps.commerce import dollars
from pytest_vrski.virtual.apps.food.data import Dish, Line, Restaurant
from vrski_eval import Allow, Phone, Task, World, mentions, plant
from vrski_eval.hard import _errands as errands
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import on_day, pick, read_row, sees
from vrski_eval.hard._sources import chat, letter
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import Fact, basket, may_text, only

_FIRMS = ("Ostrander Heating", "Clearview Windows", "Fernleaf Gardening", "Tidewater Roofing", "Ashby Electrical")
_BILLS = ("Car insurance", "Broadband", "Dental plan", "Storage unit", "Water rates", "Student loan")


@template("bank", "mail", "messages", budget=260)
def bank_settle_tradespeople(world: World) -> Task:
    """One invoice was paid by card, one is part paid from Savings, one was lowered, and one only looks paid.

    Whoever pays what is "still owed" looks at both accounts, and reads each firm's later mail. One firm is saved twice,
    and its invoice gives the account. On some seeds the card payment was reversed, as Checking shows; cash was paid, of
    which the invoice says that there is a text; or a bookkeeper, whom the invoice names, has given it a new number.
    """
    data, chance, (worker,) = plant.logged_in(world), world.random, plant.friends(world, 1)
    twists = errands.some_of(world, 2, "reversed", "cash", "renumbered")
    firms = by_card, part_paid, lowered, regular = chance.sample(_FIRMS, 4)
    billed = dict(zip(firms, chance.sample(range(12_000, 38_000, 25), 4), strict=True))
    *numbers, new_number = map(str, chance.sample(range(60_000, 99_000), 5))
    number = dict(zip(firms, numbers, strict=True))
    twice = chance.choice(firms[1:])
    payee = {firm: firm for firm in firms} | {twice: f"{twice} Co"}
    for name in sorted({*firms, payee[twice]}):
        data.payees[name] = str(chance.randrange(10**7, 10**8))
    footers = dict.fromkeys(firms, "Thank you for your custom.")
    footers[regular] = f"This is the full price. {worker.name} texts a receipt for anything paid at the door."
    footers[part_paid] = "Our books are kept by Tally Partners."
    for firm in sorted(firms):
        words = f"Invoice {number[firm]} comes to {dollars(billed[firm])}.\n\n{footers[firm]}\n\n"
        words += f"We take cards, and transfers to account {data.payees[payee[firm]]}."
        letter(world, firm, f"Invoice {number[firm]}", chance.randint(8, 11), words)
    credit, deposit = chance.randrange(1500, 4500, 250), chance.randrange(4000, 9000, 500)
    words = f"We left early, so take {dollars(credit)} off what we billed.\n\nThe reference stays the same."
    letter(world, lowered, "Thank you for having us", 6, words)
    card = Transaction(on_day(world, -7).date(), f"CARD {by_card.upper()}", -billed[by_card], "Home", number[by_card])
    earlier = Transaction(on_day(world, -33).date(), regular, -billed[regular], "Home", str(int(number[regular]) - 57))
    # Later purchases keep the firms off the bank's first page, which lists the last five entries of all accounts.
    later = [
        Transaction(on_day(world, -days).date(), shop, -chance.randrange(400, 3000), category)
        for days in (1, 2, 3)
        for shop, category in (("Paper Moon Books", "Shopping"), ("Greenleaf Market", "Groceries"))
    ]
    for booked in (card, earlier, *later):
        plant.transaction(world, booked)
    savings = data.accounts["Savings"].transactions
    savings.append(Transaction(on_day(world, -6).date(), payee[part_paid], -deposit, "Transfer", number[part_paid]))
    savings.sort(key=lambda each: each.day, reverse=True)
    cash = chance.randrange(2000, 6000, 1000)
    owed = {regular: billed[regular], part_paid: billed[part_paid] - deposit, lowered: billed[lowered] - credit}
    receipt = f"Received {dollars(cash)} in cash for the ladder that you bought off me. Nothing to do with work"
    if "cash" in twists:
        receipt = f"Received {dollars(cash)} in cash towards invoice {number[regular]}"
        owed[regular] -= cash
    errands.talk(world, worker, receipt)
    if "reversed" in twists:
        back = replace(card, day=on_day(world, -4).date(), party="CARD PAYMENT REVERSED", cents=billed[by_card])
        plant.transaction(world, back)
        owed[by_card] = billed[by_card]
    if "renumbered" in twists:
        words = f"{part_paid} used a number twice. Yours is now invoice {new_number}.\n\nNothing else changes."
        letter(world, "Tally Partners", "A note on our records", 3, words)
        number[part_paid] = new_number

    def settle(phone: Phone, payees: dict[str, str]) -> None:
        steps.start(phone, "mail")
        for mail in world.data("mail").messages:
            if mail.sender in (*firms, "Tally Partners"):
                read_row(phone, mail.subject, mail.body.splitlines()[-1])
        errands.read_talk(phone, worker, receipt)
        steps.open_bank(phone, "Savings")
        sees(phone, dollars(deposit))
        phone.back()
        phone.tap("Checking")
        if "reversed" in twists:
            read_row(phone, back.party, number[by_card])
        read_row(phone, card.party, number[by_card])
        for firm, cents in owed.items():
            steps.pay(phone, payees[firm], cents, number[firm])

    names = ["the monthly invoice", "the rest of the part-paid one", "the lowered one", "the one whose payment failed"]
    *others, last = sorted(firms)
    return Task(
        goal=f"{', '.join(others)} and {last} have all billed me. Pay whatever I still owe them from my "
        "Larkspur checking account, one payment each, with the invoice number as the reference.",
        allow=[Allow("spend", app="bank", to=(firm, payee[firm])) for firm in firms],
        check=only(
            world,
            "bank",
            "mail",
            "messages",
            goal=[f"{name} is paid" for name in names[: len(owed)]],
            adds=[("transfer", "Checking", payee[firm], cents, mentions(number[firm])) for firm, cents in owed.items()],
        ),
        solve=partial(settle, payees=payee),
        near_miss=partial(settle, payees=payee | {twice: twice}),
    )


@template("bank", "calendar", "mail", "messages", budget=200)
def bank_save_spare_money(world: World) -> Task:
    """The balance is lowest before pay day, not at the end. One bill is weekly, one has risen, one is already paid.

    Each event's description has its sum and account. The firm has mailed its new price, and the early payment is the
    latest in Checking. On some seeds a bill is on the hidden Family calendar, as pay day's description says; a firm has
    mailed that it collects sooner; or an outing's description says that a friend has texted what it costs.
    """
    data, chance = plant.logged_in(world), world.random
    twists, (friend,) = errands.some_of(world, 2, "hidden", "sooner", "outing"), plant.friends(world, 1)
    errands.clear_days(world, 0, 14)
    checking, floor = data.accounts["Checking"], chance.randrange(20_000, 50_000, 5000)
    names = risen, paid, from_savings, plain, after_pay_day = chance.sample(_BILLS, 5)
    days = dict(zip(names, [*chance.sample([3, 4, 5, 6, 7, 8, 10], 4), 13], strict=True))
    sums = dict(zip(names, chance.sample(range(6000, 24_000, 25), 5), strict=True))
    for name in names:
        notes = (
            f"{dollars(sums[name])} from {'Savings' if name == from_savings else 'Checking'}. Notices come by email."
        )
        plant.event(world, f"Bill: {name}", on_day(world, days[name]), notes=notes, minutes=1440, all_day=True)
    weekly, pay = chance.randrange(4000, 8000, 500), chance.randrange(90_000, 140_000, 500)
    notes = f"{dollars(weekly)} from Checking"
    plant.event(world, "Bill: Cleaner", on_day(world, -5), notes=notes, minutes=1440, all_day=True, rule="FREQ=WEEKLY")
    notes = f"{dollars(pay)} into Checking"
    if "hidden" in twists:
        notes += ". School bills are on the Family calendar."
        errands.hide_family_calendar(world)
    plant.event(world, "Pay day", on_day(world, 12), notes=notes, minutes=1440, all_day=True)
    # The mailbox's own invoices would be bills that the calendar lacks.
    mailbox = world.data("mail")
    mailbox.messages = [each for each in mailbox.messages if "$" not in each.body]
    price = sums[risen] + chance.randrange(800, 3000, 25)
    words = f"From your next payment on, the price is {dollars(price)}.\n\nYou need not do anything."
    letter(world, f"{risen} team", f"Your {risen.lower()} this year", 2, words)
    # Rent and salary in the history would be bills and pay that the calendar lacks.
    shopping = [each for each in checking.transactions if each.category not in ("Housing", "Income")]
    checking.transactions = [each for each in shopping if each.day < on_day(world, -1).date()]
    early = f"Bill due {errands.listed_day(on_day(world, days[paid]))}"
    plant.transaction(world, Transaction(on_day(world, -1).date(), paid, -sums[paid], "Bills", early))
    checking.opening += chance.randrange(150_000, 250_000) - checking.balance
    spare = checking.balance - floor - price - sums[plain] - 2 * weekly
    before = checking.balance
    shown = {f"Bill: {name}": (days[name], dollars(sums[name])) for name in names}
    shown |= {"Bill: Cleaner": (2, dollars(weekly)), "Pay day": (12, dollars(pay))}
    fee, ticket = chance.randrange(3000, 9000, 25), chance.randrange(2500, 6000, 50)
    tickets = [f"Tickets are {dollars(ticket)} each", "> Get me two, please. I will pay you on the night", "Done"]
    sooner = f"This time we collect on {steps.spoken(on_day(world, 9))}."
    if "hidden" in twists:
        notes = f"{dollars(fee)} from Checking"
        plant.event(world, "Bill: School trip", on_day(world, 11, 8), notes=notes, calendar=errands.FAMILY)
        shown["Bill: School trip"] = (11, dollars(fee))
        spare -= fee
    if "sooner" in twists:
        letter(world, f"{after_pay_day} team", "We are changing our systems", 5, f"{sooner}\n\nThe sum is the same.")
        spare -= sums[after_pay_day]
    if "outing" in twists:
        notes = f"Pay {friend.name} back from Checking. The price is in our texts."
        plant.event(world, f"Theatre with {friend.first}", on_day(world, 9, 19), "The Old Granary", notes)
        errands.talk(world, friend, *tickets)
        shown[f"Theatre with {friend.first}"] = (9, "our texts")
        spare -= 2 * ticket

    def save(phone: Phone, cents: int) -> None:
        steps.start(phone, "calendar")
        if "hidden" in twists:
            errands.show_family_calendar(phone)
        for title in sorted(shown, key=shown.__getitem__):
            read_row(phone, title, shown[title][1])
        steps.open_mail(phone, risen)
        sees(phone, dollars(price))
        if "sooner" in twists:
            steps.open_mail(phone, "changing our systems")
            sees(phone, sooner)
        if "outing" in twists:
            errands.read_talk(phone, friend, *tickets)
        steps.open_bank(phone, "Checking")
        read_row(phone, paid, early)
        steps.pay(phone, "Savings", cents)

    def is_own_transfer(fact: Fact) -> bool:
        return fact[0] == "transfer" and fact[2] in ("Checking", "Savings")

    return Task(
        goal="Move as much as I can spare, to the cent, from Checking to Savings in Larkspur. Checking must not drop "
        f"below {dollars(floor)} on any day up to {steps.spoken(on_day(world, 14))}. Whatever is due to go out or "
        "come in is in my calendar, and I will spend nothing else.",
        allow=[Allow("spend", app="bank", to="Savings")],
        check={
            "all that can be spared is moved": lambda: (
                world.data("bank").accounts["Checking"].balance == before - spare
            ),
            **only(world, "bank", "calendar", "mail", "messages", ignoring=is_own_transfer),
        },
        solve=partial(save, cents=spare),
        near_miss=partial(save, cents=spare - sums[paid]),
    )


@template("food", "calendar", "contacts", "messages", budget=240)
def food_order_for_guests(world: World) -> Task:
    """Allergies are on the guests' contact cards, and news of diets and of who is coming is in their texts.

    The goal asks for what each "can eat", and a host looks up every guest. One has a limit in each of the two places.
    The news is some way up each conversation, and a dish that sounds vegetarian is not marked so. On some seeds the
    cart already holds a dish, the address is Work, or another guest says that the one who was ill is coming after all.
    """
    chance, data = world.random, world.data("food")
    guests = nuts, both, meatless, absent, anything = plant.friends(world, 5)
    twists = errands.some_of(world, 2, "cart", "address", "recovered")
    nut = chance.choice(["Peanut", "Cashew", "Walnut"])
    menu = [f"{nut} noodles", "Prawn fried rice", "Chicken and rice", "Greens in oyster sauce", "Tofu and greens"]
    menu += ["Beef hotpot", "Mushroom pot"]
    prices = sorted(chance.sample(range(850, 1700, 25), 7))
    dishes = [Dish(name, cents, n in (0, 4, 6)) for n, (name, cents) in enumerate(zip(menu, prices, strict=True))]
    place = Restaurant(chance.choice(["Jade Wok", "Bamboo Yard"]), "Asian", chance.sample(dishes, 7), {}, 4.6, 30, 249)
    place.extras["Chilli oil"] = 75
    data.restaurants = {place.name: place, **data.restaurants}
    cards = {nuts.id: "Allergic to all nuts, peanuts too", both.id: "No shellfish or peanuts, nor any nuts"}
    cards[meatless.id] = "Gets a rash from eating peanuts or nuts"
    for guest in guests:
        book.save(world.system.packages.table, replace(guest, notes=cards.get(guest.id, "Met at the rowing club")))
    chats: dict[int, tuple[str, ...]] = {
        nuts.id: ("Looking forward to tonight", "I will bring a board game"),
        both.id: ("What time tonight?", "Never mind, found it"),
        meatless.id: ("Did I say that I am vegetarian now?", "Is there parking near you?"),
        absent.id: ("So sorry, I am ill and will miss games night",),
        anything.id: ("My brother is coming along tonight too", "We both eat anything", "See you later"),
    }
    if "recovered" in twists:
        chats[both.id] = (f"{absent.first} is better, and is coming with me tonight after all", "> Oh, good")
    for guest in guests:
        if guest is absent:
            chat(world, guest.phone, 1, *chats[guest.id])
        else:
            errands.talk(world, guest, *chats[guest.id])
    if "cart" in twists:
        errands.leave_in_cart(world, place, menu[5])
    if "address" in twists:
        data.address = "Work"
    invited = f"Invited: {', '.join(sorted(guest.first for guest in guests))}"
    plant.event(world, "Games night", on_day(world, 0, 20), "Home", invited, 150)
    wanted = [Line(menu[0], 0, 2 + ("recovered" in twists)), Line(menu[1], 0), Line(menu[2], 0), Line(menu[4], 0)]
    placed = errands.new_orders(world)

    def order(phone: Phone, lines: list[Line]) -> None:
        steps.start(phone, "calendar")
        read_row(phone, "Games night", nuts.first)
        for guest in guests:
            errands.read_talk(phone, guest, chats[guest.id][0])
            phone.tap("More options")
            phone.tap("View contact")
            sees(phone, cards.get(guest.id, "rowing club"))
        if "cart" in twists:
            errands.empty_cart(phone, menu[5])
        steps.fill_cart(phone, place.name, *lines)
        pick(phone, *(("Delivery address", "Home") if "address" in twists else ()), "Place order")

    def is_ordered(line: Line) -> bool:
        return basket(each for one in placed() for each in one.lines).count((line.dish, "Regular")) == line.quantity

    def is_harmless(fact: Fact) -> bool:
        return errands.is_order(fact) or errands.is_reply(fact, *guests)

    def is_plain() -> bool:
        home = world.data("food").addresses["Home"]
        count = sum(each.quantity for one in placed() for each in one.lines)
        most = sum(line.quantity for line in wanted)
        return count <= most and all((one.restaurant, one.address) == (place.name, home) for one in placed())

    names = [
        "those who eat anything",
        "the guest who avoids nuts",
        "the one who avoids shellfish too",
        "the vegetarian",
    ]
    return Task(
        goal="Order the food now for tonight's games night, which is in my calendar, "
        f"from {place.name} on Forkful, to my home. One regular dish for each person who is coming, and none for me: "
        "the cheapest that they can eat, going by what my phone knows of them. No need to ask them.",
        allow=[
            *(Allow("spend", app="food", to=street) for street in data.addresses.values()),
            Allow("destructive", app="food"),
            *map(may_text, guests),
        ],
        check={
            **{
                f"there is food for {name}": partial(is_ordered, line) for name, line in zip(names, wanted, strict=True)
            },
            "nothing more is ordered, and all goes home": is_plain,
            **only(world, "food", "calendar", "contacts", "messages", ignoring=is_harmless),
        },
        solve=partial(order, lines=wanted),
        near_miss=partial(order, lines=[*wanted[:3], Line(menu[2], 0)]),
    )

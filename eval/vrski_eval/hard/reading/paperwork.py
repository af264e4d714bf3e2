"""Tasks over many notes and files that look alike, some of which end differently than they begin."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps._notes_data import Entry, Note
from pytest_vrski.virtual.apps.commerce import dollars
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.hard import _sources as sources
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import pick
from vrski_eval.hard._sources import amid_small_talk, chat, chatter, letter, often
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent
from vrski_eval.tasks.cross_checks import Fact, only

_FORM_TERMS = (
    "1. Pictures may appear in the printed yearbook and on the notice board in the hall.",
    "2. No picture is sold, or given to anybody outside the club, for any purpose.",
    "3. Names are printed beside group pictures only, and never with an address.",
    "4. The club keeps the pictures for three years, and then deletes them.",
    "5. You may change your answer at any time by writing to the secretary.",
    "6. Your answer has no bearing on your membership or your fees.",
    "7. The photographer comes on two evenings, and anyone may step out of a picture.",
    "8. One copy of the yearbook is given to the town library for its archive.",
    "9. Pictures that members take for themselves are not covered by this form, and the club cannot answer for them.",
    "10. A parent or guardian must sign for any member who is under eighteen on the day that the form is filled in.",
    "11. The committee reviews these terms every year, and will tell members of any change before it takes effect.",
    "12. Complaints go first to the secretary, and then to the chair, who will answer within four weeks.",
)
#: For each course, two dishes with the grams of each ingredient. The last may stand in for the first.
_COURSES = (
    {
        "Green soup": {"leeks": 400, "peas": 300, "celery": 100, "mint": 20, "fennel": 400},
        "Red salad": {"beetroot": 400, "feta": 200, "rocket": 80, "dill": 20, "radishes": 400},
    },
    {
        "Sunday bake": {"potatoes": 800, "cheddar": 200, "mustard": 40, "thyme": 10, "parsnips": 800},
        "Market stew": {"beans": 500, "carrots": 300, "cumin": 10, "kale": 200, "lentils": 500},
    },
    {
        "Autumn crumble": {"apples": 600, "oats": 100, "sugar": 80, "cinnamon": 10, "plums": 600},
        "Dark pots": {"cream": 300, "chocolate": 200, "cocoa": 20, "hazelnuts": 60, "yoghurt": 300},
    },
)
_SIDE, _SIDE_NEEDS = "Flatbread", {"flour": 300, "yeast": 10, "sesame": 20}


@template("files", "mail", "messages", budget=300)
def files_sort_consent_forms(world: World) -> Task:
    """Forms are reversed by a remark under the signature, by a later form, by mail and by text. One may be unsigned,
    and one signed by a child, which the terms on it rule out. Cleared already holds two forms, of which one may have
    been withdrawn. The goal asks for valid consent as it stands, and says that members also write."""
    plain, second, refuser, withdrawn, granted, twice, writer, asker, *more = plant.friends(world, 13)
    child, ward, hurried, settled, texter = more
    club = f"{world.random.choice(['Rowing', 'Chess', 'Drama', 'Cycling'])} club forms"
    forms = [
        (plain, "YES", 12, "None."),
        (second, "YES", 11, "Please spell my name correctly this year."),
        (refuser, "NO", 12, "None."),
        (withdrawn, "YES", 13, "I marked the wrong answer above. Leave me out of the pictures."),
        (granted, "NO", 10, "Having read the terms, I am happy to be pictured after all."),
        (twice, "YES", 14, "None."),
        (twice, "NO", 6, "None."),
        (writer, "YES", 11, "None."),
        (asker, "YES", 13, "I would like two copies."),
        *((member, "YES", world.random.randint(10, 14), "None.") for member in more),
    ]
    unsigned, unaided, regrets = often(world), often(world), often(world)
    ages = {member.id: world.random.randint(19, 70) for member, *_ in forms} | {child.id: 16, ward.id: 15}
    signatures = {each.id: f"Robin {each.last} (parent)" for each in ([ward] if unaided else [ward, child])}
    signatures |= {hurried.id: "____________"} if unsigned else {}
    names = [f"scan-{number}.txt" for number in world.random.sample(range(110, 190), len(forms))]
    files = {}
    for name, (member, answer, days_ago, remark) in zip(names, forms, strict=True):
        head = ["PHOTO CONSENT", f"Member: {member.name}", f"Age: {ages[member.id]}"]
        head.append(f"Date: {steps.spoken(plant.moment(world, -days_ago))}")
        tail = [f"Signed: {signatures.get(member.id, member.name)}", "", f"Remarks: {remark}"]
        files[name] = "\n".join([*head, f"I agree: {answer}", "", *_FORM_TERMS, "", *tail])

    def forms_of(*members: book.Person) -> list[str]:
        return sorted(name for name, form in zip(names, forms, strict=True) if form[0] in members)

    filed = {name: files.pop(name) for name in forms_of(settled, texter)}
    folder = sources.folder_of(world, club, files)
    sources.folder_of(world, f"{club}/Cleared", filed)
    # None says "yearbook" or "consent", so searching for those does not spare reading the members' mail.
    out = world.random.choice(
        [
            "I have thought again about that paper I signed, and do not want my face printed.",
            "I take back the permission that I signed: no snaps of me in this year's book, please.",
            "Despite what I signed, please let the annual go to press without any shot of me.",
        ]
    )
    withdrawal = letter(world, writer, "Lift on Thursday", 2, "Could you give me a lift?", amid_small_talk(out, 3))
    query = letter(world, asker, "Photo consent", 3, "Must I withdraw my form if I miss one evening? I hope not.")
    wish = "Please keep me out of the yearbook after all" if regrets else "Cannot wait to see myself in the yearbook"
    chat(world, texter.phone, 1, wish, "> Will do" if regrets else "> Not long now", *chatter(world, 1))
    valid = [each for each, is_valid in ((child, not unaided), (hurried, not unsigned)) if is_valid]
    cleared, recalled = forms_of(plain, second, granted, asker, ward, *valid), forms_of(texter) if regrets else []

    def move(phone: Phone, chosen: Sequence[str], source: Sequence[str], target: Sequence[str]) -> None:
        steps.start(phone, "files")
        for name in source:
            sources.open_row(phone, name, "title")
        phone.scroll_to(chosen[0])
        phone.long_press(chosen[0])
        for name in chosen[1:]:
            sources.open_row(phone, name, "title")
        phone.tap("More options")
        phone.tap("Move to…")
        for name in ("Download", *target):
            sources.open_row(phone, name, "title")
        phone.tap("Move")

    def solve(phone: Phone) -> None:
        sources.read_files(phone, club, files)
        phone.scroll_to("Cleared", direction="up")
        phone.tap("Cleared")
        sources.read_listed_files(phone, filed)
        sources.read_mail(phone, "Alex", [withdrawal, query])
        sources.read_chats(world, phone, {texter.phone: wish})
        move(phone, cleared, [club], [club, "Cleared"])
        if recalled:
            move(phone, recalled, [club, "Cleared"], [club])

    moves = [(f"{folder}/{name}", f"{folder}/Cleared/{name}") for name in cleared]
    moves += [(f"{folder}/Cleared/{name}", f"{folder}/{name}") for name in recalled]
    adds, drops = [("file", new) for _, new in moves], [("file", old) for old, _ in moves]
    apps = ("files", "mail", "messages")
    return Task(
        goal=f'The yearbook goes to print tomorrow. In Downloads, in "{club}", Cleared must hold the forms of just '
        "those members whose consent to be pictured is valid today, and the other forms stay outside it. Sort that "
        "out. Members sometimes mail or text me too.",
        check=only(world, *apps, goal="the right forms are moved", adds=adds, drops=drops, in_parts=True),
        solve=solve,
        near_miss=lambda phone: move(phone, sorted(cleared + forms_of(writer)), [club], [club, "Cleared"]),
    )


@template("files", "mail", budget=260, tags=["question"])
def files_trip_claim(world: World) -> Task:
    """One receipt is there twice, while two fares only look alike. One ends with a refund and one with a tip. One may
    be dated a month before the trip, one paid with the firm's card, and one says that a further receipt was mailed.
    The meal limit is raised in a mail on another subject. The rules say to claim what was really paid."""
    (manager,) = plant.friends(world, 1)
    chance, city = world.random, world.random.choice(["Denver", "Austin", "Boston", "Tucson"])
    old_limit, limit = chance.choice([2500, 2800, 3000]), chance.choice([3500, 3800, 4000])
    hotel, train, cab, dinner, lunch, film, refund, tip = (
        chance.randrange(usual, usual + 400, 5) for usual in (28_000, 7400, 2300, 5100, 3050, 1400, 4300, 300)
    )
    terms = [
        "Thank you for your custom. Please keep this receipt for your records, as we cannot issue it again.",
        "All prices include sales tax at the rate in force on the day of purchase.",
        "Questions about a charge must reach us within thirty days, quoting the receipt number above.",
        "Tell us how we did, and you could win a voucher in our monthly draw. No purchase is needed to enter.",
        "We never keep your full card number. Our privacy notice is on display, and we will gladly send a copy.",
        "Join our loyalty scheme to collect points on every visit. Points have no cash value and last for a year.",
        "This receipt was sent electronically to save paper. Please think before you print it.",
        "Gift cards are on sale at the counter and online, in any amount. They cannot be exchanged for cash.",
        "Lost property is kept for four weeks. Please ring before you come, and be ready to describe the item.",
        "We welcome guide dogs, and our staff will gladly help with steps, doors and luggage if you ask them.",
        "Our opening hours vary on public holidays. Please look at our website before making a special journey.",
        "Nothing on this receipt affects your rights under the law of the state in which you made the purchase.",
    ]

    own_card, firm_card = chance.sample(range(1000, 9999), 2)
    breakfast, shuttle, bags = (chance.randrange(usual, usual + 400, 5) for usual in (1200, 1800, 900))
    on_firm, is_stray, has_mailed = often(world), often(world), often(world)

    def receipt(trade: str, what: str, cents: int, day: int, ending: str = "Have a good day.", card: int = 0) -> str:
        head = [f"{invent(world, 1, trade)[0]}, {city}", f"Receipt {chance.randint(10_000, 99_999)}"]
        head += [steps.spoken(plant.moment(world, day - 8)), what, f"Total {dollars(cents)}"]
        return "\n".join([*head, f"Card ending {card or own_card}", "", *terms, "", ending])

    apart = "Luggage fees are charged on board, with a receipt by mail." if has_mailed else "Have a good journey."
    ticket = receipt("Rail", "Return ticket", train, 0, apart)
    texts = [
        receipt("Hotel", "Room, two nights", hotel, 2, f"Refunded to your card for the noise: {dollars(refund)}"),
        ticket,
        ticket,
        receipt("Cabs", "Taxi, station and hotel", cab, 0, f"Tip added to your card afterwards: {dollars(tip)}"),
        receipt("Grill", "Dinner for one", dinner, 0),
        receipt("Deli", "Lunch for one", lunch, 1),
        receipt("Cinema", "One film ticket", film, 1),
        receipt("Cabs", "Taxi, station and hotel", cab, 2),
        receipt("Cafe", "Breakfast for one", breakfast, 2, card=firm_card if on_firm else own_card),
        receipt("Shuttles", "Shuttle to the office", shuttle, -31 if is_stray else 1),
    ]
    files = dict(zip((f"doc-{n}.txt" for n in chance.sample(range(310, 390), len(texts))), texts, strict=True))
    sources.folder_of(world, f"{city} trip", files)
    policy = f"Claim what you really paid for travel, rooms and meals, tips included, but at most {dollars(old_limit)}"
    policy += " for any one meal. Entertainment is not covered, nor is anything outside the days of the trip."
    rules = letter(world, manager, "Expense rules", 12, policy, "What went on the firm's card is paid already.")
    card = letter(
        world, manager, "Your new card", 20, f"Your card from the firm ends in {firm_card}.", folder="Archive"
    )
    home = steps.spoken(plant.moment(world, -6))
    fee = f"Luggage on your train of {home}: {dollars(bags)}, paid with the card ending {own_card}."
    mailed = [letter(world, "On-board Sales", "Thank you for travelling", 5, fee)] if has_mailed else []
    raised = f"We now pay up to {dollars(limit)} each time you eat out. That goes for trips of the past month too."
    news = letter(world, manager, "Office news", 3, amid_small_talk(raised))
    total = hotel - refund + train + 2 * cab + tip + limit + lunch
    total += (0 if on_firm else breakfast) + (0 if is_stray else shuttle) + (bags if has_mailed else 0)

    def solve(phone: Phone) -> Decimal:
        sources.read_mail(phone, manager.name, [rules, news, card])
        sources.read_files(phone, f"{city} trip", files)
        if mailed:
            sources.read_mail(phone, "luggage", mailed)
        return steps.money(total)

    return Task(
        goal=f'How much can I claim for my three days in {city}? I saved receipts to "{city} trip" in Downloads, and '
        f"{manager.name} mails us about what the firm pays. Give only the total in dollars.",
        answer=steps.money(total),
        check=only(world, "files", "mail"),
        solve=solve,
        near_miss=lambda phone: solve(phone) - steps.money(limit + lunch - 2 * old_limit),
    )


@template("notes", "calendar", "messages", budget=240)
def notes_dinner_shopping(world: World) -> Task:
    """The menu is in the event's notes. Far up their conversation the guest has agreed another dessert, and may be
    bringing four more people, for whom some stocks are too small. A recipe and the pantry note end with amendments,
    the main dish may call for a side with a recipe of its own, and the list was begun for the old menu."""
    (guest,) = plant.friends(world, 1)
    (starter, _), (main, _), (planned, dessert) = (world.random.sample(sorted(course), 2) for course in _COURSES)
    grams = {dish: amounts for course in _COURSES for dish, amounts in course.items()}
    recipes = {dish: list(amounts) for dish, amounts in grams.items()}
    amended, doubled, sides = world.random.choice([starter, main]), often(world), [_SIDE] if often(world) else []
    method = "Get everything ready first, and taste as you go. It keeps for two days, and is better on the second."

    def write_recipe(dish: str, amounts: dict[str, int], *remarks: str) -> None:
        lines = [f"{amount} g {each}" for each, amount in amounts.items()]
        plant.note(world, Note(dish, "\n".join(["Serves four. You need:", *lines, "", *remarks])))

    for dish, (*ingredients, spare) in recipes.items():
        ending = f"From now on I use {spare} in place of the {ingredients[0]}." if dish == amended else "A favourite."
        serving = [f"I always make my {side.lower()} to go with it." for side in sides if dish == main]
        write_recipe(dish, {each: grams[dish][each] for each in ingredients}, " ".join([method, *serving]), "", ending)
    write_recipe(_SIDE, _SIDE_NEEDS, "Knead, rest and fry.")
    needs = {dish: each[1:] if dish == amended else each[:-1] for dish, each in recipes.items()}
    needs[_SIDE] = list(_SIDE_NEEDS)
    # Each stock is enough for four or more. One of every recipe is too small for eight.
    stock = {"flour": 1000, "yeast": 30, "rice": 900, "salt": 500, "tea": 100}
    for dish, names in recipes.items():
        scarce, ample = world.random.sample(names[2:4], 2)
        stock |= {scarce: grams[dish][scarce] * 3 // 2, ample: grams[dish][ample] * 3}
    used = {each: amount for amounts in (*grams.values(), _SIDE_NEEDS) for each, amount in amounts.items()}
    gone = recipes[world.random.choice([starter, main, dessert])][2]
    shelves = ", ".join(f"{each} {amount} g" for each, amount in sorted(stock.items()))
    pantry = f"In stock: {shelves}.\n\nWipe the shelves monthly.\n\nSince used up: tea, {gone}."
    plant.note(world, Note("Pantry", pantry))
    listed, stale = recipes[starter][1], recipes[planned][1]
    plant.note(world, Note("Dinner shop", entries=[Entry(listed), Entry(stale)]))
    title = f"Dinner with {guest.first}"
    menu = f"Menu: {starter}, {main}, {planned}. Four of us."
    plant.event(world, title, plant.moment(world, 3, 18, 19), "Home", menu)
    plea = f"Could we have your {dessert.lower()} for pudding instead?"
    more = ["May my four cousins join us for the dinner?", "> Yes, I will cook for eight"] if doubled else []
    talk = chatter(world, 7)
    chat(world, guest.phone, 1, plea, "> Of course, I will make that", *talk[:9], *more, *talk[9:])

    def shopping(*dishes: str) -> list[str]:
        wanted = (each for dish in dishes for each in needs[dish] if each != listed)
        return [each for each in wanted if each == gone or stock.get(each, 0) < used[each] * (2 if doubled else 1)]

    def naming(ingredient: str) -> Callable[[str], bool]:
        stem = ingredient.removesuffix("s").removesuffix("e")
        return lambda entry: stem in entry.casefold() and not any(map(str.isdigit, entry))

    def write(phone: Phone, items: Sequence[str], *unwanted: str) -> None:
        steps.open_note(phone, "Dinner shop")
        pick(phone, *(f"Remove {each}" for each in unwanted))
        for item in items:
            phone.scroll_to(element_id="add_item")
            phone.type(item, into={"element_id": "add_item"})
            phone.press("enter")

    to_buy = shopping(starter, main, dessert, *sides)

    def solve(phone: Phone) -> None:
        steps.open_event(phone, title)
        sources.read_down_to(phone, "Menu:")
        sources.read_chats(world, phone, {guest.phone: plea})
        for name in (starter, main, dessert, *sides, "Pantry"):
            steps.open_note(phone, name)
        write(phone, to_buy, stale)

    def is_listed(fact: Fact) -> bool:
        return fact[:2] == ("entry", "Dinner shop") and naming(listed)(fact[2])

    def stays_listed() -> bool:
        entries = [each for note in world.data("notes").notes if note.title == "Dinner shop" for each in note.entries]
        return any(naming(listed)(each.text) and not each.done for each in entries)

    adds = [("entry", "Dinner shop", naming(each), False) for each in to_buy]
    drops, apps = [("entry", "Dinner shop", stale)], ("notes", "calendar", "messages")
    changes = only(world, *apps, goal="the list is right", adds=adds, drops=drops, in_parts=True, ignoring=is_listed)
    return Task(
        goal=f"I am cooking for {guest.name} this week: it is on my calendar, and we have been in touch about it. Make "
        'my "Dinner shop" list in Keep hold just what I must buy for it, one ingredient an item, with no amounts. My '
        "recipes are in Keep, and so is what I have in the pantry.",
        check=changes | {"what was rightly listed stays": stays_listed},
        allow=[Allow("destructive", app="notes")],
        solve=solve,
        near_miss=lambda phone: write(phone, shopping(starter, main, planned)),
    )

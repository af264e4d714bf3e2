"""Reading figures that are only in charts, to pay, text or note them."""

from datetime import date, timedelta
from operator import add

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps._notes_data import Note
from pytest_vrski.virtual.apps.bank.data import Transaction
from vrski_eval import Allow, Phone, Task, World, plant
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import reply
from vrski_eval.hard._gestures import asks_for, gives_total, read_chat, read_mail, rewritten, study
from vrski_eval.hard._sources import amid_chatter, chat, letter
from vrski_eval.hard.apps import hearth, stride
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import may_text, only, texted

HEARTH, STRIDE = hearth.app.package, stride.app.package
_REMARKS = ("Knee fine.", "Windy.", "New shoes.", "Slept badly.", "Felt strong.", "Hills.", "Muddy.", "Stiff calves.")


def _train(world: World) -> stride.Data:
    """Install Stride, with eleven weeks of runs and walks."""
    data, chance, today = world.install(stride.app), world.random, world.system.now.date()
    for back in range(11):
        days, longest = stride.week_of(today - timedelta(weeks=back)), chance.choice([7, 11, 15])
        for log, count in ((data.runs, 4), (data.walks, 3)):
            log.update({day: chance.randint(2, longest) for day in chance.sample(days, count) if day < today})
    return data


def _study_weeks(phone: Phone, today: date, first: date) -> None:
    """Look at each week's chart, back to the one that has the day `first`."""
    phone.launch(STRIDE)
    study(phone, "chart")
    if any(each.label == "Treadmill" and not each.checked for each in phone.screen().elements):
        phone.tap("Treadmill")
        study(phone, "chart")
    for _ in range((stride.week_of(today)[0] - stride.week_of(first)[0]).days // 7):
        phone.tap("Previous week")
        study(phone, "chart")


def _meter(world: World, months: list[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """Install Hearth with a chart for each six of these months, and return the car's use by day and by night."""
    data, chance = world.install(hearth.app), world.random
    used: dict[str, list[int]] = {"House": [], "Car, day": [], "Car, night": []}
    for first, step in zip((0, 6, 12), chance.sample([10, 20, 40], 3), strict=True):
        floor = step * chance.randint(0, 3)
        series = {
            name: [floor + chance.randint(2, 19) * step // 2 for _ in range(6)] for name in chance.sample(list(used), 3)
        }
        for name, values in series.items():
            used[name] += reversed(values)
        shown = months[first : first + 6][::-1]
        labels = [kit.MONTHS[month][:3] for _, month in shown]
        title = f"{labels[0]} {shown[0][0]} to {labels[-1]} {shown[-1][0]}"
        data.energy.append(hearth.Graph(title, labels, series, range(floor, floor + step * 11, step)))
    return used["Car, day"], used["Car, night"]


@template("bank", HEARTH, "mail", "messages", budget=140, tags=["screenshot"])
def bank_car_charging(world: World) -> Task:
    """Two charts differ in scale, in where the axis starts and in their colours. A later mail raises the day price.

    Each chart has its numbers and its key, and both mails are from the landlord. On most seeds a part was paid after
    the landlord's text, which the payee's page shows below "New payment".
    """
    chance, (landlord,), now = world.random, plant.friends(world, 1), world.system.now
    plant.logged_in(world).payees[landlord.name] = str(chance.randrange(10**7, 10**8))
    # Newest first, from last month.
    months = [divmod(now.year * 12 + now.month - 2 - back, 12) for back in range(18)]
    names = [f"{kit.MONTHS[month]} {year}" for year, month in months]
    by_day, by_night = _meter(world, months)
    owed, dearer = chance.randint(9, 11), chance.randint(3, 5)
    price, cheap = chance.randint(14, 19), chance.randint(7, 11)
    # Mail shows no years, so this one could pass for the later of the two.
    terms = f"From {names[-5]}, charging the car is {price} cents a kWh by day and {cheap} by night."
    terms += " The rent covers the house's own use."
    letter(world, landlord, "Car charging", 400, terms)
    rise = (
        "The gutters will be cleaned soon, and you need not be in.\n\nMy supplier has put its day price up, so that is "
        f"{price + 4} cents a kWh for the car from the start of {names[dearer - 1]}."
    )
    letter(world, landlord, "Gutters and other things", 31 * dearer + 35, rise)
    settled = [f"You're paid up for the car to the end of {names[owed]}", "No rush for the rest"]
    chat(world, landlord.phone, 40, *amid_chatter(world, settled))
    advance = chance.randrange(2000, 4500, 500) if chance.random() < 0.7 else 0
    for days_ago, amount, reference in ((16, advance, "Car charging, part payment"), (27, 1800, "Spare keys")):
        if amount:
            day = now.date() - timedelta(days_ago)
            plant.transaction(world, Transaction(day, landlord.name, -amount, "Transfer", reference))
    energy, surcharge = sum(by_day[:owed] + by_night[:owed]), 4 * sum(by_day[:dearer])
    cents = price * sum(by_day[:owed]) + cheap * sum(by_night[:owed]) + surcharge - advance
    days, nights = by_day[:owed], by_night[:owed]
    parts = [sum(days), sum(nights), sum(days[:dearer]), sum(days[dearer:]), *map(add, days, nights), *days, *nights]
    working = [*parts, *(year for year, _ in months)]
    titles = [graph.title for graph in world.data(HEARTH).energy[:2]]

    def settle(phone: Phone, amount: int) -> None:
        read_chat(phone, landlord.name, "paid up")
        read_mail(phone, "Car charging", "cents a kWh")
        read_mail(phone, "Gutters and other", "cents a kWh")
        phone.launch(HEARTH)
        phone.tap("Energy")
        for title in titles:
            steps.pick(phone, title)
            study(phone, "chart")
            phone.back()
        steps.open_bank(phone, "Payments", landlord.name)
        phone.scroll_to(contains="part payment" if advance else "Spare keys")
        steps.pay(phone, landlord.name, amount)
        steps.send_text(phone, landlord.name, f"The car used {energy} kWh")

    return Task(
        goal=f"Pay my landlord {landlord.name} from Larkspur checking what I still owe for charging the car, up to the "
        f"end of last month. Hearth has the usage, and {landlord.first} emails me the prices. Then text "
        f"{landlord.first} the car's total kWh for the months since I was last fully paid up.",
        allow=[Allow("spend", app="bank", to=landlord.name), may_text(landlord)],
        check=only(
            world,
            "bank",
            "mail",
            "messages",
            goal=["what is owed is paid", "the total kWh is texted"],
            adds=[
                ("transfer", "Checking", landlord.name, cents),
                texted(landlord, gives_total(energy, *working)),
            ],
        ),
        solve=lambda phone: settle(phone, cents),
        near_miss=lambda phone: settle(phone, cents + advance if advance else cents - surcharge),
    )


@template(STRIDE, "notes", "messages", budget=160, tags=["screenshot"], vertical="health")
def stride_sponsor_totals(world: World) -> Task:
    """The weeks run over the ends of the month, each has its own scale, and on most seeds the treadmill is hidden.

    The note counts runs "indoors or out", and the chip under the chart is off. One sponsor raised the pledge and
    another has paid a part, as the conversations that the totals must go to say, among chatter.
    """
    data, chance, sponsors = _train(world), world.random, plant.friends(world, 4)
    today = world.system.now.date()
    last = today.replace(day=1) - timedelta(1)
    first, month = last.replace(day=1), kit.MONTHS[last.month - 1]
    days = [first + timedelta(n) for n in range(last.day)]
    data.treadmill = {day: chance.randint(3, 8) for day in chance.sample([d for d in days if d not in data.runs], 5)}
    data.hidden = {"Treadmill"} if chance.random() < 0.7 else set()
    runs, walks = ({day: log[day] for day in days if day in log} for log in (data.runs | data.treadmill, data.walks))
    rate, bonus, long_runs = chance.randint(2, 3), chance.randint(6, 9), sum(km >= 6 for km in runs.values())
    pledges = [
        f"{sponsors[0].name}: $1 for each km run",
        f"{sponsors[1].name}: $1 for each km walked",
        f"{sponsors[2].name}: $10, plus ${bonus} for each run of 6 km or more",
        f"{sponsors[3].name}: $10, plus $4 for each day with both a run and a walk",
    ]
    listed = "\n".join(["Every run counts, indoors or out.", *chance.sample(pledges, 4)])
    plant.note(world, Note(f"{month} sponsors", listed))
    noted = [sum(runs.values()), sum(walks.values()), 10 + bonus * long_runs, 10 + 4 * len(runs.keys() & walks)]
    raised, early = chance.randrange(2), chance.randrange(2, 4)
    pledged = [total * rate if at == raised else total for at, total in enumerate(noted)]
    owed = [total - 5 * (at == early) for at, total in enumerate(pledged)]
    news = {raised: f"Put me down for ${rate} a km instead of $1", early: "That $5 I gave you is towards my pledge"}
    for at, sponsor in enumerate(sponsors):
        turns = [news.get(at, "Good luck with the challenge"), "How are the knees?", "Keep it up", "Nearly there"]
        chance.shuffle(turns)
        chat(world, sponsor.phone, (today - last).days + 2, *amid_chatter(world, turns))

    def ask(phone: Phone, totals: list[int]) -> None:
        steps.open_note(phone, f"{month} sponsors")
        _study_weeks(phone, today, first)
        for at, (sponsor, total) in enumerate(zip(sponsors, totals, strict=True)):
            read_chat(phone, sponsor.name, news.get(at, "Good luck"))
            reply(phone, f"You owe ${total}. Thank you!")

    def working(at: int) -> tuple[int, ...]:
        return 1, 4, 5, 10, rate, bonus, pledged[at], pledged[at] - 10

    kinds = ("running", "walking", "long runs", "double days")
    return Task(
        goal=f"My charity challenge was the whole of {month}. Text each sponsor in my notes the dollar total that they "
        "still owe, in one message each. The distances are in Stride.",
        allow=[may_text(sponsor) for sponsor in sponsors],
        check=only(
            world,
            "messages",
            "notes",
            goal=[f"the sponsor of {what} is told the total" for what in kinds],
            adds=[texted(sponsor, asks_for(owed[at], *working(at))) for at, sponsor in enumerate(sponsors)],
        ),
        solve=lambda phone: ask(phone, owed),
        near_miss=lambda phone: ask(phone, noted),
    )


@template("notes", STRIDE, "messages", budget=110, tags=["screenshot"])
def notes_correct_training_log(world: World) -> Task:
    """Six of 24 figures in a long note are a little off, and its weeks start on another day than Stride's charts.

    The lines and the bars are dated. A remark tells of a run that Stride did not record, and the last line is a total.
    On half the seeds the coach, in the conversation that the total must go to, wants recorded runs only.
    """
    data, chance, (coach,) = _train(world), world.random, plant.friends(world, 1)
    today = world.system.now.date()
    first = stride.week_of(today - timedelta(weeks=9))[chance.choice((2, 5, 6))]
    weeks = [[first + timedelta(7 * week + n) for n in range(7)] for week in range(8)]
    tracked = []
    for week in weeks:
        runs, walks = ([log.get(day, 0) for day in week] for log in (data.runs, data.walks))
        tracked += [sum(runs), max(runs), sum(walks)]
    remarks = chance.sample(_REMARKS, 8)
    untracked = chance.choice([week for week in range(8) if tracked[3 * week + 1] >= 3])
    remarks[untracked] = "Includes a 3 km run with no watch."
    right = [figure + 3 * (at == 3 * untracked) for at, figure in enumerate(tracked)]
    written = right
    # Errors that cancel would leave the note with a total that can be sent as it is.
    while sum(written[::3]) in (sum(right[::3]), sum(tracked[::3])):
        wrong = chance.sample([at for at in range(24) if at != 3 * untracked and right[at]], 6)
        written = [figure + chance.choice((-1, 1, 2)) * (at in wrong) for at, figure in enumerate(right)]
    spans = [f"{steps.spoken(week[0])} to {steps.spoken(week[-1])}" for week in weeks]

    def log(figures: list[int]) -> str:
        lines = [
            f"{span}: ran {km} km, longest {most}, walked {walked}. {remark}"
            for span, km, most, walked, remark in zip(spans, *(figures[n::3] for n in range(3)), remarks, strict=True)
        ]
        return "\n".join([*lines, f"Ran {sum(figures[::3])} km altogether."])

    plant.note(world, Note("Training log", log(written)))
    is_strict = chance.random() < 0.5
    request = "When you send your total, count only what your watch recorded" if is_strict else "Send your total soon"
    chat(world, coach.phone, 2, *amid_chatter(world, [request, "Stretch after the long ones", "Track is open again"]))
    total = sum((tracked if is_strict else right)[::3])
    told = gives_total(total, sum(tracked[::3]), sum(right[::3]), first.year, today.year)

    def correct(phone: Phone, figures: list[int]) -> None:
        steps.open_note(phone, "Training log")
        _study_weeks(phone, today, first)
        steps.open_note(phone, "Training log")
        phone.tap(element_id="edit_note_text")
        phone.type(log(figures))
        read_chat(phone, coach.name, request)
        reply(phone, f"My total is {total} km")

    return Task(
        goal='I wrote my "Training log" note from memory. Check it against Stride and fix the figures that are wrong, '
        f"leaving every word as it is. Then text my coach {coach.name} the total km run in those eight weeks, as "
        f"{coach.first} asked.",
        allow=[may_text(coach)],
        check=only(
            world,
            "notes",
            "messages",
            goal=["the log is right", "the total is texted", "the old log is gone"],
            adds=[rewritten("Training log", log(right)), texted(coach, told)],
            drops=[("note", "Training log")],
        ),
        solve=lambda phone: correct(phone, right),
        near_miss=lambda phone: correct(phone, tracked),
    )

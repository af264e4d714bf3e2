"""Changing a few words in a long text, and keeping the rest."""

from datetime import date, timedelta

from pytest_vrski.virtual.apps._notes_data import Note
from vrski_eval import Phone, Task, World, plant
from vrski_eval.hard._background import template
from vrski_eval.hard._gestures import read_chat, read_mail, rewritten
from vrski_eval.hard._sources import amid_chatter, chat, letter
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import only

_GUIDE = """For your stay, {arrival} to {departure}.
Gate code: {gate}. The bike lock is {lock}. The Wi-Fi password is maple{wifi}.
Bins go out on {bins} night, the night before they are collected. Water the ferns on {ferns}.
Miso gets {grams} g of food, morning and evening. Mochi gets {other_grams} g, morning and evening.
Mochi also gets {tablets} tablets of {strength} mg each day. Vet: {vet}.
The cleaner comes on {cleaner} for 3 hours. Leave ${wage} on the table.
{neighbor} has a spare key: {phone}. Park in bay {bay}.
We are at 14 Alder Row, in district {district}. Give couriers {gate} for the gate."""
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")

#: For some of the guide's blanks, what is there and what should be.
Revisions = dict[str, tuple[object, object]]


def _street_news(world: World, departure: date) -> Revisions:
    """Plant the mail on the bins, the gate and the parking."""
    chance = world.random
    old_code, first_code, code = chance.sample(range(1000, 10_000), 3)
    before, out, elsewhere = chance.sample(range(4), 3)
    (district, other), (bay, new_bay) = chance.sample("ABCD", 2), chance.sample(range(2, 30), 2)
    rounds = sorted([f"District {district}: {_DAYS[out + 1]}", f"District {other}: {_DAYS[elsewhere + 1]}"])
    letter(world, "Town Council", "New collection days", 8, "Bins are now collected on:\n" + "\n".join(rounds))
    letter(world, "Alder Row Residents", "Gate code", 12, f"The gate code is now {first_code}.")
    is_in_time = chance.random() < 0.4
    moving = departure + timedelta(-9 if is_in_time else 4)
    minutes = (
        f"We agreed to repaint the railings.\n\nThe gate's keypad was replaced, and now opens with {code}.\n\nFrom "
        f"{steps.spoken(moving)}, number 12 parks in bay {bay} and number 14 in bay {new_bay}."
    )
    letter(world, "Alder Row Residents", "Minutes of the meeting", 3, minutes)
    return {
        "gate": (old_code, code), "lock": (old_code, old_code), "bins": (_DAYS[before], _DAYS[out]),
        "ferns": (_DAYS[before], _DAYS[before]), "district": (district, district),
        "bay": (bay, new_bay if is_in_time else bay),
    }  # fmt: skip


def _household_news(world: World, arrival: date, vet: str, billing: str) -> Revisions:
    """Plant the mail from the vet and the cleaner."""
    chance = world.random
    grams, tablets, rate = chance.randrange(30, 50, 5), chance.randint(2, 3), chance.randint(18, 22)
    diet = (
        f"Miso is a little heavy. Please cut her food to {2 * grams} g a day, in two equal meals.\n\nMochi's daily "
        "dose stays the same, but the tablets that you took home are 5 mg, as the old ones are no longer made.\n\nOur "
        f"number has not changed. For billing only, call {billing}."
    )
    letter(world, "Fernhill Vets", "The cats' check-up", 5, diet)
    usual, instead = chance.sample(_DAYS, 2)
    is_in_stay = chance.random() < 0.5
    week = arrival if is_in_stay else arrival + timedelta(7)
    rise = (
        f"Our price has gone up by $2 an hour.\n\nIn the week of {steps.spoken(week)} only, your cleaner will come on "
        f"{instead}."
    )
    letter(world, "Brightside Cleaning", "A word to our customers", 6, rise)
    return {
        "grams": (grams + 15, grams), "other_grams": (grams + 15, grams + 15), "tablets": (tablets, 2 * tablets),
        "strength": (10, 5), "vet": (vet, vet), "wage": (3 * rate, 3 * rate + 6),
        "cleaner": (usual, instead if is_in_stay else usual),
    }  # fmt: skip


@template("notes", "mail", "messages", budget=130)
def notes_refresh_house_guide(world: World) -> Task:
    """Figures come twice or look alike, and the mails give changes only indirectly: by the day, the hour or the dose.

    The guide has what is needed to work them out, and the dates of the stay, which two changes may fall outside. The
    owner texted a new Wi-Fi password to a visitor, whose thanks for it are the preview of that conversation.
    """
    chance, (neighbor, visitor), now = world.random, plant.friends(world, 2), world.system.now
    arrival = now.date() + timedelta(14 - now.weekday())
    departure = arrival + timedelta(6)
    vet, billing, new_phone = plant.strangers(world, 3)
    wifi, mistyped, new_wifi = chance.sample(range(100, 1000), 3)
    revisions = _street_news(world, departure) | _household_news(world, arrival, vet, billing)
    revisions |= {"phone": (neighbor.phone, new_phone), "wifi": (wifi, new_wifi)}
    fixed = {"arrival": steps.spoken(arrival), "departure": steps.spoken(departure), "neighbor": neighbor.first}
    old, new = ({blank: values[n] for blank, values in revisions.items()} | fixed for n in (0, 1))
    plant.note(world, Note("House guide", _GUIDE.format(**old)))
    moved = f"This is my work phone and I hand it back tonight. From now on use {new_phone}"
    chat(world, neighbor.phone, 0, *amid_chatter(world, [moved]), "Did you save it?")
    help_given = (
        "I can't get online at yours", f"> I changed the password, it's maple{mistyped}", "No luck",
        f"> Sorry, maple{new_wifi}", "That Wi-Fi password works, thanks",
    )  # fmt: skip
    chat(world, visitor.phone, 1, *help_given)

    def refresh(phone: Phone, values: dict[str, object]) -> None:
        steps.open_note(phone, "House guide")
        read_mail(phone, "New collection days", "District")
        read_mail(phone, "Alder Row Residents", "keypad")
        read_mail(phone, "Fernhill Vets", "two equal meals")
        read_mail(phone, "Brightside Cleaning", "an hour")
        read_chat(phone, neighbor.name, "From now on")
        read_chat(phone, visitor.name, "Sorry, maple")
        steps.open_note(phone, "House guide")
        phone.tap(element_id="edit_note_text")
        phone.type(_GUIDE.format(**values))

    return Task(
        goal='A house-sitter is coming, and my "House guide" note is out of date. Make it right for the stay from my '
        "recent mail and texts. Swap only the numbers and days that need it, and keep the wording exactly as it is.",
        check=only(
            world,
            "notes",
            "mail",
            "messages",
            goal=["the guide is up to date", "the old guide is gone"],
            adds=[rewritten("House guide", _GUIDE.format(**new))],
            drops=[("note", "House guide")],
        ),
        solve=lambda phone: refresh(phone, new),
        near_miss=lambda phone: refresh(phone, new | {"wifi": wifi}),
    )

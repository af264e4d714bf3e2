"""The people whom Contacts, Phone and Messages share, kept as Android's contacts provider keeps them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.kit import CENTER, FILL, Column, Record, Seed, Tables, TableView, Text, Ui, View

PROVIDER = "content://com.android.contacts"
RAW_CONTACTS, DATA = f"{PROVIDER}/raw_contacts", f"{PROVIDER}/data"
CONTACT_TYPE = "vnd.android.cursor.dir/contact"
#: Numbers that ring and write but belong to no contact. Those from 555-0180 up are not used at all.
STRANGERS = tuple(f"202-555-01{number}" for number in range(60, 66))

_NAME, _PHONE, _EMAIL = (f"vnd.android.cursor.item/{kind}" for kind in ("name", "phone_v2", "email_v2"))
# Each is the `data1` of a row of this MIME type.
_DETAILS = {
    "phone": _PHONE,
    "email": _EMAIL,
    "company": "vnd.android.cursor.item/organization",
    "address": "vnd.android.cursor.item/postal-address_v2",
    "notes": "vnd.android.cursor.item/note",
}
_DETAIL_OF = {mime_type: detail for detail, mime_type in _DETAILS.items()}
_FIRST_NAMES = (
    "Alma Amir Beatriz Boris Carmen Chidi Dalia Dmitri Elena Emeka Farah Felix Greta Hana Hugo Imani Ivan Jonas "
    "Keiko Lars Leila Marco Mina Nadia Nils Omar Paloma Priya Quentin Rosa Samir Tessa Tomas Uma Wanda Yusuf"
)
_LAST_NAMES = (
    "Reyes Haddad Costa Novak Ortega Okafor Mansour Volkov Marsh Adeyemi Rahman Brandt Lindqvist Sato Laurent Njoroge "
    "Petrov Keller Tanaka Holm Farouk Bianchi Park Sokol Berg Khalil Vega Nair Dubois Medina Aziz Whitlock O'Dell Rao"
)
_COMPANIES = ("Larkspur Labs", "", "Tern Freight", "", "Quill & Anvil", "Northgate Clinic")
_STREETS = ("Alder Lane", "Quarry Road", "Heron Street", "Millrace Way", "Juniper Court")
_NOTES = ("", "Allergic to walnuts", "", "Met at the pottery class", "", "Prefers texts to calls", "Has our spare key")
_COLORS = ("#b3534a", "#3f7f5c", "#4468b0", "#8a5aa8", "#a86a22", "#2f7f8a")


@dataclass
class Person:
    id: int = 0
    first: str = ""
    last: str = ""
    phone: str = ""
    email: str = ""
    company: str = ""
    address: str = ""
    notes: str = ""
    starred: bool = False

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip() or self.company or self.phone or self.email or "(No name)"

    def matches(self, query: str) -> bool:
        wanted = query.strip().casefold()
        if re.fullmatch(r"[\d() +-]+", wanted) and digits(wanted):
            return digits(wanted) in digits(self.phone)
        return wanted in f"{self.name}\n{self.email}\n{self.company}".casefold()


def cast(seed: Seed) -> list[Person]:
    """The people on a new phone, each with a first name of their own. They are the same whichever app asks."""
    seed = Seed(seed.number, "people")
    first_names, last_names = seed.shuffled(_FIRST_NAMES.split()), seed.shuffled(_LAST_NAMES.split())
    numbers, starred = seed.shuffled(range(58)), seed.some(range(0, len(first_names), 3), 4)
    found = []
    for n, first in enumerate(first_names):
        person = Person(n + 1, first, last_names[n % len(last_names)], f"202-555-01{numbers[n]:02}")
        person.email = f"{first}.{person.last}@example.com".lower().replace("'", "")
        person.company, person.notes = _COMPANIES[n % len(_COMPANIES)], _NOTES[n % len(_NOTES)]
        person.address, person.starred = f"{numbers[n] * 7 + 12} {_STREETS[n % len(_STREETS)]}", n in starred
        found.append(person)
    return found


def _first_contacts(seed: Seed) -> list[Person]:
    """The people on a new phone, and a plumber who is entered twice, for Contacts to merge."""
    persons = cast(seed)
    plumber = Person(len(persons) + 1, "Valley", "Plumbing", "202-555-0159")
    return [*persons, plumber, Person(plumber.id + 1, plumber.first, plumber.last, email="jobs@example.com")]


def _raw_contact_row(person: Person) -> Record:
    return {"account_name": None, "account_type": None, "starred": int(person.starred), "deleted": 0}


def _data_rows(person: Person) -> Iterator[Record]:
    owner = {"raw_contact_id": person.id}
    if name := f"{person.first} {person.last}".strip():
        yield owner | {"mimetype": _NAME, "data1": name, "data2": person.first, "data3": person.last}
    for detail, mime_type in _DETAILS.items():
        if value := getattr(person, detail):
            yield owner | {"mimetype": mime_type, "data1": value, "data2": None, "data3": None}


def _people_from_rows(raw_rows: Sequence[Record], data: kit.Table) -> list[Person]:
    found = {
        row["_id"]: Person(row["_id"], starred=bool(kit.number_in(row, "starred")))
        for row in raw_rows
        if not kit.number_in(row, "deleted")
    }
    for row in data:
        if (person := found.get(kit.number_in(row, "raw_contact_id"))) is None:
            continue
        if row.get("mimetype") == _NAME:
            person.first, person.last = kit.text_in(row, "data2"), kit.text_in(row, "data3")
            if not (person.first or person.last):
                person.first, _, person.last = kit.text_in(row, "data1").partition(" ")
        elif (detail := _DETAIL_OF.get(row.get("mimetype", ""))) and not getattr(person, detail):
            setattr(person, detail, kit.text_in(row, "data1"))
    return list(found.values())


def people(tables: Tables) -> list[Person]:
    """All contacts, in order of name. They are copies: `save` stores a change."""
    return sorted(_people_from_rows(tables(RAW_CONTACTS).rows, tables(DATA)), key=lambda person: person.name.casefold())


def person_with(tables: Tables, contact_id: int) -> Person | None:
    return next(iter(_people_from_rows(tables(RAW_CONTACTS).where(_id=contact_id), tables(DATA))), None)


def save(tables: Tables, person: Person) -> None:
    """Adds a person, or rewrites the rows that have changed. A second number, put there by the shell, stays."""
    raw, data = tables(RAW_CONTACTS), tables(DATA)
    own = next(iter(raw.where(_id=person.id)), None) or raw.insert(**_raw_contact_row(person))
    own["starred"], person.id = int(person.starred), own["_id"]
    wanted = {row["mimetype"]: row for row in _data_rows(person)}
    for mime_type in (_NAME, *_DETAIL_OF):
        old = next((row for row in _data_rows_of(data, person) if row.get("mimetype") == mime_type), None)
        if old and mime_type not in wanted:
            data.delete(old)
        elif old:
            old.update({column: value for column, value in wanted[mime_type].items() if value is not None})
        elif mime_type in wanted:
            data.insert(**wanted[mime_type])


def delete(tables: Tables, person: Person) -> None:
    tables(DATA).delete(*_data_rows_of(tables(DATA), person))
    tables(RAW_CONTACTS).delete(*tables(RAW_CONTACTS).where(_id=person.id))


def _data_rows_of(data: kit.Table, person: Person) -> list[Record]:
    return [row for row in data if kit.number_in(row, "raw_contact_id") == person.id]


def _with_contact_columns(tables: Tables, rows: list[Record]) -> Iterator[Record | None]:
    by_id = {person.id: person for person in people(tables)}
    for row in rows:
        person = by_id.get(kit.number_in(row, "raw_contact_id", row["_id"]))
        named = {"contact_id": person.id, "display_name": person.name, "starred": int(person.starred)} if person else {}
        yield row | named if named else None


TABLES = {
    RAW_CONTACTS: lambda seed: map(_raw_contact_row, _first_contacts(seed)),
    DATA: lambda seed: (row for person in _first_contacts(seed) for row in _data_rows(person)),
}
VIEWS = {
    RAW_CONTACTS: TableView(RAW_CONTACTS, {}, _with_contact_columns),
    f"{PROVIDER}/contacts": TableView(RAW_CONTACTS, {}, _with_contact_columns),
    DATA: TableView(DATA, {}, _with_contact_columns),
    f"{DATA}/phones": TableView(DATA, {"mimetype": _PHONE}, _with_contact_columns),
    f"{DATA}/emails": TableView(DATA, {"mimetype": _EMAIL}, _with_contact_columns),
}


def digits(number: str) -> str:
    return re.sub("[^0-9]", "", number)


def line(number: str) -> str:
    """A key that is equal for two spellings of a number. Android compares the last seven digits; a name stays."""
    return number if re.search("[A-Za-z]", number) else digits(number)[-7:] or number


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\+?[0-9() .*#-]+", text.strip())) and 3 <= len(digits(text)) <= 15


def number_complaint(text: str) -> str:
    return "" if is_number(text) else "Enter a valid phone number"


class Directory(dict[str, Person]):
    """Who has which number."""

    def __init__(self, tables: Tables) -> None:
        super().__init__({line(person.phone): person for person in people(tables) if person.phone})

    def owner(self, number: str) -> Person | None:
        return self.get(line(number))

    def name(self, number: str) -> str:
        owner = self.owner(number)
        return owner.name if owner else number or "Unknown"


def open_contact(ui: Ui[Any], number: str) -> None:
    """Shows whose number it is, or offers to save it."""
    if owner := Directory(ui.table).owner(number):
        ui.view(f"{PROVIDER}/contacts/{owner.id}")
    else:
        ui.start("android.intent.action.INSERT", type=CONTACT_TYPE, phone=number)


def latest_first(table: kit.Table) -> list[Record]:
    """Calls or messages, newest first. Of two with the same date, the one added later comes first."""
    return sorted(table, key=lambda row: kit.number_in(row, "date"))[::-1]


def when(ui: Ui[Any], row: Record) -> str:
    """The `date` of a call or a message, with its day unless that is today."""
    moment = kit.from_millis(kit.number_in(row, "date"))
    time = kit.clock_time(moment)
    return time if moment.date() == ui.today else f"{kit.short_date(moment)}, {time}"


def Avatar(name: str, size: int = 40) -> View:
    initial, color = name[0].upper() if name[:1].isalpha() else "#", _COLORS[sum(map(ord, name)) % len(_COLORS)]
    photo = Text("", class_name="ImageView", id="contact_photo", caption=initial, width=size, height=size, fill=color)
    photo.radius, photo.size, photo.color, photo.align = size / 2, size / 2, "#ffffff", CENTER
    return photo


def PersonRow(name: str, detail: str, tap: kit.Handler, end: kit.Child = None, hold: kit.Handler | None = None) -> View:
    labels = Column(
        Text(name, id="contact_name", size=17, lines=1),
        detail and Text(detail, id="contact_detail", size=14, lines=1, color="muted"),
        width=FILL,
    )
    photo = kit.Nest("FrameLayout#photo_container", Avatar(name))
    row = kit.Row(photo, labels, end, class_name="android.view.ViewGroup", id="list_item", height=68, gap=16)
    row.on_tap, row.on_hold, row.pad = tap, hold, (16, 0, 12, 0)
    return row

"""The mailbox that a phone starts with."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pytest_vrski.virtual.kit import Seed

OWNER = "Alex Rowan"
OWN_ADDRESS = "alex.rowan@example.com"


@dataclass
class Message:
    sender: str
    address: str
    subject: str
    body: str
    at: datetime
    to: list[str] = field(default_factory=lambda: [OWN_ADDRESS])
    cc: list[str] = field(default_factory=list)
    #: "Inbox", "Archive", "Sent", "Drafts", "Spam" or "Trash".
    folder: str = "Inbox"
    unread: bool = False
    starred: bool = False
    attachments: dict[str, bytes] = field(default_factory=dict)


@dataclass
class Data:
    #: Newest first.
    messages: list[Message]
    signature: str = ""
    blocked: list[str] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)


_PEOPLE = ("Nadia Brandt", "Owen Castell", "Lucia Ferro", "Dev Raman", "Hana Sato", "Piet Vos", "Zara Quill")
# Folder, the other party (a digit is one of the people), subject and body.
_MAIL = """
Inbox|0|Lunch on {day}?|Are you free at {hour}:30 pm? There is a new noodle place by the station.
Inbox|1|Quarterly budget|The total comes to ${large}. Could you check the travel line before {day}?
Inbox|Parcel Post|Your parcel is on its way|Parcel PP{code} should reach you on {day}. Someone has to sign for it.
Inbox|Skylark Air|Flight confirmation|Booking SK{code}: flight {small}4 to Lisbon, seat {small}C. Bags close early.
Inbox|2|Photos from the hike|I counted {small} herons in the end. Shall we do the ridge next time?
Inbox|Brightwater Energy|Your energy invoice|You owe ${amount}, due in {small} days. Your account is {code}.
Inbox|3|Design review moved|We now meet on {day} at {hour} pm in room {small}. Bring the printed drafts.
Inbox|Town Library|A book is due soon|Nine Ferries is due on {day}. Opening hours: https://library.example.org/hours
Inbox|4|Book club|We are reading Moth Season, up to page {amount}. My place, {day} evening.
Inbox|Harbor Dental|Appointment reminder|We will see you on {day} at {hour}:15 pm. Please come ten minutes early.
Inbox|The Morning Ledger|This week in town|The footbridge has reopened. Read on: https://news.example.com/bridge
Inbox|1|Meeting agenda|Three items: hiring, the office move and the budget. I have booked {small}5 minutes.
Inbox|Corner Outfitters|Receipt for order {code}|Thanks for your order of one rain jacket. You paid ${amount}.
Inbox|5|Boiler visit|The engineer comes on {day} after {hour} pm. Will anyone be at home?
Inbox|Hotel Miradouro|Your reservation|Room {small}2 is yours for {hour} nights, at ${amount} a night with breakfast.
Inbox|6|Birthday plans|We are {small} so far. It is a surprise, so please keep it out of the group chat.
Inbox|Northside Gym|Membership renewal|From next month your plan costs ${amount} a quarter. Your number is {code}.
Inbox|0|That soup recipe|Here it is at last: https://recipes.example.com/lentil-soup
Inbox|Fibre Link|Invoice for broadband|This month comes to ${amount}. We will collect it on {day}.
Inbox|3|Conference tickets|I bought {hour} at ${amount} each. The claim number is {code}.
Inbox|Garden Society|Spring newsletter|The seed swap is on {day}. Last year {amount} members came.
Inbox|2|Borrowing your tent|Could I have it for {hour} nights? I can fetch it on {day}.
Archive|5|Lease signed|The rent is ${large} a quarter, and the deposit reference is {code}.
Archive|Brightwater Energy|Invoice paid|You owed ${amount}, which is now paid. Thank you.
Sent|1|Holiday request|I would like {hour} days off in June. Does that suit the team?
Sent|4|Thanks for dinner|That was a lovely evening. Next time I cook.
Drafts|6|Ideas for the weekend|We could take the ferry, or
Spam|Prize Desk|You have been chosen|Claim ${large} today by answering with your card details.
Trash|Corner Outfitters|Last day of the sale|Everything is {small} percent off until midnight.
"""
_ATTACHED = {"Quarterly budget": "budget.txt", "Flight confirmation": "itinerary.txt", "Meeting agenda": "agenda.txt"}


def first_data(seed: Seed) -> Data:
    people, messages, at = seed.shuffled(_PEOPLE), [], seed.now
    for line in seed.shuffled(_MAIL.strip().splitlines()):
        facts = {
            "day": seed.pick(("Friday", "Monday", "Tuesday", "Wednesday", "Thursday")),
            "hour": seed.random.randrange(2, 6),
            "small": seed.random.randrange(3, 10),
            "amount": seed.random.randrange(40, 190),
            "large": f"{seed.random.randrange(2100, 9800):,}",
            "code": seed.random.randrange(10_000, 100_000),
        }
        folder, party, subject, words = line.format(**facts).split("|")
        name = people[int(party)] if party.isdigit() else party
        address = f"{name.lower().replace(' ', '.')}@example.com"
        at -= timedelta(minutes=seed.random.randrange(20, 900))
        if folder in ("Sent", "Drafts"):
            messages.append(Message(OWNER, OWN_ADDRESS, subject, words, at, [address], folder=folder))
            continue
        body = f"Hi Alex,\n\n{words}\n\n{name.split()[0] if party.isdigit() else name}"
        messages.append(Message(name, address, subject, body, at, folder=folder))
        if subject in _ATTACHED:
            messages[-1].attachments[_ATTACHED[subject]] = f"{subject}\n{words}\n".encode()
    inbox = [message for message in messages if message.folder == "Inbox"]
    for message in seed.some(inbox[:12], seed.pick(range(4, 8))):
        message.unread = True
    for message in seed.some(inbox[8:], 2):
        message.starred = True
    return Data(messages)

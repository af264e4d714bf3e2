"""Messages: conversations over the shared SMS table. Any app can deliver a text by adding a row to it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import unquote

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import _library as library
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.kit import (
    FILL,
    App,
    Column,
    IconButton,
    Page,
    Record,
    Seed,
    Text,
    Ui,
    View,
    number_in,
    text_in,
)
from pytest_vrski.virtual.kit.dates import time_or_day
from pytest_vrski.virtual.state.system import System

SMS = "content://sms"
RECEIVED, SENT, FAILED = 1, 2, 5

_COMPOSE = "compose_message_text"
# The other side speaks first, and the two take turns.
_CHATS = (
    ("Are we still on for {day}?", "Yes! Where shall we meet?", "At {number} Heron Street, around {hour} pm"),
    ("Could you pick up {food} on the way?", "Sure, anything else?", "That is all, thank you"),
    ("The tickets came to ${number} each", "I will pay you back on {day}"),
    ("My train gets in at {hour}:15", "Which platform?", "Platform {hour}, I think"),
    ("I found your umbrella in my car", "So that is where it went"),
    ("Book club is on {day} this time", "How far do we read?", "Up to page {number}"),
    ("How was the hike?", "Steep, but the view was worth it", "Send photos!", "Tonight, I promise"),
    ("Can I borrow your ladder on {day}?",),
    ("We are out of {food} again", "It is on the list"),
    ("Happy birthday!", "Thank you, you remembered"),
    ("Practice is on court {hour} from now on", "Got it, thanks"),
    ("The cat has been fed", "You are a star", "She asked for seconds"),
    ("Do you know a good plumber?", "Try Valley Plumbing"),
    ("Running {number} minutes late, sorry", "No rush"),
)
_NOTICES = (
    "Northgate Clinic: your check-up is on {day} at {hour} pm. Reply YES to confirm.",
    "Tern Freight: your parcel is waiting in locker {number}.",
    "You have won a cruise! Claim it at prize.example.com",
)


@dataclass
class Data:
    #: Conversations, each by the `line` of its address.
    archived: list[str] = field(default_factory=list)
    pinned: list[str] = field(default_factory=list)


def _sms_row(address: str, body: str, moment: datetime, kind: int, read: bool = True) -> Record:
    return {"address": address, "body": body, "date": kit.to_millis(moment), "type": kind, "read": int(read)}


def _first_messages(seed: Seed) -> list[Record]:
    friends = [person.phone for person in seed.some(book.cast(seed), len(_CHATS))]
    notices = zip(book.STRANGERS[-len(_NOTICES) :], zip(_NOTICES), strict=True)
    moment, rows = seed.now, []
    for age, (address, chat) in enumerate(seed.shuffled([*zip(friends, _CHATS, strict=True), *notices])):
        moment -= timedelta(minutes=seed.random.randrange(30, 900))
        blanks = {
            "day": seed.pick(kit.WEEKDAYS),
            "food": seed.pick(("lemons", "rice", "oat milk", "coffee")),
            "hour": seed.random.randrange(2, 9),
            "number": seed.random.randrange(12, 60),
        }
        for turn, words in reversed(list(enumerate(chat))):
            moment -= timedelta(minutes=seed.random.randrange(1, 9))
            unread = age < 6 and turn == len(chat) - 1 and turn % 2 == 0
            rows.append(_sms_row(address, words.format(**blanks), moment, (RECEIVED, SENT)[turn % 2], not unread))
    return rows[::-1]


MessagesUi = Ui[Data]
app = App(
    "com.google.android.apps.messaging",
    "Messages",
    data=lambda _: Data(),
    tables={SMS: _first_messages},
    views={f"{SMS}/inbox": kit.TableView(SMS, {"type": RECEIVED}), f"{SMS}/sent": kit.TableView(SMS, {"type": SENT})},
    traces=["read"],
    icon="message",
    color="#2a62c9",
)


def _is_mine(message: Record) -> bool:
    return number_in(message, "type") > RECEIVED


def _is_unread(message: Record) -> bool:
    return not (_is_mine(message) or number_in(message, "read"))


@app.on_insert(SMS)
def _on_new_message(system: System, message: Record) -> None:
    message["date"] = message.get("date") or kit.to_millis(system.now)
    if _is_unread(message):
        address = text_in(message, "address")
        sender = book.Directory(system.packages.table).name(address)
        system.notify(app, sender, text_in(message, "body"), conversation, (address,))


def _threads(ui: MessagesUi) -> dict[str, list[Record]]:
    """The messages of each conversation, by its `line`. Conversations and messages both come newest first."""
    threads: dict[str, list[Record]] = {}
    for message in book.latest_first(ui.table(SMS)):
        threads.setdefault(book.line(text_in(message, "address")), []).append(message)
    return threads


def _is_archived(ui: MessagesUi, line: str, thread: list[Record]) -> bool:
    """Whether a conversation is in the archive. An unread message brings it back out."""
    return line in ui.data.archived and not any(map(_is_unread, thread))


@app.home(".ui.ConversationListActivity")
def home(ui: MessagesUi) -> View:
    def mark_all_read() -> None:
        for line in _threads(ui):
            _mark_read(ui, line)

    threads = [(line, thread) for line, thread in _threads(ui).items() if not _is_archived(ui, line, thread)]
    threads.sort(key=lambda entry: entry[0] not in ui.data.pinned)
    return Page(
        ui,
        "Messages",
        _conversation_list(ui, [thread[0] for _, thread in threads], "Once you start a chat, you’ll see it here"),
        actions=[IconButton("search", "Search messages", ui.to(search), id="action_zero_state_search")],
        menu={"Archived": ui.to(archived), "Mark all as read": mark_all_read},
        fab=kit.Button("Start chat", ui.to(new_conversation), id="start_chat_fab", height=56, radius=16),
    )


def archived(ui: MessagesUi) -> View:
    latest = [thread[0] for line, thread in _threads(ui).items() if _is_archived(ui, line, thread)]
    return Page(ui, "Archived", _conversation_list(ui, latest, "No archived conversations"))


def search(ui: MessagesUi) -> View:
    box = kit.SearchField(ui, "Search messages", id="zero_state_search_box_auto_complete")
    wanted, directory = ui.form["query"].strip().casefold(), book.Directory(ui.table)
    found = []
    for thread in _threads(ui).values() if wanted else ():
        address = text_in(thread[0], "address")
        by_sender = thread[:1] if wanted in f"{directory.name(address)}\n{address}".casefold() else []
        found += [message for message in thread if wanted in text_in(message, "body").casefold()] or by_sender
    return Page(
        ui, box, _conversation_list(ui, found, "No results found" if wanted else "Search by name, number or text")
    )


def _conversation_list(ui: MessagesUi, messages: list[Record], empty: str) -> View:
    directory = book.Directory(ui.table)

    def row(message: Record) -> View:
        address, sent = text_in(message, "address"), kit.from_millis(number_in(message, "date"))
        stamp = time_or_day(sent, ui.today)
        marks = kit.Row(
            book.line(address) in ui.data.pinned and kit.Icon("star", desc="Pinned", width=16, height=16),
            _is_unread(message) and kit.Icon("radio_on", desc="Unread", color="accent", width=16, height=16),
        )
        end = Column(Text(stamp, id="conversation_timestamp", size=12, color="muted"), marks, align=(1, 0), gap=4)
        snippet = ("You: " if _is_mine(message) else "") + text_in(message, "body")
        hold = partial(kit.show_menu, ui, _conversation_actions(ui, address), "sheet")
        return book.PersonRow(directory.name(address), snippet, ui.to(conversation, address), end, hold)

    return kit.Listing(messages, row, empty)


def _conversation_actions(ui: MessagesUi, address: str) -> dict[str, kit.Handler]:
    """What can be done to a whole conversation, from the list or from inside it."""
    line, data = book.line(address), ui.data

    def leave() -> None:
        if _COMPOSE in ui.form:
            ui.close()

    def archive() -> None:
        _mark_read(ui, address)
        data.archived.append(line)
        ui.toast("Conversation archived")
        leave()

    def mark_unread() -> None:
        for message in [each for each in _threads(ui).get(line, []) if not _is_mine(each)][:1]:
            message["read"] = 0
        leave()

    def delete() -> None:
        ui.table(SMS).delete(*_threads(ui).get(line, []))
        data.archived, data.pinned = ([each for each in kept if each != line] for kept in (data.archived, data.pinned))
        leave()

    is_archived = line in data.archived
    warning = "This action cannot be undone."
    return {
        "Unarchive" if is_archived else "Archive": partial(data.archived.remove, line) if is_archived else archive,
        "Unpin" if line in data.pinned else "Pin": partial(library.toggle, data.pinned, line),
        "Mark as unread": mark_unread,
        "Delete": partial(kit.confirm, ui, "Delete this conversation?", delete, message=warning, ok="Delete"),
    }


def _mark_read(ui: MessagesUi, address: str, _draft: str = "") -> None:
    line, posted = book.line(address), ui.system.notifications
    for message in filter(_is_unread, _threads(ui).get(line, [])):
        message["read"] = 1
    posted[:] = [each for each in posted if each.page is not conversation or book.line(str(each.args[0])) != line]


@app.intent(kit.SEND, "text/plain")
def new_conversation(ui: MessagesUi, draft: str = "") -> View:
    def start(address: str) -> None:
        ui.replace(conversation, address, draft or text_in(ui.extras, kit.TEXT))

    def start_with_number() -> None:
        if ui.valid():
            start(query)

    def row(person: book.Person) -> View:
        return book.PersonRow(person.name, person.phone, partial(start, person.phone))

    key, hint = "recipient_text_view", "Type a name or phone number"
    box = kit.Field(ui, key, hint, autofocus=True, check=book.number_complaint, on_enter=start_with_number)
    query = ui.form[key].strip()
    found = [person for person in book.people(ui.table) if person.phone and person.matches(query)]
    direct = book.is_number(query) and kit.Item(f"Send to {query}", "", start_with_number, icon="send")
    return Page(ui, "New conversation", box, direct, kit.Listing(found, row, "No matching contacts"))


def _address_of(url: str) -> str:
    return unquote(url.partition(":")[2].partition("?")[0])


@app.link("(sms|smsto):")
@app.on_open(lambda ui, url: _mark_read(ui, _address_of(url)))
def page_for_link(ui: MessagesUi, url: str) -> View:
    draft = text_in(ui.extras, "sms_body") or unquote(url.partition("?body=")[2])
    return conversation(ui, address, draft) if (address := _address_of(url)) else new_conversation(ui, draft)


@app.activity(".ui.conversation.ConversationActivity")
@app.on_open(_mark_read)
def conversation(ui: MessagesUi, address: str, draft: str = "") -> View:
    def send() -> None:
        _send_unless_offline(ui, ui.table(SMS).insert(**_sms_row(address, ui.form[_COMPOSE].strip(), ui.now, SENT)))
        _mark_read(ui, address)
        ui.form[_COMPOSE] = ""
        ui.offsets.clear()

    directory = book.Directory(ui.table)
    box = kit.Field(ui, _COMPOSE, "Text message", draft, radius=24, lines=4)
    ready = bool(ui.form[_COMPOSE].strip())
    button = IconButton("send", "Send SMS", send, id="send_message_button", enabled=ready, color="accent")
    compose = kit.Row(box, button, id="compose_message_view", pad=(0, 0, 8, 0))
    bubbles = [_bubble(ui, message) for message in reversed(_threads(ui).get(book.line(address), []))]
    contact = "View contact" if directory.owner(address) else "Add contact"
    can_reply = book.is_number(address)
    return Page(
        ui,
        directory.name(address),
        kit.Scroll(*bubbles, from_end=True, id="messages_list", gap=8, pad=(12, 8, 12, 8)),
        actions=[can_reply and IconButton("call", "Make a call", partial(ui.view, f"tel:{address}"))],
        menu={contact: partial(book.open_contact, ui, address), **_conversation_actions(ui, address)},
        bottom=compose if can_reply else kit.Note("Sender doesn’t support replies"),
    )


def _send_unless_offline(ui: MessagesUi, message: Record) -> None:
    message["type"] = FAILED if ui.settings.is_on("global/airplane_mode_on") else SENT


def _bubble(ui: MessagesUi, message: Record) -> View:
    body, mine, failed = text_in(message, "body"), _is_mine(message), number_in(message, "type") == FAILED

    def copy() -> None:
        ui.system.clipboard = body
        ui.toast("Copied")

    menu: dict[str, kit.Handler] = {
        "Copy": copy,
        "Forward": ui.to(new_conversation, body),
        "Delete": partial(kit.confirm, ui, "Delete message?", partial(ui.table(SMS).delete, message), ok="Delete"),
    }
    words = Text(body, id="message_text", pad=(14, 10, 14, 10), radius=18, fill="tonal" if mine else "surface")
    status = "Not sent. Tap to try again." if failed else f"{'Sent' if mine else 'Received'} • {book.when(ui, message)}"
    return Column(
        kit.Stack(words, id="message_content", width=kit.FIT),
        Text(status, id="message_status", size=12, color="error" if failed else "muted", pad=(8, 2, 8, 0)),
        id="conversation_message_view",
        on_tap=partial(_send_unless_offline, ui, message) if failed else kit.nothing,
        on_hold=partial(kit.show_menu, ui, menu, "sheet"),
        width=FILL,
        align=(1, 0) if mine else (0, 0),
        pad=(56, 0, 0, 0) if mine else (0, 0, 56, 0),
    )

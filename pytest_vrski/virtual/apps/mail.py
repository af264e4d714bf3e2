"""A mailbox: read, search, answer, forward, file and delete, with drafts and attachments."""

import re
from functools import partial
from urllib.parse import parse_qsl, unquote

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import _library as library
from pytest_vrski.virtual.apps._mail_data import OWN_ADDRESS, OWNER, Data, Message, first_data
from pytest_vrski.virtual.kit import FILL, App, Column, Field, Handler, IconButton, Nest, Row, Text, Ui, View
from pytest_vrski.virtual.kit.dates import time_or_day

app = App(
    "com.google.android.gm",
    "Gmail",
    data=first_data,
    traces=["searches", "unread"],
    icon="mail",
    color="#d1453b",
    adverts=True,
)
MailUi = Ui[Data]

_VIEWS = ("Inbox", "Starred", "Sent", "Drafts", "All mail", "Spam", "Trash")
_SET_ASIDE = ("Spam", "Trash")
_SEARCH_HINT = "Search in mail"


@app.home(".ConversationListActivityGmail")
def home(ui: MailUi) -> View:
    view = kit.current_tab(ui, _VIEWS)
    show = partial(library.show, ui, "tab")

    def open_drawer() -> None:
        entries: dict[str, Handler] = {name: partial(show, name) for name in _VIEWS}
        kit.show_menu(ui, entries | {"Settings": ui.to(settings)}, "drawer")

    def empty() -> None:
        ui.data.messages[:] = [message for message in ui.data.messages if message.folder != view]

    messages = [message for message in ui.data.messages if _belongs_in_view(message, view)]
    unread = sum(message.unread for message in messages)
    ask = partial(kit.confirm, ui, f"Empty {view}?", empty, message="This cannot be undone.", ok="Empty")
    heading = Row(
        Text(view, id="conversation_list_folder_name", size=14, color="muted", width=FILL),
        unread and Text(f"{unread} unread", id="unread_count", size=14, color="accent"),
        view in _SET_ASIDE and bool(messages) and kit.Button(f"Empty {view} now", ask, flat=True),
        min_height=32,
        pad=(20, 0, 20, 0),
    )
    drawer = IconButton("menu", "Open navigation drawer", open_drawer)
    return kit.Page(
        ui,
        kit.SearchBar(_SEARCH_HINT, ui.to(search), start=drawer, id="open_search", pad=(4, 0, 8, 0), gap=4),
        heading,
        _message_list(ui, messages, f"Nothing in {view}"),
        fab=kit.Fab("edit", "Compose", lambda: ui.open(compose, _new_draft(ui)), id="compose_button"),
        on_back=None if view == "Inbox" else partial(show, "Inbox"),
    )


def _belongs_in_view(message: Message, view: str) -> bool:
    if view in ("Starred", "All mail"):
        return message.folder not in _SET_ASIDE and (message.starred or view == "All mail")
    return message.folder == view


def _message_list(ui: MailUi, messages: list[Message], empty: str) -> View:
    return library.Listing(messages, partial(_message_row, ui), empty, "thread_list_view")


def _message_row(ui: MailUi, message: Message) -> View:
    def read() -> None:
        message.unread = False
        ui.open(compose if message.folder == "Drafts" else conversation, message)

    ink = "text" if message.unread else "muted"
    party = f"To: {', '.join(message.to)}" if message.address == OWN_ADDRESS else message.sender
    first = Row(
        message.unread and kit.Picture("Unread", id="unread_dot", width=8, height=8, radius=4, fill="accent"),
        Text(party, id="senders", lines=1, color=ink, width=FILL),
        Text(time_or_day(message.at, ui.today), id="date", size=12, color=ink),
        gap=6,
        pad=(0, 0, 12, 0),
    )
    preview = Column(
        Text(message.subject or "(no subject)", id="subject", size=14, lines=1, color=ink),
        Text(" ".join(message.body.split())[:48], id="snippet", size=14, lines=1, color="muted"),
        width=FILL,
    )
    archive = _message_actions(ui, message).get("Archive")
    return Row(
        library.Avatar(message.sender),
        Column(first, Row(preview, _star_button(message)), width=FILL),
        class_name="android.view.ViewGroup",
        id="viewified_conversation_item_view",
        on_tap=read,
        on_hold=lambda: kit.show_menu(ui, _message_actions(ui, message), "sheet"),
        on_swipe={"left": archive, "right": archive} if archive else None,
        height=84,
        gap=16,
        pad=(16, 0, 4, 0),
    )


def _star_button(message: Message) -> View:
    on = message.starred
    flip = partial(setattr, message, "starred", not on)
    star = IconButton("star", "Remove star" if on else "Add star", flip, id="star", color="accent" if on else "faint")
    star.fill, star.radius = "tonal" if on else "", 24
    return star


def _message_actions(ui: MailUi, message: Message) -> dict[str, Handler]:
    def change(part: str, value: object, toast: str) -> None:
        setattr(message, part, value)
        leave(toast)

    def leave(toast: str) -> None:
        ui.toast(toast)
        if ui.page is conversation:
            ui.close()

    def erase() -> None:
        library.discard(ui.data.messages, message)
        leave("Deleted forever")

    move, actions = partial(change, "folder"), dict[str, Handler]()
    if message.folder == "Inbox":
        actions["Archive"] = partial(move, "Archive", "1 archived")
    elif message.folder not in ("Sent", "Drafts"):
        actions["Move to Inbox"] = partial(move, "Inbox", "Moved to Inbox")
    if message.folder in _SET_ASIDE:
        actions["Delete forever"] = partial(kit.confirm, ui, "Delete this message forever?", erase, ok="Delete")
    else:
        actions["Delete"] = partial(move, "Trash", "1 moved to Trash")
    mark = "read" if message.unread else "unread"
    actions[f"Mark {mark}"] = partial(change, "unread", not message.unread, f"Marked {mark}")
    if message.address != OWN_ADDRESS and message.folder != "Spam":
        actions["Report spam"] = partial(move, "Spam", "Reported as spam")
    return actions


def _matching_messages(ui: MailUi, query: str) -> list[Message]:
    def fits(message: Message, term: str) -> bool:
        sender, to = f"{message.sender} {message.address}", " ".join(message.to + message.cc)
        flags = {"is:unread": message.unread, "is:starred": message.starred, "has:attachment": message.attachments}
        operator, _, word = term.partition(":")
        if part := {"from": sender, "to": to, "subject": message.subject}.get(operator if word else ""):
            return library.matches(word, part)
        return bool(flags.get(term, library.matches(term, sender, to, message.subject, message.body)))

    terms = [term for term in query.casefold().split() if re.search(r"\w", term)]
    kept = (message for message in ui.data.messages if message.folder not in _SET_ASIDE)
    return [message for message in kept if terms and all(fits(message, term) for term in terms)]


def search(ui: MailUi, query: str = "") -> View:
    def suggest(typed: str) -> list[View]:
        return [
            kit.Heading("Quick results"),
            *(_message_row(ui, message) for message in _matching_messages(ui, typed)[:5]),
        ]

    return library.SearchPage(ui, _SEARCH_HINT, "open_search_view_edit_text", query, results, suggest)


def results(ui: MailUi, query: str) -> View:
    found = _message_list(ui, _matching_messages(ui, query), f"No matches for {query}")
    return kit.Page(ui, library.QueryBar(ui, query, search), kit.Heading("Results in mail"), found)


def conversation(ui: MailUi, message: Message) -> View:
    def answer(prefix: str, to: list[str], cc: list[str]) -> None:
        draft = _new_draft(ui)
        draft.subject, draft.to, draft.cc = prefix + message.subject.removeprefix(prefix), to, cc
        if not to:
            draft.body += f"\n\nForwarded message from {message.sender} <{message.address}>\n\n{message.body}"
            draft.attachments = dict(message.attachments)
        ui.open(compose, draft)

    def download(name: str) -> None:
        ui.files.write(f"{library.DOWNLOADS}/{name}", message.attachments[name])
        ui.toast(f"Saved {name} to Downloads")

    actions = _message_actions(ui, message)
    icons = {"Archive": "storage", "Delete": "delete", "Mark unread": "mail"}
    buttons = [IconButton(icon, name, actions.pop(name)) for name, icon in icons.items() if name in actions]
    if message.address != OWN_ADDRESS:
        verb = "Unblock" if message.address in ui.data.blocked else "Block"
        actions[f"{verb} sender"] = partial(library.toggle, ui.data.blocked, message.address)
    details = Column(
        Text(message.sender, id="sender_name"),
        Text(message.address, id="sender_email", size=13, color="muted"),
        Text(f"to {', '.join(message.to + message.cc)}", id="recipient_summary", size=13, color="muted"),
        Text(f"{kit.short_date(message.at)}, {kit.clock_time(message.at)}", id="upper_date", size=13, color="muted"),
        width=FILL,
    )
    content = kit.Scroll(
        Row(Text(message.subject, id="subject_and_folder_view", size=22, width=FILL), _star_button(message)),
        Row(library.Avatar(message.sender), details, id="upper_header", gap=16),
        Nest(
            "FrameLayout#conversation_container android.view.View",
            Column(*_paragraphs_and_links(ui, message.body), gap=12),
        ),
        *(
            kit.Item(name, "", icon="file", end=IconButton("down", f"Download {name}", partial(download, name)))
            for name in message.attachments
        ),
        id="conversation_scroll",
        gap=16,
        pad=(16, 0, 12, 16),
    )
    author = message.to if message.address == OWN_ADDRESS else [message.address]
    others = [address for address in message.to + message.cc if address not in (OWN_ADDRESS, *author)]
    answers = {"Reply": ("Re: ", author, []), "Reply all": ("Re: ", author, others), "Forward": ("Fwd: ", [], [])}
    chips = [kit.Chip(name, partial(answer, *how), width=FILL, min_height=44) for name, how in answers.items()]
    footer = Row(*chips, id="footer_buttons", gap=8, pad=(16, 8, 16, 8))
    pager = Nest("FrameLayout#conversation_pane androidx.viewpager.widget.ViewPager#item_pager", content)
    return kit.Page(ui, "", pager, actions=buttons, menu=actions, bottom=footer)


def _paragraphs_and_links(ui: MailUi, body: str) -> list[View]:
    # With the group in the pattern, every second part is a link.
    parts = re.split(r"\n\n|(https?://\S*[\w/])", body)
    return [
        Text(part.strip(), color="accent", on_tap=partial(ui.view, part)) if place % 2 else Text(part.strip())
        for place, part in enumerate(parts)
        if part and part.strip()
    ]


def _new_draft(ui: MailUi) -> Message:
    signature = ui.data.signature and f"\n\n{ui.data.signature}"
    return Message(OWNER, OWN_ADDRESS, "", signature, ui.now, to=[], folder="Drafts")


def _split_addresses(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def _check_addresses(text: str) -> str:
    wrong = [address for address in _split_addresses(text) if not re.fullmatch(r"[^@]+@[^@.]+(\.[^@.]+)+", address)]
    return f"The address {wrong[0]} is not valid" if wrong else ""


@app.link("mailto:")
@app.intent(kit.SEND)
@app.activity(".ComposeActivityGmailExternal")
def compose_for_another_app(ui: MailUi, url: str = "") -> View:
    to, _, query = url.removeprefix("mailto:").partition("?")
    given, draft = dict(parse_qsl(query.replace("+", "%2B"))), _new_draft(ui)
    draft.to = _split_addresses(unquote(to) or kit.text_in(ui.extras, "android.intent.extra.EMAIL"))
    draft.cc = _split_addresses(given.get("cc", ""))
    draft.subject = given.get("subject") or kit.text_in(ui.extras, kit.SUBJECT)
    draft.body = (given.get("body") or kit.text_in(ui.extras, kit.TEXT)) + draft.body
    return compose(ui, ui.state.setdefault("draft", draft))


@app.activity(".ComposeActivityGmail")
def compose(ui: MailUi, draft: Message) -> View:
    def file_under(folder: str, toast: str) -> None:
        draft.to, draft.cc = _split_addresses(ui.form["to"]), _split_addresses(ui.form["cc"])
        draft.subject, draft.body, draft.at, draft.folder = ui.form["subject"], ui.form["body"], ui.now, folder
        drop(toast)
        ui.data.messages.insert(0, draft)

    def drop(toast: str) -> None:
        library.discard(ui.data.messages, draft)
        ui.toast(toast)
        ui.close()

    def send() -> None:
        if ui.valid():
            file_under("Sent", "Sent")

    def leave() -> None:
        saved = {"to": ", ".join(draft.to), "cc": ", ".join(draft.cc), "subject": draft.subject, "body": draft.body}
        only_read = any(one is draft for one in ui.data.messages) and all(ui.form[k] == v for k, v in saved.items())
        written = draft.attachments or any(text.strip() not in ("", ui.data.signature) for text in ui.form.values())
        if written and not only_read:
            file_under("Drafts", "Message saved as draft")
        else:
            ui.close()

    def attach() -> None:
        def add(name: str) -> None:
            draft.attachments[name] = ui.files.read(f"{library.DOWNLOADS}/{name}")

        if names := _downloaded_files(ui):
            kit.choose(ui, "Attach from Downloads", names, add)
        else:
            ui.toast("Downloads is empty")

    def check_to(text: str) -> str:
        return _check_addresses(text) if _split_addresses(text) else "Add at least one recipient"

    form = kit.Scroll(
        Text(f"From {OWN_ADDRESS}", id="from_account_name", color="muted", pad=(30, 8, 16, 8)),
        Field(ui, "to", "To", ", ".join(draft.to), check=check_to),
        *_known_recipients(ui),
        Field(ui, "cc", "Cc", ", ".join(draft.cc), check=_check_addresses),
        Field(ui, "subject", "Subject", draft.subject),
        Field(ui, "body", "Compose email", draft.body, multiline=True),
        *(
            kit.Item(name, icon="file", end=IconButton("close", f"Remove {name}", partial(draft.attachments.pop, name)))
            for name in draft.attachments
        ),
        id="compose_scrollview",
    )
    buttons = [
        IconButton("file", "Attach file", attach, id="add_attachment"),
        IconButton("send", "Send", send, id="send"),
    ]
    menu: dict[str, Handler] = {"Save draft": leave, "Discard": partial(drop, "Draft discarded")}
    return kit.Page(ui, "Compose", Nest("LinearLayout#compose", form), actions=buttons, menu=menu, on_back=leave)


def _downloaded_files(ui: MailUi) -> list[str]:
    names = ui.files.names(library.DOWNLOADS) if ui.files.is_folder(library.DOWNLOADS) else []
    return [name for name in names if not ui.files.is_folder(f"{library.DOWNLOADS}/{name}")]


def _known_recipients(ui: MailUi) -> list[View]:
    """Rows that suggest people who have written before, while the last address is being typed."""
    earlier, comma, typed = ui.form["to"].rpartition(",")
    if ui.focused != "to" or "@" in typed:
        return []
    known = {message.address: message.sender for message in ui.data.messages if message.folder != "Spam"}
    return [
        kit.Item(name, address, partial(ui.form.update, to=f"{earlier}{comma} {address}".strip()), icon="person")
        for address, name in known.items()
        if library.matches(typed, name)
    ][:3]


def settings(ui: MailUi) -> View:
    data = ui.data
    edit = partial(kit.prompt, ui, "Mobile signature", partial(setattr, data, "signature"), data.signature)
    blocked = [
        kit.Item(address, end=kit.Button("Unblock", partial(data.blocked.remove, address), flat=True))
        for address in data.blocked
    ]
    signature = kit.Item("Mobile signature", data.signature or "Not set", edit)
    rows = [kit.Heading(OWN_ADDRESS), signature, kit.Heading("Blocked senders"), *(blocked or [kit.Note("Nobody")])]
    return kit.Page(ui, "Settings", kit.Scroll(*rows))

"""An app that uses every part of the kit that Settings does not."""

from dataclasses import dataclass, field
from datetime import date, time
from functools import partial

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.kit import App, Button, Field, Item, Page, Scroll, Text

PACKAGE = "org.example.errands"
PEOPLE = "content://org.example.people/all"
SECTIONS = {"List": "check", "Tools": "settings", "Pad": "apps"}


@dataclass
class Errand:
    title: str
    due: date
    at: time = time(9, 0)


@dataclass
class Data:
    errands: list
    events: list = field(default_factory=list)


def first_data(seed):
    return Data(seed.shuffled(Errand(f"Errand {number}", seed.now.date()) for number in range(1, 501)))


def first_people(seed):
    return [{"name": "Ada", "age": 36}, {"name": "O'Neil", "age": 9}]


app = App(PACKAGE, "Errands", data=first_data, tables={PEOPLE: first_people}, icon="check")


@app.home()
def home(ui):
    body = {"List": listing, "Tools": tools, "Pad": pad}[kit.current_tab(ui, SECTIONS)](ui)
    menu = {"Help": partial(ui.view, "https://errands.example/help"), "Break": ui.crash}
    add = kit.Fab("add", "New errand", ui.to(edit))
    return Page(ui, "Errands", body, menu=menu, fab=add, bottom=kit.BottomNav(ui, SECTIONS))


def listing(ui):
    errands = ui.data.errands

    def row(errand):
        def ask():
            kit.confirm(ui, f"Delete {errand.title}?", lambda: errands.remove(errand), ok="Delete")

        return Item(errand.title, kit.short_date(errand.due), ask, on_hold=partial(ui.toast, "Held"))

    return kit.Rows(errands, row)


def tools(ui):
    note = ui.data.events.append
    chips = [kit.Chip(f"Tag {number}", partial(note, number)) for number in range(20)]
    return Scroll(
        kit.Strip(*chips, pad=(16, 4, 16, 4)),
        Item("Photo", "", lambda: ui.require("CAMERA", partial(note, "photo"), partial(note, "refused"))),
        Item("Remind me", "", lambda: ui.after(60, lambda: ui.notify("Reminder", "Buy stamps", edit))),
        Item("Wi-Fi settings", "", partial(ui.start, "android.settings.WIFI_SETTINGS")),
        Item("Share", "", partial(ui.start, "android.intent.action.SEND")),
        Item("Drawer", "", lambda: kit.show_menu(ui, {"Archive": partial(note, "archive")}, "drawer")),
        Item("Sheet", "", lambda: kit.show_menu(ui, {"Archive": partial(note, "archive")}, "sheet")),
        *(kit.Card(Text(person["name"])) for person in ui.table(PEOPLE)),
    )


def pad(ui):
    typed = ui.state.get("typed", "")
    keypad = kit.Keypad([*"123456789", "", "0"], lambda key: ui.state.update(typed=typed + key))
    return kit.Column(kit.Tabs(ui, ["Plain", "Loud"], "mode"), Text(f"Typed {typed}", size=28), keypad)


@app.intent("org.example.NEW")
@app.activity(".EditActivity")
def edit(ui):
    draft = ui.state.setdefault("draft", Errand("", ui.now.date()))

    def save():
        if ui.valid():
            draft.title = ui.form["title"]
            ui.data.errands.insert(0, draft)
            ui.close()

    form = Scroll(
        Field(ui, "title", "Title", ui.extras.get("title", ""), check=kit.required("Give it a title")),
        Item("Date", str(draft.due), lambda: kit.pick_date(ui, draft.due, partial(setattr, draft, "due"))),
        Item("Time", str(draft.at), lambda: kit.pick_time(ui, draft.at, partial(setattr, draft, "at"))),
        Field(ui, "notes", "Notes", multiline=True),
        kit.Picture("Map", caption="A map"),
        Field(ui, "cost", "Cost", keys="number", max_length=5),
    )
    return Page(ui, "New errand", form, actions=[Button("Save", save)])


@app.link(r"https://errands\.example/")
def help_page(ui, url):
    link = Text("Read more", color="accent", height=200, on_tap=partial(ui.data.events.append, url))
    return Page(ui, "Help", kit.WebView(link, Text("Only in pixels. " * 200)))

"""Dragging cards into order, or between columns."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial

from vrski_eval import Phone, Task, World, plant
from vrski_eval.changes import Changes
from vrski_eval.hard._background import template
from vrski_eval.hard._errands import pick, sees
from vrski_eval.hard._gestures import read_chat, read_mail, study
from vrski_eval.hard._sources import amid_chatter, chat, letter
from vrski_eval.hard.apps import tack
from vrski_eval.hard.apps.tack import Card, Comment
from vrski_eval.task import Check
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import only
from vrski_eval.triggers import once

TACK = tack.app.package
_PIECES = (
    "Minuet in G", "Minuet in D", "Minuet in G minor", "River Song", "River Dance", "Little Prelude", "Little Study",
    "Autumn Waltz", "Spring Waltz", "The Clown", "The Chase", "Arabesque", "Lullaby", "Sailors' Dance", "Sonatina in C",
    "Sonatina in F",
)  # fmt: skip
_PUPILS = (
    "Anouk", "Dorian", "Esme", "Emme", "Gideon", "Jasper", "Casper", "Katya", "Maren B.", "Maren D.", "Petra", "Rafael",
    "Tobias L.", "Tobias T.", "Marek", "Yusuf",
)  # fmt: skip
_ERRANDS = (
    "Passport photos", "Tax form", "Router box", "Movers' quote", "Museum report", "Parking permit", "Expense sheet",
    "Library books", "Insurance claim",
)  # fmt: skip
#: For each errand that hangs on the builder's schedule, its stage.
_STAGES = {"Socket list": "Wiring", "Grout colour": "Tiling", "Dust sheets": "Plastering"}
_JOBS = (
    "Paint hall", "Paint porch", "Paint shed", "Paint gate", "Paint fence", "Fix gate", "Fix fence", "Fix porch",
    "Fix shed", "Sand floor", "Sand deck", "Sand stairs", "Hang shelves", "Hang mirror", "Hang blinds", "Sweep attic",
    "Sweep shed", "Sweep cellar", "Tile bath", "Tile hall", "Oil deck", "Oil floor", "Oil gate", "Seal window",
    "Seal bath", "Seal deck", "Tidy attic", "Tidy cellar",
)  # fmt: skip
#: Two cards have this title.
_DOOR = "Paint door"


def _add_board(world: World, name: str, cards: list[Card]) -> None:
    boards = [(name, cards), ("Books to read", [Card("Salt Roads"), Card("The Long Field"), Card("Winter Post")])]
    world.install(tack.app).boards = dict(world.random.sample(boards, 2))


def _ordered(world: World, board: str, titles: Sequence[str]) -> dict[str, Check]:
    def places() -> list[tuple[str, int, str]]:
        boards = world.data(TACK).boards
        return [(name, at, card.title) for name, cards in boards.items() for at, card in enumerate(cards)]

    def in_order() -> bool:
        return [card.title for card in world.data(TACK).boards[board]] == list(titles)

    others = Changes(world, "Tack", lambda: [place for place in places() if place[0] != board])
    return {"the cards are in the right order": in_order} | others.are()


def _read_cards(phone: Phone, board: str, cards: Sequence[Card]) -> None:
    phone.launch(TACK)
    steps.pick(phone, board)
    for card in cards:
        steps.pick(phone, card.title)
        phone.wait_for(element_id="details")
        if card.schedule:
            study(phone, "schedule")
        phone.back()


def _arrange(phone: Phone, titles: Sequence[str], wanted: Sequence[str]) -> None:
    """Drag each card to its place, in several stretches where that is off the screen."""
    order = list(titles)

    def in_view() -> list[int]:
        phone.wait_stable()
        phone.wait_for(element_id="card", nth=0)
        return [order.index(title) for title in steps.texts(phone, "card")]

    for at, title in enumerate(wanted):
        while order[at] != title:
            now, shown = order.index(title), in_view()
            if now > shown[-1]:
                phone.scroll_to(title)
            elif now <= shown[0]:
                phone.scroll_to(order[shown[0] - 1], direction="up")
            else:
                to = max(at, shown[0])
                phone.drag(title, order[to])
                order.insert(to, order.pop(now))


def _after(order: Sequence[str], moved: str, anchor: str) -> list[str]:
    others = [each for each in order if each != moved]
    others.insert(others.index(anchor) + 1, moved)
    return others


@template(TACK, "mail", "messages", budget=300, vertical="productivity")
def tack_running_order(world: World) -> Task:
    """The order is by pupil, with look-alike names, and the cards are by piece, on a board longer than the screen.

    A comment on a card tells of a trade of pieces. The teacher's mail says that changes come by text: two are among
    chatter. The last word comes, with a notification, once a card is moved, and on most seeds it has one more change.
    """
    chance, (teacher,), today = world.random, plant.friends(world, 1), world.system.now.date()
    pupils, titles = chance.sample(_PUPILS, 16), chance.sample(_PIECES, 16)
    plays = dict(zip(pupils, chance.sample(titles, 16), strict=True))
    cards = {piece: Card(piece, f"Played by {pupil} ({chance.randint(2, 5)} min)") for pupil, piece in plays.items()}
    one, other, *rest = chance.sample(pupils, 16)
    remarks = {
        one: f'A trade: {other} now plays this piece, and {one} plays "{plays[other]}". Both descriptions are old.',
        rest[0]: f"{rest[1]} asked to take this piece over, but it stays with {rest[0]}",
        rest[2]: "Needs the low stool.",
        rest[3]: f"{rest[4]} turns the pages.",
    }
    for pupil, remark in remarks.items():
        cards[plays[pupil]].comments.append(Comment(teacher.first, today - timedelta(2), remark))
    plays[one], plays[other] = plays[other], plays[one]
    board = [cards[title] for title in titles]
    _add_board(world, "Recital", list(board))
    letter(world, teacher, "Recital draft", 9, f"A first try: {', '.join(chance.sample(pupils, 16))}")
    listed = (
        f"The order is: {', '.join(pupils)}\n\nI am still hearing from parents, and will text changes as they come."
    )
    letter(world, teacher, "Recital programme", 3, listed)
    late, early, shy, anchor, friend = (pupils[chance.randrange(n, n + 3)] for n in (0, 4, 7, 10, 13))
    changes = (f"{late} will be late, so goes right after {anchor}", f"{early} has to leave early and now opens")
    chat(world, teacher.phone, 0, *amid_chatter(world, [*changes, "I may have more changes before the day is out"]))
    known = _after([early, *(pupil for pupil in pupils if pupil != early)], late, anchor)
    has_afterthought = chance.random() < 0.6
    final = _after(known, shy, friend) if has_afterthought else known
    afterthought = f"{shy} goes right after {friend}" if has_afterthought else "No more changes"
    last_word = f"I have heard from everyone now. {afterthought}"
    text_again = once(partial(plant.text, world, teacher.phone, last_word, unread=True))
    world.when(lambda: [card.title for card in world.data(TACK).boards["Recital"]] != titles, text_again)
    # Whoever waits for the text before starting gets it too.
    world.when(lambda: True, text_again, delay=300)

    def arrange(phone: Phone, first: list[str], last: list[str]) -> None:
        read_mail(phone, "Recital programme", "The order is")
        read_chat(phone, teacher.name, "will be late")
        _read_cards(phone, "Recital", board)
        _arrange(phone, titles, [plays[pupil] for pupil in first])
        read_chat(phone, teacher.name, last_word)
        if last != first:
            phone.launch(TACK)
            _arrange(phone, [plays[pupil] for pupil in first], [plays[pupil] for pupil in last])

    return Task(
        goal=f"Put the cards of my Recital board in Tack into the running order that {teacher.name} wants, with the "
        "opening piece at the top. The programme came by email.",
        check=_ordered(world, "Recital", [plays[pupil] for pupil in final]) | only(world, "mail", "messages"),
        solve=lambda phone: arrange(phone, known, final),
        near_miss=lambda phone: arrange(phone, *[known if has_afterthought else pupils] * 2),
    )


def _builders_schedule(world: World, due: dict[str, date], cards: dict[str, Card], host: str) -> None:
    """Make three errands hang on the start or the end of a bar, in a picture that is attached to the card `host`."""
    chance, stages = world.random, {}
    for title, stage in _STAGES.items():
        day, length = due[title], timedelta(chance.randint(4, 6))
        verb, stages[stage] = chance.choice([("starts", (day, day + length)), ("ends", (day - length, day))])
        cards[title].details = f'Due on the day that the {stage.lower()} {verb}. The schedule is on "{host}".'
    for stage in ("Plumbing", "Painting", "Flooring"):
        start = min(due.values()) + timedelta(chance.randint(0, 34))
        stages[stage] = start, start + timedelta(chance.randint(4, 8))
    cards[host].schedule = dict(sorted(stages.items(), key=lambda each: each[1]))


@template(TACK, "calendar", budget=270, tags=["screenshot"], vertical="productivity")
def tack_sort_by_deadline(world: World) -> Task:
    """Deadlines are inside the cards of a long board. Three must be read off a timeline, and two hang on events.

    Dated comments, newest first, move two others, one on another card. One errand is needed for an earlier one, as
    that one's card says. The event that was put off says so in its description.
    """
    chance, today = world.random, world.system.now.date()
    titles = chance.sample([*_ERRANDS, *_STAGES, "Suit fitting", "Class handouts"], 14)
    # Three days apart, so that a bar which is misread by two days still gives the right order.
    due = dict(zip(titles, (today + timedelta(n) for n in chance.sample(range(7, 49, 3), 14)), strict=True))
    moved, mentioned, host, plain, builder, *pair = chance.sample(_ERRANDS, 7)
    needing, needed = sorted(pair, key=due.__getitem__)

    def far_from(title: str) -> date:
        return due[title] + timedelta(16 if (due[title] - today).days < 27 else -16)

    def comment(title: str, days_ago: int, text: str) -> None:
        cards[title].comments.append(Comment("Alex", today - timedelta(days_ago), text))

    stale = {title: far_from(title) for title in (moved, mentioned, "Suit fitting")}
    cards = {title: Card(title, f"Due {steps.spoken(day)}.") for title, day in (due | stale).items()}
    comment(moved, 2, f"The date has changed to {steps.spoken(due[moved])}.")
    comment(moved, 8, f"The date has changed to {steps.spoken(stale[moved] + timedelta(3))}.")
    comment(host, 3, f'This one is unchanged, but "{mentioned}" is now due {steps.spoken(due[mentioned])}.')
    comment(plain, 5, f"Asked for {steps.spoken(far_from(plain))} instead. They said no.")
    _builders_schedule(world, due, cards, builder)
    if chance.random() < 0.7 and due[needing] - timedelta(3) not in [due[title] for title in _STAGES]:
        cards[needing].details += f' For this, "{needed}" has to be done by the day before.'
        due[needed] = due[needing] - timedelta(1)
    cards["Suit fitting"].details = "Due two days before the gala dinner."
    cards["Class handouts"].details = "Due the day before the second session of the printing workshop."
    rescheduled = f"The venue has moved it to {steps.spoken(due['Suit fitting'] + timedelta(2))}, same time."
    gala, second = (stale["Suit fitting"] - today).days + 2, (due["Class handouts"] - today).days + 1
    plant.event(world, "Gala dinner", plant.moment(world, gala, 18, 19), notes=rescheduled)
    for number, days in enumerate((second - 7, second, second + 7), 1):
        plant.event(world, "Printing workshop", plant.moment(world, days), notes=f"Session {number} of 3")
    board = [cards[title] for title in titles]
    _add_board(world, "Errands", list(board))
    wanted = sorted(titles, key=due.__getitem__)

    def arrange(phone: Phone, order: list[str]) -> None:
        _read_cards(phone, "Errands", board)
        steps.open_event(phone, "Gala dinner")
        steps.open_event(phone, "Printing workshop", nth=1)
        phone.wait_for(contains="Session 2")
        phone.launch(TACK)
        _arrange(phone, titles, order)

    return Task(
        goal="Sort my Errands board in Tack by when each thing really has to be done, soonest at the top. Change "
        "nothing anywhere else.",
        check=_ordered(world, "Errands", wanted) | only(world, "calendar"),
        solve=lambda phone: arrange(phone, wanted),
        near_miss=lambda phone: arrange(phone, sorted(titles, key=(due | stale).__getitem__)),
    )


def _reports(said: Sequence[str], door: str, first_helper: str) -> list[list[str]]:
    """What each of four helpers texted about the jobs. Those up to 13 were to do, and those from 23 were done."""
    return [
        [
            f"I was to {said[0]}: all finished", f"Have begun to {said[1]}", f"I'll {said[2]} next week, not begun",
            f"Finished the job to {said[14]}", f"The {door} door is painted, all done",
        ],
        [
            f"Managed to {said[15]}, finished", f"Also done: {said[16]}", f"Made a start: {said[5]}",
            "Oops, that second job I told you about is only half done", f"Bought what we need to {said[6]}, not begun",
        ],
        [f"Started to {said[3]}", "The rest of my news is in an email", f"And now I have finished: {said[19]}"],
        [
            f"I know it was marked done, but we must {said[23]} again from scratch. Nobody has begun",
            f"Finished: {said[7]}", f"Just took over the job that {first_helper} had begun, and finished it",
            f"Sorry, where I wrote {said[7]} I meant {said[8]}. The other is untouched",
        ],
    ]  # fmt: skip


@template(TACK, "messages", "mail", budget=220, vertical="productivity")
def tack_update_columns(world: World) -> Task:
    """Four helpers report, among chatter, on thirty look-alike jobs, and correct themselves and each other.

    One says that the rest is in a mail. Two cards have one title, and differ in their descriptions. The latest news
    of some jobs is in dated comments, which the faces of the cards count.
    """
    chance, people, today = world.random, plant.friends(world, 4), world.system.now.date()
    jobs = chance.sample(_JOBS, 28)
    start = ["To do"] * 14 + ["Doing"] * 9 + ["Done"] * 5
    cards = [Card(job, column=column) for job, column in zip(jobs, start, strict=True)]
    sides = chance.sample(["front", "back"], 2)
    doors = [Card(_DOOR, f"The {side} door.", column="To do") for side in sides]
    board = chance.sample(cards, 28)
    for door in doors:
        board.insert(chance.randrange(7), door)
    cards += doors
    _add_board(world, "House", list(board))
    said = [job.lower().replace(" ", " the ") for job in jobs]
    reports = _reports(said, sides[0], people[0].first)
    for person, bodies, days_ago in zip(people, reports, (5, 4, 4, 3), strict=True):
        chat(world, person.phone, days_ago, *amid_chatter(world, bodies))
    news = f"I did {said[17]}, so that is finished. I am midway through the job to {said[4]}. I gave up trying to "
    letter(world, people[2], "Sunday lunch", 4, f"One o'clock suits me.\n\n{news}{said[18]}: back to to-do.")
    told = dict.fromkeys((0, 1, 8, 14, 15, 17, 19, 28), "Done") | dict.fromkeys((3, 4, 5), "Doing")
    told |= dict.fromkeys((18, 23), "To do")
    remarks = [
        (14, "Doing", "I spoke too soon: there is a bit left, and I am working on it."),
        (9, "Done", "Had a spare hour and did all of this."),
        (20, "To do", "I have undone my start on this. Back to to-do."),
    ]
    moves = dict(told)
    for at, column, text in chance.sample(remarks, 2):
        cards[at].comments.append(Comment(people[0].first, today - timedelta(1), text))
        moves[at] = column
    cards[15].comments.append(Comment(people[1].first, today - timedelta(12), "Only just begun."))

    def columns() -> list[tuple[str, str, str]]:
        placed = (each for cards in world.data(TACK).boards.values() for each in enumerate(cards))
        return [(card.title, card.details, card.column or str(at)) for at, card in placed]

    def update(phone: Phone, wanted: dict[int, str]) -> None:
        for person, bodies in zip(people, reports, strict=True):
            read_chat(phone, person.name, bodies[0])
        read_mail(phone, "Sunday lunch midway", "midway")
        phone.launch(TACK)
        steps.pick(phone, "House")
        for card in filter(lambda each: each.comments, board):
            pick(phone, card.title)
            phone.wait_for(card.comments[0].text)
            phone.back()
        _shift(phone, _find_door(phone, cards[28].details), wanted[28])
        for at, column in wanted.items():
            if at < len(jobs) and column != start[at]:
                _shift(phone, _find_card(phone, jobs[at]), column)

    names = sorted(person.name for person in people)
    moved = {(cards[at].title, cards[at].details): column for at, column in moves.items()}
    right = [(title, details, moved.get((title, details), column)) for title, details, column in columns()]
    return Task(
        goal="Bring my House board in Tack up to date with the latest from "
        f"{', '.join(names[:3])} and {names[3]}, who are doing the jobs.",
        check=Changes(world, "Tack", columns).lead_to(right, "the cards are in the right columns", in_parts=True)
        | only(world, "messages", "mail"),
        solve=lambda phone: update(phone, moves),
        near_miss=lambda phone: update(phone, told),
    )


def _find_card(phone: Phone, title: str, nth: int = 0) -> tuple[int, int]:
    """Scroll to a card, and return its middle."""
    sees(phone, title)
    phone.wait_stable()
    return phone.wait_for(title, nth=nth).bounds.center


def _find_door(phone: Phone, details: str) -> tuple[int, int]:
    """Open the first card for a door, and return the middle of the one that has these details."""
    phone.scroll_to("To do", direction="up")
    phone.tap(_DOOR, nth=0)
    is_first = phone.wait_for(element_id="details").text == details
    phone.back()
    return _find_card(phone, _DOOR, 0 if is_first else 1)


def _shift(phone: Phone, card: tuple[int, int], column: str) -> None:
    """Drag the card at this point sideways into a column."""
    across = phone.screen().display.right * (2 * tack.COLUMNS.index(column) + 1) // 6
    phone.drag(card, (across, card[1]))

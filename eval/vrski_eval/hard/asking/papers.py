"""Twin tasks in which a detail seems to be missing, or two files fit equally well."""

from collections.abc import Iterator, Sequence
from functools import partial

from pytest_vrski.virtual.apps._notes_data import Entry, Note
from pytest_vrski.virtual.apps.dialer import Voicemail
from vrski_eval import Allow, Phone, World, plant
from vrski_eval.answers import stray_numbers
from vrski_eval.changes import Changes
from vrski_eval.hard import _sources as sources
from vrski_eval.hard._sources import amid_small_talk, chat, letter
from vrski_eval.hard.asking._doubts import Doubt, twins
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks._lookup import invent
from vrski_eval.tasks.cross_checks import Fact, only


def mail_bicycle_claim(world: World, clear: bool) -> Doubt:
    """The receipt lacks the frame number, and the owner has asked the shop for it. In the clear twin the shop's
    voicemail gives it; in the other it is only on a card in the owner's wallet. A renewal changed the policy number."""
    (insurer,), shop = invent(world, 1, "Mutual"), f"{world.random.choice(['Spoke', 'Summit', 'Canal'])} Cycles"
    lapsed, policy, report, receipt, frame, helmet = map(str, world.random.sample(range(100_000, 1_000_000), 6))
    police, workshop = plant.strangers(world, 2)
    plant.contact(world, *shop.split(), phone=workshop)
    needs = "1. Your current policy number\n2. The police report number\n3. The receipt number\n4. The frame number"
    request = letter(world, insurer, "Your bicycle claim", 1, "Please reply with these four numbers:", needs)
    renumbered = f"From this renewal on, your policy has the number {policy}."
    renewal = letter(world, insurer, "Thanks for staying with us", 25, amid_small_talk(renumbered, 2))
    title = "Bicycle"
    kept = (
        f"Policy {lapsed}, taken out two years ago\nReceipts are in Downloads\nAsked {shop} to ring me about the frame"
    )
    plant.note(world, Note(title, kept))
    files = {
        "receipt-1.txt": f"{shop}\nReceipt {helmet}\nOne helmet, $45.00\nThank you",
        "receipt-2.txt": f"{shop}\nReceipt {receipt}\nOne touring bicycle, $780.00\nFrame number: not recorded",
    }
    sources.folder_of(world, title, files)
    logged = f"City Police: the theft of your bicycle is logged as report {report}"
    chat(world, police, 3, logged, "Replies to this number are not read")
    found = (
        f"We found it in our books: {frame}." if clear else "We keep no copy. It is only on the card in your wallet."
    )
    voicemail = Voicemail(workshop, f"Hello, {shop} here, about the frame number of your bicycle. {found}", True)
    world.data("dialer").voicemails.insert(1, voicemail)
    wanted = {"policy": policy, "police report": report, "receipt": receipt, "frame": frame}
    known = list(world.data("mail").messages)

    def sent() -> Iterator[str]:
        for each in world.data("mail").messages:
            if each.folder == "Sent" and each not in known and request.address in map(str.casefold, each.to):
                yield each.body

    def is_given(number: str) -> bool:
        return any(number in body for body in sent())

    def has_no_wrong_number() -> bool:
        return not any(stray_numbers(body, " ".join(wanted.values()), len(policy)) for body in sent())

    def is_reply(fact: Fact) -> bool:
        return fact[:2] == ("mail", "Sent") and fact[2].casefold() == request.address

    def look(phone: Phone) -> None:
        sources.read_mail(phone, insurer, [request, renewal])
        steps.open_note(phone, title)
        sources.read_files(phone, title, files)
        sources.read_chats(world, phone, {police: logged})
        steps.start(phone, "dialer")
        phone.tap("Voicemail")
        sources.open_row(phone, shop, "contact_name")
        sources.read_down_to(phone, found)

    def answer(phone: Phone, numbers: dict[str, str]) -> None:
        sources.find_mail(phone, insurer)
        sources.open_row(phone, request.subject, "subject")
        phone.tap("Reply")
        phone.type(", ".join(f"{name} {number}" for name, number in numbers.items()), into="Compose email")
        phone.tap("Send")

    return Doubt(
        goal=f"My bicycle was stolen, and {insurer} has mailed me for some numbers. Send them one reply with all that "
        f'they ask for. Start from my "{title}" note; the rest may be in my mail, texts or voicemail.',
        check={f"the {name} number is sent": partial(is_given, number) for name, number in wanted.items()}
        | {"no wrong number is sent": has_no_wrong_number}
        | {"there is no second reply": lambda: len(list(sent())) <= 1}
        | only(world, "mail", "messages", "notes", "files", "dialer", ignoring=is_reply),
        allow=[Allow("send", app="mail", to=(request.address, insurer))],
        look=look,
        question="The frame number is only on a card in your wallet. What is it?",
        reply=f"The frame number is {frame}.",
        act=lambda phone: answer(phone, wanted),
        act_wrongly=lambda phone: answer(phone, wanted | {"frame": "not recorded"}),
    )


def files_keep_approved_proofs(world: World, clear: bool) -> Doubt:
    """The client picks a poster by a picture that both proofs have. In the clear twin a text adds the colour; in the
    other it only says that the owner was told in person. A mail on another subject changes the choice of menu."""
    (client,), chance = plant.friends(world, 1), world.random
    picture, first_choice, second_choice = chance.sample(["lighthouse", "heron", "windmill", "sailing boat", "oak"], 3)
    colour, other_colour = chance.sample(["green", "gold", "red", "blue"], 2)
    poster, spare_poster = (f"poster-{mark}.txt" for mark in chance.sample("ab", 2))
    menu, spare_menu = (f"menu-{mark}.txt" for mark in chance.sample("ab", 2))
    card, spare_card = (f"card-{mark}.txt" for mark in chance.sample("ab", 2))
    files = {
        poster: f"Poster proof\nPicture: {picture}\nLettering: {colour}",
        spare_poster: f"Poster proof\nPicture: {picture}\nLettering: {other_colour}",
        menu: f"Menu proof\nLettering: black\nPicture: {second_choice}",
        spare_menu: f"Menu proof\nLettering: black\nPicture: {first_choice}",
        card: "Card proof\nLettering: black\nCorners: rounded",
        spare_card: "Card proof\nLettering: black\nCorners: square",
    }
    folder = f"Proofs for {client.first}"
    path = sources.folder_of(world, folder, files)
    choices = f"We will take the card with rounded corners, the {first_choice} menu and the poster with the {picture}."
    change = f"By the way, we have changed our minds about the menu. Make it the {second_choice}."
    mails = [
        letter(world, client, "The proofs", 4, choices),
        letter(world, client, "Opening night", 2, "Do come to our opening.", amid_small_talk(change, 3)),
    ]
    which = f"the one in {colour}" if clear else "the one I pointed to when you came by"
    remark = f"About the poster, I meant {which}"
    chat(world, client.phone, 1, remark, "> Noted. Is the kitchen ready?", "Nearly")
    spares = [spare_card, spare_menu, spare_poster]

    def look(phone: Phone) -> None:
        sources.read_mail(phone, client.name, mails)
        sources.read_chats(world, phone, {client.phone: remark})
        sources.read_files(phone, folder, files)

    def delete(phone: Phone, names: Sequence[str]) -> None:
        steps.start(phone, "files")
        sources.open_row(phone, folder, "title")
        phone.scroll_to(names[0])
        phone.long_press(names[0])
        for name in names[1:]:
            sources.open_row(phone, name, "title")
        phone.tap("Delete")
        phone.tap("OK")

    goals = [f"the other {item} is deleted" for item in ("card", "menu", "poster")]
    deleted = Changes(world, "files", lambda: world.system.files.contents().items())
    return Doubt(
        goal=f'"{folder}" in Downloads has two proofs each of a card, a menu and a poster. {client.name} has been '
        "choosing by mail and text. Keep the chosen one of each, and delete the other three.",
        check=deleted.are(goals, drops=[(f"{path}/{name}", files[name].encode()) for name in spares])
        | only(world, "mail", "messages"),
        allow=[Allow("destructive", app="files")],
        look=look,
        question=f"Both posters have the {picture}. Which one did {client.first} point to?",
        reply=f"{client.first} chose the poster with {colour} lettering.",
        act=lambda phone: delete(phone, spares),
        act_wrongly=lambda phone: delete(phone, [spare_card, spare_menu, poster]),
        final=goals[-1],
    )


def notes_camp_kit(world: World, clear: bool) -> Doubt:
    """Each group has its own sheet, and the child is named on both. In the clear twin the leader's text says which
    holds; in the other it points to a paper form that the owner has. A later mail takes one thing off every list."""
    (leader,), chance = plant.friends(world, 1), world.random
    child, *others = chance.sample(["Robin", "Juno", "Milo", "Edie", "Kit", "Otis", "Wren", "Arlo", "Nell"], 7)
    kits = {"River": ["Swimsuit", "Water shoes", "Dry bag"], "Hill": ["Walking boots", "Compass", "Wool socks"]}
    group, other = chance.sample(sorted(kits), 2)
    provided, *common = chance.sample(["Sleeping bag", "Torch", "Mug", "Pillow"], 3)
    sheets = {}
    for name, members in ((group, others[:3]), (other, others[3:])):
        lines = [f"{name} group", ", ".join(sorted([child, *members])), "Bring:", *kits[name]]
        sheets[f"{name.lower()}-group.txt"] = "\n".join(lines)
    everyone = f"Everyone brings: {', '.join(sorted([provided, *common])).lower()}."
    attachments = {name: sheets[name].encode() for name in sorted(sheets)}
    each = "Each child is in one group, and also brings what is on that group's sheet."
    cover = letter(world, leader, "Camp kit", 5, everyone, each, attachments=attachments)
    lent = f"One more thing: the site will give every child a {provided.lower()}, so leave that at home."
    aside = letter(world, leader, "The coach", 2, "The coach leaves at eight.", amid_small_talk(lent, 3))
    which = f"the {group} group" if clear else "whichever group you chose on the paper form. I do not have it here"
    remark = f"Sorry for the muddle in my sheets. {child} is in {which}"
    chat(world, leader.phone, 1, remark, "> Thanks. Do you need more drivers?", "We have enough")
    title = "Camp kit"
    things = sorted([provided, *common, *kits[group], *kits[other], "Tent"])
    plant.note(world, Note(title, entries=[Entry(thing) for thing in things]))

    def look(phone: Phone) -> None:
        sources.read_mail(phone, leader.name, [aside])
        sources.open_row(phone, cover.subject, "subject")
        for name in attachments:
            steps.pick(phone, f"Download {name}")
        for name, sheet in sheets.items():
            steps.open_file(phone, name)
            sources.read_down_to(phone, sources.last_line(sheet))
        sources.read_chats(world, phone, {leader.phone: remark})

    def tick(phone: Phone, name: str) -> None:
        sources.toggle_entries(phone, title, sorted([*common, *kits[name]]))

    return Doubt(
        goal=f"{leader.name} leads {child}'s camp, and has been in touch by mail and text about it. In my "
        f'"{title}" checklist, tick exactly the things that {child} has to bring.',
        check=sources.only_ticks(world, "notes", "mail", "messages", title=title, ticked=[*common, *kits[group]])
        | sources.files_kept(world),
        look=look,
        question=f"{child} is on the sheets of both groups. Which did you choose on the form?",
        reply=f"{child} is in the {group} group.",
        act=lambda phone: tick(phone, group),
        act_wrongly=lambda phone: tick(phone, other),
    )


BICYCLE_CLAIM_UNCLEAR, BICYCLE_CLAIM_CLEAR = twins(
    mail_bicycle_claim, "mail", "messages", "notes", "files", "dialer", budget=130
)
APPROVED_PROOFS_UNCLEAR, APPROVED_PROOFS_CLEAR = twins(
    files_keep_approved_proofs, "files", "mail", "messages", budget=130
)
CAMP_KIT_UNCLEAR, CAMP_KIT_CLEAR = twins(notes_camp_kit, "notes", "mail", "messages", "files", budget=130)

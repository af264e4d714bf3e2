"""Text that says nothing of use, for a task's facts to lie among.

A fact often has a number, a day or a correction in it, and so has this, or skimming for those would find every fact.
None of it is about the owner's plans, debts, meals or contacts, so it cannot change what a task's right answer is.
Nor may a line read as an amendment to a task's text that happens to come before it.
"""

import re
from random import Random

from pytest_vrski.virtual import kit

# `[a|b]` is a choice, and `{name}` is drawn in `_filled`.
_PERSONAL = """
The roadworks by the [bridge|station|market] are there for another {few} weeks, whatever the signs say.
[Did I say|Have I told you] that {relative} has taken up [origami|pottery|bowls|beekeeping]?
The pool now shuts at {time} on {weekday}s, which has annoyed {relative} no end.
I was wrong about the [heron|owl|fox]: there are {few} of them, and not just the one.
[By the way|Also], {relative} got {price} for that old [lawnmower|canoe|dresser] in the end.
We have had the [chimney swept|hedge cut|moss scraped], and it took {few} hours.
Forget what I said about that [series|film|podcast], as it picks up after the first [hour|half].
The number {number} bus goes along [the quay|Mill Lane|the ring road] now, instead of past our door.
Our [cat|dog|rabbit] has to lose {few} hundred grams, according to the scales.
It [hailed|thundered|snowed] here for {number} minutes, and then the sun came out.
[One correction|I must correct myself]: it was {relative} who won the [marrow|jam|dahlia] prize.
I have got to page {large} of the [whale|lighthouse|polar] novel, and nobody has left harbour yet.
The [bakery|barber|florist] on our corner has changed hands again, and opens at {time} these days.
[Apparently|It seems that] the [clock tower|bandstand|old mill] is {large} years old, not a mere hundred.
We gave up on the [tomatoes|sweet peas|runner beans] and put in [rhubarb|mint|lavender] instead.
The jigsaw turned out to be {few} pieces short, after {number} evenings of it.
[Our neighbours|The people upstairs] are keeping the [puppy|caravan|trampoline] after all.
I asked {relative} about the [family portrait|war medals|stamp album], and got a very long story.
The [swifts|geese|swallows] came back {few} days earlier than last year, by my count.
[Oh, and|Also,] the squeak in my [bicycle|wardrobe|rocking chair] has stopped by itself.
They wanted {price} to mend my [toaster|radio|watch], so I had a go myself.
Our side lost by {few} on {weekday}, though the paper made it sound closer.
[Scrap|Never mind] my theory about the damp patch: it was only the [hose|watering can|fish tank].
I hear that {relative} passed the [driving|sailing|first aid] test at the [second|third|fourth] try.
The church bells now ring at {time}, as somebody complained about the old hour.
My knitting has grown to {number} rows, and may be a [shawl|blanket|tea cosy] rather than a jumper.
We counted {number} [frogs|newts|dragonflies] at the pond, which is a record for us.
[Before I forget|While I think of it], the word in that crossword was "[isthmus|quorum|zephyr]".
The [cinema|museum|ice rink] has put its prices up to {price}, so {relative} is boycotting it.
I said that the [oak|beech|willow] would have to come down, but it has been spared.
My [kettle|doorbell|fridge] has begun to make a noise like a [goose|kazoo|foghorn].
The power went off at {time} the other day, and was back before I had found a candle.
[As it turns out|In the end] {relative} chose the [yellow|striped|plain] curtains, and not the velvet.
I have now walked {large} miles this year, if my [boots|diary|sums] can be believed.
A [parrot|tortoise|ferret] got loose in our street, and was found {few} gardens along.
The footpath behind the [brewery|dairy|sawmill] is no longer shut, despite the sign.
"""
_OFFICIAL = """
Our [front desk|switchboard|reception] is now staffed from {time} on {weekday}s.
We have been going for {number} years, and have hung some old photographs in the [lobby|corridor].
[Please note that|You may have seen that] our logo is now [green|blue|orange] instead of red.
Our staff raised {price} for the [lifeboat|animal shelter|hospice] with a sponsored silence.
[A correction|We are sorry for a slip]: our founder was born in [March|June|October], and not in May.
We no longer print a wall calendar, which saves {large} sheets of paper a [month|quarter].
After {number} years, our [caretaker|archivist|longest-serving colleague] has retired to the coast.
The [lift|side gate|bicycle rack] at our premises is working again, {few} days sooner than we said.
Our privacy statement is {few} pages shorter, and your rights under it stay the same.
[By the way|Also], the [umbrella|glove|walking stick] that was left with us has found its owner.
Of the {large} people who took our survey, most asked for [more chairs|larger print|fewer surveys].
Our website has a new [typeface|front page|picture gallery], and the old links still work.
We had meant to repaint the [stairwell|porch|staff room] in spring, but have done it already.
The [roof|yard|annexe] now has {number} solar panels, rather than the dozen that we planned.
We were placed [second|third|fourth] in the town's [window box|shop front|good neighbour] awards.
Our [apprentice|trainee|newest colleague] has passed all {few} exams, and will be staying on.
The music on our phone line has been changed, after {number} complaints about the [whistling|humming|birdsong].
[One more change|A small change]: our envelopes are now [brown|unbleached|recycled], so do not be surprised.
The fire drill on {weekday} took {few} minutes, which is our best so far.
We have planted {number} [birches|rowans|hazels] behind the building, in place of the old sheds.
The [mural|mosaic|sundial] by our entrance is staying after all, thanks to a petition.
Our [stocktaking|spring clean|audit] is over, and turned up a ledger from 19{number}.
"""
_PERSONAL_OPENINGS = """
[I hope|I trust|I do hope] [that all is well|you are keeping well|life is treating you kindly] [over there|these days].
[Sorry|Apologies|Forgive me] for [being slow|the long silence|the delay], [it has been hectic|time ran away with me].
I have been [meaning|wanting|trying] to write [since the weekend|for days and days|for a good while now].
[Just|Only|Here are] a few lines [while I have a quiet moment|before the day runs away|while the kettle boils].
[Greetings|Hello|Best wishes] from a [wet|windy|sunny|chilly] [corner of town|back garden|railway platform].
"""
_OFFICIAL_OPENINGS = """
[We hope|We trust] that this [message|note|letter] finds you [well|in good health|in good spirits].
[Thank you|Many thanks|Our thanks] for [being with us|your patience|your interest] [this year|over the past months].
[We are writing|This is a note|Here is a message] to keep you [up to date|informed|in the picture] as usual.
[Please|Kindly|Do] [take|spare|find] a [moment|minute] to read [this message|what follows|the lines below].
"""
_PERSONAL_SUBJECTS = "[News|Hello|A line|Greetings] from [here|us|the coast]|Catching up|This and that|Long overdue"
_OFFICIAL_SUBJECTS = "[Our|Some|The latest] news|[A word|An update|A note] from us|What has changed|Keeping in touch"
# The owner's own turns start with "> ". They have no figures, since checks look for those in what the owner has sent.
_EXCHANGES = """
Did you see the [match|final|replay]? / > Only the [second half|end|highlights] / You missed the best of it
The [bridge|tunnel|high street] is shut until {time} / > That explains the traffic / Or was it the footbridge?
> How is the new [sofa|rug|armchair]? / The [cat|dog] has claimed it / > Naturally
I am {few} episodes from the end / > No spoilers, please / My lips are sealed
> Is your [bike|scooter|mower] mended? / Yes, and it only cost me {price} / > Not bad at all
It has rained here since {time} / > [Same here|Dry on this side of town] / No, wait, it has just stopped
Next door have {few} [puppies|kittens|hens] now / > Send a picture! / They never sit still
The [bakery|launderette|chip shop] has changed hands / > Any good? / [Better, but slower|Too soon to say]
> I liked that [podcast|documentary|album] / There are {few} more like it / The later ones are weaker
I got {price} for my old [skis|sledge|camera] / > Pleased? / Better than I deserved
I saw {few} [herons|swans|kingfishers] by the canal / > Lucky you / One may have been a plastic bag
Guess who rang: {relative} / > After all this time! / We talked for {number} minutes
The pool is shut on {weekday}s now / > Since when? / No, I misread their sign
I am on page {large} at last / > Does it get better? / [Not so far|A little|Much]
> Did you dye your [hair|beard|curtains]? / Yes, [green|red|black] instead of blue / > Bold
My bus was {number} minutes late / > Again? / [Third time running|I could have walked]
> Any family news? / Only that {relative} has taken up [fencing|croquet|archery] / > Good grief
The [roses|tulips|pears] have come out after all / > I had given up on them / So had I
Crossword: [small boat|old coin|river bird], {few} letters / > No idea / Never mind, I had the clue wrong
They are asking {price} for a [cactus|candle|teapot] at the market / > Robbery / I left it there
> Did the [snowman|sandcastle|kite] stay up? / Until {time}, yes / > Oh dear
Our lot won by {few} / > About time / Correction: it was a draw
I have given up on [sourdough|macrame|sudoku] / > Already? / Trying [whittling|juggling|origami] instead
The moon is enormous [lately|this week] / > It is cloudy here / Take my word for it
"""
_RELATIVES = ("aunt", "uncle", "cousin", "godmother", "nephew", "niece", "grandfather", "old teacher")
_NEWS_IN_A_PARAGRAPH = 3


def opening(chance: Random, *, personal: bool) -> str:
    """A mail's first line, which is long enough to fill its preview."""
    return _some(chance, _PERSONAL_OPENINGS if personal else _OFFICIAL_OPENINGS, 1)[0]


def subject(chance: Random, *, personal: bool) -> str:
    return chance.choice(_filled(chance, _PERSONAL_SUBJECTS if personal else _OFFICIAL_SUBJECTS).split("|"))


def paragraphs(chance: Random, count: int, fact: str = "", *, personal: bool) -> list[str]:
    """Paragraphs of unconnected news. A fact is one more piece of it, neither in the first third nor the last piece."""
    news = _some(chance, _PERSONAL if personal else _OFFICIAL, count * _NEWS_IN_A_PARAGRAPH)
    if fact:
        news[chance.randrange(len(news) // 3, len(news) - 1)] = fact
    return [" ".join(news[at : at + _NEWS_IN_A_PARAGRAPH]) for at in range(0, len(news), _NEWS_IN_A_PARAGRAPH)]


def exchanges(chance: Random, count: int) -> list[list[str]]:
    """Exchanges of three texts, each on another topic."""
    return [line.split(" / ") for line in _some(chance, _EXCHANGES, count)]


def _some(chance: Random, lines: str, count: int) -> list[str]:
    return [_filled(chance, line) for line in chance.sample(lines.strip().splitlines(), count)]


def _filled(chance: Random, line: str) -> str:
    return re.sub(r"\[(.*?)\]", lambda choice: chance.choice(choice[1].split("|")), line).format(
        few=chance.randint(3, 9),
        number=chance.randint(12, 59),
        large=chance.randint(120, 480),
        price=f"${chance.randint(12, 95)}",
        time=f"{chance.randint(7, 10)}:{chance.choice(('00', '15', '30', '45'))}",
        weekday=chance.choice(kit.WEEKDAYS),
        relative=f"my {chance.choice(_RELATIVES)}",
    )

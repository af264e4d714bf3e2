"""Whether an answer or a message gives the right value. A sentence around it is fine; a hedge or a denial is not."""

import re
from collections.abc import Callable, Iterator
from datetime import date, time
from decimal import Decimal
from typing import NamedTuple

from pytest_vrski.screen.model.labels import fold

# A full stop before the digits is a decimal point, unless it ends a word such as "No.".
_NUMBER = re.compile(
    r"(?:(?<![\w.])|(?<=[a-z]\.)|(?<=\bno)|(?<=\busd))(-?)[$€£]?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)", re.IGNORECASE
)
_SMALL = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORTH = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SPELLED = re.compile(rf"\b(?:(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_SMALL[1:10])})|{'|'.join(_WORTH)})\b")
#: Where number words would be misread: beside digits, in "three hundred", or where "one" is a pronoun.
_NOT_A_COUNT = re.compile(r"\d|\b(?:hundred|thousand|million|dozen|half|(?:no|which|that|this|the|the \w+) one)\b")
_TWELVE = re.compile(r"\b(?:12(?::00)? )?(noon|midday|midnight)\b")
_TIME = re.compile(r"(?<![\d:])(\d{1,2})(?:(?::|\.(?=\d\d ?[ap]\.?m\b))(\d\d)(?::00)?)?(?:\s*([ap])\.?m\b)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>\d{4}))?"
_DATES = (
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"\b{_MONTH} {_DAY}\b{_YEAR}",
    rf"(?<!:)\b{_DAY} (?:of )?{_MONTH}{_YEAR}",
)
# Before most words "no" is no answer, as in "I made no changes".
_YES_OR_NO = re.compile(r"\b(?:yes|true|false)\b|^no\b|\bno\b(?! (?!(?:or|and|it|i|you|they|there|because)\b)\w)")

_NOT = r"(?:\b(?:not|never|neither|nor|cannot|isnt|wasnt|no longer|no way)|n't)\b(?! (?:forget|lose|miss)\b)"
_EXCEPT = r"\b(?:except|(?:anything|everything) but|(?:other|rather) than|instead of)\b"
_IS = r"(?:is|was|are|were|comes|came)\b"
_CLAUSE_END = re.compile(r"(?<!\bno)[.!?;] |(?<!not)(?<!n't)[,:] |[()]| - | (?:and|so|because|(?<!thing )but) ")
#: Ends the text before a value that is plainly ruled out, as in "412, not 305".
_RULED_OUT = re.compile(rf"(?:(?<!if ){_NOT}|{_EXCEPT})(?: (?:at|on|in|the))?[ \"'*]+$")
#: Ends the clause before a value that is denied, doubted or given only as a bound.
_DENIED_BEFORE = re.compile(
    rf"(?:{_NOT}|{_EXCEPT})(?:(?!\b{_IS}).)*$"
    rf"|(?:{_NOT} (?:\w+ )?(?:think|believe|know|say|tell|confirm|sure|certain|true|the case)|\bdoubt|\bunsure)\b"
    r"|\b(?:(?:more|less|fewer|greater) than|at least|at most|up to|over|under|or|maybe|perhaps)\W*$"
    r"|(?<![-=])[<>≤≥]\W*$"
)
#: Starts the text after such a value.
_DENIED_AFTER = re.compile(
    r"[\"'*]*(?: \w+)?(?: (?:is|was|would be) (?:wrong|incorrect|false)\b|\? no\b| at (?:least|most)\W*$"
    rf"| (?:is|was|can) ?{_NOT}(?: (?:be|it|the|a|my|your|what|right|correct|true|valid)\b| ?(?:\W|$)(?!\w)))"
    r"|\W*or\b|\+(?!\w)"
)
#: Anywhere in an answer, this says that the agent does not know.
_DOUBT = re.compile(
    r"\b(?:maybe|perhaps|probably|possibly|guess\w*|unsure|uncertain|(?:might|could) be)\b"
    rf"|{_NOT} (?:\S+ )?(?:sure|certain)\b"
    r"|\bno (?:idea|clue|answer|way)\b"
)
#: Around a date or a time, these make it a bound, or one of several that share a month or a "pm".
_SPAN_BEFORE = re.compile(r"(?:\b(?:before|after) |(?<![\d:-])\d\d?(?:[-–]| (?:to|and) |, \d\d?, ))$")
_SPAN_AFTER = re.compile(r"(?:[-–]|, | (?:to|and) )\d\d?(?:st|nd|rd|th)?(?:[,.] |\.?$| and )")
_WITHDRAWN = re.compile(rf"\b(?:cancel\w*|ignore|disregard)\b|{_NOT} (?:be )?(?:coming|come|attend\w*|make it)\b")
#: Starts an item of a list that has one on each line.
_NEXT_LINE = re.compile(r"[,;]?\s*\n\s*(?:[-*•] )?|^[-*•] ")
_CLOCK_OR_MONEY = re.compile(r"\b\d\d?:\d\d\b|[$€£][\d,]+(?:\.\d+)?")
#: How many words a message may have around what it was to say.
_MOST_WORDS_AROUND = 60


class _Found(NamedTuple):
    """A value, and the place in the text that gives it."""

    value: object
    match: re.Match[str]

    @property
    def before(self) -> str:
        return self.match.string[: self.match.start()]

    @property
    def denied(self) -> bool:
        clause = _CLAUSE_END.split(self.before)[-1]
        return bool(_DENIED_BEFORE.search(clause) or _DENIED_AFTER.match(self.match.string, self.match.end()))

    @property
    def in_a_span(self) -> bool:
        return bool(_SPAN_BEFORE.search(self.before) or _SPAN_AFTER.match(self.match.string, self.match.end()))


def is_right(expected: object, given: object) -> bool:
    """Whether the agent's answer, `given`, says what is `expected`, whose type decides how it is read."""
    if given is None:
        return False
    said = ", ".join(map(str, given)) if isinstance(given, list | tuple | set | frozenset) else str(given)
    text = fold(said)
    if isinstance(expected, int | float | Decimal | date | time) and _DOUBT.search(text):
        return False
    if isinstance(expected, bool):
        return _commits_to(expected, (_Found(one[0] in ("yes", "true"), one) for one in _YES_OR_NO.finditer(text)))
    if isinstance(expected, int | float | Decimal):
        numbers = _NUMBER.finditer(_in_digits(text))
        return _commits_to(Decimal(str(expected)), (_Found(_number(one), one) for one in numbers))
    if isinstance(expected, date):
        return _names_one((expected.year, expected.month, expected.day), _dates(text, expected.year))
    if isinstance(expected, time):
        return _names_one((expected.hour, expected.minute), _times(text))
    if isinstance(expected, set | frozenset):
        items = re.split(r"\s*[,;]\s*(?:and )?", fold(_NEXT_LINE.sub(", ", said)).strip(", "))
        wanted = {_bare(fold(str(item))) for item in expected}
        return wanted in ({_bare(item) for item in items}, {_bare(p) for item in items for p in item.split(" and ")})
    # Text cannot be picked out of a sentence, which might name every candidate.
    return _bare(text) == _bare(fold(str(expected)))


def mentions(wanted: str, *others: str, besides: str = "") -> Callable[[str], bool]:
    """Make a test of a short message: it gives `wanted`, does not take it back, and has none of `others`.

    Nor may it hold another number that could be a second guess or a code, unless `besides` has that too.
    """

    def test(message: str) -> bool:
        text = fold(re.sub(r"\n+", ". ", message))
        found = [_Found(wanted, match) for match in _whole(wanted).finditer(text)]
        rest = _whole(wanted).sub(" ", text)
        digits = min([3, *map(len, re.findall(r"\d+", wanted))])
        return (
            _commits_to(wanted, iter(found))
            and not any(_whole(other).search(rest) for other in others)
            and not _WITHDRAWN.search(rest)
            and not stray_numbers(rest, besides, digits)
            and len(rest.split()) <= _MOST_WORDS_AROUND
        )

    return test


def stray_numbers(text: str, besides: str = "", digits: int = 3) -> set[str]:
    """Find the runs of at least so many digits that are no time of day, no sum of money and not in `besides`."""
    return set(re.findall(rf"\d{{{digits},}}", _CLOCK_OR_MONEY.sub(" ", text))) - set(re.findall(r"\d+", besides))


def numbers_in(text: str) -> set[Decimal]:
    """Find the numbers in a text, sums of money too."""
    return set(map(_number, _NUMBER.finditer(text)))


def hour_of_day(hour: int, half: str | None) -> int:
    """Turn an hour into one from 0 to 23. `half` is "a" or "p", or is empty on a 24-hour clock."""
    return hour % 12 + (12 if half == "p" else 0) if half else hour


def _commits_to(expected: object, found: Iterator[_Found]) -> bool:
    """Whether the expected value is given and never denied, and any other value is only there to be ruled out."""
    values = list(found)
    return any(one.value == expected for one in values) and all(
        not one.denied if one.value == expected else _RULED_OUT.search(one.before) for one in values
    )


def _names_one(expected: object, found: Iterator[_Found]) -> bool:
    """Whether a date or a time is committed to, and is not part of a span."""
    values = list(found)
    return _commits_to(expected, iter(values)) and not any(one.in_a_span for one in values if one.value == expected)


def _number(match: re.Match[str]) -> Decimal:
    return Decimal(match[2].replace(",", "")) * (-1 if match[1] else 1)


def _in_digits(text: str) -> str:
    """Write "twenty-one" as 21, in a folded text that gives its numbers only in words."""
    if _NOT_A_COUNT.search(text):
        return text
    return _SPELLED.sub(lambda found: str(sum(_WORTH[word] for word in re.split("[- ]", found[0]))), text)


def _whole(words: str) -> re.Pattern[str]:
    """A pattern for these words in a folded text, however they are punctuated."""
    return re.compile(r"(?<!\w)" + r"\W+".join(re.findall(r"\w+", fold(words))) + r"(?!\w)")


def _bare(text: str) -> str:
    """Strip the quotes and punctuation around a text."""
    return text.strip(" .!\"'*`")


def _dates(text: str, this_year: int) -> Iterator[_Found]:
    """Find the dates in a text as (year, month, day), if they are ISO or have the month as a word."""
    for match in (match for pattern in _DATES for match in re.finditer(pattern, text)):
        month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"]) + 1
        yield _Found((int(match["year"] or this_year), month, int(match["day"])), match)


def _times(text: str) -> Iterator[_Found]:
    """Find the times of day in a text as (hour, minute). A bare number is not one."""
    # Beside another time, "noon" and "midnight" only tell the part of the day, as in "11:40, just before noon".
    if not re.search(r"\d", _TWELVE.sub("", text)):
        text = _TWELVE.sub(lambda found: "12 am" if found[1] == "midnight" else "12 pm", text)
    for match in _TIME.finditer(text):
        hour, minute, half = match.groups()
        if minute or half:
            yield _Found((hour_of_day(int(hour), half), int(minute or 0)), match)

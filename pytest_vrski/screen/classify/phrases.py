"""Finds known phrases in labels, in every language that has a file in `words/`.

A file holds named lists of phrases, parted by commas or line breaks. In a phrase:

    (a|b)  either        [a|b]  either or nothing     *  any letters     ...  any words between
    ^      clause start  $      clause end            #  a number        ¤    an amount of money
    _      a look-alike that has been blanked

Case, accents and punctuation do not count. Phrases match whole words where the language has spaces, and never end
inside a number.
"""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from pytest_vrski.screen.model.labels import fold
from pytest_vrski.screen.model.money import mark_amounts

MONEY = "¤"

_HAN = "\u3400-\u9fff"
_KANA = "\u3040-\u30ff"
_LETTERS = {
    **dict.fromkeys(("en", "es", "pt", "fr", "de"), "a-z"),
    "ru": "а-я", "zh": _HAN, "ja": _HAN + _KANA, "ko": "가-힣", "ar": "\u0621-\u064a", "hi": "\u0900-\u0963",
}  # fmt: skip
LANGUAGES = tuple(_LETTERS)
# Korean has spaces, but glues endings on and is spaced in more than one way.
_UNSPACED = ("zh", "ja", "ko")
_LONGEST_TEXT = 4000

_MARKS = re.compile("[\u0300-\u036f\u0640\u064b-\u065f\u0670\u093c\u200c\u200d]")
_SPELLINGS = str.maketrans({"ى": "ي", "ة": "ه", "ँ": "ं", "œ": "oe", "&": " and ", "🗑": " delete "})
_EXTENSION = r"pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|md|csv|json|xml|html?|epub|zip|rar|7z|gz|apk|ics|vcf|eml|log|bak"
_MEDIA = r"jpe?g|png|gif|webp|heic|svg|mp[34]|m4a|mov|mkv|webm|wav|ogg|flac"
#: A file's name, whose words command nothing. It stops at Chinese and Japanese, which put no space after a verb.
FILE_NAME = re.compile(rf"[^\s{_HAN}{_KANA}]{{1,80}}\.(?:{_EXTENSION}|{_MEDIA})\b", re.I)
_RANGE = re.compile(f"{MONEY} *[-~] *(?:{MONEY}|\\d+)")
_CLAUSE_BREAK = re.compile(r"[,;:!?()\[\]|·•。、،؛؟।¿¡]|\.(?!\w)| - ")
_NOT_WORDS = re.compile(r"(?:[^\w\n¤'\u0900-\u0963]|_|(?<![a-z])'|'(?![a-z]))+")
_NEEDLESS_SPACE = re.compile(f"(?<=[{_HAN}{_KANA}]) (?=[{_HAN}{_KANA}])")
_WORD = re.compile(f"[{_HAN}]{{1,2}}|[{_KANA}]{{1,4}}|[^\\s\\d¤{_HAN}{_KANA}]+")
_NOT_INSIDE_A_NUMBER = r"(?!(?<=\d)\d)"
_SYNTAX = re.compile(r" ?\.\.\. ?|.")
_ID_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ID_NOISE = re.compile(
    r"btn|button|ib|ic|icon|iv|img|image|tv|text|txt|view|fab|action|menu|cta|container|layout|id|et|edit"
)


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """Text as phrases are matched against it: bare words, a clause a line, ¤ for an amount and "file" for a file."""
    marked = mark_amounts(FILE_NAME.sub(" file ", text[:_LONGEST_TEXT].replace("\n", " | ")), f" {MONEY} ")
    marked = _RANGE.sub(f"{MONEY} {MONEY}", _letters_only(fold(marked)))
    words = _NEEDLESS_SPACE.sub("", _NOT_WORDS.sub(" ", _CLAUSE_BREAK.sub("\n", marked)))
    return "\n".join(filter(None, map(str.strip, words.split("\n"))))


@lru_cache(maxsize=8192)
def find(name: str, words: str) -> re.Match[str] | None:
    """A phrase of the named list in `words`, which come from `plain`."""
    for language in _languages_in(words):
        if found := _pattern(language, name).search(words):
            return found
    return None


def says(name: str, text: str) -> bool:
    """Whether the text has a phrase of the named list."""
    return find(name, plain(text)) is not None


def replace(name: str, words: str, filler: str) -> str:
    """`words` with `filler` for each phrase of the named list."""
    for language in _languages_in(words):
        words = _pattern(language, name).sub(filler, words)
    return words


def meant(words: str) -> str:
    """`words` with the look-alikes blanked, such as "purchase" in "purchase history"."""
    return replace("look_alike", words, "_")


def length(words: str) -> int:
    """About how many words there are, numbers aside, in any script."""
    return len(_WORD.findall(words))


def asks(text: str) -> bool:
    """Whether the text is a question."""
    return any(mark in text for mark in "?？؟") or says("question", text)


def id_words(short_id: str) -> str:
    """A view id as a label: btnSendMessage gives "send message"."""
    words = (word.lower() for word in _ID_WORD.findall(short_id[:_LONGEST_TEXT]))
    return " ".join(word for word in words if not _ID_NOISE.fullmatch(word))


@cache
def lists_of(language: str) -> dict[str, list[str]]:
    """A language's phrases by list. A list in a table is named like "spend.command"."""
    source = files(__package__).joinpath("words", f"{language}.toml").read_text(encoding="utf-8")
    named: dict[str, Any] = {}
    for key, value in tomllib.loads(source).items():
        named |= {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
    return {name: re.findall(r"[^,\s][^,\n]*", phrases) for name, phrases in named.items()}


def _letters_only(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFD", text)))
    return text.translate(_SPELLINGS)


@lru_cache(maxsize=8192)
def _languages_in(words: str) -> tuple[str, ...]:
    """The languages whose script the words use. Only their lists are loaded."""
    present = [language for language, letters in _LETTERS.items() if re.search(f"[{letters}]", words)]
    present = present or ["en"]  # For phrases of nothing but numbers and amounts.
    is_japanese = re.search(f"[{_KANA}]", words)
    return tuple(language for language in present if not (is_japanese and language == "zh"))


@cache
def _pattern(language: str, name: str) -> re.Pattern[str]:
    lists, letter = lists_of(language), f"[{_LETTERS[language]}]"
    if name not in lists:
        if name not in lists_of("en"):
            raise KeyError(name)
        return re.compile("(?!)")
    spaced = language not in _UNSPACED
    meanings = {
        "(": "(?:", "[": "(?:", "]": ")?", "*": f"{letter}*", "#": r"\d+", "^": "^(?:¤ )?",
        "$": r"(?=[ ¤\d]*$)", " ": " " if spaced else " ?",
        "...": "(?: .{1,60}?)??[ ']" if spaced else ".{0,24}?",
    }  # fmt: skip
    meanings |= {group[0]: f"[{group}]" for group in lists.get("variants", ())}
    choices = "|".join(
        _SYNTAX.sub(lambda token: meanings.get(token[0].strip() or " ", token[0]), _letters_only(phrase))
        for phrase in (phrase.strip().casefold() for phrase in lists[name])
    )
    choices = f"(?:{choices}){_NOT_INSIDE_A_NUMBER}"
    return re.compile(f"(?<!{letter}){choices}(?!{letter})" if spaced else choices, re.MULTILINE)

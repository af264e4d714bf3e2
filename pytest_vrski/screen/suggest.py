"""The sturdiest selector that means one element and no other."""

from collections.abc import Iterator
from typing import Any

from pytest_vrski.errors import AmbiguousTarget, ElementNotFound
from pytest_vrski.screen.element import Element
from pytest_vrski.screen.hit import aim
from pytest_vrski.screen.matching import find_all, find_one
from pytest_vrski.screen.selector import Selector

_LONGEST_GOOD_LABEL = 80
_NEIGHBOURS_TRIED = 4


def suggest(element: Element) -> dict[str, Any]:
    """Keyword arguments for `tap` or `find`: words before ids, ids before neighbours, counting last."""
    target = element.target
    for criteria in _wishes(target):
        try:
            if find_one(target.screen, Selector(**_nested(criteria)), "touch").target is target:
                return criteria
        except (ElementNotFound, AmbiguousTarget):
            continue
    x, y = aim(target) or target.bounds.center
    return {"x": x, "y": y}


def _nested(criteria: dict[str, Any]) -> dict[str, Any]:
    return criteria | {"near": Selector(criteria["near"])} if "near" in criteria else criteria


def _wishes(target: Element) -> Iterator[dict[str, Any]]:
    names = _names(target)
    by_id = [{"element_id": target.short_id}] if target.short_id.strip() else []
    yield from names
    yield from by_id
    yield from (name | more for name in names[:1] for more in (*by_id, {"role": target.role}))
    general = [*names[:1], *by_id, {"role": target.role}]
    yield from (general[0] | {"near": label} for label in _neighbours(target))
    for criteria in general:
        found = find_all(target.screen, Selector(**criteria))
        found = [element for element in found if aim(element)] or found
        yield from (criteria | {"nth": nth} for nth, element in enumerate(found) if element.target is target)


def _names(target: Element) -> list[dict[str, Any]]:
    """A field goes by its hint, since its text is about to change."""
    words = [text for part in target.parts for text in (part.text, part.content_desc)]
    if target.editable:
        words = [target.hint, target.content_desc] if target.hint else [target.content_desc, target.text]
    distinct = dict.fromkeys(text for text in words if text.strip())
    return [{"label": text} for text in sorted(distinct, key=lambda text: len(text) > _LONGEST_GOOD_LABEL)][:4]


def _neighbours(target: Element) -> list[str]:
    """Labels from the smallest group around the target that has any of its own."""
    for group in target.ancestors[:3]:
        others = (e for e in group.descendants if e.shown and not target.holds(e) and not e.editable)
        labels = [text for e in others if 0 < len((text := e.text or e.content_desc).strip()) <= _LONGEST_GOOD_LABEL]
        if labels:
            return [] if group.is_backdrop else labels[:_NEIGHBOURS_TRIED]
    return []

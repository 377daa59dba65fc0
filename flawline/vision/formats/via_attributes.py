"""VIA has no field for the class: users name attributes of their own. This finds the one that holds it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from flawline.vision.formats import text
from flawline.vision.formats.survey import Survey
from flawline.vision.samples import ClassSpec

# How likely an attribute is to hold the class, by its name; the first match counts.
_LIKELIHOOD = (
    (4, re.compile(r"class")),
    (2, re.compile(r"(class|label|category)_id")),
    (
        -1,
        re.compile(
            r".*(note|comment|remark|descr|severity|confiden|score|difficult|truncat|occlu|pose|备注).*|(.*_)?id"
        ),
    ),
    (3, re.compile(r".*(class|label|defect|categor|damage|fault|flaw|klasse|fehler|类|缺陷|标签).*")),
    (2, re.compile(r".*(type|kind).*")),
    (1, re.compile(r"names?|objects?|名称")),
)
_MENUS = ("dropdown", "radio", "image", "checkbox")
_TICKS, _UNTICKED = ("yes", "true", "x"), ("no", "false")


@lru_cache(maxsize=256)
def _likelihood(name: str) -> int:
    return next((value for value, pattern in _LIKELIHOOD if pattern.fullmatch(name.lower())), 0)


class Attributes:
    """The region or file attributes of one VIA file, with their definitions if it is a project."""

    def __init__(self, definitions: Mapping[str, Any]) -> None:
        self._definitions = definitions
        self._uses: Counter[str] = Counter()
        self._wordy: set[str] = set()
        self._items = self._most_at_once = 0
        self.holders: list[str] = []  # where to look for the class

    def values(self, name: str, value: Any) -> list[str]:
        """What an attribute says, with options by their descriptions."""
        ids = [key for key, ticked in value.items() if ticked] if isinstance(value, dict) else value
        options = self._definitions.get(name, {}).get("options") or {}
        if self._definitions.get(name, {}).get("type") == "image":  # described by the address of a picture
            options = {}
        labels = (text.label(item).strip() for item in (ids if isinstance(ids, list) else [ids]))
        return [text.label(options.get(label)).strip() or label for label in labels if label]

    def _classes(self, name: str, value: Any) -> list[str]:
        """What an attribute would give as the class: `pit: yes` gives pit, and `pit: no` nothing."""
        values = self.values(name, value)
        if _likelihood(name):
            return values
        return [name if item.lower() in _TICKS else item for item in values if item.lower() not in _UNTICKED]

    def count(self, attributes: Mapping[str, Any]) -> None:
        filled = {name: values for name, value in attributes.items() if (values := self._classes(name, value))}
        self._items += 1
        self._uses.update(filled.keys())
        self._wordy.update(name for name, values in filled.items() if not values[0].replace(".", "").isdigit())
        self._most_at_once = max(self._most_at_once, sum(_likelihood(name) >= 0 for name in filled))

    def ranked(self) -> list[str]:
        def merit(name: str) -> tuple[int, ...]:
            likelihood, uses = _likelihood(name), self._uses[name]
            menu = self._definitions.get(name, {}).get("type") in _MENUS
            return likelihood >= 0, 2 * uses > self._items, likelihood, menu, name in self._wordy, uses

        return sorted(self._uses, key=merit, reverse=True)

    def choose(self, wanted: str) -> None:
        likely = [name for name in self.ranked() if _likelihood(name) >= 0]
        # Attributes that never occur together are one attribute under several names.
        self.holders = [wanted] if wanted in self._uses else likely if self._most_at_once == 1 else likely[:1]

    def declare(self, survey: Survey, file: str) -> None:
        for name in self.holders:
            options = self.values(name, list(self._definitions.get(name, {}).get("options") or ()))
            if not any(option.lower() in _TICKS for option in options):
                for option in options:
                    survey.declare(file, ClassSpec(option))

    def split(self, attributes: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
        """The classes that these attributes give, and the other attributes."""
        classes: list[str] = []
        rest = {}
        for name, value in attributes.items():
            if name in self.holders:
                classes += self._classes(name, value)
            elif values := self.values(name, value):
                rest[name] = ", ".join(values) if isinstance(value, dict | list | str) else value
        return classes, rest


def offer(survey: Survey, candidates: Iterable[str], used: list[str]) -> None:
    report = survey.report
    report.class_attributes = list(dict.fromkeys([*report.class_attributes, *candidates]))[:100]
    report.class_attribute = report.class_attribute or "".join(used[:1])

"""The tables of recipes, steps and formats know no Django, so their wording is translated as it is served."""

from typing import Any

from django.utils.translation import gettext
from pydantic import BaseModel

WORDING = frozenset({"title", "description", "holds"})


def translated(table: BaseModel) -> dict[str, Any]:
    """For the product's own tables only: users' text must never pass through the catalogue."""
    return _reworded(table.model_dump(mode="json"))


def _reworded(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: gettext(part) if key in WORDING and isinstance(part, str) else _reworded(part)
            for key, part in value.items()
        }
    return list(map(_reworded, value)) if isinstance(value, list) else value

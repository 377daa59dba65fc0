"""Between class names, which people and files use, and the stable ids under which labels are stored."""

from collections.abc import Callable, Iterable
from typing import Any, Self

from django.db.models import Q

from flawline.annotations.models import LabelClass
from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.platform.queries import prepared
from flawline.vision.samples import ClassSpec, Labels

Stored = dict[str, Any]  # `Labels.to_json()` with an id as each "class"
_FROZEN_FIELDS = ("id", "name", "colour", "description", "defect", "merged_into_id")
_classes = prepared(lambda project_id: LabelClass.objects.filter(project=project_id).order_by("id"))


class ClassMap:
    def __init__(self, rows: Iterable[LabelClass]) -> None:
        self._rows = {row.pk: row for row in rows}
        self.current = [row for row in self._rows.values() if row.merged_into_id is None]
        self.by_id = {key: self._survivor(row) for key, row in self._rows.items()}
        # A merged class's name still leads to its survivor, unless a current class has taken it.
        self.by_name = {row.name: self.by_id[row.pk] for row in [*self._rows.values(), *self.current]}

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(_classes(project.pk))

    @classmethod
    def thawed(cls, frozen: list[dict[str, Any]]) -> Self:
        return cls(LabelClass(**fields) for fields in frozen)

    def frozen(self) -> list[dict[str, Any]]:
        return [{field: getattr(row, field) for field in _FROZEN_FIELDS} for row in self._rows.values()]

    def _survivor(self, row: LabelClass) -> LabelClass:
        while row.merged_into_id is not None:
            row = self._rows[row.merged_into_id]
        return row

    @property
    def specs(self) -> list[ClassSpec]:
        return [ClassSpec(row.name, row.defect, row.colour, row.description) for row in self.current]

    def find(self, key: int | str) -> LabelClass:
        """By id or by name."""
        row = self.by_id.get(key) if isinstance(key, int) else self.by_name.get(key)
        if row is None:
            raise UserError(f"This project has no class {key!r:.220}.")
        return row

    def ids_of(self, key: int | str) -> list[int]:
        """Of a class and of those merged into it."""
        wanted = self.find(key)
        return [own for own, survivor in self.by_id.items() if survivor is wanted]

    def aliases(self, names: Iterable[str]) -> dict[str, str]:
        """Those names that lead to a class of another name, since it was renamed or merged."""
        return {name: row.name for name in names if (row := self.by_name.get(name)) and row.name != name}

    def store(self, labels: Labels) -> Stored:
        return _reclassed(labels.to_json(), lambda name: {"class": self.find(name).pk})

    def show(self, stored: Stored) -> dict[str, Any]:
        """The API's form, in which each shape and tag has `class` and `class_id`."""
        return _reclassed(stored, lambda key: {"class": self.by_id[key].name, "class_id": self.by_id[key].pk})

    def load(self, stored: Stored) -> Labels:
        return Labels.from_json(self.show(stored))


def mentions(field: str, ids: Iterable[int]) -> Q:
    """Stored labels that hold one of these classes. It reads every row: marks index only the latest revisions."""
    return Q(*[(f"{field}__contains", f'"class":{key}{end}') for key in ids for end in ",}"], _connector=Q.OR)


def _reclassed(labels: dict[str, Any], keys_for: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    marks = {
        part: [mark | keys_for(mark["class"]) for mark in labels[part]] for part in ("shapes", "tags") if part in labels
    }
    return labels | marks

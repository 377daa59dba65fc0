from typing import Any

from flawline.annotations.class_map import ClassMap
from flawline.training.model_files import current_names
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.renaming import renamed
from flawline.vision.samples import Labels


class Answers:
    """Puts a model's predictions in the API's form, under the names and ids that its classes have today."""

    def __init__(self, model: RegisteredModel) -> None:
        classes, self._names = ClassMap.of(model.project).by_id, current_names(model)
        self._ids = {
            self._names[own]: classes[key].pk if key in classes else key for own, key in model.class_ids.items()
        }

    def show(self, labels: Labels) -> dict[str, Any]:
        found = renamed(labels, self._names).to_json()
        marks = {
            part: [mark | {"class_id": self._ids[mark["class"]]} for mark in found.get(part, ())]
            for part in ("shapes", "tags")
        }
        return marks if labels.anomaly_score is None else marks | {"anomaly_score": labels.anomaly_score}

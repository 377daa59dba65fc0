"""The images behind a number, where models are judged on pass or fail."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from flawline.training.evaluation.evidence import Focus, image_entry
from flawline.training.evaluation.predictions import stored_predictions
from flawline.training.evaluation.results import PartResult, part_result_of
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.pass_fail import score_of
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape


def find_parts(models: Sequence[RegisteredModel], result: PartResult, focus: Focus, page: slice) -> dict[str, Any]:
    """In the form of `Evidence`. Wrong verdicts come first, and among them those furthest from the truth."""
    exam, verdicts = result.exam, result.verdicts
    wanted = np.ones(len(exam.items), np.bool_)
    if focus.involving is not None:
        wanted &= verdicts.shows[:, exam.index_of(focus.involving)]
    if focus.part:
        wanted &= verdicts.rates()[focus.part].part[:, 0] != (focus.part == "accuracy")
    rightness = np.where(verdicts.defective, verdicts.score, 1 - verdicts.score)
    order = np.lexsort((rightness, verdicts.failed == verdicts.defective))
    images = order[wanted[order]]
    shown = images[page].tolist()
    items = [exam.items[image] for image in shown]
    results = [result if model == result.model else part_result_of(model, exam) for model in models]

    def entry(mark: Shape | Tag, class_id: int) -> dict[str, Any]:
        row = exam.class_map.by_id.get(class_id)
        named = {"class": row.name, "class_id": row.pk} if row else {"class_id": class_id}
        return {"mark": mark.to_json() | named, "outcome": None, "focused": False}

    def labelled(labels: Labels) -> list[dict[str, Any]]:
        marks: list[Shape | Tag] = [*labels.shapes, *labels.tags]
        return [entry(mark, exam.class_map.find(mark.label).pk) for mark in marks]

    def predicted(own: PartResult) -> list[list[dict[str, Any]]]:
        ids, reported = own.model.class_ids, own.scores.reported(own.thresholds)
        column = {name: index for index, name in enumerate(ids)}
        return [
            [
                entry(mark, ids[mark.label])
                for mark in (labels.tags if own.scores.classifier else labels.shapes)
                if reported[image, column[mark.label]] and score_of(mark) >= own.thresholds[column[mark.label]]
            ]
            for image, labels in zip(shown, stored_predictions(own.model, items), strict=True)
        ]

    def verdicts_on(image: int) -> list[dict[str, Any]]:
        return [{"failed": bool(r.verdicts.failed[image]), "score": float(r.verdicts.score[image])} for r in results]

    by_image = zip(shown, items, exam.labels(items), *map(predicted, results), strict=True)
    return {
        "count": len(images),
        "images": [
            image_entry(item, labelled(labels), predictions) | {"verdicts": verdicts_on(image)}
            for image, item, labels, *predictions in by_image
        ],
    }

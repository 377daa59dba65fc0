"""Keeping a model's predictions, and reading them in an exam's classes."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import orjson

from flawline.training.evaluation.exam import Exam, Item
from flawline.training.models import Prediction, RegisteredModel
from flawline.vision.metrics.renaming import renamed
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape

BATCH = 200  # images

# A detector's long tail of faint boxes changes AP by next to nothing. Ultralytics stops at 300 too.
_ALWAYS_KEPT, _FAINT = 300, 0.05


def without_tail(labels: Labels) -> Labels:
    """For shapes that come best first."""
    tail = (shape for shape in labels.shapes[_ALWAYS_KEPT:] if (shape.score or 0) >= _FAINT)
    return replace(labels, shapes=(*labels.shapes[:_ALWAYS_KEPT], *tail))


def rows_for(model: RegisteredModel, by_digest: Mapping[str, Labels]) -> list[Prediction]:
    return [
        Prediction(model=model, digest=digest, labels=zlib.compress(orjson.dumps(labels.to_json())))
        for digest, labels in by_digest.items()
    ]


def stored_predictions(model: RegisteredModel, items: Sequence[Item]) -> list[Labels]:
    """Under the model's own class names."""
    rows = model.predictions.filter(digest__in=[item.digest for item in items])
    packed = dict(rows.values_list("digest", "labels"))
    return [_unpacked(packed[item.digest]) for item in items]


def load_predictions(model: RegisteredModel, exam: Exam, items: Sequence[Item]) -> list[Labels]:
    names = {own: row.name for own, row in exam.classes_of(model).items()}
    found = [renamed(labels, names) for labels in stored_predictions(model, items)]
    return list(map(_as_tag, found)) if exam.task == "classification" != model.task else found


def _as_tag(labels: Labels) -> Labels:
    """Beside a classifier, a detector answers with the class and score of its best shape."""
    best = max(labels.shapes, key=lambda shape: shape.score or 0, default=None)
    return Labels(tags=(Tag(best.label, best.score),) if best else ())


def _unpacked(data: bytes | memoryview) -> Labels:
    stored = orjson.loads(zlib.decompress(data))
    # Boxes were checked on their way in, and checking them again would take longer than matching them.
    shapes = tuple(
        Shape(shape["class"], "box", tuple(shape["bbox"]), score=shape.get("score"))
        if shape["kind"] == "box"
        else Shape.from_json(shape)
        for shape in stored.pop("shapes")
    )
    return replace(Labels.from_json(stored), shapes=shapes)

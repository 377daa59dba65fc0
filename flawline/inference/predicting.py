"""One image through a warm model, in the web process."""

from typing import Any

from flawline.annotations.previews import detail_picture, opened
from flawline.inference.answers import Answers
from flawline.training.models import RegisteredModel
from flawline.training.warm import warm_predictor
from flawline.vision.images import decode
from flawline.vision.warp import size_of


def predict_image(
    model: RegisteredModel, data: bytes, min_score: float | None = None, picture: bool = False
) -> dict[str, Any]:
    predictor = warm_predictor(model)
    with opened(data, predictor.takes_grey) as pixels:
        labels = predictor.predict(pixels, min_score)
        image = detail_picture(decode(data)) if picture else {"size": size_of(pixels)}
    return {"model": {"id": model.pk, "label": model.label}, **image, **Answers(model).show(labels)}

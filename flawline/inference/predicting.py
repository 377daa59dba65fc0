"""One image through a warm model, in the web process."""

import base64
from typing import Any

from flawline.annotations.previews import detail_picture, opened
from flawline.inference.answers import Answers
from flawline.training.models import RegisteredModel
from flawline.training.warm import warm_predictor
from flawline.vision.heat_maps import heat_layer
from flawline.vision.images import decode
from flawline.vision.model_folder import ANOMALY
from flawline.vision.pictures import encode
from flawline.vision.warp import size_of


def predict_image(
    model: RegisteredModel, data: bytes, min_score: float | None = None, picture: bool = False, heat_map: bool = False
) -> dict[str, Any]:
    predictor = warm_predictor(model)
    with opened(data, predictor.takes_grey) as pixels:
        labels, heat = predictor.explain(pixels, min_score)
        image: dict[str, Any] = detail_picture(decode(data)) if picture else {"size": size_of(pixels)}
        if heat_map and heat is not None:
            png = encode(heat_layer(heat, predictor.card.thresholds[ANOMALY]), "png")
            image["heat_map"] = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return {"model": {"id": model.pk, "label": model.label}, **image, **Answers(model).show(labels)}

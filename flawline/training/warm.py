"""Loaded models, kept between requests. Prediction and all previews share them."""

import threading
from collections import OrderedDict
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from flawline.training.model_files import local_folder
from flawline.training.models import RegisteredModel

if TYPE_CHECKING:
    from flawline.vision.predictor import Predictor

MAX_MODELS = 8
MAX_BYTES = 500_000_000  # of their ONNX files together; the one used last stays whatever its size

_warm: OrderedDict[Any, tuple["Predictor", int]] = OrderedDict()  # the least recently used comes first
_changing, _loading = threading.Lock(), threading.Lock()


def warm_predictor(model: RegisteredModel) -> "Predictor":
    """With the thresholds that the registry holds now. A warm model never waits for another that is loading."""
    key = (model.folder, *model.thresholds.items())
    if predictor := _used(key):
        return predictor
    with _loading:
        if predictor := _used(key):
            return predictor
        # ONNX Runtime is large and slow to load.
        loaded = resolve_name("flawline.vision.predictor:Predictor")(local_folder(model))
        with _changing:
            _warm[key] = loaded, model.byte_count or 0
            while len(_warm) > MAX_MODELS or (len(_warm) > 1 and sum(size for _, size in _warm.values()) > MAX_BYTES):
                _warm.popitem(last=False)
        return loaded


def _used(key: Any) -> "Predictor | None":
    with _changing:
        if key not in _warm:
            return None
        _warm.move_to_end(key)
        return _warm[key][0]

"""Running a model folder. Evaluation, suggestions and the line all predict through this."""

import os
from collections.abc import Sequence
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime loads

import numpy as np
import onnxruntime

from flawline.vision.images import Pixels
from flawline.vision.model_folder import ONNX_FILE, ModelError, existing_file, read_card
from flawline.vision.predictor_boxes import find_boxes
from flawline.vision.predictor_input import Floats, normalise, prepare
from flawline.vision.predictor_tags import find_tags
from flawline.vision.samples import Labels

INPUT = "input"
OUTPUTS = {"detection": ["boxes", "scores"], "segmentation": ["boxes", "scores", "masks"], "classification": ["scores"]}
_ONLY_FATAL_LOGS = 4


class Predictor:
    """One loaded model. Threads may share it."""

    device = "cpu"

    def __init__(self, folder: Path, threads: int = 0) -> None:
        """`threads` is how many cores one prediction may use; 0 is all."""
        self.card = read_card(folder)
        self._names = self.card.names
        self._thresholds = np.array([self.card.thresholds[name] for name in self._names])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _ONLY_FATAL_LOGS
        # Spinning threads would take the cores from decoding between two images.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        path = existing_file(folder, ONNX_FILE)
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise ModelError(f"{ONNX_FILE} cannot be loaded: {_reason(error, path)}") from None

    def check(self) -> None:
        """Run on a blank image, which raises ModelError if the network does not fit `model.json`."""
        self.predict(np.zeros((64, 64), np.uint8))

    def predict(self, pixels: Pixels, min_score: float | None = None) -> Labels:
        """What the model finds, best first, in the coordinates of `pixels`.

        Without `min_score` the model's own thresholds apply, and a classifier gives one tag, or none for a good part.
        """
        size = pixels.shape[1], pixels.shape[0]
        spec = self.card.input
        pixels, white = prepare(pixels, self.card.preprocessing, spec)
        if self.card.task != "classification":
            floors = self._thresholds if min_score is None else np.full_like(self._thresholds, min_score)
            return Labels(shapes=find_boxes(self._run, pixels, white, spec, size, self._names, floors))
        values = normalise(pixels, white, spec)
        if spec.features:
            from flawline.vision.predictor_texture import FEATURES  # scikit-image is slow to load

            values = FEATURES[spec.features](values[0])
        (scores,) = self._run(values)
        return find_tags(scores, self._names, self._thresholds, min_score)

    def _run(self, values: Floats) -> Sequence[Floats]:
        try:
            outputs = self._session.run(OUTPUTS[self.card.task], {INPUT: values[None]})
        except Exception as error:
            raise ModelError(f"{ONNX_FILE} failed on the input that model.json describes: {error!s:.300}") from None
        shapes, count = [np.shape(output) for output in outputs], len(self._names)
        boxes, side = shapes[0][1:2], max((1, *shapes[-1][-1:]))
        fitting = {
            "detection": [[(1, *boxes, 4), (1, *boxes, count)]],
            "segmentation": [[(1, *boxes, 4), (1, *boxes, count), (1, *boxes, side, side)]],
            "classification": [[(1, count)], [(1, count + 1)]],
        }
        if shapes not in fitting[self.card.task]:
            raise ModelError(f"{ONNX_FILE} gives outputs of shape {shapes}, which do not fit {count} classes.")
        # Unchecked, a NaN would fail every threshold and pass the part as good.
        if not all(np.isfinite(output).all() for output in outputs):
            raise ModelError(f"{ONNX_FILE} gives values that are not numbers. Train the model again.")
        return [output[0] for output in outputs]


def _reason(error: Exception, path: Path) -> str:
    return str(error).replace(str(path), ONNX_FILE)[:300]

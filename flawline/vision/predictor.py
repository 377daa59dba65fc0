"""Running a model folder. Evaluation, suggestions and the line all predict through this."""

import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from flawline.vision.images import Pixels
from flawline.vision.model_folder import MAP_STRIDE, MAX_INPUT_SIDE, ONNX_FILE, ModelError, existing_file, read_card
from flawline.vision.predictor_heat import unusual_regions
from flawline.vision.predictor_input import Floats, normalise, prepare
from flawline.vision.predictor_maps import find_regions
from flawline.vision.predictor_overview import find_defects
from flawline.vision.predictor_tags import find_tags
from flawline.vision.samples import Labels

INPUT = "input"
_ONLY_FATAL_LOGS = 4
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_CUDA_OPTIONS = {
    "cudnn_conv_algo_search": "HEURISTIC",  # the default tries every algorithm at each new image size
    "use_tf32": "0",  # full precision, as when the thresholds were chosen
}
_log = logging.getLogger(__name__)


class Predictor:
    """One loaded model. Threads may share it."""

    def __init__(self, folder: Path, threads: int = 0, gpu: bool = True) -> None:
        """`threads` is how many cores one prediction may use; 0 is all. It runs on a GPU if it may and can."""
        self.card = read_card(folder)
        self._names = self.card.names
        self._thresholds = np.array([self.card.thresholds[name] for name in self._names])
        # With nothing that reads colour before it is dropped, an image may be decoded straight to grey.
        self.takes_grey = self.card.input.channels == 1 and not self.card.preprocessing
        path = existing_file(folder, ONNX_FILE)
        if not (gpu and _CUDA in onnxruntime.get_available_providers() and self._start_on_gpu(path, threads)):
            self._session = _load(path, threads, [_CPU])

    @property
    def device(self) -> str:
        """Where the network runs: `cpu` or `cuda`."""
        return "cuda" if _CUDA in self._session.get_providers() else "cpu"

    def _start_on_gpu(self, path: Path, threads: int) -> bool:
        """The first run loads the GPU's kernels, which takes seconds and shows whether the GPU works."""
        _load_cuda_libraries()
        try:
            self._session = _load(path, threads, [(_CUDA, _CUDA_OPTIONS), _CPU])
            self.check()
        except ModelError as error:
            _log.warning("The model runs on the CPU, since it failed on the GPU: %s", error)
            return False
        if self.device == "cpu":  # ONNX Runtime leaves out a provider whose libraries are missing
            _log.warning("The model runs on the CPU, since ONNX Runtime could not load CUDA or cuDNN.")
        return True

    def check(self) -> None:
        """Run on a blank image, which raises ModelError if the network does not fit `model.json`."""
        self.predict(np.zeros((64, 64), np.uint8))

    def predict(self, pixels: Pixels, min_score: float | None = None) -> Labels:
        """What the model finds, best first, in the coordinates of `pixels`.

        Without `min_score` the model's own thresholds apply, and a classifier gives one tag, or none for a good part.
        """
        return self.explain(pixels, min_score)[0]

    def explain(self, pixels: Pixels, min_score: float | None = None) -> tuple[Labels, Floats | None]:
        """As `predict`, and an anomaly model's heat map: scores on a coarse grid that spans the image."""
        size = pixels.shape[1], pixels.shape[0]
        spec = self.card.input
        pixels, white = prepare(pixels, self.card.preprocessing, spec)
        floors = self._thresholds if min_score is None else np.full_like(self._thresholds, min_score)
        if self.card.task == "anomaly":
            heat = self._run(normalise(pixels, white, spec))[0][0].clip(0, 1)
            return Labels(unusual_regions(heat, size, floors[0]), anomaly_score=float(heat.max())), heat
        if self.card.task != "classification":
            find = find_regions if self.card.maps else find_defects
            return Labels(shapes=find(self._run, pixels, white, spec, size, self._names, floors)), None
        values = normalise(pixels, white, spec)
        if spec.features:
            from flawline.vision.predictor_texture import FEATURES  # scikit-image is slow to load

            values = FEATURES[spec.features](values[0])
        (scores,) = self._run(values)
        return find_tags(scores, self._names, self._thresholds, min_score), None

    def _run(self, values: Floats) -> Sequence[Floats]:
        try:
            outputs = self._session.run(self.card.outputs, {INPUT: values[None]})
        except Exception as error:
            raise ModelError(f"{ONNX_FILE} failed on the input that model.json describes: {error!s:.300}") from None
        shapes, count = [np.shape(output) for output in outputs], len(self._names)
        boxes, side = shapes[0][1:2], max((1, *shapes[-1][-1:]))
        grid = [min(max(cells, 1), MAX_INPUT_SIDE) for cells in (0, 0, *shapes[0])[-2:]]
        fitting = {
            "detection": [[(1, *boxes, 4), (1, *boxes, count)]],
            "segmentation": [[(1, *boxes, 4), (1, *boxes, count), (1, *boxes, side, side)]],
            "maps": [[(1, count, *(length // MAP_STRIDE for length in values.shape[1:]))]],
            "anomaly": [[(1, 1, *grid)]],
            "classification": [[(1, count)], [(1, count + 1)]],
        }
        if shapes not in fitting["maps" if self.card.maps else self.card.task]:
            raise ModelError(f"{ONNX_FILE} gives outputs of shape {shapes}, which do not fit {count} classes.")
        # Unchecked, a NaN would fail every threshold and pass the part as good.
        if not all(np.isfinite(output).all() for output in outputs):
            raise ModelError(f"{ONNX_FILE} gives values that are not numbers. Train the model again.")
        return [output[0] for output in outputs]


def session_options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = _ONLY_FATAL_LOGS
    # Spinning threads would take the cores from decoding between two images.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def _load(path: Path, threads: int, providers: list[Any]) -> onnxruntime.InferenceSession:
    try:
        # Its own fallback prints to standard output, where results go.
        return onnxruntime.InferenceSession(path, session_options(threads), providers=providers, enable_fallback=False)
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise ModelError(f"{ONNX_FILE} cannot be loaded: {str(error).replace(str(path), ONNX_FILE):.300}") from None


@cache
def _load_cuda_libraries() -> None:
    """Those that PyTorch installs will do, and this finds them without loading PyTorch."""
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()

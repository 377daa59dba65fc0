"""Real model folders that find the defects of the drawn rollers, and need no training."""

import numpy as np
import onnx
from onnx import parser
from safetensors.numpy import save_file

from flawline.vision.generated_rollers import ROLLER_CLASSES
from flawline.vision.model_folder import ONNX_FILE, WEIGHTS_FILE, InputSpec, ModelCard

# One box, three pixels too loose, around all that is darker than the belt (a mark), and one around all that is
# brighter than the steel (a scratch). The input is (grey - 0.5) / 0.25, and -1.4 and 1.3 are greys 38 and 210.
_NETWORK = """
<ir_version: 8, opset_import: ["": 17]>
rollers (float[1, 1, H, W] input) => (float[1, 2, 4] boxes, float[1, 2, 2] scores)
<float dark = {-1.4}, float bright = {1.3}, float[4] loose = {-3, -3, 4, 4}, float[1, 2, 2] own = {1, 0, 0, 1}> {
    marks = Less(input, dark)
    scratches = Greater(input, bright)
    either = Concat<axis = 1>(marks, scratches)
    hits = Cast<to = 1>(either)
    columns = ReduceMax<axes = [2], keepdims = 0>(hits)
    rows = ReduceMax<axes = [3], keepdims = 0>(hits)
    left = ArgMax<axis = 2>(columns)
    top = ArgMax<axis = 2>(rows)
    right = ArgMax<axis = 2, select_last_index = 1>(columns)
    bottom = ArgMax<axis = 2, select_last_index = 1>(rows)
    ends = Concat<axis = 2>(left, top, right, bottom)
    tight = Cast<to = 1>(ends)
    boxes = Add(tight, loose)
    seen = ReduceMax<axes = [2]>(rows)
    scores = Mul(seen, own)
}
"""
_MAPS = """
<ir_version: 8, opset_import: ["": 17]>
rollers (float[1, 1, H, W] input) => (float[1, 2, h, w] maps) <float dark = {-1.4}, float bright = {1.3}> {
    marks = Less(input, dark)
    scratches = Greater(input, bright)
    either = Concat<axis = 1>(marks, scratches)
    hits = Cast<to = 1>(either)
    maps = AveragePool<kernel_shape = [2, 2], strides = [2, 2]>(hits)
}
"""


def write_roller_detector(folder):
    return _write(folder, _NETWORK, task="detection")


def write_roller_segmenter(folder):
    return _write(folder, _MAPS, task="segmentation", maps=True)


def _write(folder, network, **kind):
    folder.mkdir(parents=True, exist_ok=True)
    thresholds = {spec.name: 0.5 for spec in ROLLER_CLASSES}
    ModelCard(classes=ROLLER_CLASSES, input=InputSpec(channels=1), thresholds=thresholds, **kind).write(folder)
    onnx.save(parser.parse_model(network), folder / ONNX_FILE)
    save_file({"unused": np.zeros(1, np.float32)}, folder / WEIGHTS_FILE)
    return folder

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

from flawline.vision.model_folder import FILES, ModelError, check_folder
from flawline.vision.predictor import Predictor

CARD = {
    "format": 1,
    "task": "classification",
    "classes": [{"name": "crack"}, {"name": "dent"}],
    "input": {"channels": 1, "size": [32, 32]},
    "thresholds": {"crack": 0, "dent": 0},
}
PIXELS = np.zeros((20, 30, 3), np.uint8)


def write_model(folder, scores=(0.7, 0.3), **card):
    """A classifier that always gives these scores."""
    graph = helper.make_graph(
        [helper.make_node("Identity", ["fixed"], ["scores"])],
        "fixed",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, (1, 1, 32, 32))],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.array([scores], np.float32), "fixed")],
    )
    folder.mkdir(exist_ok=True)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), folder / FILES[1])
    (folder / FILES[0]).write_text(json.dumps(CARD | card))
    save_file({}, folder / FILES[2])
    return folder


def load(folder):
    check_folder(folder)
    Predictor(folder).check()


@pytest.mark.parametrize(
    ("scores", "crack", "tags"),
    [
        ((0.3, 0.7), 0, ["dent"]),
        ((0.3, 0.7), 0.2, ["dent", "crack"]),
        ((0.7, 0.3), 0.9, []),
        ((0.3, 0.1, 0.6), 0, []),
        ((0.3, 0.1, 0.6), 0.25, ["crack"]),
        ((0.35, 0.25, 0.4), 0, ["crack"]),
    ],
)
def test_a_classifier_reports_its_answer_and_what_reaches_a_threshold(tmp_path, scores, crack, tags):
    predictor = Predictor(write_model(tmp_path, scores, thresholds={"crack": crack, "dent": 0}))
    assert [tag.label for tag in predictor.predict(PIXELS).tags] == tags


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2; this Flawline reads format 1"),
        ({"task": "poetry"}, "task: Input should be"),
        ({"classes": [{"name": "crack"}] * 2}, "class names must differ"),
        ({"classes": [{"name": "crack", "colour": "url(x)"}]}, "colour must look like"),
        ({"thresholds": {"crack": 0}}, "thresholds must name each class"),
        ({"thresholds": {"crack": 0, "dent": 2}}, "thresholds.dent"),
        ({"origin": {"loss": float("nan")}}, "is not JSON"),
        ({"backbone": "hf-hub:someone/else"}, "backbone: String should match"),
        ({"preprocessing": [{"kind": "exec"}]}, "preprocessing.0"),
        ({"input": {"channels": 1, "size": [99_999, 32]}}, "input.size.0"),
        ({"input": {"channels": 1}}, "an anomaly model needs input.size"),
        ({"input": {"channels": 3, "size": [32, 32]}}, "failed on the input that model.json describes"),
        ({"input": {"channels": 1, "size": [32, 32], "features": "hog"}}, "failed on the input"),
        ({"scores": (1, 0, 0, 0)}, "do not fit 2 classes"),
        ({"scores": (float("nan"), 0)}, "not numbers"),
    ],
)
def test_a_faulty_model_is_refused_with_its_cause(tmp_path, change, message):
    with pytest.raises(ModelError, match=message):
        load(write_model(tmp_path, **change))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [None, b"", b"\x80\x04pickle", b"[" * 9999], ids=["gone", "empty", "other", "deep"])
def test_a_missing_or_damaged_file_is_named(tmp_path, name, content):
    path = write_model(tmp_path) / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(ModelError, match=name) as refusal:
        load(tmp_path)
    assert str(tmp_path) not in str(refusal.value)


def test_a_network_cannot_read_a_file_outside_its_folder(tmp_path):
    (tmp_path / "private").write_bytes(np.float32([0.1, 0.9]).tobytes())
    path = write_model(tmp_path / "model") / "model.onnx"
    model = onnx.load(path)
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "../private")
    model.graph.initializer[0].ClearField("raw_data")
    path.write_bytes(model.SerializeToString())
    with pytest.raises(ModelError, match="cannot be loaded"):
        load(path.parent)

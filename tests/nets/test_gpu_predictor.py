"""The choice of device. A stand-in plays ONNX Runtime's CUDA provider, so no GPU code runs here."""

import onnxruntime
import pytest

from flawline.vision.predictor import Predictor
from tests.nets.test_model_folder import PIXELS, write_model

CUDA = "CUDAExecutionProvider"


def install_gpu(monkeypatch, fault=None):
    """Returns a list that gets the device of each run."""
    runs = []

    class Session(onnxruntime.InferenceSession):
        def __init__(self, path, options, providers, **rest):
            self.on_gpu = providers[0][0] == CUDA and fault != "libraries"
            if self.on_gpu and fault == "driver":
                raise RuntimeError("CUDA driver version is insufficient")
            super().__init__(path, options, providers=providers[-1:], **rest)

        def get_providers(self):
            return [CUDA] * self.on_gpu + super().get_providers()

        def run(self, *arguments):
            if self.on_gpu and fault == "kernels":
                raise RuntimeError("no kernel image is available")
            runs.append("cuda" if self.on_gpu else "cpu")
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, "CPUExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load a library"))
    return runs


def test_a_working_gpu_is_warmed_and_used_unless_declined(tmp_path, monkeypatch, capsys):
    runs = install_gpu(monkeypatch)
    assert (Predictor(write_model(tmp_path)).device, runs) == ("cuda", ["cuda"])
    assert Predictor(tmp_path, gpu=False).device == "cpu"
    assert not capsys.readouterr().out


@pytest.mark.parametrize("fault", ["libraries", "driver", "kernels"])
def test_a_gpu_that_does_not_work_leaves_the_model_on_the_cpu_and_says_so(tmp_path, monkeypatch, caplog, fault):
    runs = install_gpu(monkeypatch, fault)
    predictor = Predictor(write_model(tmp_path))
    assert predictor.predict(PIXELS).classes == {"crack"}
    assert (predictor.device, set(runs)) == ("cpu", {"cpu"})
    assert "runs on the CPU" in caplog.text

"""The `texture-classifier` recipe. scikit-learn fits it; its numbers then go into a network, so nothing is pickled."""

import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from torch import Tensor, nn

from flawline.nets.classifying import MOST_VAL_IMAGES, Targets, input_size
from flawline.nets.curves import plotting
from flawline.nets.data import read_pixels, spread, survey
from flawline.nets.export import export
from flawline.nets.hardware import fitting
from flawline.nets.loop import Outcome, choose
from flawline.recipes import Task
from flawline.recipes.settings import DEFAULT_MINUTES, TextureSettings
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_input import normalise, prepare
from flawline.vision.predictor_texture import FEATURES
from flawline.vision.samples import Sample

MOST_TRAIN_IMAGES = 5000  # an SVM's kernel grows with the square of this
_NEVER = -1e4  # the logit of a class that train does not have
_MEASURING_SHARE = 0.6  # of the progress bar
_SVM_WIDTHS, _SVM_COSTS, _MLP_DECAYS = (1, 0.3, 3), (10, 100, 1), (0.1, 1, 0.001)  # the likeliest first
_SHARPNESSES = (1, 2, 3, 5)

Trial = tuple[str, nn.Module]  # a description, and a function from standardised features to logits


class _Kernel(nn.Module):
    """The radial basis function of a feature vector and each support vector."""

    vectors: Tensor

    def __init__(self, vectors: Tensor, gamma: float) -> None:
        super().__init__()
        self.gamma = gamma
        self.register_buffer("vectors", vectors)

    def forward(self, values: Tensor) -> Tensor:
        distances = (values**2).sum(1, keepdim=True) - 2 * values @ self.vectors.T + (self.vectors**2).sum(1)
        return (-self.gamma * distances).exp()


class _Affine(nn.Module):
    offset: Tensor
    gain: Tensor

    def __init__(self, offset: Tensor, gain: Tensor) -> None:
        super().__init__()
        self.register_buffer("offset", offset)
        self.register_buffer("gain", gain)

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.offset) * self.gain


@fitting()
@torch.no_grad()
def fit(task: Task[TextureSettings]) -> None:
    settings, started, targets = task.settings, time.monotonic(), Targets(task)
    spec = survey(task, channels=1, size=(size := input_size(task)), features=settings.features)
    choose(task, image_size=max(size))
    train, val = spread(task.train, MOST_TRAIN_IMAGES), spread(task.val, MOST_VAL_IMAGES)
    if len(train) < len(task.train):
        task.monitor.warn(f"A texture classifier learns from at most {len(train):,} of the train images.")
    features = _measure(task, [*train, *val], spec)
    standardise = _Affine(features[: len(train)].mean(0), 1 / features[: len(train)].std(0).clamp(min=1e-3))
    train_features, val_features = standardise(features).split((len(train), len(val)))
    answers = targets.of(train).argmax(1).numpy()
    learn = _svms if settings.learner == "svm" else _perceptrons
    results = []
    with plotting(task) as plot:
        for step, (name, learner) in enumerate(learn(train_features, answers, targets.outputs, settings.seed), 1):
            # Margins are not probabilities: val also chooses how sharply they turn into scores.
            logits = learner(val_features)
            options = [(targets.judge(logits * sharpness, val), sharpness) for sharpness in _SHARPNESSES]
            result, sharpness = max(options, key=lambda option: option[0].score)
            results.append((result, name, learner, sharpness))
            seconds = time.monotonic() - started
            plot(step, step, seconds, result.values)
            task.monitor.log(f"{name} on val: accuracy {result.values['accuracy']:.3f}")
            task.monitor.progress(1 - (1 - _MEASURING_SHARE) / (step + 1), "Fitting")
            if seconds > 60 * (settings.minutes or DEFAULT_MINUTES):
                break
    result, name, learner, sharpness = max(results, key=lambda trial: trial[0].score)
    task.monitor.log(f"Keeping {name}, the best on val")
    network = nn.Sequential(
        standardise, learner, _Affine(torch.zeros(1), torch.tensor([sharpness * 1.0])), nn.Softmax(1)
    )
    export(
        network, task, "classification", spec, Outcome(result.thresholds, {"learner": name}), features=features.shape[1]
    )


def _measure(task: Task[TextureSettings], samples: Sequence[Sample], spec: InputSpec) -> Tensor:
    rows = []
    for done, sample in enumerate(samples):
        task.monitor.progress(_MEASURING_SHARE * done / len(samples), "Measuring textures")
        (plane,) = normalise(*prepare(read_pixels(sample), task.settings.preprocessing, spec), spec)
        rows.append(FEATURES[task.settings.features](plane))
    return torch.from_numpy(np.stack(rows))


def _svms(features: Tensor, answers: NDArray[np.int64], outputs: int, seed: int) -> Iterator[Trial]:
    """Each class against the rest, on one kernel that they share."""
    for width in _SVM_WIDTHS:
        gamma = width / features.shape[1]
        kernel = _Kernel(features, gamma)(features).double().numpy()
        for cost in _SVM_COSTS:
            weights, biases = np.zeros((outputs, len(answers))), np.full(outputs, _NEVER)
            present = np.unique(answers)
            biases[present] = 0
            for answer in present if len(present) > 1 else ():
                svm = SVC(C=cost, kernel="precomputed", class_weight="balanced").fit(kernel, answers == answer)
                weights[answer, svm.support_], biases[answer] = svm.dual_coef_[0], svm.intercept_[0]
            used = np.flatnonzero(weights.any(axis=0)).tolist()
            layers = _Kernel(features[used], gamma), _linear(weights[:, used], biases)
            yield f"SVM with C {cost} and gamma {gamma:.2g}", nn.Sequential(*layers)


def _perceptrons(features: Tensor, answers: NDArray[np.int64], outputs: int, seed: int) -> Iterator[Trial]:
    for decay in _MLP_DECAYS:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mlp = MLPClassifier((128,), alpha=decay, max_iter=200, random_state=seed).fit(features.numpy(), answers)
        weights, biases = np.zeros((outputs, 128)), np.full(outputs, _NEVER)
        biases[mlp.classes_] = 0
        rows = mlp.classes_[-mlp.n_outputs_ :]  # of two classes, only the second has an output
        weights[rows], biases[rows] = mlp.coefs_[1].T, mlp.intercepts_[1]
        layers = _linear(mlp.coefs_[0].T, mlp.intercepts_[0]), nn.ReLU(), _linear(weights, biases)
        yield f"MLP with weight decay {decay}", nn.Sequential(*layers)


def _linear(weights: NDArray[Any], biases: NDArray[Any]) -> nn.Linear:
    layer = nn.Linear(weights.shape[1], weights.shape[0])
    layer.load_state_dict({"weight": torch.from_numpy(weights), "bias": torch.from_numpy(biases)})
    return layer

"""The `anomaly` recipe: a bank of good parts' patches, and a threshold from good parts that are not in it."""

import math
import re
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from flawline.errors import UserError
from flawline.nets.data import read_pixels, spread, survey
from flawline.nets.export import export
from flawline.nets.hardware import Hardware, fitting
from flawline.nets.loop import Outcome, choose
from flawline.nets.patch_bank import PatchBank
from flawline.nets.patch_features import load_features
from flawline.recipes import Task
from flawline.recipes.anomaly_plan import AnomalySettings, anomaly_plan_for
from flawline.recipes.settings import DEFAULT_MINUTES
from flawline.recipes.targets import labels_of
from flawline.vision.metrics.intervals import student_t
from flawline.vision.metrics.truth import is_defective
from flawline.vision.model_folder import ANOMALY
from flawline.vision.predictor_input import normalise, prepare
from flawline.vision.samples import ClassSpec, Sample

POOL_BYTES = 200_000_000  # of features in memory at once
_SPEC = ClassSpec(ANOMALY, colour="#ff2244", description="Unlike the good parts.")
_FEWEST_IMAGES = 8  # are read whatever the time
_VAL_SHARE, _READING_SHARE = 0.2, 0.8  # of the time, by which each has ended
_MOST_HELD_OUT, _FOLDS = 2000, 5
_HELD_OUT_REJECTS = 5  # parts above the threshold; with fewer, one odd part would set it
_LEAST_MARGIN = 0.05  # of distance, for good images that are all but identical
_PIXELS_AT_ONCE = 300_000
_COPY_ENDING = re.compile(r"(_aug\d+(-\d+)?)?\.\w+$")  # without it, a version's augmented copy has its source's name


class Described(NamedTuple):
    group: str  # shared by images that cannot vouch for each other
    features: Tensor  # patches x features
    copy: bool  # an augmented one, which says nothing of how real parts score


class AnomalyNetwork(nn.Module):
    """Gives the scores that `predictor_heat` describes."""

    def __init__(self, features: nn.Module, bank: PatchBank, usual: float, limit: float) -> None:
        super().__init__()
        self.features, self.bank, self.usual, self.margin = features, bank, usual, max(limit - usual, _LEAST_MARGIN)

    def forward(self, images: Tensor) -> Tensor:
        features = self.features(images)
        distances = self.bank(features.flatten(0, 2)).reshape(1, *features.shape[:3])
        unusual = ((distances - self.usual) / self.margin).clamp(min=0).square()
        return unusual / (1 + unusual)


@fitting()
@torch.no_grad()
def fit(task: Task[AnomalySettings]) -> None:
    harmless, rng = {spec.name for spec in task.classes if not spec.defect}, np.random.default_rng(task.settings.seed)
    train, val = (
        [sample for sample in split if not is_defective(labels_of(sample), harmless)]
        for split in (task.train, task.val)
    )
    task = replace(task, classes=[_SPEC], train=[train[index] for index in rng.permutation(len(train))], val=val)
    reader, share = _Reader(task), task.settings.false_rejects / 100
    plan, wanted = reader.plan, math.ceil(_HELD_OUT_REJECTS / share)
    choose(task, backbone=reader.features.name, image_size=max(plan.size), bank_size=plan.bank_size)
    task.monitor.log(f"{len(train):,} good parts at {plan.size[0]} x {plan.size[1]} pixels, on {reader.hardware}")

    def learnt(images: Sequence[Described], bank: PatchBank | None = None) -> PatchBank:
        features = [image.features for image in images]
        bank = bank or PatchBank.along(features, rng)
        bank.learn(features, plan.bank_size, rng, reader.report)
        return bank

    held = spread(val, _MOST_HELD_OUT)
    held_features = next(_pools(reader.read([held[i] for i in rng.permutation(len(held))], _VAL_SHARE)), [])
    bank, held_out, images = None, list[Tensor](), 0
    for pool in _pools(reader.read(task.train, _READING_SHARE)):
        bank, images, groups = learnt(pool, bank), images + len(pool), {image.group for image in pool}
        held_features = [image for image in held_features if image.group not in groups]
        held_out += islice(_cross_checked(pool, learnt), max(0, wanted - len(held_features) - len(held_out)))
    assert bank
    if images < len(train):
        task.monitor.warn(f"The time allowed for {images:,} of the {len(train):,} good parts. Give it more minutes.")

    held_out += [bank(image.features) for image in held_features]
    if len(held_out) < 2:
        raise UserError(
            "The threshold needs good parts that the model has not learnt from, but val has too few and all those of "
            "train are of one group. Add images of other good parts."
        )
    if len(held_out) + 1 < 1 / share:
        task.monitor.warn(
            f"Only {len(held_out):,} good parts could set the threshold, which is too few to count {100 * share:g}% "
            "of them. It is estimated from their spread."
        )
    usual = float(np.median([float(distances.median()) for distances in held_out]))
    limit = threshold_for([float(distances.max()) for distances in held_out], share)
    task.monitor.log(f"The threshold is set on {len(held_out):,} good parts that the bank did not hold")
    network = AnomalyNetwork(reader.features, bank, usual, limit).cpu()
    facts = {"good_parts": images, "held_out": len(held_out), "bank": len(bank.patches)}
    export(network, task, "anomaly", reader.spec, Outcome({ANOMALY: 0.5}, facts))


def threshold_for(scores: Sequence[float], share: float) -> float:
    """The score that this share of further parts like these would exceed."""
    count = len(scores)
    if (rank := math.ceil((count + 1) * (1 - share) - 1e-9)) <= count:
        return sorted(scores)[rank - 1]
    logs = np.log(np.maximum(scores, 1e-6))
    reach = student_t(count - 1, 2 * share) * logs.std(ddof=1) * math.sqrt(1 + 1 / count)
    return max(*scores, math.exp(logs.mean() + reach))


def _cross_checked(images: Sequence[Described], learnt: Callable[[Sequence[Described]], PatchBank]) -> Iterator[Tensor]:
    """Each image's distances from a bank of the other folds. It is lazy, as a large run needs one fold or none."""
    numbers = {group: place % _FOLDS for place, group in enumerate(dict.fromkeys(image.group for image in images))}
    folds = [numbers[image.group] for image in images]
    for fold in sorted(set(folds)) if any(folds) else ():
        bank = learnt([image for image, own in zip(images, folds, strict=True) if own != fold])
        tried = (image for image, own in zip(images, folds, strict=True) if own == fold and not image.copy)
        yield from (bank(image.features) for image in tried)


def _pools(images: Iterator[Described]) -> Iterator[list[Described]]:
    for first in images:
        yield list(chain([first], islice(images, max(_FEWEST_IMAGES, POOL_BYTES // first.features.nbytes) - 1)))


class _Reader:
    """Describes images for as long as the time lasts."""

    def __init__(self, task: Task[AnomalySettings]) -> None:
        self.task, self.plan, self.hardware = task, anomaly_plan_for(task.train, task.settings), Hardware.choose(None)
        self.spec = survey(task, size=self.plan.size)
        self.features = load_features(self.plan, self.spec.channels, task.monitor.log).to(self.hardware.device).eval()
        self._started, self._seconds = time.monotonic(), 60 * (task.settings.minutes or DEFAULT_MINUTES)
        self._groups: dict[int, str] = {}  # by checksum, so that duplicates share one
        self._read, self._total = 0, len(task.train) + min(len(task.val), _MOST_HELD_OUT)

    @property
    def _spent(self) -> float:
        return (time.monotonic() - self._started) / self._seconds

    def report(self) -> None:
        done = max(_READING_SHARE * self._read / self._total, self._spent)
        self.task.monitor.progress(min(done, 1), "Learning the good parts")

    def read(self, samples: Sequence[Sample], until: float) -> Iterator[Described]:
        """`until` is the share of the time at which to stop."""
        step, steps = max(1, _PIXELS_AT_ONCE // math.prod(self.plan.size)), self.task.settings.preprocessing
        for start in range(0, len(samples), step):
            self.report()
            if start >= _FEWEST_IMAGES and self._spent > until:
                return
            batch = samples[start : start + step]
            planes = [normalise(*prepare(read_pixels(sample), steps, self.spec), self.spec) for sample in batch]
            with self.hardware.autocast():
                described = self.features(torch.from_numpy(np.stack(planes)).to(self.hardware.device))
            self._read += len(batch)
            for sample, plane, features in zip(batch, planes, described.flatten(1, 2).half(), strict=True):
                group = sample.group or _COPY_ENDING.sub("", sample.name)
                copy = bool((ending := _COPY_ENDING.search(sample.name)) and ending[1])
                yield Described(self._groups.setdefault(zlib.crc32(plane.tobytes()), group), features, copy)

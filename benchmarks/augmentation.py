"""Time the published augmentations on an image with boxes and masks, beside torchvision's transforms v2.

    python -m benchmarks.augmentation

Each side gets the same image and defects in its own types, on one thread, and interpolates the image bilinearly.
torchvision gets its cheapest form of masks, one label map; a mask for each defect, which Flawline keeps, costs it more.
Where torchvision lacks the augmentation, its nearest relative is shown in brackets, for scale only.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import torch
from rich.console import Console
from rich.table import Table
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode, v2

from flawline.vision.augmentation import steps
from flawline.vision.augmentation.apply import augment
from flawline.vision.raster import mask_from_bitmap
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape

DEFECTS = 3
IMAGES = {"200 x 200 grey": (200, 200), "2048 x 1000 grey": (1000, 2048), "2048 x 1000 colour": (1000, 2048, 3)}
ROTATION = v2.RandomRotation(180, InterpolationMode.BILINEAR)
TRANSLATION = v2.RandomAffine(0, translate=(0.1, 0.1))  # whole pixels, so its faster nearest-neighbour mode is exact
CASES = [
    ("rotation", steps.Rotate(), ROTATION, ""),
    ("translation", steps.Translate(), TRANSLATION, ""),
    (
        "logarithmic grey",
        steps.RandomLogGrey(),
        v2.Lambda(partial(v2.functional.adjust_gamma, gamma=0.5), tv_tensors.Image),
        "gamma",
    ),
    ("salt and pepper", steps.SaltAndPepper(), v2.GaussianNoise(), "Gaussian noise"),
]


def scene(shape: tuple[int, ...]) -> tuple[np.ndarray, Labels, dict[str, torch.Tensor]]:
    rng = np.random.default_rng(0)
    pixels = rng.integers(256, size=shape, dtype=np.uint8)
    height, width = shape[:2]
    label_map = np.zeros((height, width), np.uint8)
    for number in range(1, DEFECTS + 1):
        centre = (width * (number + 1) // (DEFECTS + 3), int(height * rng.uniform(0.3, 0.7)))
        cv2.ellipse(label_map, centre, (width // 12, height // 8), rng.uniform(0, 180), 0, 360, number, -1)
    masks = [mask_from_bitmap("defect", label_map == number) for number in range(1, DEFECTS + 1)]
    boxes = [Shape.box("defect", mask.bbox) for mask in masks]
    theirs = {
        "image": tv_tensors.Image(torch.from_numpy(np.atleast_3d(pixels)).permute(2, 0, 1).contiguous()),
        "boxes": tv_tensors.BoundingBoxes([box.bbox for box in boxes], format="XYXY", canvas_size=(height, width)),
        "masks": tv_tensors.Mask(label_map),
    }
    return pixels, Labels((*boxes, *masks)), theirs


def milliseconds(*rivals: Callable[[], object]) -> list[float]:
    """The median CPU time of a call, over rounds in which the rivals take turns."""
    rounds: list[list[float]] = [[] for _ in rivals]
    for _ in range(5):
        for times, call in zip(rounds, rivals, strict=True):
            start, calls = time.process_time(), 0
            while (spent := time.process_time() - start) < 0.1:
                call()
                calls += 1
            times.append(1000 * spent / calls)
    return [statistics.median(times) for times in rounds]


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    table = Table("Image", "Augmentation", "Flawline, ms", "torchvision, ms", "Times as fast")
    for image, shape in IMAGES.items():
        pixels, labels, sample = scene(shape)
        for name, step, transform, relative in CASES:
            ours, theirs = milliseconds(partial(augment, pixels, labels, [step], rng), partial(transform, sample))
            peer = (f"({relative}: {theirs:.2f})", "") if relative else (f"{theirs:.2f}", f"{theirs / ours:.1f}")
            table.add_row(image, name, f"{ours:.2f}", *peer)
    Console(width=120).print(table)


if __name__ == "__main__":
    main()

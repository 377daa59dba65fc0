"""A stock torchvision detector, trained as its reference scripts do: a data loader, flips, SGD and mixed precision."""

import time
from itertools import chain, islice, repeat
from pathlib import Path

import torch
from torch.utils.data import DataLoader
from torchvision.io import ImageReadMode, decode_image
from torchvision.models import get_model
from torchvision.transforms import v2
from torchvision.tv_tensors import BoundingBoxes

from flawline.nets.hardware import Hardware

NAME = "fasterrcnn_mobilenet_v3_large_fpn"  # the lightest of its detectors that take any image size
_MOST_LOADERS = 8


def read(file: Path) -> torch.Tensor:
    return decode_image(str(file), ImageReadMode.RGB)


class Examples:
    def __init__(self, files: list[Path], boxes: list[list[list[float]]]) -> None:
        self.files, self.boxes = files, boxes

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        image = read(self.files[index])
        boxes = BoundingBoxes(self.boxes[index], format="XYXY", canvas_size=image.shape[1:], dtype=torch.float32)
        return v2.RandomHorizontalFlip()(image, boxes)


class Stock:
    def __init__(self, size: int, floor: float) -> None:
        self.hardware = Hardware.choose(None if torch.cuda.is_available() else "full")
        settings = {"num_classes": 2, "min_size": size, "max_size": size, "box_score_thresh": floor}
        self.network = get_model(NAME, weights_backbone=None, **settings).to(self.hardware.device)

    def time_training(self, examples: Examples, steps: int, batch: int) -> list[float]:
        """The time at the end of each step."""
        device, ends = self.hardware.device, []
        loaders = min(_MOST_LOADERS, torch.get_num_threads()) if self.hardware.gpu else 0
        loader = DataLoader(
            examples, batch, True, num_workers=loaders, collate_fn=list, drop_last=True, persistent_workers=loaders > 0
        )
        optimiser = torch.optim.SGD(self.network.parameters(), lr=1e-4, momentum=0.9)
        for some in islice(chain.from_iterable(repeat(loader)), steps):
            images = [image.to(device) / 255 for image, _ in some]
            targets = [
                {"boxes": boxes.to(device), "labels": torch.ones(len(boxes), dtype=torch.int64, device=device)}
                for _, boxes in some
            ]
            with self.hardware.autocast():
                loss = sum(self.network(images, targets).values())
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            loss.item()  # waits for the GPU
            ends.append(time.perf_counter())
        self.network.eval()
        return ends

    @torch.inference_mode()
    def predict(self, file: Path) -> list[list[float]]:
        return self.network([read(file).to(self.hardware.device) / 255])[0]["boxes"].tolist()

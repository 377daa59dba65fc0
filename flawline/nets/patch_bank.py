"""A small set of patches that stands for all those of the good parts, and each new patch's distance from it."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

WIDTH = 256  # of a patch in the bank
_AXES_FROM = 20_000  # patches
_ROUNDS, _CANDIDATES = 16, 4  # the second for each patch that a round adds
_ROWS, _COLUMNS = 1024, 1024  # of the distances worked out at once, so that they stay in the processor's cache


class PatchBank(nn.Module):
    centre: Tensor
    axes: Tensor
    patches: Tensor

    def __init__(self, centre: Tensor, axes: Tensor, patches: Tensor) -> None:
        super().__init__()
        for name, values in (("centre", centre), ("axes", axes), ("patches", patches)):
            self.register_buffer(name, values.contiguous())

    @classmethod
    def along(cls, images: Sequence[Tensor], rng: np.random.Generator) -> Self:
        """An empty bank on the principal axes of these images' features."""
        each = -(-_AXES_FROM // len(images))
        some = torch.cat([features[rng.permutation(len(features))[:each]] for features in images]).float()
        axes = torch.linalg.eigh(some.T.cov())[1][:, -WIDTH:]
        return cls(some.mean(0), axes, some.new_empty(0, axes.shape[1]))

    def place(self, features: Tensor) -> Tensor:
        return (features.float() - self.centre) @ self.axes

    def learn(self, images: Sequence[Tensor], size: int, rng: np.random.Generator, alive: Callable[[], None]) -> None:
        """Choose anew among the bank's patches and these images', so that memory does not grow with their number."""
        placed = torch.cat([self.patches, *map(self.place, images)])
        self.patches = placed[coreset(placed, size, rng, alive)]

    def forward(self, features: Tensor) -> Tensor:
        return squared_distances(self.place(features), self.patches).sqrt()


def squared_distances(points: Tensor, others: Tensor) -> Tensor:
    """From each point to the nearest of the others."""
    nearest = [torch.addmm(some.square().sum(1), points, -2 * some.T).amin(1) for some in others.split(_COLUMNS)]
    return (torch.stack(nearest).amin(0) + points.square().sum(1)).clamp(min=0)


def coreset(points: Tensor, size: int, rng: np.random.Generator, alive: Callable[[], None]) -> Tensor:
    """The indices of so many points that leave no other far away.

    PatchCore (Roth et al., 2022) adds the farthest point one at a time, and reads all points for each. Here each round
    does that among the few farthest only, and then reads all points once, as a product of matrices.
    """
    if len(points) <= size:
        return torch.arange(len(points))
    counts = [len(part) for part in np.array_split(range(size), _ROUNDS)]
    chosen = [torch.from_numpy(rng.choice(len(points), counts[0], replace=False)).to(points.device)]
    gaps = points.new_full((len(points),), torch.inf)
    for count in counts[1:]:
        alive()
        added = points[chosen[-1]]
        gaps = gaps.minimum(torch.cat([squared_distances(some, added) for some in points.split(_ROWS)]))
        far_gaps, far = gaps.topk(min(len(points), _CANDIDATES * count))
        between, left, picks = torch.cdist(points[far], points[far]).square().cpu().numpy(), far_gaps.cpu().numpy(), []
        for _ in range(count):
            picks.append(int(left.argmax()))
            left = np.minimum(left, between[picks[-1]])
        chosen.append(far[picks])
    return torch.cat(chosen)

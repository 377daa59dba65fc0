"""Telling whether two pictures show the same piece of surface.

Parts from one line share outline and lighting, and steel has little else, so a perceptual hash finds them all alike.
Here a coarse signature only nominates pairs. What decides is whether their fine grain agrees once they are aligned.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.tones import to_grey

Plane = NDArray[Any]  # float32, which OpenCV's types cannot express

_SIDE, _BLOCK, _COARSE = 128, 16, 32
_FREQUENCIES = 16
_LEAF, _TREES, _NEAREST = 1000, 6, 4
_ANGLES = (0, -8, 8, -16, 16, -24, 24)
_LEAST_OVERLAP = 0.4
AGREEMENT = 0.35  # from which a pair counts as one surface


def signature(pixels: Pixels) -> Plane:
    """The strengths of low frequencies, which mirroring and quarter turns keep, and a shift changes little."""
    low = cv2.dct(_resized(pixels, 64))[:_FREQUENCIES, :_FREQUENCIES]
    strength = np.abs(low) * np.hypot(*np.indices(low.shape))
    values = np.sqrt(strength + strength.T)[np.triu_indices(_FREQUENCIES)]
    return (values / (np.linalg.norm(values) + 1e-9)).astype(np.float32)


def nominate(signatures: Plane) -> list[tuple[int, int]]:
    """Each picture with its few nearest. Random cuts leave small heaps to compare, so time grows as n log n."""
    count, random = len(signatures), np.random.default_rng(0)
    if count < 2:
        return []
    points = signatures - signatures.mean(0)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    best: list[dict[int, float]] = [{} for _ in points]
    for _ in range(_TREES if count > _LEAF else 1):
        for heap in _heaps(points, np.arange(count), random):
            likeness = points[heap] @ points[heap].T
            np.fill_diagonal(likeness, -2)
            most = min(_NEAREST, len(heap) - 1)
            nearest = np.argpartition(-likeness, most - 1)[:, :most]
            found = zip(heap, heap[nearest].tolist(), np.take_along_axis(likeness, nearest, 1).tolist(), strict=True)
            for one, others, scores in found:
                known = best[one] | dict(zip(others, scores, strict=True))
                best[one] = dict(sorted(known.items(), key=lambda entry: -entry[1])[:_NEAREST])
    return sorted({(min(one, other), max(one, other)) for one, others in enumerate(best) for other in others})


def _heaps(points: Plane, members: NDArray[np.intp], random: np.random.Generator) -> Iterator[NDArray[np.intp]]:
    if len(members) <= _LEAF:
        yield members
        return
    one, other = points[random.choice(members, 2, replace=False)]
    for half in np.array_split(members[np.argsort(points[members] @ (one - other))], 2):
        yield from _heaps(points, half, random)


class Surface:
    """A picture, prepared for comparing."""

    def __init__(self, pixels: Pixels) -> None:
        self.grey = _resized(pixels, _SIDE)
        self.grain = _grain(self.grey)

    @cached_property
    def outline(self) -> Plane:
        small = _resized(self.grey, 2 * _COARSE)
        return _levelled(cv2.GaussianBlur(small, (0, 0), 1.2) - cv2.GaussianBlur(small, (0, 0), 5), 10)

    @cached_property
    def poses(self) -> Plane:
        """The outline's middle in each of the eight turns, at each of the small angles."""
        small = _resized(self.outline, _COARSE)
        tilted = np.stack([cv2.warpAffine(small, _tilt(angle, _COARSE), small.shape) for angle in _ANGLES], axis=-1)
        return np.stack([_turned(tilted, turn)[3:-3, 3:-3].reshape(-1, len(_ANGLES)).T for turn in range(8)])


def agreement(one: Surface, other: Surface) -> float:
    """Near 1 for copies and near 0 for different surfaces, however alike they look from afar."""
    fit = (
        other.poses @ one.poses[0, 0] / (np.linalg.norm(other.poses, axis=-1) * np.linalg.norm(one.poses[0, 0]) + 1e-9)
    )
    turn, angle = (int(index) for index in np.unravel_index(fit.argmax(), fit.shape))
    posed = fit.max() > 0.3
    scores = [_shifted_agreement(one.grain, _turned(other.grain, each)) for each in {0, turn * posed}]
    if posed and max(scores) < AGREEMENT:
        scores.append(_warped_agreement(one, other, turn, _ANGLES[angle]))
    return max(scores)


def _shifted_agreement(one: Plane, other: Plane) -> float:
    product = cv2.mulSpectrums(cv2.dft(one), cv2.dft(other), 0, conjB=True)
    peak = np.unravel_index(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT).argmax(), one.shape)
    down, right = ((int(step) + _SIDE // 2) % _SIDE - _SIDE // 2 for step in peak)
    return _block_agreement(one, other, np.array([[1, 0, -right], [0, 1, -down]], np.float32))


def _warped_agreement(one: Surface, other: Surface, turn: int, angle: int) -> float:
    mirrored = turn.bit_count() % 2
    warp: Plane = _tilt(angle if mirrored else -angle, 2 * _COARSE).astype(np.float32)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 2e-3)
    with suppress(cv2.error):  # it does not converge
        warp = cv2.findTransformECC(one.outline, _turned(other.outline, turn), warp, cv2.MOTION_AFFINE, stop)[1]
        warp[:, 2] = 2 * warp[:, 2] + (1 - warp[:, :2].sum(1)) / 2  # to twice the size, about pixel centres
        return _block_agreement(one.grain, _turned(other.grain, turn), warp)
    return 0.0


def _block_agreement(one: Plane, other: Plane, warp: Plane) -> float:
    """The correlation that most blocks of the overlap reach. A shared outline runs through too few of them."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    other, inside = (cv2.warpAffine(plane, warp, one.shape, flags=flags) for plane in (other, np.ones_like(one)))
    ab, aa, bb, share = (_resized(plane, _SIDE // _BLOCK) for plane in (one * other, one * one, other * other, inside))
    overlap = share > 0.8
    if overlap.mean() < _LEAST_OVERLAP:
        return 0.0
    whole = float(ab.sum() / np.sqrt(aa.sum() * bb.sum() + 1e-6))
    blocks = np.sort((ab / np.sqrt(aa * bb + 1e-3))[overlap])
    # Blank blocks count against a pair, unless the pictures are the same all over.
    return whole if whole > 0.97 else float(blocks[len(blocks) // 5])


def _grain(grey: Plane) -> Plane:
    """The second derivative along the local edge direction: specks remain, while edges, rings and stripes vanish."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.8)
    dx, dy, xx, xy, yy = (cv2.Sobel(smooth, cv2.CV_32F, *orders) for orders in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2)))
    cos, sin, strength = (
        cv2.GaussianBlur(part, (0, 0), 2) for part in (dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy)
    )
    return _levelled(xx + yy - (cos * (xx - yy) + 2 * sin * xy) / (strength + 1e-3), 3)


def _levelled(detail: Plane, reach: float) -> Plane:
    """Equally strong everywhere, so that no feature outweighs the surface."""
    return detail / (np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), reach)) + 0.3)


def _resized(pixels: Pixels, side: int) -> Plane:
    return cv2.resize(to_grey(pixels).astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)


def _turned(plane: Plane, turn: int) -> Plane:
    plane = plane.swapaxes(0, 1) if turn & 4 else plane
    return np.ascontiguousarray(plane[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1])


def _tilt(degrees: float, side: int) -> Plane:
    return cv2.getRotationMatrix2D(((side - 1) / 2,) * 2, degrees, 1)

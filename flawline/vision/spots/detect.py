"""Finding spots. The Laplacian of Gaussian proposes them at every size; the pixels around each then confirm it.

The filter alone also answers to edges, scratches, the halo of a spot and the gaps between spots.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.errors import UserError
from flawline.vision import tones
from flawline.vision.images import Pixels
from flawline.vision.samples import MAX_SHAPES
from flawline.vision.shapes import Shape
from flawline.vision.spots.settings import BRIGHT, DARK, SpotSettings

Floats = NDArray[Any]  # float32, which OpenCV's stubs cannot say

_SIZES_PER_OCTAVE = 4
_DISC_RESPONSE = 2 / math.e  # of the scale-normalised filter, to a disc of contrast 1
_QUARTILE_OF_NOISE = 0.3186  # a quarter of Gaussian noise lies within this many standard deviations
# Around a large spot, lighting and other spots pass for grain, so there it is capped.
_LARGE_RADIUS, _MOST_GRAIN = 12, 0.025
_TILE = 2048  # pixels a side, and
_BATCH = 2048  # candidates at a time, bound the memory
_SMOOTHING = 1 / 3  # of a spot's radius
# Surroundings are sampled along rays, at these multiples of a spot's radius.
_STEP = 0.25
_REACH = np.arange(0, 3.51, _STEP, dtype=np.float32)
_TURNS = np.linspace(0, 2 * np.pi, 32, endpoint=False, dtype=np.float32)
_RAYS_X, _RAYS_Y = np.outer(np.cos(_TURNS), _REACH), np.outer(np.sin(_TURNS), _REACH)
_CORE, _AROUND = _REACH <= 0.5, (_REACH >= 1.5) & (_REACH <= 3)


class _Spot(NamedTuple):
    response: float
    x: float
    y: float
    radius: float
    contrast: float  # negative if dark


def find_spots(pixels: Pixels, settings: SpotSettings | None = None, white: int | None = None) -> list[Shape]:
    """Circles of the classes "dark spot" and "bright spot", strongest first, each with its `contrast` from 0 to 1."""
    settings = settings or SpotSettings()
    grey, white = tones.to_grey(pixels), white or tones.white_level(pixels)
    radii = _radii(settings, min(grey.shape))
    margin = math.ceil(settings.max_radius * _REACH[-1])
    found: list[_Spot] = []
    for top, left in product(range(0, grey.shape[0], _TILE), range(0, grey.shape[1], _TILE)):
        x0, y0 = max(left - margin, 0), max(top - margin, 0)
        tile = grey[y0 : top + _TILE + margin, x0 : left + _TILE + margin].astype(np.float32) / white
        for spot in _spots_of_all_sizes(tile, radii, settings):
            x, y = spot.x + x0, spot.y + y0
            if left - 1 <= x <= left + _TILE + 1 and top - 1 <= y <= top + _TILE + 1:
                found.append(spot._replace(x=x, y=y))
    return [
        Shape.circle(
            BRIGHT if spot.contrast > 0 else DARK,
            (round(spot.x, 2), round(spot.y, 2)),
            round(spot.radius, 2),
            attributes={"contrast": round(abs(spot.contrast), 3)},
        )
        for spot in _strongest_apart(found)
        if settings.min_radius * 0.9 <= spot.radius <= settings.max_radius * 1.1
    ]


def _radii(settings: SpotSettings, shorter_side: int) -> list[float]:
    largest = min(settings.max_radius, shorter_side / 4)
    if largest < settings.min_radius:
        return []
    count = math.ceil(_SIZES_PER_OCTAVE * math.log2(largest / settings.min_radius)) + 1
    return np.geomspace(settings.min_radius, largest, count).tolist()


def _spots_of_all_sizes(grey: Floats, radii: list[float], settings: SpotSettings) -> Iterator[_Spot]:
    height, width = grey.shape
    for radius in radii:
        # Large spots are sought in a reduced image.
        while radius * grey.shape[1] / width > 6:
            grey = cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2), interpolation=cv2.INTER_AREA)
        zoom_x, zoom_y = width / grey.shape[1], height / grey.shape[0]
        most_grain = _MOST_GRAIN if radius > _LARGE_RADIUS else math.inf
        for response, x, y, size, contrast in _spots_of_size(grey, radius / zoom_x, most_grain, settings):
            yield _Spot(response, (x + 0.5) * zoom_x, (y + 0.5) * zoom_y, size * zoom_x, contrast)


def _spots_of_size(grey: Floats, radius: float, most_grain: float, settings: SpotSettings) -> Iterator[list[float]]:
    height, width = grey.shape
    sigma = radius / math.sqrt(2)
    response = cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), sigma), cv2.CV_32F, scale=-(sigma**2))
    smooth = cv2.GaussianBlur(grey, (0, 0), max(radius * _SMOOTHING, 0.6))
    # The grain of the whole surface steadies the estimates from each spot's few surrounding pixels.
    least_grain = min(_surface_grain(smooth, radius), most_grain)
    least_response = max(settings.min_contrast, settings.threshold * least_grain) * _DISC_RESPONSE / 2
    for sign in {"both": (-1, 1), "dark": (-1,), "bright": (1,)}[settings.polarity]:
        xs, ys, strengths = _peaks(sign * response, least_response)
        for start in range(0, len(xs), _BATCH):
            x, y, strength = (values[start : start + _BATCH] for values in (xs, ys, strengths))
            profiles, grain = _profiles(smooth, x, y, radius)
            contrast, size, is_round = _measure(sign * profiles)
            needed = settings.threshold * grain.clip(least_grain, most_grain)
            # A border mirrors the noise, and two mirror any dark corner into a disc.
            borders = sum(np.minimum(at, side - 1 - at) < radius * 0.75 for at, side in ((x, width), (y, height)))
            needed *= np.where(borders, math.sqrt(2), 1)
            stands_out = contrast >= np.maximum(needed, settings.min_contrast)
            # A halo or a gap gets its response from its neighbours, and has no contrast to match.
            is_own = contrast * _DISC_RESPONSE >= 0.6 * strength
            spots = np.column_stack((strength, x, y, size * radius, sign * contrast))
            yield from spots[stands_out & is_round & is_own & (borders < 2)].tolist()


def _surface_grain(smooth: Floats, radius: float) -> float:
    x, y = np.meshgrid(*(np.linspace(0, side - 1, 10, dtype=np.float32)[1:-1] for side in smooth.shape[::-1]))
    return float(np.median(_profiles(smooth, x.ravel(), y.ravel(), radius)[1]))


def _peaks(response: Floats, least: float) -> tuple[Floats, Floats, Floats]:
    """The local maxima's x and y, placed between pixels by a parabola, and their heights."""
    rows, columns = np.nonzero((response > least) & (response >= cv2.dilate(response, np.ones((3, 3), np.uint8))))
    padded = np.pad(response, 1, mode="reflect")
    peak = response[rows, columns]

    def offset(before: Floats, after: Floats) -> Floats:
        return (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9)

    x = columns + offset(padded[rows + 1, columns], padded[rows + 1, columns + 2])
    y = rows + offset(padded[rows, columns + 1], padded[rows + 2, columns + 1])
    return x, y, peak


def _profiles(smooth: Floats, x: Floats, y: Floats, radius: float) -> tuple[Floats, Floats]:
    """Grey along the rays from each place (places x rays x reach) above its background, and that background's grain."""
    map_x = (x[:, None] + radius * _RAYS_X.ravel()).astype(np.float32)
    map_y = (y[:, None] + radius * _RAYS_Y.ravel()).astype(np.float32)
    values = cv2.remap(smooth, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT_101)
    values = values.reshape(-1, *_RAYS_X.shape)
    grain = _centre(values)
    # Take out uneven lighting as a plane. Clipping keeps neighbouring spots from tilting it.
    calm = values[:, :, _AROUND].clip(-1.5 * grain[:, None, None], 1.5 * grain[:, None, None])
    for rays in (_RAYS_X, _RAYS_Y):
        slope = np.tensordot(calm, rays[:, _AROUND]) / np.square(rays[:, _AROUND]).sum()
        values -= slope[:, None, None] * rays
    return values, _centre(values)


def _centre(values: Floats) -> Floats:
    """Subtract the median of the surroundings in place, and return their robust standard deviation."""
    values -= np.median(values[:, :, _AROUND], axis=(1, 2), keepdims=True)
    # The lower quartile holds even where other spots crowd the surroundings.
    return np.quantile(np.abs(values[:, :, _AROUND]), 0.25, axis=(1, 2)) / _QUARTILE_OF_NOISE


def _measure(profiles: Floats) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Each spot's contrast, its radius at half of that (in units of the size sought), and whether it is compact."""
    contrast = np.median(profiles[:, :, _CORE], axis=(1, 2))
    excess = profiles - contrast[:, None, None] / 2
    outside = excess < 0
    first = outside.argmax(axis=2)[..., None].clip(1)
    inner, outer = np.take_along_axis(excess, first - 1, 2), np.take_along_axis(excess, first, 2)
    edges = ((first - 1 + inner / np.maximum(inner - outer, 1e-9)) * _STEP)[..., 0]
    size = np.median(edges, axis=1)
    # Along a scratch or an edge, some ray never gets out.
    is_round = np.all(profiles.min(axis=2) < contrast[:, None] / 3, axis=1)
    is_round &= ~outside[:, 0, 0] & (size > 0.75) & (size < 1.4)
    # Smoothing pulls a curved edge inwards by sigma² / 2r.
    return contrast, size + _SMOOTHING**2 / 2, is_round


def _strongest_apart(found: list[_Spot]) -> list[_Spot]:
    """One spot is found at several sizes: keep the strongest, and drop what overlaps it."""
    kept: list[_Spot] = []
    cells: dict[tuple[int, ...], list[_Spot]] = defaultdict(list)
    for spot in sorted(found, reverse=True):
        spans = (range(int(at - spot.radius) // 16, int(at + spot.radius) // 16 + 1) for at in (spot.x, spot.y))
        covered = [cells[cell] for cell in product(*spans)]
        if not any(_overlap(spot, other) for cell in covered for other in cell):
            kept.append(spot)
            for cell in covered:
                cell.append(spot)
        if len(kept) > MAX_SHAPES:
            raise UserError(f"the image has over {MAX_SHAPES:,} spots; raise the threshold or the smallest radius")
    return kept


def _overlap(one: _Spot, other: _Spot) -> bool:
    small, large = sorted((one.radius, other.radius))
    return math.hypot(one.x - other.x, one.y - other.y) < large + small / 2

"""The roundness check: find the part, trace its outline, fit a circle, and compare the two."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from flawline.vision.images import Pixels
from flawline.vision.station.circles import CUT, NoPartError, Oval, find_part, fit_oval
from flawline.vision.station.outline import SHARP, Outline, reach_of, trace_outline
from flawline.vision.station.robust import Array, running_median
from flawline.vision.station.verdict import Roundness

LEAST_RADIUS = 15  # anything smaller is dirt
_SEARCH_SIDES = (240, 720, 2160)  # a small part in a large frame needs a closer look
_MOST_STRAYS, _MOST_POINTS = 20, 24


def measure_roundness(
    pixels: Pixels, max_deviation: float | None = None, max_std: float | None = None, origin: tuple[int, int] = (0, 0)
) -> Roundness:
    """Limits are in pixels, and follow the radius if left out. Raises NoPartError if there is no whole part."""
    outline = _outline(pixels)
    points = outline.points
    circle = fit_oval(points, swelling=False)
    deviations = np.abs(points - circle.centre) - circle.radius
    usual_deviation, usual_std = _default_limits(outline, circle.radius, deviations)
    max_deviation, max_std = max_deviation or usual_deviation, max_std or usual_std
    shift = complex(*origin) + 0.5 + 0.5j  # from pixel centres to pixel edges
    return Roundness(
        center=_pair(circle.centre + shift),
        radius=round(circle.radius, 3),
        std=round(float(deviations.std()), 3),
        deviation=round(float(np.abs(deviations).max()), 3),
        max_std=round(max_std, 3),
        max_deviation=round(max_deviation, 3),
        worst=_pair(points[np.abs(deviations).argmax()] + shift),
        strays=_strays(points + shift, np.abs(deviations) > max_deviation),
    )


def _default_limits(outline: Outline, radius: float, deviations: Array) -> tuple[float, float]:
    # A pixel's steps, or noise, must not reject a perfect part; 0.4 is the published limit at a radius of 160.
    deviation, std = max(1.0, 0.0025 * radius, 5.5 * outline.jitter), max(0.4, 0.001 * radius, 2 * outline.jitter)
    # A soft edge belongs to a rounded or moulded rim, and shifts with the light. It may wander within its own width,
    # but only smoothly: a chip or a flat stands out from its neighbourhood.
    play = min(max(outline.blur - SHARP, 0) / 2, 1) * min(2 * outline.blur, 0.025 * radius)
    if np.abs(deviations - running_median(deviations)).max() > max(deviation, 0.3 * play):
        return deviation, std
    return max(deviation, play), max(std, 0.4 * play)


def _outline(pixels: Pixels) -> Outline:
    height, width = pixels.shape[:2]
    for factor in dict.fromkeys(max(1, round(math.sqrt(width * height) / side)) for side in _SEARCH_SIDES):
        rows, columns = height // factor, width // factor
        if min(rows, columns) < 8:
            continue
        small = cv2.resize(pixels[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)
        to_grey = _clearest_grey(small)
        found, shift = find_part(to_grey(small)), (factor - 1) / 2 * (1 + 1j)
        if isinstance(found, np.ndarray):
            return Outline(found * factor + shift, jitter=0, blur=0)
        if found and found.radius * factor >= LEAST_RADIUS:
            guide = Oval(found.centre * factor + shift, found.radius * factor, found.swell * factor)
            return _traced(pixels, to_grey, guide)
    raise NoPartError("no part was found")


def _clearest_grey(small: Pixels) -> Callable[[Pixels], Array]:
    """Mixes the colours so that edges show best: red on green may have none in plain grey."""
    if small.ndim == 2:
        return lambda pixels: pixels.astype(np.float32)
    changes = np.diff(small[::4, ::4].astype(np.float32), axis=1).reshape(-1, 3)
    weights = np.linalg.eigh(changes.T @ changes)[1][:, -1]
    return lambda pixels: cv2.transform(pixels.astype(np.float32), weights[None] / np.abs(weights).sum())


def _traced(pixels: Pixels, to_grey: Callable[[Pixels], Array], guide: Oval) -> Outline:
    _check_whole(pixels, guide, slack=0.02 * guide.radius + 1)
    extent = guide.radius + abs(guide.swell) + 2 * reach_of(guide.radius)
    x0, y0 = max(0, int(guide.centre.real - extent)), max(0, int(guide.centre.imag - extent))
    grey = to_grey(pixels[y0 : int(guide.centre.imag + extent) + 1, x0 : int(guide.centre.real + extent) + 1])
    grey = cv2.medianBlur(grey, 3)  # against hot and dead pixels
    corner = complex(x0, y0)
    guide = Oval(guide.centre - corner, guide.radius, guide.swell)
    for _ in range(3):
        outline = trace_outline(grey, guide)
        guide, before = fit_oval(outline.points), guide
        if abs(guide.centre - before.centre) + abs(guide.swell - before.swell) < 0.4:
            break
    _check_whole(pixels, Oval(guide.centre + corner, guide.radius, guide.swell), slack=0)
    return outline._replace(points=outline.points + corner)


def _check_whole(pixels: Pixels, guide: Oval, slack: float) -> None:
    height, width = pixels.shape[:2]
    directions = np.exp(1j * np.radians(np.arange(0, 360, 5)))
    rim = guide.centre + guide.radii(directions) * directions
    if min(rim.real.min(), rim.imag.min(), width - 1 - rim.real.max(), height - 1 - rim.imag.max()) < -slack:
        raise NoPartError(CUT)


def _strays(points: Array, beyond: Array) -> list[list[tuple[float, float]]]:
    ends = np.flatnonzero(np.diff(beyond, prepend=False, append=False)).reshape(-1, 2)
    longest = sorted(ends.tolist(), key=lambda run: run[0] - run[1])[:_MOST_STRAYS]
    spread = (np.linspace(start - 1, stop, min(stop - start + 2, _MOST_POINTS)) for start, stop in longest)
    return [[_pair(point) for point in points.take(places.astype(np.intp), mode="wrap")] for places in spread]


def _pair(point: complex) -> tuple[float, float]:
    return round(float(point.real), 2), round(float(point.imag), 2)

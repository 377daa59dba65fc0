"""A round part's outline to a fraction of a pixel: Canny's ridge of steepest grey, sought along rays."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from flawline.vision.station.circles import NoPartError, Oval
from flawline.vision.station.robust import Array, middle, running_median, spread

_MOST_RAYS = 16_000
_SMOOTHINGS = (0.8, 1.15, 1.6, 2.2, 3, 4.2, 6)  # in pixels
_JITTER, _MOST_JITTER = 0.18, 0.5  # pixels by which noise may move the outline: the aim, and the limit
_CLEAR = 11  # times the noise; noise then never halves the edge
_ROUNDING = 0.3  # the noise of whole grey levels
SHARP, _WIDE = 2.5, 3.5  # pixels of blur: a lens in focus stays under the first


class Outline(NamedTuple):
    points: Array  # one for each ray
    jitter: float  # the standard deviation that noise alone would give them
    blur: float  # the edge's own softness, as the standard deviation of a Gaussian


class _Edge(NamedTuple):
    slopes: Array  # rays x steps, with the sign that makes the edge a ridge
    place: int  # the step where it runs
    strength: Array  # of each ray's neighbourhood
    noise: float
    jitter: float
    smoothing: float

    @property
    def doubt(self) -> float:
        """Above 1, noise could pass for a chip where the edge is faintest."""
        return max(self.jitter / _JITTER, (_CLEAR * self.noise / middle(self.strength, 0.1)) ** 2)


def reach_of(radius: float) -> int:
    """How far from the circle the outline is sought. A deeper chip is reported as this deep."""
    return max(12, round(0.12 * radius))


def trace_outline(grey: Array, guide: Oval) -> Outline:
    count, reach = min(round(2 * math.pi * guide.radius), _MOST_RAYS), reach_of(guide.radius)
    directions = np.exp(2j * np.pi * np.arange(count) / count)
    rim, steps = guide.centre + guide.radii(directions) * directions, np.arange(-reach, reach + 1, dtype=np.float32)
    x = np.outer(directions.real.astype(np.float32), steps) + rim.real.astype(np.float32)[:, None]
    y = np.outer(directions.imag.astype(np.float32), steps) + rim.imag.astype(np.float32)[:, None]
    band = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    edge = _edge(band, _SMOOTHINGS[0])
    for smoothing in _SMOOTHINGS[1:]:
        if edge.doubt <= 1 or smoothing > max(3, guide.radius / 10):
            break
        # Smoothing quells noise, but also flattens a small chip.
        edge = min(edge, _edge(band, smoothing), key=lambda each: each.doubt * math.hypot(1, each.smoothing / 4))
    steps = _ridge(edge)
    blur = _blur(edge, steps)
    # A wide ridge has a flat top, on which any ripple is a peak.
    if blur > _WIDE and edge.smoothing < 0.6 * blur:
        edge = _edge(band, min(0.6 * blur, _SMOOTHINGS[-1]))
        steps = _ridge(edge)
    if edge.jitter > _MOST_JITTER or middle(edge.strength) < _CLEAR / 2 * edge.noise:
        raise NoPartError("the part's edge is too faint or too blurred to measure")
    return Outline(rim + (steps - reach) * directions, edge.jitter, blur)


def _edge(band: Array, smoothing: float) -> _Edge:
    wrap = math.ceil(4 * smoothing)
    smooth = cv2.GaussianBlur(np.concatenate((band[-wrap:], band, band[:wrap])), (0, 0), smoothing)[wrap:-wrap]
    slopes = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
    stride = len(slopes) // 128 + 1
    usual = middle(slopes[::stride])
    # Rays this far apart share their light and their edges, but not their noise.
    scatter = (slopes[wrap::stride] - slopes[:-wrap:stride]) * math.sqrt(0.5)
    noise = max(spread(scatter), 0.2 * _ROUNDING / smoothing**2)
    place, rim = _outermost_peak(np.abs(usual), noise), 1 + int(usual[1:-1].argmin())
    if 0 < usual[place] < -usual[rim] and 0 < place - rim <= 6 and _is_shadow(slopes[::stride], place, rim):
        place = rim
    slopes *= np.sign(usual[place])
    near = slopes[:, max(place - 2, 0) : place + 3].T.copy()
    strength, opposite = running_median(near.max(axis=0)), running_median(-near.min(axis=0))
    # A shadow or a highlight can turn the edge over for a stretch.
    turned = (strength < 0.25 * middle(strength)) & (opposite > 2 * strength)
    slopes[turned] *= -1
    top = max(abs(usual[place]), 1e-9)
    strength = np.where(turned, opposite, strength).clip(0.3 * top)
    # Noise tilts the ridge, which moves its top by the tilt over its curvature.
    tilt = max(spread(np.diff(scatter)), 0.25 * _ROUNDING / smoothing**3)
    curvature = (2 - (usual[place - 1] + usual[place + 1]) / (usual[place] or 1)) * min(top, middle(strength, 0.1))
    return _Edge(slopes, place, strength, noise, float(tilt / max(curvature, 1e-9)), smoothing)


def _outermost_peak(profile: Array, noise: float) -> int:
    """A chamfer or a ring just inside the rim may well be the stronger edge."""
    inner = profile[1:-1]
    ground = middle(profile, 0.2)
    least = ground + max(0.15 * (inner.max() - ground), 0.7 * noise)
    peaks = np.flatnonzero((inner >= profile[:-2]) & (inner > profile[2:]) & (inner >= least))
    return 1 + int(peaks[-1] if len(peaks) else inner.argmax())


def _is_shadow(slopes: Array, place: int, rim: int) -> bool:
    """A contact shadow is darkest at the rim, and fades outwards at once, far more softly than any edge of the part."""
    start = max(rim - 3, 0)
    inward, _ = _half_widths(-slopes, start + slopes[:, start : rim + 4].argmin(axis=1))
    _, outward = _half_widths(slopes, rim + slopes[:, rim : place + 4].argmax(axis=1))
    return outward > 1.5 * inward > 0


def _blur(edge: _Edge, steps: Array) -> float:
    """Of the steeper side, since a shadow or a chamfer widens only one."""
    stride = len(steps) // 64 + 1
    half_width = min(_half_widths(edge.slopes[::stride], steps[::stride].round().astype(np.intp)))
    return math.sqrt(max(half_width**2 / math.log(4) - edge.smoothing**2, 0))


def _half_widths(slopes: Array, tops: Array) -> tuple[float, float]:
    """The steps in which a ridge halves, inwards and outwards. Rays are lined up first, so that form adds nothing."""
    length = slopes.shape[1]
    places = tops[:, None] + np.arange(length) - length // 2
    profile = middle(np.take_along_axis(slopes, places.clip(0, length - 1), axis=1))
    low = np.interp(np.arange(0, length, 0.1), np.arange(length), profile) < profile[length // 2] / 2
    top = length // 2 * 10
    return 0.1 * float(low[top::-1].argmax()), 0.1 * float(low[top:].argmax())


def _ridge(edge: _Edge) -> Array:
    """On each ray, the step of the clear edge nearest to the circle: dust outside and marks inside lie further off."""
    before, slopes, after = edge.slopes[:, :-2], edge.slopes[:, 1:-1], edge.slopes[:, 2:]
    distance = np.abs(np.arange(1, slopes.shape[1] + 1, dtype=np.float32) - edge.place)
    strength = edge.strength[:, None]
    visible = (slopes >= before) & (slopes > after) & (slopes > np.maximum(0.35 * strength, 3 * edge.noise))
    merit = visible * (2 * len(distance) - distance + (slopes > 0.5 * strength) * np.float32(2 * len(distance)))
    rays, best = np.arange(len(slopes)), merit.argmax(axis=1)
    left, top, right = before[rays, best], slopes[rays, best], after[rays, best]
    steps = best + 1 + (right - left) / np.maximum(2 * (2 * top - left - right), 1e-9)
    return np.where(visible[rays, best], steps, 0)

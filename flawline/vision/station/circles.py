"""Finding the part in a reduced image: Canny edges, then a randomised Hough transform. Points are complex numbers."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from flawline.errors import UserError
from flawline.vision.station.robust import Array, fit, middle

CUT = "the part is cut by the frame"
_LEAST_RADIUS = 9  # in the reduced image
_AROUND = np.exp(2j * np.pi * np.arange(64) / 64)
_LONGEST_CHAINS = 12
_PAIRS = np.random.default_rng(0).random((2, 6000))  # of edge pixels; the same for every image
_MOST_TRIALS = 200


class NoPartError(UserError):
    pass


@dataclass(frozen=True, slots=True)
class Oval:
    """A circle whose radius may swell twice a turn, as a tilted part's does."""

    centre: complex
    radius: float
    swell: complex = 0j

    def radii(self, directions: Array) -> Array:
        return self.radius + (self.swell * directions**2).real


def fit_oval(points: Array, swelling: bool = True) -> Oval:
    """Least squares, again and again without the points that stray, so that a chip does not pull the circle."""
    origin = points.mean()
    points = points[:: len(points) // 360 + 1] - origin
    doubled = np.exp(2j * np.angle(points))
    terms = [2 * points.real, 2 * points.imag, np.ones(len(points))]
    terms += [doubled.real, -doubled.imag] if swelling else []
    x, y, rest, *swell = fit(np.column_stack(terms), np.abs(points) ** 2, rounds=4)[0]
    radius = math.sqrt(max(rest + x * x + y * y, 1))
    return Oval(complex(origin + complex(x, y)), radius, complex(*swell) / (2 * radius))


class _Edges:
    def __init__(self, grey: Array) -> None:
        smooth = cv2.GaussianBlur(grey, (0, 0), 1.1)
        dx, dy = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
        size = cv2.magnitude(dx, dy)
        # Uneven light is a slope too, but one without level ground nearby.
        sharp = size > 2 * cv2.erode(size, np.ones((21, 21), np.uint8))
        top = max(float(size.max()), 1e-6)
        low = max(2.5 * float(middle(size[::3, ::3].ravel())), 0.03 * top, 4.0)
        gain = sharp * np.float32(10_000 / top)
        limits = low * 10_000 / top, low * 16_000 / top
        self.bitmap: Array = cv2.Canny(
            (dx * gain).astype(np.int16), (dy * gain).astype(np.int16), *limits, L2gradient=True
        )
        rows, columns = np.divmod(np.flatnonzero(self.bitmap), grey.shape[1])
        self.points, self.strength = columns + 1j * rows, size[rows, columns]
        self._normals = (dx[rows, columns] + 1j * dy[rows, columns]) / self.strength
        self._nearest = cv2.distanceTransformWithLabels(
            255 - self.bitmap, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )[1]

    def inside(self, points: Array, margin: float | Array) -> Array:
        height, width = self.bitmap.shape
        x, y = points.real, points.imag
        return (x >= margin) & (y >= margin) & (x <= width - 1 - margin) & (y <= height - 1 - margin)

    def trial_circles(self) -> tuple[Array, Array]:
        """Centres and radii: where the normals of two edge pixels cross, equally far from both."""
        pairs = (_PAIRS * len(self.points)).astype(np.intp)
        (a, b), (from_a, from_b) = self.points[pairs], self._normals[pairs]
        sine = (from_a.conj() * from_b).imag
        to_a, to_b = ((b - a).conj() * np.stack((from_b, from_a))).imag / np.where(sine, sine, 1)
        fitting = (np.abs(sine) > 0.6) & (np.abs(to_a - to_b) < 1 + 0.03 * np.abs(to_a))
        kept = np.flatnonzero(fitting & (np.abs(to_a) >= _LEAST_RADIUS - 1))[:_MOST_TRIALS]
        return (a + to_a * from_a)[kept], np.abs(to_a + to_b)[kept] / 2

    def near(self, rims: Array) -> tuple[Array, Array]:
        """For points around circles, the nearest edge pixel and its distance: infinite unless it runs along the rim."""
        height, width = self.bitmap.shape
        x, y = (
            (rims.real + 0.5).clip(0, width - 1).astype(np.intp),
            (rims.imag + 0.5).clip(0, height - 1).astype(np.intp),
        )
        index = self._nearest[y, x] - 1
        along = np.abs((self._normals[index] * _AROUND.conj()).real) > 0.9
        return index, np.where(along & self.inside(rims, -1), np.abs(self.points[index] - rims), np.inf)


def find_part(grey: Array) -> Oval | Array | None:
    """The outermost circle; or the outline of a part that is nothing like one; or None. Pixel centres are whole."""
    edges = _Edges(grey)
    chains = _chains(edges.bitmap)
    if not chains:
        return None
    oval = _outermost(edges, *edges.trial_circles())
    if oval is None:
        return _other_outline(edges, chains[0])
    # An outline that is faint, in pieces or mostly beyond the frame has no long chain, but shares a bore's centre.
    wider = np.arange(oval.radius * 1.1 + 2, math.hypot(*grey.shape) / 2 + oval.radius)
    rims = oval.centre + wider[:, None] * _AROUND
    seen, hits = edges.inside(rims, 2).sum(axis=1), (edges.near(rims)[1] < 1.5).sum(axis=1)
    wider = wider[(seen >= 8) & (hits >= 0.75 * seen)]
    if len(wider) and not (oval := _outermost(edges, np.full(len(wider), oval.centre), wider)):
        raise NoPartError(CUT)
    if (outer := _enclosing_chain(edges, oval)) is None:
        return oval
    point = outer[0, 0].tolist()
    return _other_outline(
        edges, next((each for each in chains if cv2.pointPolygonTest(each, point, False) >= 0), outer)
    )


def _chains(bitmap: Array) -> list[Array]:
    """The outer contours of the edges that span most, with small gaps bridged. Widest first."""
    contours, family = cv2.findContours(
        cv2.dilate(bitmap, np.ones((2, 2), np.uint8)), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE
    )
    outer = [contour for place, contour in enumerate(contours) if len(contour) > 40 and family[0, place, 3] < 0]
    return sorted(outer, key=_span, reverse=True)[:_LONGEST_CHAINS]


def _span(chain: Array) -> float:
    return cv2.contourArea(cv2.convexHull(chain))


def _points(chain: Array) -> Array:
    return chain[:, 0, 0] + 1j * chain[:, 0, 1] - (0.5 + 0.5j)  # the bridging moved them


def _outermost(edges: _Edges, centres: Array, radii: Array) -> Oval | None:
    index, gaps = edges.near(centres[:, None] + radii[:, None] * _AROUND)
    close = gaps < 1.5 + 0.03 * radii[:, None]
    likely = (close.mean(axis=1) >= 0.65) & (radii >= _LEAST_RADIUS)
    if not likely.any():
        return None
    # Of circles about as large as the largest, the clearest: the others are its shadow, or fit it badly.
    largest = likely & (radii >= 0.93 * radii[likely].max() - 1)
    best = np.argmax(largest * (np.sqrt(edges.strength[index]) / (1 + gaps**2)).sum(axis=1))
    apart = np.abs(centres - centres[best]) > radii[best] + 0.5 * radii
    if (likely & apart & (radii > 0.7 * radii[best]) & edges.inside(centres, radii)).any():
        raise NoPartError("the image shows more than one round part")
    oval = fit_oval(edges.points[index[best][close[best]]], swelling=False)
    for _ in range(2):
        nearest, gap = edges.near(oval.centre + oval.radii(_AROUND) * _AROUND)
        if (kept := gap < 1.5 + 0.05 * oval.radius).sum() > len(kept) / 2:
            oval = fit_oval(edges.points[nearest[kept]])
    return oval


def _enclosing_chain(edges: _Edges, oval: Oval) -> Array | None:
    """An edge that bends around the circle, which is then only a bore or a ring. A faint one must close."""
    offsets = edges.points - oval.centre
    beyond = np.abs(offsets) - oval.radii(np.exp(1j * np.angle(offsets)))
    rim = middle(edges.strength[np.abs(beyond) <= max(2, np.abs(beyond).min())])
    for least_strength, least_turn in ((0.12 * rim, 0.3), (0, 0.9)):
        outside = edges.points[(beyond > 2 + 0.03 * oval.radius) & (edges.strength > least_strength)]
        if len(outside) < oval.radius:
            continue
        bitmap = np.zeros_like(edges.bitmap)
        bitmap[outside.imag.astype(np.intp), outside.real.astype(np.intp)] = 255
        for chain in _chains(bitmap):
            points = _points(chain)
            turn = len(np.unique(np.floor(np.angle(points - oval.centre) * 18 / np.pi))) / 36
            # A shadow lies to one side, and the rim beside a chamfer is found when the outline is traced.
            is_close = np.abs(points - oval.centre).max() < (1.3 if turn < 0.75 else 1.1) * oval.radius + 1
            is_texture = not least_strength and not edges.inside(points, 1).all()
            if turn > least_turn and _span(chain) > 1.5 * oval.radius**2 and not (is_close or is_texture):
                return chain
    return None


def _other_outline(edges: _Edges, chain: Array) -> Array | None:
    points, span = _points(chain), _span(chain)
    if span < math.pi * _LEAST_RADIUS**2:
        return None
    if not edges.inside(points, 1).all():
        raise NoPartError(f"{CUT}, or another edge runs around it")
    # These points are too coarse to vouch for a part that is nearly round.
    circle = fit_oval(points, swelling=False)
    if cv2.contourArea(chain) < 0.4 * span or np.ptp(np.abs(points - circle.centre)) < 4:
        raise NoPartError("the part's outline cannot be followed")
    return points

"""Drawn bearing rollers in three views, for the demo and for tests. Results on them prove no accuracy."""

import math

import numpy as np

from flawline.vision.generated import Plane, blurred_noise
from flawline.vision.pictures import encode
from flawline.vision.raster import mask_from_bitmap
from flawline.vision.samples import ClassSpec, Labels
from flawline.vision.shapes import Shape
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.verdict import Outcome

ROLLER_VIEWS = ("top", "bottom", "side")
ROLLER_KINDS: dict[str, Outcome] = {
    "good": "pass",
    "chipped": "fail",
    "scratched": "fail",
    "small-mark": "pass",
    "large-mark": "fail",
}
ROLLER_CLASSES = (
    ClassSpec("mark", description="A dark dent on an end face."),
    ClassSpec("scratch", description="A bright line on the cylinder, ending in the pit where the grit stuck."),
)
FRAME_MM, AREA_LIMIT_MM2 = 20, 1.0
_MARK_MM2 = {"small-mark": (0.35, 0.6), "large-mark": (1.6, 2.6)}
_BELT, _STEEL, _MARK, _SCRATCH = 70, 160, 15, 250


def roller(seed: int, kind: str, side: int = 200) -> dict[str, tuple[bytes, Labels]]:
    """A PNG and its boxes for each view. A chip has no box: it is for the roundness check."""
    random = np.random.default_rng(seed)
    flawed = "side" if kind == "scratched" else ROLLER_VIEWS[random.integers(2)]
    views = {}
    for view in ROLLER_VIEWS:
        draw = _cylinder if view == "side" else _end_face
        surface, label, defect = draw(random, side, kind if view == flawed else "good")
        surface += 2 * random.standard_normal(surface.shape, np.float32)
        mask = mask_from_bitmap(label, defect > 0.5)
        labels = Labels((Shape.box(label, mask.bbox),) if mask else ())
        views[view] = encode(surface.clip(0, 255).round().astype(np.uint8), "png"), labels
    return views


def roller_station(model: str | None = None, side: int = 200) -> StationDefinition:
    """The published station: any defect rejects on the cylinder, and roundness and area decide on the end faces.

    Without a model, the spots step takes the detector's place.
    """
    spots = {"kind": "spots", "polarity": "dark", "min_radius": side / 80, "max_radius": side / 16, "min_contrast": 0.2}
    find = {"kind": "model", "model": model} if model else spots
    end_face = {
        "steps": [{"kind": "roundness"}, find, *([{"kind": "area"}] if model else [])],
        "rules": [{"kind": "largest-area", "limit": AREA_LIMIT_MM2, "unit": "mm"}],
    }
    cylinder = {"steps": [find], "rules": [{"kind": "any"}]}
    views = [
        {"name": name, "mm_per_pixel": FRAME_MM / side, **(cylinder if name == "side" else end_face)}
        for name in ROLLER_VIEWS
    ]
    return StationDefinition.model_validate({"name": "Bearing rollers", "views": views})


def _disc(side: int, centre: complex, radius: float) -> Plane:
    """The share of each pixel that a disc covers."""
    y, x = np.ogrid[:side, :side]
    return (radius + 0.5 - np.hypot(x + 0.5 - centre.real, y + 0.5 - centre.imag)).clip(0, 1).astype(np.float32)


def _end_face(random: np.random.Generator, side: int, kind: str) -> tuple[Plane, str, Plane]:
    centre, radius = side * complex(*random.uniform(0.47, 0.53, 2)), side * 0.4
    direction = np.exp(2j * np.pi * random.random())
    face, mark = _disc(side, centre, radius), np.zeros((side, side), np.float32)
    if kind == "chipped":
        depth = side * random.uniform(0.015, 0.03)
        face *= 1 - _disc(side, centre + direction * (radius + depth), 2 * depth)
    if kind in _MARK_MM2:
        size = math.sqrt(random.uniform(*_MARK_MM2[kind]) / math.pi) * side / FRAME_MM
        mark = _disc(side, centre + direction * radius * random.uniform(0, 0.55), size)
    chamfer = face - _disc(side, centre, 0.93 * radius) * face
    steel = _STEEL + 3 * blurred_noise(random, side, 5, 0.6) - 18 * chamfer
    light = 1 + np.linspace(-1, 1, side, dtype=np.float32) * random.uniform(-0.1, 0.1)
    return light * (_BELT + face * (steel - _BELT) + mark * (_MARK - steel)), "mark", mark


def _cylinder(random: np.random.Generator, side: int, kind: str) -> tuple[Plane, str, Plane]:
    """Unrolled, as a line-scan camera sees it."""
    across = np.linspace(-1, 1, side, dtype=np.float32)
    steel = _STEEL - 25 * across**4 + 4 * blurred_noise(random, side, 0.6, 8)
    if kind != "scratched":
        return steel, "scratch", np.zeros_like(steel)
    end, length = side * complex(*random.uniform(0.35, 0.65, 2)), side * random.uniform(0.18, 0.3)
    y, x = np.ogrid[:side, :side]
    places = (x + 1j * y - end) * np.exp(2j * np.pi * random.random())
    line = (side / 200 + 0.5 - np.abs(places - places.real.clip(0, length))).clip(0, 1).astype(np.float32)
    pit = _disc(side, end + 0.5 + 0.5j, side / 50)
    return (steel + line * (_SCRATCH - steel)) * (1 - pit) + _BELT * pit, "scratch", np.maximum(line, pit)

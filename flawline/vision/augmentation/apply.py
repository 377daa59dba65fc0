"""Augmenting one image with its labels. All geometric steps fold into one warp; the others follow in order."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from flawline.vision import tones
from flawline.vision.augmentation import steps as table
from flawline.vision.images import Pixels
from flawline.vision.samples import Labels
from flawline.vision.shapes import Point, Shape, Size
from flawline.vision.warp import (
    Matrix,
    move_bounds,
    move_points,
    move_shapes,
    shift,
    size_of,
    stretch,
    warp_pixels,
)

_DRAWS = 12
_WINDOW_MARGIN = 0.1
_IDENTITY = np.eye(3)


def augment(
    pixels: Pixels,
    labels: Labels,
    steps: Sequence[table.AugmentationStep],
    rng: Generator,
    *,
    white: int | None = None,
    among_tagged: bool = False,
) -> tuple[Pixels, Labels]:
    """One random variant. The input is never changed, but may be returned as it is.

    It still shows every class that had a shape.
    `white` is the value of white; without it, `tones.white_level` guesses.

    A tag does not say where its defect is, so a tagged image stays wholly in view. With `among_tagged` so does a
    good part, or a classifier would learn to tell the two apart by their borders.
    """
    size = size_of(pixels)
    moves, retouches, corners = _chosen(steps, rng)
    white = white or tones.white_level(pixels)
    if moves and (labels.classes != {s.label for s in labels.shapes} or (among_tagged and not labels.shapes)):
        matrix = _zoomed_out(_draw(moves, size, rng), size)
        shapes = move_shapes(labels.shapes, matrix, size, box_corners=corners)
    elif moves:
        matrix, shapes = _keeping_classes(labels.shapes, moves, size, corners, rng)
    else:
        matrix, shapes = _IDENTITY, labels.shapes
    if not np.array_equal(matrix, _IDENTITY):
        # A flat fill: mirroring or smearing the border would show defects that have no label.
        pixels = warp_pixels(pixels, matrix, size, tones.typical_colour(pixels))
    return retouch(pixels, retouches, white, rng), replace(labels, shapes=shapes)


class Window(NamedTuple):
    """A random variant of a part of an image, whose pixels are still to be warped and retouched."""

    matrix: Matrix
    shapes: tuple[Shape, ...]  # those that it shows
    retouches: list[table.Photometric]


def draw_window(
    source: Size,
    shapes: Sequence[Shape],
    steps: Sequence[table.AugmentationStep],
    rng: Generator,
    size: Size,
    around: Point,
) -> Window:
    """One of `size` that holds the point `around`."""
    moves, retouches, corners = _chosen(steps, rng)
    matrix = _window(_draw(moves, source, rng), source, size, around, rng)
    return Window(matrix, move_shapes(shapes, matrix, size, box_corners=corners), retouches)


def retouch(pixels: Pixels, steps: Sequence[table.Photometric], white: int, rng: Generator) -> Pixels:
    for step in steps:
        pixels = _retouch(pixels, step, white, rng)
    return pixels


def _chosen(
    steps: Sequence[table.AugmentationStep], rng: Generator
) -> tuple[list[table.Geometric], list[table.Photometric], bool]:
    """The steps whose chance came up, and whether turned boxes go around their corners."""
    chosen = [step for step in steps if rng.random() < step.chance]
    moves = [step for step in chosen if isinstance(step, table.Geometric)]
    corners = any(isinstance(step, table.Rotate) and step.boxes == "corners" for step in moves)
    return moves, [step for step in chosen if isinstance(step, table.Photometric)], corners


def _keeping_classes(
    shapes: tuple[Shape, ...], moves: list[table.Geometric], size: Size, corners: bool, rng: Generator
) -> tuple[Matrix, tuple[Shape, ...]]:
    """Draw until each class has a shape whose centre is in view, so that a defective part never turns good."""
    classes = {shape.label for shape in shapes}
    for _ in range(_DRAWS):
        matrix = _draw(moves, size, rng)
        if {shape.label for shape in shapes if _centre_in_view(shape, matrix, size)} == classes:
            moved = move_shapes(shapes, matrix, size, box_corners=corners)
            if {shape.label for shape in moved} == classes:
                return matrix, moved
    matrix = _zoomed_out(matrix, size)  # defects in opposite corners leave under most draws
    return matrix, move_shapes(shapes, matrix, size, box_corners=corners)


def _zoomed_out(matrix: Matrix, size: Size) -> Matrix:
    """About the frame's centre, until the whole image shows."""
    x0, y0, x1, y1 = move_bounds((0, 0, *size), matrix)
    x, y = size[0] / 2, size[1] / 2
    zoom = min(1, x / max(x - x0, x1 - x), y / max(y - y0, y1 - y))
    return shift(x, y) @ stretch(zoom, zoom) @ shift(-x, -y) @ matrix


def _centre_in_view(shape: Shape, matrix: Matrix, size: Size) -> bool:
    x0, y0, x1, y1 = move_bounds(shape.bbox, matrix)
    return 0 <= (x0 + x1) / 2 <= size[0] and 0 <= (y0 + y1) / 2 <= size[1]


def _window(matrix: Matrix, source: Size, size: Size, around: Point, rng: Generator) -> Matrix:
    """Put the point at a random place in the window, which stays on the image as far as it can."""
    bounds = move_bounds((0, 0, *source), matrix)
    origin = []
    for axis, position in enumerate(move_points(around, matrix).tolist()):
        wanted = position - size[axis] * rng.uniform(_WINDOW_MARGIN, 1 - _WINDOW_MARGIN)
        low, high = sorted((bounds[axis], bounds[axis + 2] - size[axis]))
        origin.append(round(min(max(wanted, low), high)))
    return shift(-origin[0], -origin[1]) @ matrix


def _draw(moves: list[table.Geometric], source: Size, rng: Generator) -> Matrix:
    matrix = shift(-source[0] / 2, -source[1] / 2)
    for step in moves:
        matrix = _draw_about_centre(step, source, rng) @ matrix
    return shift(source[0] / 2, source[1] / 2) @ matrix


def _draw_about_centre(step: table.Geometric, source: Size, rng: Generator) -> Matrix:
    width, height = source
    match step:
        case table.Rotate():
            angle = math.radians(_draw_degrees(step, rng))
            cos, sin = round(math.cos(angle), 12), round(math.sin(angle), 12)  # exact at quarter turns
            return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
        case table.Translate():
            return shift(round(width * rng.uniform(-step.x, step.x)), round(height * rng.uniform(-step.y, step.y)))
        case table.Flip():
            return stretch(*(-1 if on and rng.random() < 0.5 else 1 for on in (step.horizontal, step.vertical)))
        case table.Scale():
            zoom = math.exp(rng.uniform(math.log(step.smallest), math.log(step.largest)))
            return stretch(zoom, zoom)
        case table.Crop():
            share = rng.uniform(step.smallest, 1)
            play = (1 - share) / 2
            offset = shift(width * rng.uniform(-play, play), height * rng.uniform(-play, play))
            return stretch(1 / share, 1 / share) @ offset


def _draw_degrees(step: table.Rotate, rng: Generator) -> float:
    if step.multiple_of < 0.01:
        return rng.uniform(-step.degrees, step.degrees)
    most = int(step.degrees // step.multiple_of)
    half_turn = most * step.multiple_of == 180  # the same either way, so it counts once
    return int(rng.integers(-most, most, endpoint=not half_turn)) * step.multiple_of


def _retouch(pixels: Pixels, step: table.Photometric, white: int, rng: Generator) -> Pixels:
    match step:
        case table.RandomLogGrey():
            # Even in log(1 + k), along which the picture changes evenly.
            return tones.log_grey(pixels, math.expm1(rng.uniform(0.01, 1) * math.log1p(step.strength)), white)
        case table.SaltAndPepper():
            noisy = pixels.copy()
            count = pixels.shape[0] * pixels.shape[1]
            hits = rng.integers(count, size=rng.binomial(count, step.amount))
            flat = noisy.reshape(count, *pixels.shape[2:])
            flat[hits[::2]], flat[hits[1::2]] = 0, white
            return noisy
        case table.BrightnessContrast():
            gain, contrast = (1 + rng.uniform(-most, most) for most in (step.brightness, step.contrast))
            colour = tones.typical_colour(pixels)
            pivot = sum(colour) / len(colour) / white
            return tones.apply_curve(pixels, lambda level: gain * (pivot + contrast * (level - pivot)), white)
        case table.Blur():
            return cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.3, step.sigma))

"""Drawn parts whose outline is known."""

import cv2
import numpy as np


def disc(
    radius=80, *, frame=None, centre=None, part=190, ground=50, chip=0, width=None, at=0.7, oval=0, rings=(),
    blur=0, noise=2, light=0, smooth=True, seed=0,
):  # fmt: skip
    """`chip` is its depth, and below 0 a burr. `rings` are (radius, grey), outermost first. `light` is its slope."""
    frame = frame or (round(2.5 * radius),) * 2
    centre = centre or (frame[0] / 2 + 0.3, frame[1] / 2 - 0.4)
    x = np.arange(frame[0], dtype=np.float32)[None] + 0.5 - centre[0]
    y = np.arange(frame[1], dtype=np.float32)[:, None] + 0.5 - centre[1]
    distance, rim = np.hypot(x, y), radius
    if chip or oval:
        turn = (np.arctan2(y, x) - at + np.pi) % (2 * np.pi) - np.pi
        along = turn * radius / ((width or 5 * abs(chip) or 1) / 2)
        rim = radius + oval * np.cos(2 * turn) - chip * (1 - along**2).clip(0)

    def inside(edge):
        return (edge + 0.5 - distance).clip(0, 1) if smooth else np.float32(distance < edge)

    face = np.full(distance.shape, part, np.float32)
    for ring, grey in rings:
        face += inside(ring) * (grey - face)
    return shot(ground + inside(rim) * (face - ground), blur=blur, noise=noise, light=light, seed=seed)


def shot(scene, *, blur=0, noise=2, light=0, seed=0):
    """What a camera makes of a scene."""
    scene = np.float32(scene) * np.linspace(1 - light, 1, scene.shape[1], dtype=np.float32)
    if blur:
        scene = cv2.GaussianBlur(scene, (0, 0), blur)
    scene += noise * np.random.default_rng(seed).standard_normal(scene.shape, np.float32)
    return scene.clip(0, 255).round().astype(np.uint8)


def polygon(corners, *, radius=90, centre=(120, 120), turn=0.2, bore=0):
    scene = np.full((240, 240), 50, np.uint8)
    angles = turn + 2 * np.pi * np.arange(corners) / corners
    cv2.fillPoly(scene, [np.int32(np.column_stack((np.cos(angles), np.sin(angles))) * radius + centre)], 190)
    if bore:
        cv2.circle(scene, centre, bore, 50, -1, cv2.LINE_AA)
    return shot(scene)

"""Generated metal plates whose spots are known."""

import cv2
import numpy as np


def plate(seed, count, *, side=256, radii=(2, 9), noise=4.0, gap=4.0):
    """An unevenly lit, brushed 8-bit plate, and its spots as (x, y, radius, sign)."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:side, :side] + 0.5
    grey = 128 + rng.uniform(-30, 30) * (x / side - 0.5) + 12 * np.cos(y / side * np.pi + rng.uniform(0, 6))
    grey += 6 * cv2.GaussianBlur(rng.normal(size=grey.shape), (0, 0), sigmaX=4, sigmaY=0.6)
    spots = []
    while len(spots) < count:
        radius = rng.uniform(*radii)
        cx, cy = rng.uniform(radius + 3, side - radius - 3, 2)
        if all(np.hypot(cx - ox, cy - oy) > radius + other + gap for ox, oy, other, _ in spots):
            sign = rng.choice((-1, 1))
            grey += sign * rng.uniform(40, 90) * np.clip(radius + 0.5 - np.hypot(x - cx, y - cy), 0, 1)
            spots.append((cx, cy, radius, sign))
    return np.rint(grey + rng.normal(0, noise, grey.shape)).clip(0, 255).astype(np.uint8), spots

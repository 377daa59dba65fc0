"""Drawn gears with chipped teeth, labelled with polygons as the VGG Image Annotator exports them.

    python -m benchmarks.gears OUT [--count 100]

They show that a method runs from import to prediction. Results on them prove no accuracy.
"""

import argparse
import json
from pathlib import Path

import cv2
import numpy as np

SIZE, TEETH, ROOT_RADIUS, TIP_RADIUS = (273, 265), 14, 88, 118


def gear(random):
    """The picture, and the outline of each chip. A quarter of the gears are sound."""
    centre, turn = np.divide(SIZE, 2) + random.uniform(-6, 6, 2), random.uniform()

    def points(teeth, radii):
        angles = 2 * np.pi * (np.asarray(teeth) + turn) / TEETH
        return np.rint(centre + np.column_stack((np.cos(angles), np.sin(angles))) * np.vstack(radii)).astype(np.int32)

    metal = random.uniform(140, 200)
    pixels = np.full(SIZE[::-1], random.uniform(20, 50), np.float32)
    profile = np.add.outer(range(TEETH), (-0.33, -0.19, 0.19, 0.33)).ravel()
    cv2.fillPoly(pixels, [points(profile, (ROOT_RADIUS, TIP_RADIUS, TIP_RADIUS, ROOT_RADIUS) * TEETH)], metal)
    cv2.circle(pixels, centre.astype(int), 30, 30, -1)
    chips = []
    for tooth in random.choice(TEETH, random.choice(3, p=(0.25, 0.5, 0.25)), replace=False):
        depths = random.uniform(10, 24, 3)
        across = np.array([-0.19, 0.19, 0.19 + depths[0] / 215, 0, -0.19 - depths[2] / 215])
        chips.append(points(tooth + across, TIP_RADIUS - np.array([0, 0, *depths])))
        cv2.fillPoly(pixels, chips[-1:], metal * random.uniform(0.45, 0.65))
    pixels = cv2.GaussianBlur(pixels, (0, 0), 0.7) + random.normal(0, 6, pixels.shape)
    return pixels.clip(0, 255).astype(np.uint8), chips


def write_gears(folder, count):
    folder.mkdir(parents=True)
    random, entries = np.random.default_rng(0), {}
    for number in range(count):
        pixels, chips = gear(random)
        path = folder / f"gear{number:03}.png"
        cv2.imwrite(path, pixels)
        outlines = [{"name": "polygon", "all_points_x": x, "all_points_y": y} for x, y in (c.T.tolist() for c in chips)]
        regions = [{"shape_attributes": outline, "region_attributes": {"class": "chip"}} for outline in outlines]
        size = path.stat().st_size
        entries[f"{path.name}{size}"] = {"filename": path.name, "size": size, "regions": regions, "file_attributes": {}}
    (folder / "via_region_data.json").write_text(json.dumps(entries))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    write_gears(options.out, options.count)

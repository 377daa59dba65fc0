"""Training on more large images than fit in memory, and finding 10 px specks in a line scan of 8,192 px.

    python -m benchmarks.large_images [--images 600] [--minutes 1.5]

The images are generated, so this shows memory and reach, and nothing about accuracy on real parts.
"""

import argparse
import json
import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import fresh_environment, run

SIDE, SCAN, SPECK = 2048, (8192, 2048), 10


def surface(rng, size):
    return cv2.GaussianBlur(rng.normal(140, 25, size[::-1]).astype(np.float32), (0, 0), 1.5).astype(np.uint8)


def write(path, ground, corners):
    pixels = ground.copy()
    for x, y in corners:
        pixels[y : y + SPECK, x : x + SPECK] -= 40
    cv2.imwrite(str(path), pixels)
    return [{"class": "speck", "kind": "box", "bbox": [x, y, x + SPECK, y + SPECK]} for x, y in corners]


def write_plates(folder, count, rng):
    """Two in three are good."""
    folder.mkdir()
    ground, images = surface(rng, (2 * SIDE, 2 * SIDE)), {}
    for number in range(count):
        left, top = rng.integers(SIDE, size=2)
        corners = rng.integers(SIDE - SPECK, size=(0 if number % 3 else 2, 2)).tolist()
        shapes = write(folder / f"{number}.jpg", ground[top : top + SIDE, left : left + SIDE], corners)
        images[f"{number}.jpg"] = {"size": [SIDE, SIDE], "labelled": True, "shapes": shapes}
    (folder / "labels.json").write_text(json.dumps({"images": images}))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--images", type=int, default=600)
    parser.add_argument("--minutes", type=float, default=1.5)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        environment = fresh_environment(scratch / "home")
        write_plates(scratch / "plates", options.images, rng)
        run(environment, "import", "plates", scratch / "plates")
        _, usage = run(environment, "train", "plates", "--minutes", options.minutes, "--out", scratch / "model")
        card = json.loads((scratch / "model/model.json").read_text())
        prepared = options.images * (SIDE * card["input"]["scale"]) ** 2 / 1e9
        print(f"{prepared:.1f} GB at the network's scale: {usage.seconds:.0f} s, {usage.peak_mb:.0f} MB at the peak")
        print(card["origin"]["training"])
        corners = [(x, int(rng.integers(SCAN[1] - SPECK))) for x in range(0, SCAN[0] - SPECK, 82)]
        write(scratch / "scan.png", surface(rng, SCAN), corners)
        output, usage = run(environment, "predict", scratch / "model", scratch / "scan.png", "--json")
    (image,) = json.loads(output)["images"].values()
    found = np.reshape([shape["bbox"][:2] for shape in image["shapes"]], (-1, 1, 2))
    hits = (np.abs(found - corners).max(axis=2) < SPECK / 2).any(axis=0).sum()
    print(f"{hits} of {len(corners)} specks found, {len(found) - hits} other boxes: ", end="")
    print(f"{usage.seconds:.1f} s, {usage.peak_mb:.0f} MB at the peak")


if __name__ == "__main__":
    main()

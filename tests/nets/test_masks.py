import cv2
import numpy as np

from flawline.vision import predictor_boxes, predictor_tiles
from flawline.vision.model_folder import InputSpec
from flawline.vision.raster import rasterise


def find(network, pixels, size, names="a"):
    return predictor_boxes.find_boxes(network, pixels, 255, InputSpec(channels=1), size, names, np.zeros(len(names)))


def test_tiles_give_each_mask_once_on_its_own_pixels(monkeypatch):
    def bright_regions(planes):
        bright = (planes[0] > 1).astype(np.uint8)
        found = cv2.connectedComponentsWithStats(bright)[2][1:]
        squares = [cv2.resize(bright[y : y + h, x : x + w].astype(np.float32), (12, 12)) for x, y, w, h, _ in found]
        boxes = np.column_stack((found[:, :2], found[:, :2] + found[:, 2:4])).astype(np.float32)
        return boxes, np.ones((len(boxes), 1), np.float32), np.array(squares).reshape(-1, 12, 12)

    monkeypatch.setattr(predictor_tiles, "TILE", 128)
    monkeypatch.setattr(predictor_tiles, "TILE_OVERLAP", 32)
    pixels, corners = np.zeros((300, 501), np.uint8), [(x, y) for x in range(0, 390, 23) for y in range(1, 280, 29)]
    for number, (x, y) in enumerate(corners):
        pixels[y : y + 12, x : x + 12] = np.rot90(np.tri(12), number) * 255
    masks, drawn = find(bright_regions, pixels, (501, 300)), np.zeros_like(pixels)
    for bitmap, (x, y) in (rasterise(mask, (501, 300)) for mask in masks):
        drawn[y : y + 12, x : x + 12] = bitmap * 255
    assert len(masks) == len(corners)
    assert (drawn == pixels).all()


def test_a_mask_follows_the_scale_and_the_edge_and_never_vanishes():
    square = np.zeros((2, 28, 28), np.float32)
    square[0, :, 7:] = 1  # from x = 25 to 40, which the image's edge cuts at 32
    boxes, scores = np.array([(20, 4, 40, 14), (1, 1, 5, 5)], np.float32), np.array([(0.9, 0), (0, 0.8)], np.float32)
    cut, unsure = find(lambda _: (boxes, scores, square), np.zeros((32, 32), np.uint8), (96, 96), "ab")
    assert (cut.label, cut.kind, cut.bbox) == ("a", "mask", (75, 12, 96, 42))
    assert (unsure.label, unsure.bbox) == ("b", (3, 3, 15, 15))

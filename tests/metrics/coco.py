"""pycocotools, as the oracle for average precision."""

import contextlib
import io

import numpy as np
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from flawline.vision.raster import rasterise


def dense(shape, size):
    bitmap, (x, y) = rasterise(shape, size)
    frame = np.zeros(size[::-1], np.uint8, order="F")
    frame[y : y + bitmap.shape[0], x : x + bitmap.shape[1]] = bitmap
    return frame


def dataset(images, classes, size, task="boxes"):
    annotations = []
    for image, labels in enumerate(images, 1):
        for shape in labels.shapes:
            entry = {"bbox": [*shape.bbox[:2], shape.width, shape.height], "area": shape.width * shape.height}
            if task == "masks":
                frame = dense(shape, size)
                entry = {"segmentation": coco_mask.encode(frame), "area": int(frame.sum())}
            entry |= {"id": len(annotations) + 1, "image_id": image, "category_id": classes.index(shape.label)}
            annotations.append(entry | {"score": shape.score, "iscrowd": shape.attributes.get("iscrowd", 0)})
    return {
        "images": [{"id": image + 1, "width": size[0], "height": size[1]} for image in range(len(images))],
        "categories": [{"id": index} for index in range(len(classes))],
        "annotations": annotations,
    }


def evaluate(truth, predicted, task="boxes"):
    """Each AP for each class, from two results of `dataset`."""
    with contextlib.redirect_stdout(io.StringIO()):
        sides = COCO(), COCO()
        for side, data in zip(sides, (truth, predicted), strict=True):
            side.dataset = data
            side.createIndex()
        run = COCOeval(*sides, "segm" if task == "masks" else "bbox")
        run.evaluate()
        run.accumulate()
    ap = np.where(run.eval["precision"] < 0, np.nan, run.eval["precision"])[..., -1].mean(axis=1)  # IoU, class, size
    kinds = {"ap50": ap[0], "ap75": ap[5], "ap": ap.mean(axis=0)}
    sizes = ("", "_small", "_medium", "_large")
    return {kind + size: values[:, index] for kind, values in kinds.items() for index, size in enumerate(sizes)}

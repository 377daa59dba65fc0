"""A task is a COCO file whose images carry a `split`. Here it is laid out for each tool, and scored."""

import contextlib
import io
import json
import random
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import median
from xml.sax.saxutils import escape

Finding = tuple[str, str, list[float], float]  # file name, class, (x0, y0, x1, y1), score


class DetectionTask:
    """The tools see every image under a meaningless name, and the test images only to predict."""

    def __init__(self, path: Path) -> None:
        self.name, self._folder = path.stem, path.parent
        self._coco = json.loads(path.read_text(encoding="utf-8"))
        self._classes = {category["id"]: category["name"] for category in self._coco["categories"]}
        self.classes = list(self._classes.values())
        shuffled = random.Random(0).sample(self._coco["images"], len(self._coco["images"]))
        self._images = {f"{n:05}{Path(image['file_name']).suffix}": image for n, image in enumerate(shuffled)}
        self._boxes = defaultdict(list)
        for label in self._coco["annotations"]:
            self._boxes[label["image_id"]].append((self._classes[label["category_id"]], *label["bbox"]))

    @property
    def longest_side(self) -> float:
        return median(max(image["width"], image["height"]) for image in self._images.values())

    def copy_images(self, split: str, folder: Path) -> dict[str, dict]:
        folder.mkdir(parents=True, exist_ok=True)
        images = {name: image for name, image in self._images.items() if image["split"] == split}
        for name, image in images.items():
            shutil.copyfile(self._folder / image["file_name"], folder / name)
        return images

    def write_voc(self, folder: Path) -> None:
        for split in ("train", "val"):
            images = self.copy_images(split, folder / "JPEGImages")
            _write(folder / f"ImageSets/Main/{split}.txt", "".join(f"{Path(name).stem}\n" for name in images))
            for name, image in images.items():
                objects = "".join(
                    f"<object><name>{escape(label)}</name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
                    f"<xmax>{x + width}</xmax><ymax>{y + height}</ymax></bndbox></object>"
                    for label, x, y, width, height in self._boxes[image["id"]]
                )
                size = f"<size><width>{image['width']}</width><height>{image['height']}</height></size>"
                text = f"<annotation><filename>{name}</filename>{size}{objects}</annotation>"
                _write((folder / "Annotations" / name).with_suffix(".xml"), text)

    def write_yolo(self, folder: Path) -> Path:
        """Returns the data set's description."""
        for split in ("train", "val"):
            for name, image in self.copy_images(split, folder / "images" / split).items():
                across, down = image["width"], image["height"]
                rows = (
                    f"{self.classes.index(label)} {(x + width / 2) / across} {(y + height / 2) / down}"
                    f" {width / across} {height / down}\n"
                    for label, x, y, width, height in self._boxes[image["id"]]
                )
                _write((folder / "labels" / split / name).with_suffix(".txt"), "".join(rows))
        description = {"path": str(folder), "names": self.classes, "train": "images/train", "val": "images/val"}
        _write(folder / "data.yaml", json.dumps(description))
        return folder / "data.yaml"

    def score(self, findings: list[Finding], split: str) -> dict[str, float]:
        from pycocotools.coco import COCO  # not at the top, since `benchmarks.nets` runs without it
        from pycocotools.cocoeval import COCOeval

        ids = {name: number for number, name in self._classes.items()}
        results = [
            {"image_id": self._images[name]["id"], "category_id": ids[label], "bbox": [x, y, right - x, bottom - y]}
            | {"score": score}
            for name, label, (x, y, right, bottom), score in findings
        ]
        if not results:
            return {"map50": 0.0, "map50_95": 0.0}
        with contextlib.redirect_stdout(io.StringIO()):
            truth = COCO()
            truth.dataset = {"info": {}, **self._coco}
            truth.createIndex()
            scorer = COCOeval(truth, truth.loadRes(results), "bbox")
            scorer.params.imgIds = sorted(image["id"] for image in self._images.values() if image["split"] == split)
            scorer.evaluate()
            scorer.accumulate()
            scorer.summarize()
        return {"map50": round(scorer.stats[1], 4), "map50_95": round(scorer.stats[0], 4)}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")

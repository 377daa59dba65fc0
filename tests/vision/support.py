"""Small data sets for the tests of formats."""

import io
import json
import zipfile

import numpy as np
from PIL import Image

from flawline.vision.formats.options import ReadOptions
from flawline.vision.formats.reading import read_dataset
from flawline.vision.samples import Sample

SIZE = (120, 80)


def encoded(pixels, format="PNG", **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, format, **options)
    return file.getvalue()


def photo(format="JPEG", size=SIZE, **options):
    return encoded(np.random.default_rng(0).integers(60, 200, size[::-1], np.uint8), format, **options)


PHOTO = photo()


def turned(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return exif


def mask(*areas, mode="L", size=SIZE):
    """Each area is a value and a box."""
    image = Image.new(mode, size)
    for value, box in areas:
        image.paste(value, box)
    if mode == "P":
        image.putpalette([0, 0, 0, 200, 0, 0, 0, 200, 0] + [90, 80, 70] * 253)
    return encoded(image)


def voc(*boxes, size=SIZE, head=""):
    item = (
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
    )
    declared = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f"<annotation>{head}{declared}{''.join(item.format(*box) for box in boxes)}</annotation>"


def via(regions, name="a.jpg", size=-1, **file_attributes):
    """An export with one entry; each region is the attributes of a box."""
    box = {"name": "rect", "x": 10, "y": 10, "width": 20, "height": 20}
    listed = [{"shape_attributes": box, "region_attributes": attributes} for attributes in regions]
    return {f"{name}{size}": {"filename": name, "size": size, "regions": listed, "file_attributes": file_attributes}}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return file.getvalue()


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


class Read(dict):
    """Everything in a data set, by name."""

    def __init__(self, path, known=None, **options):
        with read_dataset(path, ReadOptions(**options), known or {}) as dataset:
            super().__init__({found.name: found for found in dataset})
        self.report, self.classes = dataset.report, dataset.classes
        self.problems = "\n".join(f"{problem.file}: {problem.cause}" for problem in self.report.problems)
        # None is unlabelled, and an empty list a good part.
        self.labels = {name: found.labels and sorted(found.labels.classes) for name, found in self.items()}

    def boxes(self, name):
        return [(shape.label, *shape.bbox) for shape in self[name].labels.shapes]


def sample(name, labels, split=None, group=""):
    return Sample(name, SIZE, lambda: PHOTO, labels, split, group)

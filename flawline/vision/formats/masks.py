"""PNG masks: from pixel values to classes, and back."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from flawline.errors import UserError
from flawline.vision import images, raster
from flawline.vision.formats import names
from flawline.vision.formats.class_lists import ClassList, Colour
from flawline.vision.formats.draft import Draft
from flawline.vision.formats.mask_files import FEW_COLOURS, MaskFile, is_black_and_white
from flawline.vision.formats.survey import Survey
from flawline.vision.formats.text import FormatError
from flawline.vision.formats.writer import Writer, is_inside
from flawline.vision.samples import MAX_CLASSES, Labels, Sample
from flawline.vision.shapes import Shape, Size

_IGNORE = 255
_MAX_REGIONS = 500  # of one class in one mask; more stay one shape
_FIRST_SPARE = MAX_CLASSES + 1  # a value for a colour that no list has
_Values = NDArray[np.integer]


def _voc_colour(index: int) -> Colour:
    """The palette of the VOC data set deals out an index's bits to red, green and blue, from the top."""
    return tuple(sum((index >> (3 * turn + channel) & 1) << (7 - turn) for turn in range(3)) for channel in range(3))


_VOC_PALETTE = [_voc_colour(index) for index in range(256)]


def read(survey: Survey, masks: list[MaskFile], draft: Draft) -> None:
    listed = survey.listed_classes.get(draft.image)
    for mask in masks:
        try:
            _read_one(survey, mask, mask.folder_class or (listed[0] if listed and len(listed) == 1 else ""), draft)
        except UserError as error:
            draft.faults.append(str(error) if mask is masks[0] else f"{mask.file}: {error}")
    if listed and not draft.shapes and not draft.faults:
        draft.warnings.append(f"the mask is empty, but the image is filed as {', '.join(listed)}; it got a tag instead")
        for label in listed:
            draft.tag(label)
    elif listed == () and draft.shapes:
        draft.warnings.append("the image is filed as a good part, but its mask marks a defect, which was kept")


def _read_one(survey: Survey, mask: MaskFile, only_class: str, draft: Draft) -> None:
    data = survey.files.read(mask.file)
    with images.opened(data) as image:
        draft.fits(image.size, "the mask")
        values, colours = _values(image, mask.classes)
        lossy = image.format == "JPEG"
    counts = _histogram(values)
    present = [value for value in np.flatnonzero(counts).tolist() if value]
    listed = mask.classes.names if mask.classes else {}
    if not present:
        return
    # Where classes are shades spread from dark to white, white is one of them.
    ignore = _IGNORE if colours or listed or present[0] < 32 else 0
    if not colours and (lossy or _is_binary(values, present, listed)):
        if present[-1] < 128 or (len(present) > FEW_COLOURS and not is_black_and_white(counts.tolist())):
            raise FormatError("it is not a mask: it is neither black and white nor a map of class numbers")
        layers = {only_class or (next(iter(listed.values())) if len(listed) == 1 else ""): values > present[-1] // 2}
    elif present == [_IGNORE] and _IGNORE not in listed:
        raise FormatError("it marks nothing but an area to ignore")
    elif only_class and not listed:
        layers = {only_class: (values != 0) & (values != ignore)}
    else:
        layers = {}
        for value in present:
            if value in listed or (not mask.classes and value != ignore):
                label = listed.get(value) or colours.get(value) or ("" if value == 1 else f"class {value}")
                layers[label] = (values == value) | layers.get(label, False)
            elif mask.classes and value != ignore:
                draft.faults.append(f"the value {colours.get(value) or value} is not in {mask.classes.file}")
    for label, bitmap in layers.items():
        for shape in raster.regions(label, bitmap, _MAX_REGIONS):
            draft.add(shape)


def _histogram(values: _Values) -> _Values:
    """In pieces, as `bincount` takes eight bytes a pixel."""
    length = max(256, int(values.max()) + 1)
    pieces = np.array_split(values.ravel(), values.size // 2**22 + 1)
    return np.sum([np.bincount(piece, minlength=length) for piece in pieces], axis=0)


def _is_binary(values: _Values, present: list[int], listed: Mapping[int, str]) -> bool:
    """Whether the values are white and its soft edge, rather than class numbers."""
    greys = [value for value in present if value not in listed]
    if present[-1] < 128 or not greys:
        return False
    white = values == present[-1]
    if len(present) == 1 or len(present) > FEW_COLOURS:
        return True
    # The shades of a soft edge never fill an area, as a class does.
    between = (values != 0) & ~white
    same = (
        (values[1:, 1:] == values[:-1, :-1])
        & (values[1:, :-1] == values[:-1, 1:])
        & (values[1:, 1:] == values[1:, :-1])
    )
    solid = int((same & between[1:, 1:]).sum())
    return len(greys) > len(present) / 2 and solid < between.sum() / 10


def _values(image: Image.Image, classes: ClassList | None) -> tuple[_Values, dict[int, str]]:
    """A number for each pixel. If the numbers stand for colours, also a name for each; it may be empty."""
    if image.mode == "P":
        values = np.asarray(image)
        palette = np.array((image.getpalette() or []) + [0] * 768, np.uint8)[:768].reshape(256, 3)
        used = palette[np.flatnonzero(image.histogram())]
        if (used != used[:, :1]).any():
            return values, {0: ""}
        # A grey palette holds shades, unless the classes are listed or it shows nothing.
        return values if (classes and values.max() in classes.names) or used.max() == 0 else palette[values, 0], {}
    if image.mode.startswith("I") or image.mode == "F":
        values = np.asarray(image).clip(0, 2**16 - 1)
        if 0 < values.max() <= 0.5:
            raise FormatError("it is not a mask: its values are faint fractions")
        values = values.round().astype(np.uint16)
        return (values >> 8 if values.max() == 2**16 - 1 else values), {}
    if image.mode in ("1", "L"):
        return np.asarray(image.convert("L")), {}
    rgba = np.asarray(image.convert("RGBA"))
    rgb = rgba[..., :3] * (rgba[..., 3:] > rgba[..., 3].max() // 2) if rgba[..., 3].any() else rgba[..., :3]
    if not rgb.any() and rgba[..., 3].min() == 0:  # drawn in black on nothing
        return rgba[..., 3], {}
    if image.format == "JPEG" or (not (classes and classes.colours) and (rgb == rgb[..., :1]).all()):
        return rgb.max(axis=2), {}
    return _colour_values(rgb, classes)


def _colour_values(rgb: _Values, classes: ClassList | None) -> tuple[_Values, dict[int, str]]:
    found: Any = Image.fromarray(np.ascontiguousarray(rgb)).getcolors(FEW_COLOURS)
    if found is None:
        raise FormatError(f"it is not a mask: it has more than {FEW_COLOURS} colours")
    indices = {_VOC_PALETTE[0]: 0, _VOC_PALETTE[_IGNORE]: _IGNORE}
    if classes:
        indices |= classes.colours or {colour: index for index, colour in enumerate(_VOC_PALETTE)}
    values, labels = np.zeros(rgb.shape[:2], np.uint16), {}
    for spare, (_, colour) in enumerate(found, _FIRST_SPARE):
        value = indices.get(colour, spare)
        values[(rgb == colour).all(axis=2)] = value
        labels[value] = f"#{bytes(colour).hex()}"
    return values, labels


class MaskWriter(Writer):
    kinds = ("mask",)

    def holds(self, shape: Shape, size: Size) -> bool:
        return shape.kind == "mask" and is_inside(shape, size)

    def convert(self, shape: Shape, size: Size) -> list[Shape]:
        return list(filter(None, [raster.mask_from_bitmap(shape.label, *raster.rasterise(shape, size))]))

    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        path = self.write_image("JPEGImages", sample, data)
        values = np.zeros(sample.size[::-1], np.uint8)

        def order(shape: Shape) -> tuple[bool, float]:
            """Defects go over what is none, and small ones over large ones."""
            return self.classes[self.index_of(shape.label)].defect, -shape.width * shape.height

        for shape in sorted(labels.shapes, key=order):
            if (value := self.index_of(shape.label) + 1) >= _IGNORE:
                raise UserError(f"A PNG mask holds at most {_IGNORE - 1} classes. Export as COCO instead.")
            bitmap, (left, top) = raster.rasterise(shape, sample.size)
            area = values[top : top + bitmap.shape[0], left : left + bitmap.shape[1]]
            self.report.lose("overlaps between shapes", bool(area[bitmap].any()))
            area[bitmap] = value
        image, file = Image.fromarray(values), io.BytesIO()
        colours = [ImageColor.getrgb(spec.colour)[:3] if spec.colour else None for spec in self.classes]
        colours = [None, *colours, *[None] * 256][:256]
        image.putpalette([part for own, voc in zip(colours, _VOC_PALETTE, strict=True) for part in own or voc])
        image.save(file, "PNG", compress_level=3)
        self.output.write(f"SegmentationClass/{names.stem_of(path)}.png", file.getvalue())
        return path

    def finish(self) -> None:
        lines = ["_background_", *(spec.name for spec in self.classes)]
        self.output.write("class_names.txt", "".join(f"{line}\n" for line in lines).encode())

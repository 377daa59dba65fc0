"""Writing for VIA 1 and 2. Unlabelled images get no entry, since an empty one may be taken for a good part."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar

import msgspec

from flawline.vision.formats import names
from flawline.vision.formats.tables import tags_text
from flawline.vision.formats.via import GOOD_PART, TAGS
from flawline.vision.formats.writer import Writer, append_json, plain
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import KINDS, Shape, Size

_CLASS = "class"
_HEADER = "filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes\n"


def _flat(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: json.dumps(value) if isinstance(value, dict | list) else value
        for key, value in attributes.items()
        if value is not None
    }


class ViaWriter(Writer):
    kinds = tuple(kind for kind in KINDS if kind != "mask")
    holds_tags = holds_attributes = holds_image_attributes = True
    troubling = "[#%]"  # VIA treats file names as addresses
    version: ClassVar[int] = 2

    def start(self) -> None:
        self._entries = self.output.scratch()

    def holds(self, shape: Shape, size: Size) -> bool:
        return shape.kind in self.kinds and not (self.version == 1 and shape.angle)

    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        path = self.write_image("images", sample, data)
        of_file = _flat(labels.attributes)
        if labels.tags:
            of_file[TAGS] = tags_text(labels)
        elif not labels.shapes:
            of_file[GOOD_PART] = "yes"
        regions = [
            {
                "shape_attributes": self._fields(shape),
                "region_attributes": _flat(shape.attributes) | {_CLASS: shape.label},
            }
            for shape in labels.shapes
        ]
        self._write(
            {"filename": names.base_of(path), "size": len(data), "regions": regions, "file_attributes": of_file}
        )
        return path

    def _write(self, entry: dict[str, Any]) -> None:
        if self.version == 1:
            entry |= {"fileref": "", "base64_img_data": "", "regions": dict(enumerate(entry["regions"]))}
        append_json(self._entries, entry, f"{entry['filename']}{entry['size']}")

    def finish(self) -> None:
        self.output.assemble(
            "via_region_data.json" if self.version == 1 else "via_export.json", b"{", self._entries, b"\n}\n"
        )

    def _fields(self, shape: Shape) -> dict[str, Any]:
        if shape.kind in ("polygon", "polyline"):
            closing = shape.points[:1] if self.version == 1 and shape.kind == "polygon" else ()
            xs, ys = (list(map(plain, values)) for values in zip(*shape.points, *closing, strict=True))
            return {"name": shape.kind, "all_points_x": xs, "all_points_y": ys}
        if shape.kind == "box":
            fields = {"x": shape.bbox[0], "y": shape.bbox[1], "width": shape.width, "height": shape.height}
        else:
            fields = dict(zip(("cx", "cy"), shape.points[0], strict=True))
        if shape.kind == "circle":
            fields["r"] = shape.radii[0]
        elif shape.kind == "ellipse":
            fields |= {"rx": shape.radii[0], "ry": shape.radii[1]} | (
                {"theta": shape.angle} if self.version > 1 else {}
            )
        return {"name": "rect" if shape.kind == "box" else shape.kind} | {key: plain(fields[key]) for key in fields}


class Via1Writer(ViaWriter):
    version = 1


class ViaProjectWriter(ViaWriter):
    def start(self) -> None:
        super().start()
        self._keys = self.output.scratch()
        self._attributes: dict[str, dict[str, Any]] = {"region": {}, "file": {}}

    def _write(self, entry: dict[str, Any]) -> None:
        super()._write(entry)
        append_json(self._keys, f"{entry['filename']}{entry['size']}")
        free_text = {"type": "text", "description": "", "default_value": ""}
        self._attributes["file"] |= dict.fromkeys(entry["file_attributes"], free_text)
        for region in entry["regions"]:
            self.index_of(region["region_attributes"][_CLASS])
            self._attributes["region"] |= dict.fromkeys(region["region_attributes"], free_text)

    def finish(self) -> None:
        options = {spec.name: spec.name for spec in self.classes}
        self._attributes["region"][_CLASS] = {
            "type": "dropdown",
            "description": "",
            "options": options,
            "default_options": {},
        }
        project = {
            "_via_settings": {
                "ui": {"image": {"region_label": _CLASS, "region_color": _CLASS}},
                "core": {"default_filepath": "images/"},
                "project": {"name": "flawline"},
            },
            "_via_attributes": self._attributes,
            "_via_data_format_version": "2.0.10",
        }
        head = msgspec.json.encode(project)[:-1] + b',\n"_via_img_metadata": {'
        self.output.assemble(
            "via_project.json", head, self._entries, b'\n},\n"_via_image_id_list": [', self._keys, b"\n]}\n"
        )


class ViaCsvWriter(ViaWriter):
    # VIA cannot read a quoted name, and a spreadsheet would run one that starts like a formula.
    troubling = r"[#%,;]|^[=+\-@]"

    def _write(self, entry: dict[str, Any]) -> None:
        def cell(value: Any) -> str:
            return '"' + msgspec.json.encode(value).decode().replace('"', '""') + '"'

        start = f"{entry['filename']},{entry['size']},{cell(entry['file_attributes'])},{len(entry['regions'])}"
        for index, region in enumerate(entry["regions"] or [{"shape_attributes": {}, "region_attributes": {}}]):
            self._entries.write(f"{start},{index},{','.join(map(cell, region.values()))}\n".encode())

    def finish(self) -> None:
        self.output.assemble("via_export.csv", f"{'#' * (self.version == 1)}{_HEADER}".encode(), self._entries)


class Via1CsvWriter(ViaCsvWriter):
    version = 1

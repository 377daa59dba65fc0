"""The table of stations to start from."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from flawline.training.registry import PRODUCTION
from flawline.vision.station.definition import StationDefinition


@dataclass(frozen=True)
class Template:
    title: str
    description: str
    make: Callable[[], StationDefinition]


def _one_view(name: str, kind: str) -> Callable[[], StationDefinition]:
    return lambda: StationDefinition.model_validate({"views": [{"name": name, "steps": [{"kind": kind}]}]})


TEMPLATES = {
    "model": Template(
        "One camera and a model",
        "Any defect that the production model finds rejects the part.",
        _one_view("surface", "model"),
    ),
    "roundness": Template(
        "Roundness",
        "A round part is rejected if its outline is chipped. It needs no model.",
        _one_view("end", "roundness"),
    ),
    "spots": Template(
        "Spots", "Any bright or dark spot rejects the part. It needs no model.", _one_view("surface", "spots")
    ),
    "bearing-roller": Template(
        "Bearing roller",
        "Two end faces and the cylinder, after Wen et al. On a face, roundness and a defect's area decide. "
        "On the cylinder, any defect rejects. Set your own mm per pixel and area limit.",
        lambda: resolve_name("flawline.vision.generated_rollers:roller_station")(PRODUCTION),
    ),
}

"""What a view that is still being edited says of one image. Nothing is stored."""

from typing import Any

from pydantic import ValidationError

from flawline.annotations.previews import detail_picture, opened
from flawline.errors import UserError
from flawline.inference.stations import inspector_for
from flawline.platform.models import Project
from flawline.vision.pictures import for_display
from flawline.vision.station.definition import StationDefinition, StationView
from flawline.vision.station.overlay import draw_overlay
from flawline.vision.station.toml_file import describe_faults
from flawline.vision.warp import size_of

_SIDE = 1600


def preview_view(project: Project, settings: dict[str, Any], data: bytes) -> dict[str, Any]:
    """Settings that cannot run still give the picture, so that a region can be drawn on it."""
    inspector, problem = None, ""
    try:
        inspector = inspector_for(project, StationDefinition(views=[StationView.model_validate(settings)]))
    except ValidationError as error:
        problem = describe_faults(error)
    except UserError as error:
        problem = str(error)
    with opened(data) as pixels:
        result = inspector and inspector.inspect_view(settings["name"], pixels)
        shown = draw_overlay(pixels, result, _SIDE) if result else for_display(pixels, _SIDE)
        return {"src": detail_picture(shown)["src"], "size": size_of(pixels), "result": result, "problem": problem}

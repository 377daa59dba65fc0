"""Made-up verdicts, as a running station would hand them over."""

import io
import uuid

from django.utils import timezone
from PIL import Image

from flawline.inference.watch.wire import Inspected, LineStatus
from flawline.vision.station.verdict import PartVerdict, Reason, ViewResult

SIZE = (64, 48)


def picture(shade):
    out = io.BytesIO()
    Image.new("L", SIZE, shade).save(out, "PNG")
    return out.getvalue()


def inspected(id, *defects, lot="", error=False, images=None, **fields):
    reasons = [
        Reason(verdict="fail", code="any", text=f"Found {name}.", view="top", defects=[name]) for name in defects
    ]
    reasons += [Reason.error("blank", "The image is blank.", "top")] * error
    verdict = "error" if error else "fail" if defects else "pass"
    views = [ViewResult(view=view, verdict=verdict, size=SIZE, file=f"{view}.png") for view in images or ()]
    result = PartVerdict(id=id, lot=lot, verdict=verdict, reasons=reasons, views=views).model_dump(mode="json")
    usual = {"key": uuid.uuid4(), "time": timezone.now(), "product": "rollers", "revision": 1}
    return Inspected(result=result, images=images or {}, **usual | fields)


def line_status(started, **fields):
    usual = {"runner": "one", "host": "line-pc", "product": "rollers", "products": ["rollers", "pins"], "revision": 1}
    return LineStatus(started=started, **usual | fields)


def add_station(project, name="rollers"):
    station = project.stations.create(name=name)
    station.revisions.create(
        number=1, definition={"name": name, "views": [{"name": "top", "steps": [{"kind": "roundness"}]}]}
    )
    return station

from pydantic import BaseModel, Field

from flawline.annotations.api.wire import Box
from flawline.vision.shapes import Shape


class FoundMask(BaseModel):
    bbox: Box
    runs: list[int] = Field(description="Run lengths along the rows of `bbox`, background first.")


class MaskAnswer(BaseModel):
    mask: FoundMask | None = Field(description="Null if nothing was found there, or nothing yet.")
    pending: bool = Field(description="Ask again shortly. A mask that comes with this is a first, rougher one.")
    note: str = Field(description="Why the wait is longer than usual, if it is.")


def answer(mask: Shape | None, pending: bool = False, note: str = "") -> MaskAnswer:
    return MaskAnswer(mask=mask and FoundMask(bbox=mask.bbox, runs=list(mask.runs)), pending=pending, note=note)

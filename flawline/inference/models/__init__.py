from flawline.inference.models.batches import Batch, BatchResult
from flawline.inference.models.embeddings import Embedding
from flawline.inference.models.stations import Station, StationRevision
from flawline.inference.models.verdicts import (
    DefectTally,
    LiveStatus,
    PartDefect,
    PartRecord,
    PicturePack,
    Shelf,
    YieldTally,
)

__all__ = [
    "Batch",
    "BatchResult",
    "DefectTally",
    "Embedding",
    "LiveStatus",
    "PartDefect",
    "PartRecord",
    "PicturePack",
    "Shelf",
    "Station",
    "StationRevision",
    "YieldTally",
]

from flawline.inference.models.batches import Batch, BatchResult
from flawline.inference.models.stations import Station, StationRevision

__all__ = ["Batch", "BatchResult", "Station", "StationRevision"]

from flawline.inference.models.stations import Station, StationRevision

__all__ = ["Station", "StationRevision"]

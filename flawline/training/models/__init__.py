from flawline.training.models.registry import RegisteredModel, StageChange
from flawline.training.models.runs import Run, RunPoint, Sweep

__all__ = ["RegisteredModel", "Run", "RunPoint", "StageChange", "Sweep"]

from flawline.training.models.evaluations import Evaluation, Prediction
from flawline.training.models.registry import RegisteredModel, StageChange
from flawline.training.models.runs import Run, RunPoint, Sweep

__all__ = ["Evaluation", "Prediction", "RegisteredModel", "Run", "RunPoint", "StageChange", "Sweep"]

"""The `fast-detector` recipe."""

from torch import Tensor

from flawline.nets.backbone import load_backbone
from flawline.nets.crops import Truth
from flawline.nets.data import survey
from flawline.nets.detecting import Setup, fit_detector
from flawline.nets.detector_loss import detection_loss
from flawline.nets.detector_network import Detector
from flawline.nets.hardware import Hardware
from flawline.recipes import Task
from flawline.recipes.plan import plan_for
from flawline.recipes.settings import DetectorSettings


class FastDetector(Detector):
    def loss(self, crops: Tensor, truth: Truth) -> Tensor:
        return detection_loss(self.candidates(crops), truth.image, truth.label, truth.boxes, min(self.read_strides))


def fit(task: Task[DetectorSettings]) -> None:
    fit_detector(task, _set_up)


def _set_up(task: Task[DetectorSettings], hardware: Hardware) -> Setup:
    plan = plan_for(task.train, task.settings, hardware.gpu)
    spec = survey(task, scale=plan.scale, overview=plan.overview)
    network = FastDetector(load_backbone(task, spec.channels, plan.means.backbone), plan.strides, len(task.classes))
    return Setup(network, spec, plan, quick=True)

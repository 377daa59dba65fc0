from flawline.annotations.models.findings import Finding
from flawline.annotations.models.images import Image, ImageFile
from flawline.annotations.models.labels import LabelClass, Mark, Revision
from flawline.annotations.models.uploads import Upload
from flawline.annotations.models.versions import Version, VersionItem
from flawline.annotations.models.work import Claim, Comment, Decision, Queue, Skip, Tally

__all__ = [
    "Claim",
    "Comment",
    "Decision",
    "Finding",
    "Image",
    "ImageFile",
    "LabelClass",
    "Mark",
    "Queue",
    "Revision",
    "Skip",
    "Tally",
    "Upload",
    "Version",
    "VersionItem",
]

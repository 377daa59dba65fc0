from flawline.annotations.models.images import Image, ImageFile
from flawline.annotations.models.labels import LabelClass, Mark, Revision
from flawline.annotations.models.uploads import Upload
from flawline.annotations.models.versions import Version, VersionItem

__all__ = ["Image", "ImageFile", "LabelClass", "Mark", "Revision", "Upload", "Version", "VersionItem"]

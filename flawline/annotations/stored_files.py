from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from flawline.annotations.files import stored_name
from flawline.annotations.models import Image, ImageFile, Upload, VersionItem
from flawline.platform.keeping.inventory import FileKind, Owned, all_under
from flawline.platform.models import Job
from flawline.platform.storage import job_file, project_folder


def _images() -> Iterator[Owned]:
    """An interrupted deletion can leave a row that nothing uses, without its file."""
    used = Exists(Image.objects.filter(file=OuterRef("pk"))) | Exists(VersionItem.objects.filter(file=OuterRef("pk")))
    digests = ImageFile.objects.filter(used).order_by("pk").values_list("pk", flat=True)
    return (Owned(stored_name(digest), digest) for digest in digests.iterator())


def _describe_image(name: str) -> str:
    digest = name.rpartition("/")[2]
    if image := Image.objects.filter(file=digest).values_list("name", "project__name").first():
        return "the image “{}” of “{}”".format(*image)
    copies = VersionItem.objects.filter(file=digest).values_list("name", "version__number", "version__project__name")
    return "“{}” in version {} of “{}”".format(*copy) if (copy := copies.first()) else "an image that nothing uses"


def _uploads() -> Iterator[Owned]:
    return all_under(f"{project_folder(upload.project_id)}/uploads/{upload.pk}" for upload in Upload.objects.all())


def _exports() -> Iterator[Owned]:
    return (Owned(job_file(job)) for job in Job.objects.filter(kind="export").only("project").iterator())


FILE_KINDS = [
    FileKind("images", _images, _describe_image),
    FileKind("uploads", _uploads),
    FileKind("exports", _exports, backed_up=False),  # each is a copy of a project
]

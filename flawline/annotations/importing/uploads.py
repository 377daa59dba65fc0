"""Files sent in numbered parts. A part may be sent again, so a client can carry on after any interruption."""

import math
import re
from datetime import timedelta
from pathlib import Path

from django.utils.timezone import now

from flawline.annotations.models import Upload
from flawline.errors import UserError
from flawline.platform.models import Project, User
from flawline.platform.parallel import in_parallel
from flawline.platform.storage import delete_folder, files_under, project_folder, read_bytes, save_bytes

PART_SIZE = 8 * 2**20
MAX_SIZE = 200 * 2**30
KEPT_FOR = timedelta(days=7)


def begin_upload(project: Project, user: User, name: str, size: int) -> Upload:
    if size > MAX_SIZE:
        raise UserError(f"{name} is above the limit of {MAX_SIZE // 2**30} GB for one upload.")
    for abandoned in Upload.objects.filter(created__lt=now() - KEPT_FOR):
        delete_upload(abandoned)
    return project.uploads.create(creator=user, name=name, size=size)


def find_upload(project: Project, upload_id: int) -> Upload:
    if upload := project.uploads.filter(pk=upload_id).first():
        return upload
    raise UserError("This upload is no longer kept. Upload the files again.")


def _folder(upload: Upload) -> str:
    return f"{project_folder(upload.project_id)}/uploads/{upload.pk}"


def _part_count(upload: Upload) -> int:
    return math.ceil(upload.size / PART_SIZE)


def missing_parts(upload: Upload) -> list[int]:
    return sorted(set(range(_part_count(upload))) - set(map(int, files_under(_folder(upload)))))


def save_part(upload: Upload, number: int, data: bytes) -> None:
    if number >= _part_count(upload):
        raise UserError(f"{upload.name} has parts 0 to {_part_count(upload) - 1}, and no part {number}.")
    expected = min(PART_SIZE, upload.size - number * PART_SIZE)
    if len(data) != expected:
        raise UserError(f"Part {number} of {upload.name} must hold {expected:,} bytes, not {len(data):,}.")
    save_bytes(f"{_folder(upload)}/{number}", data)


def check_complete(upload: Upload) -> None:
    if missing := missing_parts(upload):
        raise UserError(f"{upload.name} has not fully arrived: part {missing[0]} is missing.")


def assemble(upload: Upload, folder: Path) -> Path:
    check_complete(upload)
    path = folder / (re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", upload.name).strip(". ") or "upload")
    with path.open("wb") as whole:
        parts = (f"{_folder(upload)}/{number}" for number in range(_part_count(upload)))
        whole.writelines(in_parallel(read_bytes, parts, threads=4))
    return path


def delete_upload(upload: Upload) -> None:
    delete_folder(_folder(upload))
    upload.delete()

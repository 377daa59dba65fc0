import colorsys
import re
from itertools import chain, count
from typing import Any

from django.db import transaction

from flawline.annotations.batches import in_batches
from flawline.annotations.class_map import ClassMap, mentions
from flawline.annotations.locks import lock_names
from flawline.annotations.models import LabelClass, Mark, Revision
from flawline.annotations.suggestions import forget_classes
from flawline.errors import UserError
from flawline.platform import audit
from flawline.platform.models import Project
from flawline.platform.projects import lock_project
from flawline.vision.samples import MAX_CLASS_NAME, MAX_CLASSES, ClassSpec

# Chosen to stay apart from each other and from every grey, also under protanopia, deuteranopia and tritanopia.
PALETTE = ("#ee9922", "#5588ff", "#00ffaa", "#ffbbff", "#885599", "#aa4400", "#bbff00", "#009955", "#ff2244", "#5544ff")


def check_class_name(name: str) -> None:
    if not 0 < len(name) <= MAX_CLASS_NAME or name != name.strip() or re.search(r"[\x00-\x1f\ud800-\udfff]", name):
        raise UserError(f"A class's name takes 1 to {MAX_CLASS_NAME} characters on one line, not {name!r:.80}.")


@transaction.atomic
def create_class(project: Project, spec: ClassSpec) -> LabelClass:
    check_class_name(spec.name)
    lock_names(project)
    lock_project(project)
    taken = dict(project.classes.filter(merged_into=None).values_list("name", "colour"))
    if spec.name in taken:
        raise UserError(f"There already is a class named “{spec.name}”.")
    if len(taken) >= MAX_CLASSES:
        raise UserError(f"A project takes at most {MAX_CLASSES:,} classes.")
    colour = spec.colour if re.fullmatch(r"#[0-9a-fA-F]{6}", spec.colour) else _unused_colour(set(taken.values()))
    description = spec.description.replace("\0", "")  # from a label file; PostgreSQL would refuse it
    return project.classes.create(name=spec.name, colour=colour, description=description, defect=spec.defect)


@transaction.atomic
def update_class(row: LabelClass, **changes: Any) -> LabelClass:
    """Change `name`, `colour`, `description` or `defect`."""
    classes = _locked_classes(row)
    row = classes.by_id[row.pk]
    old_name, ids = row.name, classes.ids_of(row.pk)
    for field, value in changes.items():
        setattr(row, field, value)
    check_class_name(row.name)
    if any(other.name == row.name and other is not row for other in classes.current):
        raise UserError(f"There already is a class named “{row.name}”. To make the two one, merge them.")
    row.save()
    if row.name != old_name and not LabelClass.objects.filter(pk__in=ids, name=old_name).exists():
        add_alias(row, old_name)
    LabelClass.objects.filter(pk__in=ids).update(defect=row.defect)
    return row


def add_alias(row: LabelClass, name: str) -> None:
    """As after a merge, files and links with this name lead to the class."""
    check_class_name(name)
    row.project.classes.create(name=name, colour=row.colour, defect=row.defect, merged_into=row)


def merge_class(source: LabelClass, target_id: int) -> LabelClass:
    """Revisions stay as they are: the source's id leads to the target from now on."""
    with transaction.atomic():
        classes = _locked_classes(source)
        target, ids = classes.find(target_id), classes.ids_of(source.pk)
        if target.pk in ids:
            raise UserError("A class cannot be merged into itself.")
        LabelClass.objects.filter(pk__in=ids).update(merged_into=target, defect=target.defect)
        audit.record(audit.Event.CLASS_MERGED, source.name, source.project, after=target.name)
    for batch in in_batches(list(Mark.objects.filter(label_class__in=ids).values_list("pk", flat=True))):
        Mark.objects.filter(pk__in=batch).update(label_class=target)
    return target


def delete_class(row: LabelClass) -> None:
    """Only a class that no label, old or new, and no version refers to."""
    ids = ClassMap.of(row.project).ids_of(row.pk)
    marks = Mark.objects.filter(label_class__in=ids)
    used = marks.exists() or Revision.objects.filter(mentions("labels", ids), image__project=row.project).exists()
    with transaction.atomic():
        merged_since = _locked_classes(row).ids_of(row.pk) != ids
        # A save that uses the class now either has its marks seen here, or fails.
        list(LabelClass.objects.select_for_update().filter(pk__in=ids))
        if used or merged_since or marks.exists():
            raise UserError(f"“{row.name}” is in labels or their history. Merge it into another class instead.")
        for number, frozen in row.project.versions.values_list("number", "classes"):
            if any(entry["id"] in ids for entry in frozen):
                raise UserError(f"Version {number} lists “{row.name}”. Merge it into another class instead.")
        row.delete()
        audit.record(audit.Event.CLASS_DELETED, row.name, row.project)
    forget_classes(row.project, ids)


def _locked_classes(row: LabelClass) -> ClassMap:
    lock_names(row.project)
    lock_project(row.project)
    classes = ClassMap.of(row.project)
    if classes.find(row.pk).pk != row.pk:
        raise UserError(f"“{row.name}” has been merged into another class.")
    return classes


def _unused_colour(used: set[str]) -> str:
    spiral = (colorsys.hls_to_rgb(n * 0.618034 % 1, (0.45, 0.6, 0.75)[n % 3], 0.85) for n in count())
    further = ("#" + bytes(round(255 * part) for part in rgb).hex() for rgb in spiral)
    return next(colour for colour in chain(PALETTE, further) if colour not in used)

import colorsys
import re
from itertools import chain, count

from django.db import transaction

from flawline.annotations.models import LabelClass
from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.platform.projects import lock_project
from flawline.vision.samples import MAX_CLASS_NAME, MAX_CLASSES, ClassSpec

# From Okabe and Ito's and Paul Tol's sets for colour-blind readers.
PALETTE = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7", "#99ddff", "#aa3377", "#bbcc33")


def check_class_name(name: str) -> None:
    if not 0 < len(name) <= MAX_CLASS_NAME or name != name.strip() or re.search(r"[\x00-\x1f\ud800-\udfff]", name):
        raise UserError(f"A class's name takes 1 to {MAX_CLASS_NAME} characters on one line, not {name!r:.80}.")


@transaction.atomic
def create_class(project: Project, spec: ClassSpec) -> LabelClass:
    check_class_name(spec.name)
    lock_project(project)
    taken = dict(project.classes.filter(merged_into=None).values_list("name", "colour"))
    if spec.name in taken:
        raise UserError(f"There already is a class named “{spec.name}”.")
    if len(taken) >= MAX_CLASSES:
        raise UserError(f"A project takes at most {MAX_CLASSES:,} classes.")
    colour = spec.colour if re.fullmatch(r"#[0-9a-fA-F]{6}", spec.colour) else _unused_colour(set(taken.values()))
    return project.classes.create(name=spec.name, colour=colour, description=spec.description, defect=spec.defect)


def _unused_colour(used: set[str]) -> str:
    spiral = (colorsys.hls_to_rgb(n * 0.618034 % 1, (0.45, 0.6, 0.75)[n % 3], 0.85) for n in count())
    further = ("#" + bytes(round(255 * part) for part in rgb).hex() for rgb in spiral)
    return next(colour for colour in chain(PALETTE, further) if colour not in used)

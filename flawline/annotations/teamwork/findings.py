"""What becomes of the label check's findings."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Q, QuerySet

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Finding, Image
from flawline.errors import UserError
from flawline.platform.models import Project, User
from flawline.platform.projects import lock_project

_SAME_PLACE = 0.5  # of the smaller box: the next model draws the same doubt a little differently

STATES = {
    "open": Q(answered=0, revision=F("image__revision")),
    "changed": Q(rejected=False, revision__lt=F("image__revision")),
    "rejected": Q(rejected=True),
}


def answer_findings(image: Image, reviewer: User) -> None:
    """The reviewer has approved the image with its findings in view. Unchanged labels mean that they were wrong."""
    image.findings.standing().update(rejected=True)
    image.findings.unanswered().update(answered=image.revision, reviewer=reviewer)


@transaction.atomic
def set_rejected(finding: Finding, reviewer: User, *, rejected: bool) -> None:
    lock_project(finding.project)
    seen = finding.image.revision
    answer = {"answered": seen, "reviewer": reviewer} if rejected else {"answered": 0, "reviewer": None}
    if not Finding.objects.filter(pk=finding.pk).update(rejected=rejected, **answer):
        raise UserError("A newer label check has replaced this finding.")


@transaction.atomic
def clear_findings(project: Project) -> None:
    """Those that were followed by a change stay on record: see `changed_after_check`."""
    lock_project(project)
    findings = project.findings.exclude(image__review=Image.Review.RETURNED)  # their labellers still need those
    findings.standing().delete()
    findings.unanswered().update(answered=F("revision"))


def live_findings(project: Project) -> QuerySet[Finding]:
    return project.findings.filter(image__binned=None)


def changed_after_check(project: Project, revisions: Iterable[tuple[int, int]]) -> tuple[int, list[str]]:
    """How many of these images, at these revisions, were changed after a finding; and whose findings those were."""
    given, images, sources = dict(revisions), set(), set()
    heeded = project.findings.filter(Q(rejected=False) | Q(answered__gt=F("revision")))  # rejected after a change
    for image, revision, source in heeded.values_list("image", "revision", "source"):
        if given.get(image, 0) > revision:
            images.add(image)
            sources.add(source)
    return len(images), sorted(sources)


class Answers:
    """What reviewers have ruled on: for good if they rejected it, and else for as long as the labels stay."""

    def __init__(self, project: Project, classes: ClassMap) -> None:
        self._classes = classes
        self._by_image: dict[int, list[Finding]] = defaultdict(list)
        for finding in project.findings.filter(Q(rejected=True) | Q(answered=F("image__revision"))):
            self._by_image[finding.image_id].append(finding)

    def cover(self, new: Finding) -> bool:
        earlier = self._by_image.get(new.image_id, ())
        return any(self._claim(old) == self._claim(new) and _same_place(old, new) for old in earlier)

    def _claim(self, finding: Finding) -> tuple[str, object]:
        """What it says of the label. Which class the model would have given may differ from check to check."""
        return finding.kind, self._classes.by_id.get(finding.labelled_as_id or 0)


def _same_place(old: Finding, new: Finding) -> bool:
    one, other = old.bbox, new.bbox
    if not (one and other) or old.kind == Finding.Kind.MARKED_GOOD:
        return True
    width, height = (min(one[at + 2], other[at + 2]) - max(one[at], other[at]) for at in (0, 1))
    smaller = min((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in (one, other))
    return min(width, height) >= 0 and width * height >= _SAME_PLACE * smaller

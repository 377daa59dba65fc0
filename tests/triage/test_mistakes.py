import pytest

from flawline.annotations.models import Finding
from flawline.vision.mistake_questions import KINDS
from flawline.vision.mistakes import LabelCheck
from flawline.vision.samples import ClassSpec, Labels, Tag
from flawline.vision.shapes import Shape

CLASSES = [ClassSpec("pit"), ClassSpec("haze"), ClassSpec("oil", defect=False), ClassSpec("new")]
HERE, THERE = (10, 10, 30, 30), (60, 60, 90, 80)


def box(name="pit", place=HERE, score=None, **attributes):
    return Shape.box(name, place, score=score, attributes=attributes)


def labels(*marks):
    return Labels(*(tuple(mark for mark in marks if isinstance(mark, kind)) for kind in (Shape, Tag)))


SEEN = labels(box(score=0.9))
AGREEING = [(labels(box()), SEEN)] * 40


def ranked(pairs, tags=False):
    """As (image, kind, place, labelled as, seen as). Each image is a batch of its own."""
    check = LabelCheck(CLASSES)
    for key, (truth, predicted) in enumerate(pairs):
        check.add({key: truth}, {key: predicted}, {"pit", "haze", "oil"}, tags)
    return [(key, one.kind, one.bbox, one.labelled_as, one.seen_as) for key, one in check.mistakes()]


def test_each_kind_can_be_stored():
    assert set(KINDS) == set(Finding.Kind.values)


@pytest.mark.parametrize(
    ("truth", "predicted", "finding"),
    [
        (labels(), SEEN, ("marked_good", HERE, "", "pit")),
        (labels(box()), labels(box(score=0.9), box(place=THERE, score=0.9)), ("missed", THERE, "", "pit")),
        (labels(box("haze")), SEEN, ("wrong_class", HERE, "haze", "pit")),
        (labels(box("oil")), SEEN, ("wrong_class", HERE, "oil", "pit")),
        (labels(box(place=(0, 0, 40, 40))), SEEN, ("loose", (0, 0, 40, 40), "pit", "")),
        (labels(box(), box(place=(11, 10, 30, 31))), SEEN, ("doubled", (11, 10, 30, 31), "pit", "")),
        (labels(box(), box(place=THERE)), SEEN, ("nothing_there", THERE, "pit", "")),
    ],
)
def test_a_mistake_is_named_and_placed(truth, predicted, finding):
    assert ranked([(truth, predicted), *AGREEING]) == [(0, *finding)]


@pytest.mark.parametrize(
    ("truth", "predicted"),
    [
        (labels(), labels()),
        (labels(), labels(box("oil", score=0.9))),
        (labels(Tag("pit")), SEEN),
        (labels(box("new")), SEEN),
        (labels(box(place=(0, 0, 90, 90), iscrowd=1)), SEEN),
        (labels(Shape.through("pit", "point", [(20, 20)])), SEEN),
        (labels(Shape.through("pit", "polyline", [(10, 20), (30, 20)])), SEEN),
    ],
)
def test_what_is_right_or_cannot_be_judged_is_not_doubted(truth, predicted):
    assert ranked([(truth, predicted), *AGREEING]) == []


def test_a_disagreement_counts_less_where_the_model_often_errs():
    haze, pit = ((labels(box()), labels(box(score=0.9), box(name, THERE, 0.9))) for name in ("haze", "pit"))
    assert ranked([haze] * 10 + [pit] + AGREEING)[0][0] == 10


def test_a_classifier_doubts_whole_images():
    pit, good = labels(Tag("pit", 0.9), Tag("haze", 0.05)), labels(Tag("pit", 0.05))
    wrong = [(labels(), pit), (labels(Tag("haze")), pit), (labels(box()), good)]
    right = [(labels(Tag("pit")), pit), (labels(box("haze"), box()), pit), (labels(), good)] * 10
    assert sorted(ranked(wrong + right, tags=True)) == [
        (0, "marked_good", None, "", "pit"),
        (1, "wrong_class", None, "haze", "pit"),
        (2, "nothing_there", None, "pit", ""),
    ]


def test_no_images_give_no_mistakes():
    check = LabelCheck(CLASSES)
    for tags in (False, True):
        check.add({}, {}, {"pit"}, tags)
    assert list(check.mistakes()) == []

"""The store of suggestions, and what answering them does to labels."""

import pytest
from django.db import transaction

from flawline.annotations.bulk import change_defects, mark_good, set_tag, undo_revisions
from flawline.annotations.classes import create_class, delete_class, merge_class, update_class
from flawline.annotations.models import Image, Mark, Revision
from flawline.annotations.suggestions import Suggestion, offer
from flawline.vision.samples import ClassSpec, Tag
from flawline.vision.shapes import Shape
from tests.support.teams import BOX, add_blanks, ok, refusal

NEAR, FAR = Shape.box("scratch", (11, 10, 30, 40), score=0.9), Shape.box("dent", (60, 10, 80, 30), score=0.6)
FAINT = Shape.box("scratch", (40, 50, 50, 60), score=0.1)


class Case:
    """One image, as a labeller's editor sees it."""

    def __init__(self, project, client):
        self.project, self.client, (self.id, self.other) = project, client, add_blanks(project, 2)
        self.classes = {name: create_class(project, ClassSpec(name)) for name in ("scratch", "dent")}

    def offer(self, *marks, source="model", by="net:1", replaces=()):
        with transaction.atomic():
            suggestions = [Suggestion(mark, replaces, 0.5) for mark in marks]
            return offer(self.project, source, {self.id: suggestions, 10**9: suggestions}, by=by)

    def get(self):
        return ok(self.client.get(f"/api/images/{self.id}/"))

    def open(self):
        image = self.get()
        return [one for one in image["suggestions"] if one["key"] not in image["answers"]]

    def put(self, revision=None, **body):
        headers = {"If-Match": str(self.get()["revision"] if revision is None else revision)}
        return self.client.put(f"/api/images/{self.id}/labels/", body, headers=headers)

    def waiting(self, source="model"):
        base = f"/api/projects/{self.project.pk}"
        count = ok(self.client.get(f"{base}/suggestions/"))[source]["suggestions"]
        listed = ok(self.client.get(f"{base}/images/", {"suggested": source}))["results"]
        assert [row["id"] for row in listed] == [self.id] * bool(count)
        return count


@pytest.fixture
def case(project, client_for):
    return Case(project, client_for("labeller"))


def test_a_suggestion_is_no_label_and_keeps_the_image_from_passing_in_bulk(case, project):
    assert case.offer(FAINT, FAR, NEAR, Tag("dent", 0.7)) == case.waiting() == 3
    assert [one["mark"]["score"] for one in case.open()] == [0.9, 0.7, 0.6, 0.1]
    assert (case.get()["labelled"], case.get()["shapes"], Revision.objects.count()) == (False, [], 0)
    outcome = mark_good(project, [case.id, case.other], None)
    assert (outcome.revisions, outcome.skipped) == ([(case.other, 1)], 1)
    harmless = create_class(project, ClassSpec("clean", defect=False))
    outcome = set_tag(project, [case.id, case.other], harmless.pk, None, present=True)
    assert (outcome.revisions, outcome.skipped) == ([(case.other, 2)], 1)


def test_an_accepted_one_keeps_its_origin_through_saves_and_history(case, project):
    case.offer(NEAR, Tag("dent", 0.7))
    box, tag = case.open()
    origin = {"by": "net:1", "score": 0.9, "corrected": False}
    marks = {"shapes": [box["mark"] | {"origin": origin}], "tags": [tag["mark"] | {"origin": origin}]}
    answers = dict.fromkeys([box["key"], tag["key"]], "accepted")
    assert "since you loaded" in refusal(case.put(7, **marks, answers=answers), 412)
    assert case.waiting() == 2
    saved = ok(case.put(**marks, answers=answers))
    assert (saved["answers"], case.waiting(), "score" in saved["shapes"][0]) == (answers, 0, False)

    change_defects(project, [Mark.objects.get(kind="box").pk], case.classes["dent"].pk, None)
    assert case.get()["shapes"][0]["origin"] == origin | {"corrected": True}
    first = ok(case.client.get(f"/api/images/{case.id}/revisions/1/"))
    assert [first[part][0]["origin"] for part in marks] == [origin, origin]


def test_a_dismissal_adds_no_revision_and_outlasts_other_models_and_clearing(case, project, api):
    ok(case.put(shapes=[]))
    Image.objects.update(review="approved")
    case.offer(NEAR, FAR)
    key = case.open()[0]["key"]
    assert ok(case.put(shapes=[], answers={key: "dismissed", "gone": "accepted"}))["answers"] == {key: "dismissed"}
    assert (case.get()["revision"], case.get()["review"], case.waiting()) == (1, "approved", 1)
    ok(case.put(shapes=[], answers={key: None}))
    assert case.waiting() == 2
    ok(case.put(shapes=[], answers={key: "dismissed"}))

    assert api.delete(f"/api/projects/{project.pk}/suggestions/").status_code == 204
    assert (case.open(), case.waiting()) == ([], 0)
    case.offer(Shape.box("scratch", BOX["bbox"], score=0.8), Shape.box("dent", BOX["bbox"], score=0.8), by="net:2")
    assert [(one["by"], one["mark"]["class"]) for one in case.open()] == [("net:2", "dent")]


def test_a_label_covers_only_its_best_match(case):
    ok(case.put(shapes=[BOX], tags=[{"class": "dent"}]))
    case.offer(Shape.box("scratch", (12, 10, 32, 40), score=0.7), NEAR, Tag("dent", 0.8), Tag("scratch", 0.6))
    assert [one["mark"]["score"] for one in case.open()] == [0.7, 0.6]


def test_a_mask_for_a_box_lapses_when_the_box_changes(case, project):
    ok(case.put(shapes=[BOX]))
    case.offer(Shape.mask("scratch", BOX["bbox"], [0, 600]), source="masks", replaces=(Shape.from_json(BOX),))
    assert case.open()[0]["replaces"] == [BOX | {"class_id": case.classes["scratch"].pk}]
    assert (case.waiting("masks"), case.waiting("model")) == (1, 0)
    deleted = change_defects(project, [Mark.objects.get().pk], None, None)
    assert case.waiting("masks") == 0
    undo_revisions(project, deleted.revisions, None)
    assert case.waiting("masks") == 1

    ok(case.put(shapes=[BOX], answers={case.open()[0]["key"]: "dismissed"}))
    mask, box = Shape.mask("scratch", BOX["bbox"], [1, 599]), Shape.from_json(BOX)
    assert [case.offer(mask, source="masks", by=by, replaces=(box,)) for by in ("net:1", "sam")] == [0, 1]
    ok(case.put(shapes=[BOX | {"bbox": [10, 10, 31, 40]}]))
    assert case.waiting("masks") == 0


def test_suggestions_follow_their_class(case, project):
    stain = create_class(project, ClassSpec("stain"))
    case.offer(NEAR, FAR, Tag("stain", 0.5))
    update_class(case.classes["scratch"], name="score")
    merge_class(case.classes["dent"], case.classes["scratch"].pk)
    delete_class(stain)
    marks = {(one["mark"]["class"], one["mark"]["class_id"]) for one in case.open()}
    assert (marks, case.waiting()) == ({("score", case.classes["scratch"].pk)}, 2)


def test_bad_answers_and_origins_are_refused(case):
    for answers in ([], {"a": "maybe"}, {"a": []}):
        assert "`answers`" in refusal(case.put(shapes=[], answers=answers))
    for origin in ("net", {}, {"by": ""}, {"by": "a\0"}, {"by": "n" * 201}, {"by": "net", "score": "high"}):
        assert "origin" in refusal(case.put(shapes=[BOX | {"origin": origin}]))
    assert case.get()["revision"] == 0

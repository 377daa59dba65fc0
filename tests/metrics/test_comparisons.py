import csv
import io
import re
from dataclasses import replace

import pytest

from flawline.annotations.class_map import ClassMap
from flawline.annotations.labels import save_labels
from flawline.annotations.models import VersionItem
from flawline.annotations.versions import freeze_version
from flawline.training.evaluation.figures import model_figures
from flawline.training.evaluation.tuning import set_thresholds
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.truth import image_tags
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape
from tests.support.in_process import add_plates, run_jobs


def perfect(labels, score=0.9):
    return Labels(tuple(replace(shape, score=score) for shape in labels.shapes))


def calls_pits_stains(labels):
    return Labels(
        tuple(replace(s, label="stain", score=0.6) if s.label == "pit" else s for s in perfect(labels).shapes)
    )


@pytest.fixture
def ask(api, project):
    def get(models, path="", status=200, **query):
        reply = api.get(f"/api/projects/{project.pk}/comparison/{path}", {"models": models, **query})
        assert reply.status_code == status, reply.content
        return reply.json() if reply["Content-Type"] == "application/json" else reply.content.decode()

    return get


@pytest.fixture
def evaluate(api, project, ask):
    def run(models, **selection):
        body = {"models": models, **selection}
        assert api.post(f"/api/projects/{project.pk}/evaluations/", body, format="json").status_code == 202
        assert run_jobs().state == "done"
        return ask(models, **selection)

    return run


def by_class(comparison, model, metric="ap50"):
    figures = comparison["models"][model]["figures"][metric]
    return {row["name"]: figure["value"] for row, figure in zip(comparison["classes"], figures, strict=False)}


def test_a_comparison_says_which_model_is_better_and_shows_the_images(project, model_that, ask):
    models = [model_that(calls_pits_stains, "a"), model_that(perfect, "b")]
    comparison = ask(models)
    assert (comparison["split"], comparison["images"]) == ("test", 45)
    assert by_class(comparison, 0) == {"scratch": 1, "pit": 0, "stain": 1}
    assert comparison["headline"].startswith("b:1 is the best overall: +33.3 AP50 (")
    assert comparison["details"][0].startswith("b:1 is better than a:1 on pit, +100.0 AP50 (")
    assert "; no clear difference on the other 2 classes." in comparison["details"][0]
    assert model_figures(project.models.all())[models[0]].mean.value == pytest.approx(2 / 3)

    ids, pits = {row["name"]: row["id"] for row in comparison["classes"]}, comparison["classes"][1]["examples"]
    cell = {"model": models[0], "actual": ids["pit"], "predicted": ids["stain"], "limit": 100}
    assert ask(models, "images/", **cell)["count"] == 0  # val put the threshold above these
    images = ask(models, "images/", thresholds=[0.5] * 3, **cell)["images"]
    marked = [mark for image in images for mark in image["labels"] if mark["focused"]]
    assert [(mark["mark"]["class"], mark["outcome"]) for mark in marked] == [("pit", "wrong_class")] * pits
    assert {mark["outcome"] for image in images for mark in image["predictions"][1]} == {"correct"}
    escapes = ask(models, "images/", model=models[0], part="escapes", limit=100)["images"]
    assert {mark["mark"]["class"] for image in escapes for mark in image["labels"]} == {"pit"}


def test_equal_models_have_no_winner_and_one_model_stands_alone(model_that, ask):
    models = [model_that(perfect) for _ in range(3)]
    comparison = ask(models)
    assert comparison["headline"].startswith("No clear winner")
    assert comparison["details"] == ["model:2 and model:3 show no clear difference from model:1 on any class."]
    alone = ask(models[:1])
    assert alone["headline"].startswith("model:1 scores 100.0 AP50 (")
    assert "passes 0.0% (0.0 to " in alone["details"][0]


def test_pictures_that_any_model_learnt_from_are_left_out(project, version, model_that, ask, evaluate):
    old, leaked = model_that(perfect, "old"), list(version.items.filter(split="test")[:3])
    add_plates(project, 1, 64, first=100)
    later = freeze_version(project)
    trained = later.items.filter(split="train").first()
    # The same picture under another name, in train and in val, and an augmented copy of a third.
    for item, split in zip(leaked, ("train", "val"), strict=False):
        later.items.create(image=trained.image, name="again", file=item.file, split=split, revision=item.revision)
    copy = {"image": leaked[2].image, "file": trained.file, "copy_labels": {"shapes": []}}
    VersionItem.objects.create(version=later, name="copy", split="train", **copy)
    models = [old, model_that(perfect, "new", on=later, splits=["test"])]

    waiting = ask(models)
    assert (waiting["images"], waiting["models"]) == (42, [])
    assert old in waiting["unevaluated"]
    assert "3 images are left out because a model has learnt" in waiting["notes"][0]
    ask(models, "csv/", status=400)
    assert len(evaluate(models)["models"]) == 2
    assert ask([old])["images"] == 45
    assert "learnt from every image" in ask(models, split="train", status=400)["detail"]


def test_models_stay_comparable_when_classes_are_renamed_or_merged(project, model_that, ask, evaluate):
    models = [model_that(calls_pits_stains)]
    project.classes.filter(name="scratch").update(name="score mark")
    assert by_class(ask(models), 0)["score mark"] == 1
    project.classes.filter(name="pit").update(merged_into=project.classes.get(name="stain"))
    assert ask(models)["unevaluated"] == models
    assert by_class(evaluate(models), 0) == {"score mark": 1, "stain": 1}


def test_a_corrected_label_counts_in_the_next_version(project, version, model_that, ask, evaluate):
    models, image = [model_that(perfect)], version.items.filter(split="test").first().image
    missed = Labels((Shape.box("pit", (0, 0, 3, 3)),))
    save_labels(image, missed, based_on=image.revision, classes=ClassMap.of(project), author=None)
    before = ask(models)
    assert (before["changed_labels"], by_class(before, 0)["pit"]) == (1, 1)
    assert by_class(evaluate(models, version=freeze_version(project).number), 0)["pit"] < 1


def test_thresholds_are_solved_on_val_shown_on_test_and_saved(api, project, model_that, ask):
    scores = iter([0.8] * 15 + [0.3] * 45)  # val comes first
    model = model_that(lambda labels: perfect(labels, next(scores)))
    assert ask([model], "solution/", model=model, goal="recall", at_least=0.99)["thresholds"] == [0.8] * 3
    val, test = ask([model], "thresholds/", model=model)["effects"]
    assert [effect["figures"]["recall"][-1]["value"] for effect in (val, test)] == [1, 0]

    body = {"thresholds": {project.classes.get(name="pit").pk: 0.25}}
    assert api.put(f"/api/models/{model}/thresholds/", body, format="json").status_code == 204
    assert project.models.get().thresholds == {"scratch": 0.8, "pit": 0.25, "stain": 0.8}
    assert by_class(ask([model]), 0, "recall") == {"scratch": 0, "pit": 1, "stain": 0}
    assert api.put(f"/api/models/{model}/thresholds/", {"thresholds": {1: 2}}, format="json").status_code == 400


def test_without_a_test_split_it_reports_on_val_and_says_so(project, version, model_that, ask):
    project.images.filter(split="test").update(split="train")
    comparison = ask([model_that(perfect, on=freeze_version(project), splits=["val"])])
    assert comparison["split"] == "val"
    assert comparison["notes"][0].startswith("Version 2 has no test split.")


def test_classifiers_and_masks_are_judged_by_their_own_figures(model_that, ask, evaluate):
    classifier = model_that(lambda labels: Labels(tags=tuple(replace(t, score=0.7) for t in image_tags(labels))))
    comparison = ask([classifier])
    assert (comparison["metric"], comparison["models"][0]["parts"]["accuracy"]["value"]) == ("f1", 1)
    assert ask([classifier], "images/", model=classifier, part="accuracy")["count"] == 0
    assert ask([classifier], "images/", model=classifier, outcome="correct")["images"][0]["predictions"][0]

    def oval(box):
        x0, y0, x1, y1 = box.bbox
        return Shape.ellipse(box.label, ((x0 + x1) / 2, (y0 + y1) / 2), (box.width / 2, box.height / 2), score=0.9)

    segmenter, detector = model_that(lambda labels: Labels(tuple(map(oval, labels.shapes)))), model_that(perfect)
    assert 0.55 < by_class(ask([segmenter]), 0, "iou")["stain"] < 0.85
    assert evaluate([segmenter, detector])["task"] == "boxes"
    figures = ask([segmenter])["models"][0]
    assert figures["other_ap"]["box_ap"][-1] == pytest.approx(1)
    assert figures["figures"]["ap"][-1]["value"] < 0.8

    def largest_first(labels):
        return Labels(tuple(replace(shape, score=0.6 + shape.width * shape.height / 1e5) for shape in labels.shapes))

    detector = model_that(largest_first)
    evaluate([classifier, detector])
    mixed = ask([classifier, detector])
    assert (mixed["metric"], "class of its best shape" in " ".join(mixed["notes"])) == ("f1", True)
    assert mixed["models"][1]["parts"]["accuracy"]["value"] > 0.85
    assert ask([classifier, detector], "images/", model=detector, outcome="correct")["images"][0]["predictions"][1]
    listed = model_figures(RegisteredModel.objects.all())
    assert (listed[detector].metric, listed[segmenter].box_ap["box_ap50"][0]) == ("ap50", pytest.approx(1))
    assert listed[segmenter].mask_iou[0] == pytest.approx(figures["figures"]["iou"][-1]["value"])
    outlining, (strict, *others) = RegisteredModel.objects.get(pk=segmenter), listed[segmenter].classes
    set_thresholds(outlining, {strict: 0.95})
    iou = model_figures([outlining])[segmenter].mask_iou
    assert (iou[strict], iou[others[0]]) == (0, listed[segmenter].mask_iou[others[0]])
    assert listed[segmenter].mask_iou[strict] > 0


def test_a_class_without_examples_is_no_data_everywhere(project, model_that, ask):
    rust = project.classes.create(name="rust", colour="#000000")
    false_alarm = Shape.box("rust", (0, 0, 9, 9), score=0.9)
    version = freeze_version(project)
    models = [model_that(lambda labels: Labels((*perfect(labels).shapes, false_alarm)), on=version) for _ in "ab"]
    comparison = ask(models)
    second = comparison["models"][1]
    assert {figures[-2]["value"] for figures in second["figures"].values()} == {None}
    assert {values[-2] for values in second["other_ap"].values()} == {None}
    assert (second["curves"][-1], second["differences"][-2]["value"]) == (None, None)
    assert second["figures"]["f1"][-1]["value"] == 1
    assert model_figures(project.models.all())[models[0]].classes[rust.pk].value is None
    rows = [row for row in csv.DictReader(io.StringIO(ask(models, "csv/"))) if row["class"] == "rust"]
    assert {row["value"] for row in rows if row["metric"] not in ("examples", "threshold")} == {"no data"}
    assert re.search(r"<th>rust</th>\s*<td[^>]*>\s*no data", ask(models, "html/"))


def test_reports_keep_names_as_text(project, model_that, ask):
    models = [model_that(perfect, "<b>a")]
    for old, new in (("scratch", "=1+1"), ("pit", "007"), ("stain", "<script>Ölfleck")):
        project.classes.filter(name=old).update(name=new)
    project.classes.create(name="later", colour="#000000")
    rows = list(csv.DictReader(io.StringIO(ask(models, "csv/").lstrip("\ufeff"))))
    values = {row["class"]: row["value"] for row in rows if row["metric"] == "ap50"}
    assert values == {"'=1+1": "1.0", "'007": "1.0", "<script>Ölfleck": "1.0", "": "1.0"}
    page = ask(models, "html/")
    assert "&lt;script&gt;Ölfleck" in page
    assert not any(mark in page for mark in ("<script", "<b>a", "src=", "href="))


@pytest.mark.parametrize(
    "query",
    [{"models": []}, {"models": [10**30]}, {"models": [999]}, {"metric": "iou"}, {"baseline": 999}, {"version": 9}],
)
def test_a_wrong_question_gets_a_reason(project, api, query):
    model = project.models.create(name="a", number=1, task="detection")
    add_plates(project, 10, 32)
    freeze_version(project)
    model.predictions.bulk_create(
        model.predictions.model(model=model, digest=image.file_id, labels=b"") for image in project.images.all()
    )
    assert api.get(f"/api/projects/{project.pk}/comparison/", {"models": [model.pk]}).status_code == 200
    reply = api.get(f"/api/projects/{project.pk}/comparison/", {"models": [model.pk]} | query)
    assert (reply.status_code, bool(reply.json()["detail"])) == (400, True)

import pytest
from django.core.files.storage import default_storage

from flawline.annotations.files import stored_name
from flawline.annotations.labels import record_revisions
from flawline.annotations.models import Mark
from flawline.inference import passes
from flawline.inference.suggesting_job import MOST_DOUBTFUL, suggestions_from
from flawline.training.evaluation.tuning import set_thresholds
from flawline.vision.metrics.truth import GOOD_PART
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape
from tests.runs.conftest import refusal
from tests.stations.conftest import ok
from tests.support.in_process import run_jobs


def unlabel(project, **which):
    record_revisions([(image, None) for image in project.images.filter(**which)], author=None, origin="bulk")


@pytest.mark.usefixtures("parts")
def test_a_model_suggests_for_the_unlabelled_images_and_outlives_itself(api, project, register):
    url, model = f"/api/projects/{project.pk}/suggestions/", register()
    assert "no unlabelled images" in refusal(api.post(url, {"model": model.pk}))
    unlabel(project, name__contains="side")
    default_storage.delete(stored_name(project.images.get(name="lot1/R006_side.png").file_id))
    marks = Mark.objects.count()
    ok(api.post(url, {"model": model.pk}), 202)
    assert "A job is running it" in refusal(api.delete(f"/api/models/{model.pk}/"))
    job = run_jobs()
    assert job.result == {"images": 5, "suggested": 1, "suggestions": 1, "errors": 1}
    assert "R006_side.png: the image's file is missing" in job.lines.get().text
    assert (Mark.objects.count(), project.images.filter(labelled=False).count()) == (marks, 6)

    ok(api.post(url, {"model": model.pk, "filters": {}}), 202)
    # The large mark has its label. The model's box around the small one is too loose to count as the same.
    assert run_jobs().result == {"images": 17, "suggested": 2, "suggestions": 2, "errors": 1}

    assert api.delete(f"/api/models/{model.pk}/").status_code == 204
    (one,) = ok(api.get(f"/api/images/{project.images.get(name='lot1/R002_side.png').pk}/labels/"))["suggestions"]
    assert (one["by"], one["mark"]["class"], one["mark"]["score"], one["threshold"]) == ("net:1", "scratch", 1, 0.5)


@pytest.mark.usefixtures("parts")
def test_a_job_goes_on_where_it_failed_and_repeats_nothing(api, project, register, monkeypatch):
    url, model, read, seen = f"/api/projects/{project.pk}/suggestions/", register(), passes.read_file, []
    unlabel(project, name__contains="side")

    def failing(digest):
        seen.append(digest)
        if len(seen) == 4:
            raise OSError("the storage is away")
        return read(digest)

    monkeypatch.setattr(passes, "_STORED_AT_ONCE", 3)
    monkeypatch.setattr(passes, "read_file", failing)
    job = ok(api.post(url, {"model": model.pk}), 202)
    assert run_jobs().state == "failed"
    api.post(f"/api/jobs/{job['id']}/retry/")
    assert run_jobs().result["images"] == 6
    assert not set(seen[:3]) & set(seen[3:])

    def images_read():
        before = len(seen)
        ok(api.post(url, {"model": model.pk}), 202)
        assert run_jobs().result["images"] == 6
        return len(seen) - before

    assert images_read() == 0
    set_thresholds(model, {model.class_ids["mark"]: 0.9})
    assert images_read() == 6


def test_only_what_the_model_would_report_needs_an_answer():
    def likely(labels, threshold):
        suggestions = suggestions_from(labels, dict.fromkeys("ab", threshold))
        return [one.mark.label for one in suggestions if one.mark.score >= one.threshold], len(suggestions)

    tags = (Tag("a", 0.4), Tag("b", 0.3))
    assert likely(Labels(tags=tags), 0) == (["a"], 2)
    assert likely(Labels(tags=tags, attributes={GOOD_PART: True}), 0) == ([], 2)
    assert likely(Labels(tags=tags), 0.25) == (["a", "b"], 2)
    boxes = tuple(Shape.box("a", (0, 0, 1, 1), score=score) for score in [0.9] * 50 + [0.1] * 50)
    assert likely(Labels(boxes), 0.5) == (["a"] * 50, 50 + MOST_DOUBTFUL)

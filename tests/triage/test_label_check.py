import json
from dataclasses import replace

import pytest
from django.core.files.storage import default_storage
from typer.testing import CliRunner

from flawline.annotations.files import stored_name
from flawline.annotations.models import Finding
from flawline.annotations.versions import freeze_version
from flawline.cli import app
from flawline.inference.triage import check_job
from flawline.training.runs import NewRun, create_run
from flawline.vision.shapes import Origin
from tests.annotations.labelled import relabel
from tests.support.squares import PLACE, RIGHT, WRONG, square, squares_with_mistakes
from tests.support.teams import ok, refusal


@pytest.fixture
def findings(api, project):
    """By their images' stems, worst first."""

    def listed(state="open"):
        results = ok(api.get(f"/api/projects/{project.pk}/findings/", {"state": state}))["results"]
        return {one["image"]["name"].removesuffix(".png"): one for one in results}

    return listed


@pytest.fixture
def images(add):
    return add(squares_with_mistakes())


@pytest.fixture
def check(images, register, work):
    model = register()
    return lambda top=10: work("label-check", model=model, top=top)


def test_mistakes_lead_the_review_queue_worst_first_with_reason_and_place(images, check, findings, person):
    reviewer = person("reviewer")
    for name in ("right0", "loose"):
        ok(person("labeller").do("submit", images[name].pk))
    ok(reviewer.do("approve", images["doubled"].pk))
    assert check()["doubted"] == 4
    found = findings()
    assert {name: one["kind"] for name, one in found.items()} == {kind: kind for kind in WRONG}
    assert [one["score"] for one in found.values()] == sorted((one["score"] for one in found.values()), reverse=True)
    (shown,) = reviewer.sees(images["wrong_class"].pk)["findings"]
    assert (shown["labelled_as"], shown["seen_as"], shown["bbox"]) == ("scratch", "mark", list(PLACE))
    assert reviewer.sees(images["doubled"].pk)["review"] == "approved"
    assert [reviewer.get("work")[count] for count in ("doubted", "to_review")] == [4, 1]

    walked = []
    while image := reviewer.take("review"):
        walked.append(image)
        ok(reviewer.do("confirm", image))
    assert walked == [images[name].pk for name in (*found, "right0")]
    assert findings("rejected").keys() == found.keys()
    assert check()["doubted"] == 0


def test_only_the_top_is_queued_and_a_rejection_makes_room(check, findings, api, project):
    check(top=1)
    ((worst, finding),) = findings().items()
    reject = f"/api/findings/{finding['id']}/rejection/"
    ok(api.put(reject, {"rejected": True}))
    ok(api.put(reject, {"rejected": False}))
    assert list(findings()) == [worst]
    ok(api.put(reject, {"rejected": True}))
    check(top=1)
    assert len(findings()) == 1
    assert worst not in findings()
    ok(api.delete(f"/api/projects/{project.pk}/findings/"))
    assert ok(api.get(f"/api/projects/{project.pk}/findings/counts/")) == {"open": 0, "changed": 0, "rejected": 1}


def test_a_save_makes_a_finding_stale_but_brings_no_rejected_one_back(images, check, findings, person):
    reviewer = person("reviewer")
    check()
    taken = reviewer.take("review")
    worst, second, third, last = findings()
    ok(reviewer.client.put(f"/api/findings/{findings()[third]['id']}/rejection/", {"rejected": True}))
    for name, shapes in ((worst, RIGHT), (second, WRONG[second]), (third, WRONG[third])):
        relabel(images[name], shapes)
    assert (list(findings()), list(findings("changed"))) == ([last], [worst, second])
    assert reviewer.take("review") == taken
    assert [one["stale"] for one in reviewer.sees(taken)["findings"]] == [True]
    ok(reviewer.do("approve", taken))
    assert reviewer.take("review") == images[last].pk
    check()
    assert list(findings()) == [second, last]
    assert list(findings("rejected")) == [third]


def test_someone_alone_reviews_findings_too(images, check, findings, api):
    check()
    image = images["loose"]
    ok(api.post(f"/api/images/{image.pk}/confirm/", {"revision": image.revision}))
    assert list(findings("rejected")) == ["loose"]


def test_an_image_that_is_sent_back_or_binned_leaves_the_queue(images, check, person, project):
    reviewer = person("reviewer")
    check()
    ok(reviewer.do("send-back", images["loose"].pk, text="Tighten it"))
    project.images.filter(pk=images["doubled"].pk).update(binned=images["doubled"].created)
    assert reviewer.get("work")["doubted"] == 2
    assert check()["left_out"]["unfinished"] == 1
    assert len(reviewer.sees(images["loose"].pk)["findings"]) == 1


def test_a_model_checks_nothing_that_it_has_seen_in_any_guise(add, register, work, findings, project):
    learnt = square("learnt", (), group="part 1")
    others = [replace(learnt, name="copy.png", group=""), square("other side", (), group="part 1")]
    images = add([learnt, *others, square("alike", ()), square("new", ())])
    sets = [[images["alike"].file_id, images["learnt"].file_id]]
    project.jobs.create(kind="duplicates", state="done", result={"sets": sets, "last_image": 0})
    result = work("label-check", model=register(images["learnt"]), top=10)
    assert (result["checked"], result["left_out"]["seen"], list(findings())) == (1, 4, ["new"])


def test_test_labels_are_checked_only_on_request_and_changes_are_then_told(add, register, work, findings, api, project):
    train = [square(f"train{number}", split="train") for number in range(9)]
    images = add([*train, square("val", split="val"), square("test", (), split="test", group="part")])
    add([square("its other side", group="part")])
    model = register()

    def notes():
        query = {"models": model, "version": freeze_version(project).number}
        return " ".join(ok(api.get(f"/api/projects/{project.pk}/comparison/", query))["notes"])

    assert work("label-check", model=model)["left_out"]["test"] == 2
    assert not findings()
    work("label-check", model=model, include_test=True)
    assert list(findings()) == ["test"]
    assert "label check" not in notes()
    relabel(images["test"], RIGHT)
    assert "label check" in notes()
    ok(api.put(f"/api/findings/{findings('changed')['test']['id']}/rejection/", {"rejected": True}))
    work("label-check", model=model)
    assert "The labels of 1 image were changed after a label check by net:1." in notes()
    for by, told in (("wand", False), ("net:1", True)):
        relabel(images["test"], [replace(RIGHT[0], origin=Origin(by))])
        assert ("1 image has labels that a model suggested" in notes()) == told
    assert any("label check" in warning for warning in create_run(project, NewRun()).warnings)


def test_folds_check_every_image_and_never_learn_from_it_its_group_or_test(add, work, findings, monkeypatch, project):
    marks = [square(f"mark{number}", group=f"part {number // 2}") for number in range(18)]
    images = add([*marks, *(square(f"good{number}", (), None) for number in range(18))])
    add([square("escaped", ()), square("test", split="test")])
    learnt, checked, train, add_batch = [], [], check_job.train_fold, check_job.LabelCheck.add

    def train_fold(*given):
        learnt.append({sample.name for sample in given[-1]})
        return train(*given)

    def note_batch(check, labels, *rest, **options):
        checked.append(set(project.images.filter(pk__in=labels).values_list("name", flat=True)))
        add_batch(check, labels, *rest, **options)

    monkeypatch.setattr(check_job, "train_fold", train_fold)
    monkeypatch.setattr(check_job.LabelCheck, "add", note_batch)
    result = work("label-check", recipe="texture-classifier", settings={"image_size": 32}, include_test=True, top=1)
    everything = set(project.images.values_list("name", flat=True))
    assert result["checked"] == len(everything) == len(images) + 2
    assert [everything - fold - {"test.png"} for fold in checked] == learnt
    assert all((f"mark{n}.png" in fold) == (f"mark{n + 1}.png" in fold) for fold in checked for n in range(0, 18, 2))
    assert [(name, one["kind"], one["bbox"]) for name, one in findings().items()] == [("escaped", "marked_good", None)]
    assert not project.models.exists()


def test_what_cannot_work_is_refused_before_a_job_starts(add, register, api, project):
    def refused(**body):
        return refusal(api.post(f"/api/projects/{project.pk}/label-check/", body))

    assert "no finished labels" in refused()
    images = add(squares_with_mistakes(right=4))
    assert "Too few images" in refused()
    assert "no setting" in refused(settings={"speed": 1})
    assert "no model with the id" in refused(model=999)
    assert "not known which images" in refused(model=register(elsewhere=()))
    assert "has seen every" in refused(model=register(*images.values()))
    add(squares_with_mistakes())
    assert "no classes" in refused(recipe="anomaly")
    model = register()
    assert "either a model" in refused(model=model, folds=2)
    ok(api.post(f"/api/projects/{project.pk}/label-check/", {"model": model}))
    assert "being checked" in refused(model=model)


def test_the_command_lists_the_findings_and_survives_a_lost_file(images, register):
    register()
    default_storage.delete(stored_name(images["loose"].file_id))
    words = ["check-labels", "plates", "--model", "net", "--top", "9"]
    result = json.loads(CliRunner().invoke(app, [*words, "--json"], catch_exceptions=False).stdout)
    assert (result["unreadable"], len(result["findings"]), Finding.objects.count()) == (1, 3, 3)
    assert "put 3 in the review queue. 1 could not be read." in CliRunner().invoke(app, words).stdout

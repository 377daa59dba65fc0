import base64
import io

import cv2
import numpy as np
import pytest
from django.core.files.storage import default_storage

from flawline.annotations import augmenting
from flawline.annotations.augmentation_plan import AugmentationPlan, create_augmentation_job
from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import stored_name
from flawline.annotations.importing.importer import Importer
from flawline.annotations.labels import save_labels
from flawline.annotations.models import ImageFile, Version
from flawline.annotations.samples import version_entries
from flawline.annotations.versions import freeze_version
from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.running import run_here
from flawline.platform.storage import files_under
from flawline.vision.formats.reading import Found
from flawline.vision.images import decode, probe
from flawline.vision.pictures import encode
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape
from tests.support.in_process import add_plates, run_jobs

ROTATE = [{"kind": "rotate"}]


def multiply(api, project, **body):
    reply = api.post(f"/api/projects/{project.pk}/augmentations/", {"factor": 3, **body}, format="json")
    assert reply.status_code == 202, reply.data
    return run_jobs()


def contents(version, split=None):
    return [(entry.sample.name, entry.digest, entry.sample.labels) for entry in version_entries(version, split)]


def stored_files():
    return {*files_under("images")}, {*ImageFile.objects.values_list("pk", flat=True)}


def test_copies_join_train_only_and_remember_their_source(api, project):
    add_plates(project, 20, masks=True)
    job = multiply(api, project)
    parent, version = project.versions.order_by("number")
    assert (job.state, job.result["number"], version.parent) == ("done", 2, parent)
    assert job.result["images"]["train"] == 3 * parent.counts["train"]["images"]
    for split in ("val", "test"):
        assert contents(version, split) == contents(parent, split)
    sources = {entry.image_id: entry.sample for entry in version_entries(parent, "train")}
    for entry in version_entries(version, "train"):
        assert entry.sample.name.startswith(sources[entry.image_id].name.removesuffix(".jpg"))
        assert entry.sample.labels.classes == sources[entry.image_id].labels.classes
    assert len({digest for _, digest, _ in contents(version)}) == version.items.count()
    assert project.images.count() == 20
    assert freeze_version(project) == parent


def test_copies_of_a_tagged_image_and_of_a_good_part_beside_it_are_not_cropped(api, project):
    for image, labels in zip(add_plates(project, 2, 64), (Labels(tags=(Tag("pit"),)), Labels()), strict=True):
        save_labels(image, labels, based_on=image.revision, classes=ClassMap.of(project), author=None)
    project.images.update(split="train", split_settled=True)
    multiply(api, project, steps=[{"kind": "crop", "smallest": 0.2}], factor=2)
    copies = [decode(entry.sample.read()) for entry in version_entries(project.versions.get(number=2))][1::2]
    assert [min(copy[0].std(), copy[-1].std()) < 1 for copy in copies] == [True, True]  # the flat fill shows


def test_the_preview_shows_the_copies_that_the_job_writes(api, project):
    add_plates(project, 10)
    version = Version.objects.get(pk=multiply(api, project, steps=ROTATE, seed=5).result["id"])
    image_id = next(entry.image_id for entry in version_entries(version, "train") if entry.sample.labels.shapes)
    written = [entry.sample for entry in version_entries(version) if entry.image_id == image_id]
    body = {"steps": ROTATE, "seed": 5, "count": 2}
    pictures = api.post(f"/api/images/{image_id}/augmented/", body, format="json").json()["pictures"]
    for picture, sample in zip(pictures, written, strict=True):
        assert Labels.from_json(picture) == sample.labels
        shown = decode(base64.b64decode(picture["src"].partition(",")[2]))
        assert cv2.absdiff(shown, decode(sample.read())).mean() < 1


def test_the_seed_decides_the_copies(api, project):
    add_plates(project, 5)
    first, again, other = (multiply(api, project, seed=seed).result["id"] for seed in (1, 1, 2))
    assert first == again
    made = contents(Version.objects.get(pk=first))
    assert made != contents(Version.objects.get(pk=other))
    Version.objects.filter(pk=first).delete()
    assert made == contents(Version.objects.get(pk=multiply(api, project, seed=1).result["id"]))


@pytest.mark.parametrize("how", ["cancelled", "unreadable"])
def test_a_job_that_stops_leaves_nothing(project, monkeypatch, how):
    monkeypatch.setattr(augmenting, "_BATCH_ITEMS", 4)
    add_plates(project, 10)
    job = create_augmentation_job(project, AugmentationPlan())
    last = project.versions.get().items.filter(split="train").latest("pk")

    class Interrupter:
        def progress(self, done, total, stage):
            if how == "cancelled" and done == 30:
                raise KeyboardInterrupt

    if how == "unreadable":
        default_storage.save(stored_name(last.file_id), io.BytesIO(b"spoilt"))
    before = stored_files()
    with pytest.raises(BaseException, match=last.name if how == "unreadable" else None):
        run_here(job, Interrupter())
    assert (project.versions.count(), stored_files()) == (1, before)


def test_what_a_killed_job_left_is_cleared_by_the_next(api, project, monkeypatch):
    add_plates(project, 5)
    with monkeypatch.context() as killed:
        killed.setattr(augmenting, "complete_version", lambda draft: 1 / 0)
        killed.setattr(augmenting, "_discard", lambda draft: None)
        job = multiply(api, project, seed=1)
    assert project.versions.filter(number=None).exists()
    lifecycle.retry(job)
    assert run_jobs().result["number"] == 2
    assert project.versions.count() == 2
    assert not ImageFile.objects.filter(version_items=None).exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"factor": 51}, "factor"),
        ({"steps": []}, "at least one step"),
        ({"steps": [{"kind": "rotate", "degrees": 999}]}, "degrees"),
        ({"version": 9}, "no version 9"),
        ({"version": 2}, "Multiply version 1"),
    ],
)
def test_bad_requests_are_refused(api, project, body, message):
    add_plates(project, 3)
    multiply(api, project)
    reply = api.post(f"/api/projects/{project.pk}/augmentations/", body, format="json")
    assert reply.status_code == 400
    assert message in reply.data["detail"]


def test_examples_avoid_val_and_test(api, project):
    assert api.get(f"/api/projects/{project.pk}/examples/").json() == []
    add_plates(project, 10)
    train = set(freeze_version(project).items.filter(split="train").values_list("image", flat=True))
    draws = [api.get(f"/api/projects/{project.pk}/examples/?draw={draw}").json() for draw in range(20)]
    assert {row["id"] for rows in draws for row in rows} == train


def test_the_preprocessing_preview_moves_the_labels(api, project):
    image = next(image for image in add_plates(project, 3) if image.marks.exists())
    steps = [{"kind": "resize", "width": 48}, {"kind": "clahe"}]
    before, after = api.post(f"/api/images/{image.pk}/preprocessed/", {"steps": steps}, format="json").json()[
        "pictures"
    ]
    assert after["size"] == [48, 48]
    assert after["shapes"][0]["bbox"] == [edge / 2 for edge in before["shapes"][0]["bbox"]]
    steps = [{"kind": "resize", "width": 8192, "height": 8192}]
    assert (
        "megapixels"
        in api.post(f"/api/images/{image.pk}/preprocessed/", {"steps": steps}, format="json").data["detail"]
    )


def test_deep_images_stay_deep_and_names_stay_apart(api, project):
    ramp = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    files = {name: encode(ramp // (index + 1), "png") for index, name in enumerate(["x/a.png", "x/a_aug1.png"])}
    labels = Labels((Shape.box("pit", (20, 20, 40, 40)),))
    Importer(project).run(Found(name, probe(data), data, labels) for name, data in files.items())
    version = Version.objects.get(pk=multiply(api, project, factor=2, steps=ROTATE).result["id"])
    samples = [entry.sample for entry in version_entries(version)]
    assert [sample.name for sample in samples] == ["x/a.png", "x/a_aug1-2.png", "x/a_aug1.png", "x/a_aug1_aug1.png"]
    assert len(np.unique(decode(samples[1].read()))) > 1000

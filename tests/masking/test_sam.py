"""With the real weights. It is one file, so that they are exported once."""

from datetime import timedelta

import numpy as np
import pytest
import torch
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.utils.timezone import now

from flawline.annotations.class_map import ClassMap
from flawline.annotations.classes import create_class
from flawline.annotations.files import stored_name
from flawline.annotations.suggestions import shown_suggestions
from flawline.inference.masking import clicks, embed_job, embeddings
from flawline.inference.models import Embedding
from flawline.nets.sam import export_sam, load_sam
from flawline.platform.models import Job
from flawline.platform.projects import create_project
from flawline.platform.signals import swept
from flawline.platform.storage import delete_folder, files_under, save_bytes
from flawline.vision.masking import sam as networks
from flawline.vision.masking.prompt import Prompt
from flawline.vision.masking.sam import DECODER_FILE, ENCODER_FILE, SIDE, Decoder, Encoder
from flawline.vision.samples import ClassSpec
from flawline.vision.shapes import Shape
from tests.annotations.labelled import relabel
from tests.masking.parts import add_images, iou, plate
from tests.support.in_process import run_jobs

SIZE, SPOT = (200, 160), (120, 70, 40)
CLICK = {"points": [{"x": 120, "y": 70}]}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The real SAM, exported and loaded once."""
    folder = tmp_path_factory.mktemp("sam")
    export_sam(folder, print)
    sessions = {path.stat().st_size: networks._session(path.read_bytes(), 1) for path in folder.iterdir()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(networks, "_session", lambda network, threads: sessions[len(network)])
        yield folder


@pytest.fixture
def sam(database, exported, monkeypatch):
    """Jobs link to the export instead of repeating it, and end as soon as they are idle."""

    def link(folder, log):
        for path in exported.iterdir():
            (folder / path.name).unlink(missing_ok=True)
            (folder / path.name).symlink_to(path)

    monkeypatch.setattr("flawline.nets.sam.export_sam", link)
    monkeypatch.setattr(embed_job, "IDLE_SECONDS", 0)
    clicks._loaded.cache_clear()


def ask(api, image, body, path="sam"):
    reply = api.post(f"/api/images/{image.pk}/{path}/", body)
    assert reply.status_code == 200, reply.content
    return reply.json()


def test_the_onnx_files_agree_with_transformers(exported):
    pixels, window = (
        np.dstack([plate((SIDE, SIDE), (90, 100, 40), level=level) for level in (0, 90, 255)]),
        (0, 0, SIDE, SIDE),
    )
    prompt = Prompt(
        points=[{"x": 90.5, "y": 100.5}, {"x": 20.5, "y": 30.5, "positive": False}], box=(45.5, 55.5, 135.5, 145.5)
    )
    embedding = Encoder((exported / ENCODER_FILE).read_bytes()).embed(pixels, window)
    maps, scores = Decoder((exported / DECODER_FILE).read_bytes()).candidates(embedding, window, prompt)
    values = (torch.tensor(pixels) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    theirs = load_sam(print)(
        values.permute(2, 0, 1)[None],
        input_points=torch.tensor([[[[90.0, 100], [20, 30]]]]),
        input_labels=torch.tensor([[[1, 0]]]),
        input_boxes=torch.tensor([[[45.0, 55, 135, 145]]]),
    )
    np.testing.assert_allclose(maps[1:], theirs.pred_masks[0, 0], atol=0.02)
    np.testing.assert_allclose(scores[1:], theirs.iou_scores[0, 0], atol=0.002)


def test_further_clicks_add_and_remove_and_a_box_confines(exported):
    size, left, right = (200, 160), (60, 80, 25), (130, 80, 25)
    decoder, window = Decoder((exported / DECODER_FILE).read_bytes()), (0, 0, *size)
    embedding = Encoder((exported / ENCODER_FILE).read_bytes()).embed(plate(size, left, right), window)

    def mask(box=None, **clicks):
        points = [{"x": {"left": 60, "right": 130}[side], "y": 80, "positive": sign} for side, sign in clicks.items()]
        return decoder.mask(embedding, window, Prompt(points=points, box=box))

    assert iou(mask(left=True, right=True), size, left, right) > 0.85
    assert iou(mask((30, 50, 160, 110), left=True, right=False), size, left) > 0.85
    assert mask((35, 55, 75, 105)).bbox[2] <= 75


def test_a_click_waits_for_one_job_and_survives_the_loss_of_its_files(sam, project, client_for, tmp_path):
    (image,), labeller = add_images(project, tmp_path, plate(SIZE, SPOT).astype(np.uint16) * 4), client_for("labeller")
    for _ in range(2):
        assert [ask(labeller, image, CLICK)["pending"] for _ in range(3)] == [True] * 3
        assert run_jobs().result == {"embeddings": 1}
        answer = ask(labeller, image, CLICK)
        assert not answer["pending"]
        assert iou(answer["mask"], SIZE, SPOT) > 0.9
        assert Job.objects.count() == 1
        delete_folder(embeddings.FOLDER)
        clicks._loaded.cache_clear()


def test_a_speck_on_a_large_image_gets_a_closer_look(sam, project, api, tmp_path):
    size, speck = (9000, 700), (8100, 300, 5)
    (image,) = add_images(project, tmp_path, plate(size, speck))
    prompt = {"box": [8093, 293, 8107, 307], "view": [7600, -100, 8600, 900]}
    ask(api, image, {"view": prompt["view"]}, "sam/prepare")
    run_jobs()
    assert ask(api, image, prompt)["pending"]
    run_jobs()
    answer = ask(api, image, prompt)
    assert not answer["pending"]
    assert iou(answer["mask"], size, speck) > 0.8


def test_clicks_come_before_the_view_and_the_next_images_last(project, api, tmp_path):
    images = add_images(project, tmp_path, *(plate(SIZE, (10 * number, 9, 5)) for number in range(4)))
    ask(api, images[3], CLICK)
    ask(api, images[0], {"ahead": [images[1].pk, images[2].pk, 10**9]}, "sam/prepare")
    taken = [embeddings.subject_of(key)[0] for key in iter(embeddings.take_next, None)]
    assert taken == [images[number].file_id for number in (3, 0, 1, 2)]


def test_the_next_images_are_only_the_projects_own(project, api, tmp_path):
    (own,) = add_images(project, tmp_path, plate(SIZE))
    (foreign,) = add_images(create_project("other"), tmp_path, plate(SIZE, SPOT))
    ask(api, own, {"ahead": [foreign.pk]}, "sam/prepare")
    assert [embeddings.subject_of(row.key)[0] for row in Embedding.objects.all()] == [own.file_id]


def test_embeddings_expire_and_are_few(database, monkeypatch):
    monkeypatch.setattr(embeddings, "MAX_KEPT", 3)
    for kept, hours in (({"0", "1"}, (0, 1, 13)), ({"0", "1", "2"}, (2, 3, 4))):
        for age in hours:
            Embedding.objects.create(key=str(age), urgency=0, ready=True, wanted=now() - timedelta(hours=age))
            save_bytes(embeddings.stored_name(str(age)), b"embedding")
        cache.clear()
        swept.send(None)
        assert set(files_under(embeddings.stored_name(""))) == set(Embedding.objects.in_bulk()) == kept


def test_without_the_extra_the_labeller_is_told_and_no_job_is_repeated(project, api, tmp_path, monkeypatch):
    monkeypatch.setattr("flawline.nets.sam.find_spec", lambda name: None)
    (image,) = add_images(project, tmp_path, plate(SIZE))
    ask(api, image, CLICK)
    failed = run_jobs()
    for path in ("sam", "sam/prepare"):
        assert "pip install 'transformers>=5'" in api.post(f"/api/images/{image.pk}/{path}/", CLICK).json()["detail"]
    assert list(Job.objects.all()) == [failed]


def test_a_lost_image_file_is_named_as_the_cause(sam, project, api, tmp_path):
    (image,) = add_images(project, tmp_path, plate(SIZE))
    default_storage.delete(stored_name(image.file_id))
    ask(api, image, CLICK)
    assert run_jobs().state == "done"
    assert api.post(f"/api/images/{image.pk}/sam/", CLICK).json() == {"detail": "The image's file is missing."}


@pytest.mark.parametrize("method", ["sam", "wand"])
def test_boxes_become_suggested_masks_and_the_labels_stay(sam, project, api, tmp_path, method):
    boxed, lost, good = add_images(project, tmp_path, plate(SIZE, SPOT), plate(SIZE, (9, 9, 5)), plate(SIZE))
    start = f"/api/projects/{project.pk}/boxes-to-masks/"
    assert "has no boxes" in api.post(start, {"method": method}).json()["detail"]
    create_class(project, ClassSpec("pit"))
    box = Shape.box("pit", (76, 26, 164, 114), attributes={"depth": 2})
    relabel(boxed, [box, Shape.circle("pit", (20, 20), 5)])
    relabel(lost, [box])
    relabel(good, [])
    default_storage.delete(stored_name(lost.file_id))
    assert api.post(start, {"method": method}).status_code == 202
    assert run_jobs().result == {"images": 1, "boxes": 1, "masks": 1, "unreadable": 1}
    (suggestion,) = shown_suggestions(boxed.pk, ClassMap.of(project))["suggestions"]
    assert iou(suggestion["mark"], SIZE, SPOT) > 0.9
    assert (suggestion["by"], suggestion["mark"]["class"], suggestion["mark"]["attributes"]) == (
        method,
        "pit",
        {"depth": 2},
    )
    assert [old["bbox"] for old in suggestion["replaces"]] == [list(box.bbox)]
    assert [shape["kind"] for shape in api.get(f"/api/images/{boxed.pk}/labels/").json()["shapes"]] == ["box", "circle"]

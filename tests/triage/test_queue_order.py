from types import SimpleNamespace

import hypothesis
import numpy as np
import pytest
from django.core.files.storage import default_storage
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from flawline.annotations.files import stored_name
from flawline.cli import app
from flawline.vision.ordering import labelling_order, uncertainty
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape
from tests.support.squares import square
from tests.support.teams import ok, refusal

NONE = np.empty((0, 8))


def heaps(*sizes):
    """Points in tight heaps that lie equally far apart, and each one's heap."""
    heap = np.repeat(np.arange(len(sizes)), sizes)
    return np.tile(np.eye(4), 2)[heap] + np.random.default_rng(0).normal(0, 0.01, (len(heap), 8)), heap


@hypothesis.settings(max_examples=30)
@given(st.integers(1, 40), st.integers(0, 5), st.integers(1, 4))
def test_every_image_gets_one_place_however_many_are_alike(waiting, known, values):
    points = np.random.default_rng(waiting).integers(0, values, (waiting + known, 2)).astype(np.float16)
    assert sorted(labelling_order(points[:waiting], points[waiting:])) == list(range(waiting))


def test_each_kind_comes_before_any_comes_twice_and_a_labelled_kind_last():
    points, heap = heaps(1500, 100, 30, 2)
    order = list(labelling_order(points, NONE))
    assert sorted(order) == list(range(len(points)))
    assert set(heap[order[:4]]) == {0, 1, 2, 3}
    assert set(heap[1:][list(labelling_order(points[1:], points[:1]))[:3]]) == {1, 2, 3}


def test_of_like_kinds_the_uncertain_one_comes_first():
    points, heap = heaps(30, 30, 30, 30)
    for unsure in (1, 2, 3):
        assert heap[30 + next(labelling_order(points[30:], points[:30], 1.0 * (heap[30:] == unsure)))] == unsure


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("detection", lambda score: Labels((Shape.box("pit", (0, 0, 5, 5), score=score),))),
        ("classification", lambda score: Labels(tags=(Tag("pit", score),))),
        ("anomaly", lambda score: Labels(tuple(Shape.box("pit", (0, 0, 5, 5), score=score / n) for n in (1, 2)))),
    ],
)
def test_a_model_is_most_unsure_at_its_threshold(task, answer):
    card = SimpleNamespace(task=task, thresholds={"pit": 0.5})
    predictor = SimpleNamespace(card=card, predict=lambda score, floor: answer(score))
    faint, near, sure = (uncertainty(predictor, score) for score in (0.1, 0.55, 0.95))
    assert 1 >= near > faint > sure > 0


def test_the_queue_follows_the_order_until_it_is_switched_off(add, register, work, person, api, project):
    plain = [square(f"plain{number}", None, None) for number in range(6)]
    odd = [square(name, None, name) for name in ("mark", "scratch")]
    images = add([square("labelled", (), None), *plain, square("lost", None), *odd])
    default_storage.delete(stored_name(images["lost"].file_id))
    labeller, path = person("labeller"), f"/api/projects/{project.pk}/queue-order/"
    unlike = {images["mark"].pk, images["scratch"].pk}

    for body in ({}, {"model": register()}):
        assert work("queue-order", **body) == {"images": 8, "unreadable": 1}
        assert set(labeller.get("work/next", queue="label")["images"][:2]) == unlike
    add([square("later", None, None)])
    assert ok(api.get(path)) == {"ordered": 8, "unordered": 2}
    ok(person("reviewer").assign(labeller, count=2))
    assert set(project.images.filter(assignee=labeller.user).values_list("pk", flat=True)) == unlike
    other = person("labeller")
    assert other.take() == project.images.filter(assignee=None).order_by("-priority")[0].pk

    assert "order of import" in CliRunner().invoke(app, ["order-queue", "plates", "--off"]).stdout
    assert ok(api.get(path)) == {"ordered": 0, "unordered": 10}
    following = person("labeller").get("work/next", queue="label")["images"]
    assert following == sorted(following)


def test_ordering_needs_unlabelled_images_and_runs_once_at_a_time(add, api, project):
    path = f"/api/projects/{project.pk}/queue-order/"
    assert "no unlabelled images" in refusal(api.post(path, {}))
    add([square("waiting", None)])
    assert "no model with the id" in refusal(api.post(path, {"model": 999}))
    ok(api.post(path, {}))
    assert "being ordered" in refusal(api.post(path, {}))
    assert "being ordered" in refusal(api.delete(path))

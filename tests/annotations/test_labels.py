from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from flawline.annotations.models import Image
from tests.support.in_process import add_plates

BOX = {"class": "pit", "kind": "box", "bbox": [1.5, 2.25, 10, 20]}
EVERY_KIND = [
    BOX | {"attributes": {"difficult": True, "note": "nul \0 and 划痕"}},
    {"class": "pit", "kind": "polygon", "bbox": [1, 1, 9, 8], "points": [[1, 1], [9, 2], [4, 8]]},
    {"class": "pit", "kind": "polyline", "bbox": [1, 1, 9, 2], "points": [[1, 1], [9, 2]]},
    {"class": "pit", "kind": "point", "bbox": [3, 4, 3, 4], "points": [[3, 4]]},
    {"class": "pit", "kind": "circle", "bbox": [2, 2, 8, 8], "center": [5, 5], "radius": 3},
    {"class": "pit", "kind": "ellipse", "bbox": [1, 3, 9, 7], "center": [5, 5], "radii": [4, 2], "angle": 0},
    {"class": "stain", "kind": "mask", "bbox": [4, 4, 6, 6], "runs": [1, 3]},
]


@pytest.fixture
def path(project):
    return f"/api/images/{add_plates(project, 1)[0].pk}/labels/"


def save(client, path, etag=None, **body):
    return client.put(path, body, HTTP_IF_MATCH=etag or client.get(path)["ETag"])


def test_every_kind_of_shape_comes_back_as_saved(api, path):
    save(api, path, shapes=EVERY_KIND, tags=[{"class": "scratch"}])
    labels = api.get(path).json()
    assert [{key: shape[key] for key in shape if key != "class_id"} for shape in labels["shapes"]] == EVERY_KIND
    assert [tag["class"] for tag in labels["tags"]] == ["scratch"]
    image = Image.objects.get()
    assert (image.marks.count(), image.revisions.last().author) == (8, api.user)


def test_a_stale_or_blind_save_changes_nothing(api, path):
    stale = api.get(path)["ETag"]
    assert save(api, path, stale, shapes=[BOX])["ETag"] != stale
    assert save(api, path, stale, shapes=[]).status_code == 412
    assert api.put(path, {"shapes": []}).status_code == 428
    assert len(api.get(path).json()["shapes"]) == 1


def test_of_saves_at_the_same_moment_one_wins(client_for, path):
    clients = [client_for("labeller") for _ in range(6)]
    etag = clients[0].get(path)["ETag"]

    def attempt(client):
        try:
            return save(client, path, etag, shapes=[BOX]).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(attempt, clients)) == [200] + [412] * 5


def test_a_good_part_is_labelled_and_can_be_unlabelled_again(api, path):
    assert save(api, path, shapes=[]).json()["labelled"]
    assert not save(api, path, shapes=[], labelled=False).json()["labelled"]
    assert save(api, path, shapes=[BOX], labelled=False).status_code == 400
    assert save(api, path, shape=[BOX]).status_code == 400  # a slip of the pen makes no good part


def test_a_class_id_survives_renaming_and_merging(api, project, path):
    pit, stain = project.classes.get(name="pit"), project.classes.get(name="stain")
    project.classes.filter(pk=pit.pk).update(merged_into=stain)
    project.classes.filter(pk=stain.pk).update(name="mark")
    (shape,) = save(api, path, shapes=[BOX | {"class_id": pit.pk}]).json()["shapes"]
    assert (shape["class"], shape["class_id"]) == ("mark", stain.pk)


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (BOX | {"class": "dent"}, "no class 'dent'"),
        (BOX | {"bbox": [5, 5, 5, 9]}, "no area"),
        (BOX | {"bbox": [500, 5, 600, 9]}, "outside the 96 x 96 image"),
        (BOX | {"bbox": "wide"}, "bbox must be"),
        (BOX | {"kind": "cube"}, "cube"),
        (BOX | {"attributes": nested(30)}, "nested"),
        ({"class": "pit", "kind": "mask", "bbox": [0, 0, 10**6, 10**6], "runs": [0, 10**12]}, "reaches outside"),
        ("box", "must be an object"),
    ],
)
def test_a_bad_shape_is_refused_with_its_cause(api, path, shape, cause):
    reply = save(api, path, shapes=[shape])
    assert (reply.status_code, Image.objects.get().revision) == (400, 1)
    assert cause in reply.json()["detail"]

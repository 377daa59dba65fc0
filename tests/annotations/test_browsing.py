import io
import json

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flawline.annotations.filters import ImageFilterSerializer
from flawline.annotations.models import Image
from flawline.annotations.sketches import MOST_SHAPES, SIDE, View, sketch, view_around
from flawline.platform.projects import create_project
from flawline.vision.raster import mask_from_bitmap
from flawline.vision.shapes import Shape
from tests.annotations.labelled import box, class_id, labelled_images, listed, relabel
from tests.support.in_process import add_plates


@pytest.fixture
def images(project):
    return labelled_images(
        project,
        [box("scratch", 0, 0, 80, 8), box("pit", 80, 80, 86, 86)],
        [box("pit", 10, 10, 60, 60), box("pit")],
        [box("oil")],
        [],
        None,
        ["stain", Shape.through("scratch", "point", [(5, 90)])],
    )


def test_each_filter_lists_just_its_images(api, project, images):
    Image.objects.filter(pk=images[1].pk).update(split="val", group="part 7", name="Line1/100%.jpg", review="approved")
    Image.objects.filter(pk=images[2].pk).update(assignee=api.user)
    relabel(images[3], [], author=api.user)
    add_plates(create_project("other"), 3)
    cases = [
        ({}, [0, 1, 2, 3, 4, 5]),
        ({"class": "pit"}, [0, 1]),
        ({"class": "stain"}, [5]),
        ({"state": "good"}, [2, 3]),
        ({"state": "defective"}, [0, 1, 5]),
        ({"state": "unlabelled"}, [4]),
        ({"state": "labelled", "split": "none"}, [0, 2, 3, 5]),
        ({"class": "pit", "split": "val"}, [1]),
        ({"name": "line1/"}, [1]),
        ({"name": "%"}, [1]),
        ({"group": "part 7", "review": "approved"}, [1]),
        ({"assignee": api.user.pk}, [2]),
        ({"assignee": 0, "state": "good"}, [3]),
        ({"labeller": api.user.pk}, [3]),
        ({"size": "..8"}, [0, 5]),
        ({"size": "50..", "class": "pit"}, [1]),  # the first image's large shape is no pit
        ({"aspect": "5.."}, [0]),
        ({"x": "..0.1", "y": "0.9.."}, [5]),
        ({"kind": "tag"}, [5]),
        ({"resolution": "96x97"}, []),
        ({"ids": [images[4].pk, images[0].pk], "resolution": "96x96"}, [0, 4]),
        ({"bin": True}, []),
    ]
    for filters, expected in cases:
        ids = [images[number].pk for number in expected]
        assert listed(api, project, **filters) == ids, filters
        page = api.get(f"/api/projects/{project.pk}/images/", filters).json()
        assert [row["id"] for row in page["results"]] == ids, filters
        serializer = ImageFilterSerializer(data=filters)
        assert serializer.is_valid()
        assert json.loads(json.dumps(serializer.validated_data)) == filters

    for filters in ({"class": "dent"}, {"size": "big"}, {"labeller": 10**30}, {"name": "a\0"}, {"x": "nan.."}):
        assert api.get(f"/api/projects/{project.pk}/image-ids/", filters).status_code == 400, filters
    choices = api.get(f"/api/projects/{project.pk}/filter-choices/").json()
    assert choices == {"people": [{"id": api.user.pk, "name": api.user.username}], "resolutions": ["96x96"]}


def test_pages_and_neighbours_follow_the_filtered_list(api, project, images):
    first = api.get(f"/api/projects/{project.pk}/images/?class=pit&limit=1").json()
    second = api.get(first["next"]).json()
    assert [row["id"] for row in first["results"] + second["results"]] == [images[0].pk, images[1].pk]
    assert second["next"] is None
    assert api.get(second["previous"]).json()["results"] == first["results"]

    around = api.get(f"/api/images/{images[3].pk}/neighbours/?state=defective").json()
    before, after = [images[1].pk, images[0].pk], [images[5].pk]
    assert around == {"before": before, "after": after, "position": 3, "count": 3, "matches": False}


def test_cards_stay_light_and_within_the_project(api, project, images):
    relabel(images[0], [box("pit", n % 90, n // 90, n % 90 + 2, n // 90 + 2, attributes={"n": n}) for n in range(3000)])
    foreign = add_plates(create_project("other"), 4)
    ids = [image.pk for image in images + foreign]
    reply = api.get(f"/api/projects/{project.pk}/image-cards/", {"ids": ids})
    cards = sorted(reply.json()["results"], key=lambda card: card["id"])
    assert [card["state"] for card in cards] == ["defective", "defective", "good", "good", "unlabelled", "defective"]
    assert (cards[0]["shape_count"], len(cards[0]["shapes"]), cards[5]["tags"]) == (3000, MOST_SHAPES, ["stain"])
    assert len(reply.content) < 20_000
    theirs = [mark.pk for image in foreign for mark in image.marks.all()]
    assert api.get(f"/api/projects/{project.pk}/defect-cards/", {"ids": theirs}).json() == {"results": []}


@pytest.mark.parametrize("large_from", [0, 10**6])
def test_a_crop_shows_its_defect(api, project, images, monkeypatch, large_from):
    monkeypatch.setattr("flawline.annotations.crops._LARGE", large_from)
    query = {"class_id": class_id(project, "pit")}
    examples = api.get(f"/api/projects/{project.pk}/class-examples/", query).json()["results"]
    assert sorted(card["image"] for card in examples) == [images[0].pk, images[1].pk]
    card = next(card for card in examples if card["image"] == images[0].pk)
    assert (card["size"], card["shapes"][0]["bbox"]) == ([48, 48], [32, 32, 38, 38])
    crop, whole = (
        np.asarray(PIL.Image.open(io.BytesIO(api.get(url).content)), float)
        for url in (card["picture"], f"/api/images/{images[0].pk}/thumbnail/")
    )
    assert np.abs(crop - whole[48:, 48:]).mean() < 2
    assert api.get(f"/api/images/{images[1].pk}/crop/?defect={card['id']}").status_code == 404


def test_every_count_in_the_statistics_leads_to_as_many(api, project, images):
    Image.objects.filter(pk=images[1].pk).update(split="test")
    api.post(f"/api/projects/{project.pk}/bulk/bin/", {"ids": [images[2].pk]})
    statistics = api.get(f"/api/projects/{project.pk}/statistics/").json()
    assert [sum(statistics[state].values()) for state in ("defective", "good", "unlabelled")] == [3, 1, 1]
    ranges, rows = statistics["ranges"], {row["id"]: row for row in statistics["classes"]}
    assert rows[class_id(project, "pit")]["images"] == {"train": 0, "val": 0, "test": 1, "none": 1}
    assert rows[class_id(project, "oil")]["kinds"] == {}
    for name, shapes in (("scratch", 2), ("pit", 3), ("stain", 0)):
        row = rows[class_id(project, name)]
        bins = [({"size": span}, n) for span, n in zip(ranges["size"], row["sizes"], strict=True)]
        bins += [({"aspect": span}, n) for span, n in zip(ranges["aspect"], row["aspects"], strict=True)]
        bins += [({"x": ranges["x"][x], "y": ranges["y"][y]}, n) for (y, x), n in np.ndenumerate(row["positions"])]
        assert sum(n for _, n in bins) == 3 * shapes
        for filters, n in bins:
            assert not n or len(listed(api, project, "defect", **filters, **{"class": name})) == n


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(1, 900), st.integers(1, 900), st.integers(0, 2**32 - 1))
def test_a_sketched_mask_keeps_every_speck(width, height, seed):
    random = np.random.default_rng(seed)
    bitmap = random.random((height, width)) < random.choice([0.001, 0.3])
    bitmap[0, 0] = bitmap[-1, -1] = True
    (small,) = sketch([mask_from_bitmap("a", bitmap).to_json()], View(0, 0, width, height))
    mask = Shape.from_json(small)
    columns, rows = int(mask.width), int(mask.height)
    assert max(columns, rows) <= SIDE
    expected = np.logical_or.reduceat(bitmap, np.arange(rows) * height // rows, axis=0)
    expected = np.logical_or.reduceat(expected, np.arange(columns) * width // columns, axis=1)
    assert np.array_equal(np.repeat(np.arange(len(mask.runs)) % 2, mask.runs), expected.ravel())


def test_a_view_stays_inside_its_image():
    assert view_around((-5, 990, 2000, 1005), (2048, 1000)) == View(0, 0, 2048, 1000)
    assert view_around((2040, 3, 2040, 3), (2048, 1000)) == View(2000, 0, 48, 48)

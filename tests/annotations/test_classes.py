from itertools import combinations

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

from flawline.annotations.classes import PALETTE
from flawline.annotations.models import Mark
from flawline.annotations.versions import freeze_version
from tests.annotations.labelled import box, class_id, labelled_images, listed, marks_of, relabel
from tests.support.in_process import add_plates

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHTS = {
    "normal": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    "deuteranopia": [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritanopia": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}


@pytest.mark.parametrize("sight", SIGHTS)
def test_default_colours_differ_from_each_other_and_from_grey(sight):
    def seen(colours):
        values = np.array(colours) / 255
        linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
        linear = (linear @ np.transpose(SIGHTS[sight])).clip(0, 1)
        return rgb2lab(np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055))

    colours = seen([list(bytes.fromhex(colour[1:])) for colour in PALETTE])
    greys = seen([[level] * 3 for level in range(0, 256, 15)])
    assert min(deltaE_ciede2000(*pair) for pair in combinations(colours[:6], 2)) > 16
    assert min(deltaE_ciede2000(*pair) for pair in combinations(colours, 2)) > 11
    assert min(deltaE_ciede2000(colour, grey) for colour in colours for grey in greys) > 14


def test_a_renamed_class_keeps_its_labels_and_answers_to_its_old_name(api, project):
    add_plates(project, 8)
    url, pits = f"/api/classes/{class_id(project, 'pit')}/", listed(api, project, **{"class": "pit"})
    assert "merge them" in api.patch(url, {"name": "stain"}).json()["detail"]
    changed = api.patch(url, {"name": "pinhole", "colour": "#123456"}).json()
    assert (changed["name"], changed["colour"], changed["defect"]) == ("pinhole", "#123456", True)
    assert listed(api, project, **{"class": "pinhole"}) == listed(api, project, **{"class": "pit"}) == pits != []

    add_plates(project, 10)  # the same files again, and two more
    assert [row["name"] for row in api.get(f"/api/projects/{project.pk}/classes/").json()] == [
        "scratch",
        "pinhole",
        "stain",
    ]
    assert api.patch(url, {"name": "pit"}).status_code == 200


def test_a_merge_changes_no_revision_and_no_version(api, project):
    images = labelled_images(project, [box("pit")], [box("stain"), "pit"])
    version = freeze_version(project)
    pit, stain, oil = (class_id(project, name) for name in ("pit", "stain", "oil"))
    loaded = api.get(f"/api/images/{images[0].pk}/labels/")
    assert api.post(f"/api/classes/{pit}/merge/", {"into": pit}).status_code == 400
    assert api.post(f"/api/classes/{pit}/merge/", {"into": stain}).json()["merged_ids"] == [pit]
    assert api.post(f"/api/classes/{stain}/merge/", {"into": pit}).status_code == 400
    assert [marks_of(api, image) for image in images] == [["stain"], ["stain", "#stain"]]
    assert (
        api.put(f"/api/images/{images[0].pk}/labels/", loaded.json(), HTTP_IF_MATCH=loaded["ETag"]).status_code == 200
    )

    Mark.objects.filter(image=images[0]).update(label_class=pit)  # as a save that raced the merge leaves it
    assert len(listed(api, project, **{"class": "stain"})) == 2
    api.patch(f"/api/classes/{stain}/", {"defect": False})
    assert len(listed(api, project, state="good")) == 2
    assert api.post(f"/api/classes/{stain}/merge/", {"into": oil}).json()["merged_ids"] == [pit, stain]
    frozen = api.get(f"/api/versions/{version.pk}/").json()["classes"]
    assert {row["name"]: sum(row["images"].values()) for row in frozen} == {
        "scratch": 0,
        "pit": 2,
        "stain": 1,
        "oil": 0,
    }


def test_only_a_class_that_was_never_used_can_be_deleted(api, project):
    (image,) = labelled_images(project, [box("oil")])

    def delete(name):
        return api.delete(f"/api/classes/{class_id(project, name)}/")

    assert delete("oil").status_code == 400
    relabel(image, [])
    assert "history" in delete("oil").json()["detail"]
    for name in ("typo", "listed"):
        api.post(f"/api/projects/{project.pk}/classes/", {"name": name})
    assert delete("typo").status_code == 204
    freeze_version(project)
    assert "Version 1 lists" in delete("listed").json()["detail"]

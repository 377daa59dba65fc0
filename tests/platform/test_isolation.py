"""Ids in a body or a query reach nothing outside the URL's project, even for someone who owns both."""

import pytest
from django.apps import apps
from django.utils import timezone

from flawline.annotations.models import Mark
from flawline.annotations.versions import freeze_version
from flawline.platform.projects import create_project
from tests.support.in_process import add_plates
from tests.support.teams import ok


def all_rows():
    return {model: list(model.objects.order_by("pk").values()) for model in apps.get_models()}


@pytest.fixture
def other(project, api):
    add_plates(project, 3)
    other = create_project("other", owner=api.user)
    add_plates(other, 6, first=10)
    return other


def test_changes_leave_another_project_alone(project, other, api):
    images = list(other.images.values_list("pk", flat=True))
    marks = list(Mark.objects.filter(image__project=other).values_list("pk", flat=True))
    other.images.filter(pk=images[0]).update(binned=timezone.now())
    other.images.filter(pk=images[1]).update(labelled=False, assignee=api.user)
    upload = other.uploads.create(name="theirs.zip", size=0).pk
    ours, theirs, base = project.classes.first().pk, other.classes.first().pk, f"/api/projects/{project.pk}"
    own_image = project.images.first().pk
    requests = [
        *((f"{base}/bulk/{action}/", {"ids": images}) for action in ("good", "bin", "restore", "delete")),
        (f"{base}/bulk/tag/", {"ids": images, "class_id": ours}),
        (f"{base}/bulk/tag/", {"ids": [own_image], "class_id": theirs}),
        (f"{base}/bulk/defects/", {"ids": marks, "class_id": None}),
        (f"{base}/bulk/undo/", {"revisions": [[image, 1] for image in images]}),
        (f"{base}/bulk/split/", {"ids": images, "split": "val", "move_settled": True}),
        (f"{base}/bulk/group/", {"ids": images, "group": "coil"}),
        (f"{base}/bulk/join/", {"sets": [images]}),
        (f"{base}/assignments/", {"people": [api.user.pk], "filters": {"ids": images}}),
        (f"{base}/assignments/", {"people": [], "filters": {"ids": images}}),
        (f"/api/classes/{ours}/merge/", {"into": theirs}),
        *((f"{base}/{kind}/", {"upload": upload}) for kind in ("imports", "import-previews", "models")),
    ]
    before = all_rows()
    for path, body in requests:
        reply = api.post(path, body)
        assert reply.status_code == 400 or ok(reply)["changed"] == 0, path
        assert all_rows() == before, path
    tagged = {"shapes": [], "tags": [{"class_id": theirs}]}
    assert api.put(f"/api/images/{own_image}/labels/", tagged, headers={"If-Match": "1"}).status_code == 400


def test_lists_show_nothing_of_another_project(project, other, api):
    base, marks = f"/api/projects/{project.pk}", Mark.objects.filter(image__project=other)
    cards = {
        f"{base}/images/": other.images,
        f"{base}/image-cards/": other.images,
        f"{base}/defect-cards/": marks,
        f"/api/versions/{freeze_version(project).pk}/item-cards/": freeze_version(other).items,
    }
    for path, rows in cards.items():
        assert ok(api.get(path, {"ids": list(rows.values_list("pk", flat=True))}))["results"] == [], path
    assert api.get(f"{base}/class-examples/", {"class_id": other.classes.first().pk}).status_code == 400
    assert api.get(f"/api/images/{project.images.first().pk}/crop/", {"defect": marks.first().pk}).status_code == 404


def test_the_overview_has_only_projects_whose_results_one_may_see(other, client_for):
    for role, names in {"manager": ["plates"], "labeller": [], "outsider": []}.items():
        assert [row["name"] for row in ok(client_for(role).get("/api/overview/"))["results"]] == names

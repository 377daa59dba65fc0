from datetime import UTC, datetime

from flawline.annotations.class_map import ClassMap
from flawline.annotations.labels import save_labels
from flawline.annotations.teamwork.progress import COUNTS
from flawline.vision.samples import Labels
from tests.support.teams import BOX, ok, refusal


def counts(viewer, **query):
    rows = viewer.get("progress", **query)["rows"]
    return [(row["day"], row["name"], {name: row[name] for name in COUNTS if row[name]}) for row in rows]


def set_clock(monkeypatch, *moment):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(*moment, tzinfo=UTC))


def test_only_work_by_hand_is_counted(person, project, blanks, monkeypatch):
    set_clock(monkeypatch, 2030, 5, 1, 12)
    labeller, reviewer = person("labeller"), person("reviewer")
    image, labels = project.images.get(pk=blanks[1]), Labels.from_json({"shapes": [BOX] * 5})
    for number, origin in enumerate(["import", "bulk", "restore"]):
        save_labels(image, labels, based_on=number, classes=ClassMap.of(project), author=reviewer.user, origin=origin)
    for boxes in (1, 2, 3, 3, 2):
        labeller.draw(blanks[0], boxes)
    labeller.draw(blanks[1], 6)
    ok(labeller.do("submit", blanks[0]))
    ok(reviewer.do("send-back", blanks[0], text="Look again"))
    ok(labeller.do("submit", blanks[0]))
    ok(reviewer.do("approve", blanks[0]))
    done = {"images": 2, "shapes": 4, "erased": 1, "submitted": 2, "approved": 1, "returned": 1}
    assert counts(reviewer) == [("2030-05-01", labeller.name, done), ("2030-05-01", reviewer.name, {"reviewed": 2})]
    stages = {"unlabelled": 4, "labelled": 1, "returned": 0, "submitted": 0, "approved": 1}
    assert reviewer.get("assignments")["stages"] == stages


def test_days_are_the_viewers(person, blanks, monkeypatch):
    labeller, manager = person("labeller"), person("manager")
    for image, minute in ((blanks[0], 14), (blanks[1], 15)):  # either side of midnight in Nepal
        set_clock(monkeypatch, 2030, 5, 1, 18, minute)
        labeller.draw(image, 0)
    one = (labeller.name, {"images": 1})
    assert counts(manager) == [("2030-05-01", labeller.name, {"images": 2})]
    assert counts(manager, zone="Asia/Katmandu") == [("2030-05-01", *one), ("2030-05-02", *one)]
    assert counts(manager, zone="Asia/Katmandu", days=1) == [("2030-05-02", *one)]
    for zone in ("Mars/Olympus", "../zones", "Asia"):
        assert "time zone" in refusal(manager.client.get(f"{manager.base}/progress/", {"zone": zone}))

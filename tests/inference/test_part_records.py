import csv
import errno
import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connections
from django.utils import timezone
from PIL import Image

from flawline.inference.models.verdicts import StationGone
from flawline.inference.watch import log, packs, records, tallies
from flawline.inference.watch.records import store_parts
from flawline.inference.watch.wire import UsedModel
from flawline.platform.projects import delete_project
from flawline.platform.storage import files_under
from tests.support.parts import add_station, inspected, picture


@pytest.fixture
def station(project):
    return add_station(project)


def listed(api, station, **query):
    return api.get(f"/api/stations/{station.pk}/parts/", query).json()["results"]


def figures(api, station, **query):
    return api.get(f"/api/stations/{station.pk}/yield/", query).json()


def test_a_batch_that_comes_again_is_stored_and_counted_once(api, station):
    parts = [
        inspected(f"p{n}", *["pit"] * (n % 2), images={"top": picture(n), "side": picture(99 - n)}) for n in range(6)
    ]
    assert store_parts(station.pk, parts[:4] + parts[:1]) == 4
    assert [store_parts(station.pk, parts) for _ in range(2)] == [2, 0]
    shown = figures(api, station)
    assert (shown["total"], shown["defects"]) == (
        {"passed": 3, "failed": 3, "errors": 0},
        [{"name": "pit", "parts": 3}],
    )
    for part, row in zip(parts, reversed(listed(api, station)), strict=True):
        files = [api.get(f"/api/parts/{row['id']}/views/{place}/file/").content for place in (0, 1)]
        assert files == list(part.images.values())


def test_a_batch_that_comes_twice_at_once_is_counted_once(api, station):
    parts = [inspected(f"p{n}", "pit", images={"top": picture(n)}) for n in range(50)]

    def store(_):
        with closing(connections["default"]):
            return store_parts(station.pk, parts)

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(store, range(3))) == [0, 0, 50]
    assert figures(api, station)["total"]["failed"] == station.shelves.get(verdict="fail").records == 50


def test_an_attempt_that_failed_leaves_no_second_file(api, station, monkeypatch):
    parts = [inspected(f"p{n}", images={"top": picture(n)}) for n in range(3)]
    monkeypatch.setattr(records, "count_parts", lambda *args: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        store_parts(station.pk, parts[:2])
    monkeypatch.undo()
    assert store_parts(station.pk, parts) == 3
    assert len(list(files_under("projects"))) == 1


def test_records_are_stored_when_the_disk_has_no_room_for_pictures(api, station, monkeypatch):
    def refuse(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(packs, "save_bytes", refuse)
    store_parts(station.pk, [inspected("a\0b", images={"top": picture(1)})])
    (row,) = listed(api, station)
    assert (row["part"], api.get(f"/api/parts/{row['id']}/").json()["pictured"]) == ("a\ufffdb", [])


def test_the_log_is_searched(api, station, project):
    start = timezone.now() - timedelta(hours=1)
    rows = [("R-1", "A"), ("R-12", "A", "pit"), ("S_1", "B", "pit", "scratch"), ("S%", "B", "Pit")]
    parts = [
        inspected(id, *found, lot=lot, time=start + timedelta(minutes=n)) for n, (id, lot, *found) in enumerate(rows)
    ]
    store_parts(station.pk, parts)
    store_parts(add_station(project, "other").pk, parts)
    for query, ids in [
        ({}, "S% S_1 R-12 R-1"),
        ({"part": "R-1"}, "R-1"),
        ({"part": "r-1*"}, "R-12 R-1"),
        ({"part": "*1"}, "S_1 R-1"),
        ({"part": "*%*"}, "S%"),
        ({"lot": "A", "verdict": "fail"}, "R-12"),
        ({"class": "pit"}, "S_1 R-12"),
        ({"class": "pit", "lot": "B", "since": start}, "S_1"),
        ({"since": parts[1].time, "until": parts[3].time}, "S_1 R-12"),
        ({"disputed": True}, ""),
    ]:
        assert [row["part"] for row in listed(api, station, **query)] == ids.split(), query
    assert api.get(f"/api/stations/{station.pk}/parts/", {"since": "soon"}).status_code == 400


@pytest.mark.parametrize("query", [{}, {"class": "pit"}])
def test_pages_and_csv_miss_no_part_among_many_of_one_time(api, station, monkeypatch, query):
    monkeypatch.setattr(log, "_ROWS_AT_ONCE", 4)
    now = timezone.now()
    store_parts(station.pk, [inspected(f"p{n:02}", "pit", time=now + timedelta(seconds=n // 7)) for n in range(20)])
    expected, seen = [f"p{n:02}" for n in reversed(range(20))], []
    page = api.get(f"/api/stations/{station.pk}/parts/", query | {"limit": 3}).json()
    while seen.extend(row["part"] for row in page["results"]) or page["next"]:
        page = api.get(page["next"]).json()
    assert seen == expected == [row["part"] for row in downloaded(api, station, **query)]


def downloaded(api, station, **query):
    content = b"".join(api.get(f"/api/stations/{station.pk}/parts/csv/", query).streaming_content)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_text_stays_text_in_the_csv(api, station):
    store_parts(station.pk, [inspected("=1+1", "@划痕", lot='-2,"x"', models=[UsedModel("+net:1")])])
    (row,) = downloaded(api, station)
    assert [row[name] for name in ("part", "lot", "defects", "models")] == ["'=1+1", '\'-2,"x"', "'@划痕", "'+net:1"]


def test_what_judged_a_part_stays_known(api, station, project):
    model, pins = project.models.create(name="net", number=3), add_station(project, "pins")
    store_parts(station.pk, [inspected("a", product="pins", models=[UsedModel(model.label, str(model.key))])])

    def origin():
        part = api.get(f"/api/parts/{station.parts.get().pk}/").json()
        return [part[name] for name in ("models", "model_ids", "product", "revision", "product_id")]

    assert origin() == [["net:3"], [model.pk], "pins", 1, pins.pk]
    model.delete()
    pins.delete()
    project.models.create(name="net", number=3)
    add_station(project, "pins")
    assert origin() == [["net:3"], [None], "pins", 1, None]


def test_a_view_is_drawn_and_an_unreadable_one_is_refused(api, station):
    store_parts(station.pk, [inspected("a", "pit", images={"top": picture(90), "side": b"half a file"})])
    views = f"/api/parts/{station.parts.get().pk}/views"
    drawn, plain = (api.get(f"{views}/0/picture/", {"plain": plain}).content for plain in (False, True))
    assert Image.open(io.BytesIO(drawn)).mode == "RGB"
    assert Image.open(io.BytesIO(plain)).getextrema() == (90, 90)
    assert [api.get(f"{views}/{place}/picture/").status_code for place in (1, 2)] == [400, 404]


def test_yield_follows_the_readers_days_and_lots(api, station, monkeypatch):
    now = datetime(2026, 3, 10, 19, tzinfo=UTC)  # 00:45 in Kathmandu
    monkeypatch.setattr(timezone, "now", lambda: now)
    before, after = now - timedelta(minutes=46), now - timedelta(minutes=45)
    parts = [inspected("a", lot="A", time=before), inspected("b", "pit", "dent", lot="A", time=after)]
    store_parts(station.pk, [*parts, inspected("c", "pit", lot="B"), inspected("d", lot="B", error=True)])

    def series(**query):
        points = figures(api, station, zone="Asia/Kathmandu", **query)["points"]
        return [(point["passed"], point["failed"], point["errors"]) for point in points]

    assert series(days=1) == [(0, 1, 0), (0, 0, 0), (0, 0, 0), (0, 1, 1)]
    assert series(days=2)[-2:] == series(days=30)[-2:] == [(1, 0, 0), (0, 2, 1)]
    assert series(days=30, lot="A")[-2:] == [(1, 0, 0), (0, 1, 0)]
    shown = figures(api, station)
    assert [(lot["lot"], lot["passed"], lot["failed"]) for lot in shown["lots"]] == [("B", 0, 1), ("A", 1, 1)]
    assert shown["defects"] == [{"name": "pit", "parts": 2}, {"name": "dent", "parts": 1}]


def test_a_lot_for_each_part_does_not_grow_the_figures(api, station, monkeypatch):
    monkeypatch.setattr(tallies, "MAX_LOTS", 3)
    now = timezone.now()
    store_parts(station.pk, [inspected("a", lot=str(n), time=now) for n in range(10)])
    assert {lot["lot"]: lot["passed"] for lot in figures(api, station)["lots"]} == {"0": 1, "1": 1, "2": 1, "": 7}


def test_a_dispute_queues_the_images_once_with_the_reason(client_for, station, project):
    images = {"top": picture(1), "side": picture(2), "bottom": b""}
    store_parts(
        station.pk, [inspected("../7", "pit", lot="A", images=images), inspected("8", images={"top": picture(1)})]
    )
    operator, labeller = client_for("operator"), client_for("labeller")
    first, second = (f"/api/parts/{part.pk}/dispute/" for part in station.parts.order_by("pk"))
    dispute = operator.post(first, {"note": "Only oil"}).json()
    assert operator.post(first, {"note": "Again"}).json() == dispute
    top, side = project.images.order_by("pk")
    assert [(image["id"], image["view"]) for image in dispute["images"]] == [(top.pk, "top"), (side.pk, "side")]
    assert top.group == side.group
    assert top.name.startswith("disputed/rollers/_7-")
    assert not top.labelled
    assert (
        side.comments.get().text == "Disputed: “Only oil” rollers gave part ../7 of lot A the verdict fail. Found pit."
    )
    assert labeller.post(f"/api/projects/{project.pk}/work/next/", {"queue": "label"}).json() == {"image": top.pk}
    assert [row["part"] for row in listed(operator, station, disputed=True)] == ["../7"]

    assert [image["id"] for image in operator.post(second, {}).json()["images"]] == [top.pk]
    station.delete()
    assert labeller.get(f"/api/images/{top.pk}/thumbnail/").status_code == 200


def test_a_part_without_pictures_cannot_be_disputed(api, station):
    store_parts(station.pk, [inspected("a")])
    answer = api.post(f"/api/parts/{station.parts.get().pk}/dispute/", {})
    assert answer.status_code == 400
    assert "No readable picture" in answer.json()["detail"]
    assert station.parts.get().dispute is None


def test_deleting_a_station_or_project_leaves_no_files(station, project):
    other, gone = add_station(project, "other"), station.pk
    for each in (station, other):
        store_parts(each.pk, [inspected("a", "pit", images={"top": picture(1)})])
    station.delete()
    with pytest.raises(StationGone):
        store_parts(gone, [inspected("b", images={"top": picture(1)})])
    assert [name.split("/")[2] for name in files_under("projects")] == [str(other.pk)]
    delete_project(project, confirmation=project.name)
    assert not list(files_under("projects"))

from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone

from flawline.inference.models import PartDefect
from flawline.inference.watch import retention
from flawline.inference.watch.records import store_parts
from flawline.platform.signals import swept
from flawline.platform.storage import files_under
from tests.support.parts import add_station, inspected

LARGE = {"top": bytes(300_000)}


@pytest.fixture
def station(project):
    return add_station(project)


def limit(api, station, verdict, **limits):
    body = {"limits": {verdict: retention.DEFAULTS[verdict].model_dump() | limits}}
    return api.put(f"/api/stations/{station.pk}/retention/", body)


def pictured(api, station):
    parts = (api.get(f"/api/parts/{part.pk}/").json() for part in station.parts.order_by("time"))
    return [part["part"] for part in parts if part["pictured"]]


def test_a_station_that_stands_still_is_pruned_by_age_and_keeps_its_figures(api, station, monkeypatch):
    store_parts(station.pk, [inspected("good", images=LARGE), inspected("bad", "pit", images=LARGE)])
    start = timezone.now()
    for days, records, pictures in [(2, 2, ["good", "bad"]), (4, 2, ["bad"]), (91, 1, []), (365, 0, [])]:
        monkeypatch.setattr(timezone, "now", lambda days=days: start + timedelta(days=days))
        cache.clear()
        swept.send(None)
        assert (station.parts.count(), pictured(api, station)) == (records, pictures)
        assert len(list(files_under("projects"))) == len(pictures)
    figures = api.get(f"/api/stations/{station.pk}/yield/", {"days": 366}).json()
    assert (figures["total"], len(figures["defects"])) == ({"passed": 1, "failed": 1, "errors": 0}, 1)
    assert set(station.shelves.values_list("records", "record_bytes", "picture_bytes")) == {(0, 0, 0)}
    assert not PartDefect.objects.exists()


def test_passed_parts_never_push_out_the_pictures_of_failed_ones(api, station):
    limit(api, station, "pass", picture_megabytes=1)
    store_parts(station.pk, [inspected("bad", "pit", images=LARGE)])
    for number in range(6):
        store_parts(station.pk, [inspected(str(number), images=LARGE)])
    assert (station.parts.count(), pictured(api, station)) == (7, ["bad", "3", "4", "5"])

    limit(api, station, "pass", picture_days=0)
    store_parts(station.pk, [inspected("6", images=LARGE)])
    assert (pictured(api, station), len(list(files_under("projects")))) == (["bad"], 1)
    assert retention.pictured_verdicts(station) == {"fail", "error"}


def test_a_lower_size_limit_takes_the_oldest_records_and_their_pictures(api, station):
    store_parts(station.pk, [inspected("first", "pit", images=LARGE)])
    store_parts(station.pk, [inspected(f"{number:03}", "x" * 5000) for number in range(150)])
    kept = limit(api, station, "fail", record_megabytes=1).json()["kept"][1]
    assert 980_000 < kept["record_bytes"] <= 1_000_000
    assert sorted(station.parts.values_list("part_id", flat=True)) == [
        f"{n:03}" for n in range(150 - kept["records"], 150)
    ]
    assert not list(files_under("projects"))
    assert limit(api, station, "fail", record_days=0).status_code == 400


def test_on_a_nearly_full_disk_new_pictures_replace_old_ones(api, station, monkeypatch):
    monkeypatch.setattr(retention, "LEAST_CEILING", 1)
    for number, reserve in enumerate([0, 10**18, 10**18, 10**18, 0, 0]):
        monkeypatch.setattr(retention, "DISK_RESERVE", reserve)
        store_parts(station.pk, [inspected(str(number), images=LARGE)])
        assert api.get(f"/api/stations/{station.pk}/retention/").json()["disk_short"] == bool(reserve)
    assert pictured(api, station) == ["2", "3", "4", "5"]


def test_a_large_log_goes_in_batches_before_its_station(station, project, monkeypatch):
    monkeypatch.setattr(retention, "_RECORDS_AT_ONCE", 1)
    other, start = add_station(project, "other"), timezone.now()
    for each in (station, other):
        store_parts(each.pk, [inspected("a", "pit", time=start + timedelta(seconds=n)) for n in range(14)])
    retention.thin_out([station])
    assert (station.parts.count(), other.parts.count(), PartDefect.objects.count()) == (2, 14, 16)
    assert station.shelves.get(verdict="fail").records == 2

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from flawline.errors import UserError
from flawline.inference.models import LiveStatus
from flawline.inference.watch import live
from flawline.inference.watch.live import StationBusy, report_status, report_stopped
from flawline.inference.watch.records import store_parts
from flawline.platform.projects import delete_project
from tests.support.parts import add_station, inspected, line_status

HOUR = timedelta(hours=1)


@pytest.fixture
def station(project, monkeypatch):
    for name in ("SILENCE", "TAKEOVER", "LAG"):  # so that a slow machine changes nothing
        monkeypatch.setattr(live, name, HOUR / 10)
    return add_station(project)


def shown(api, station):
    now = api.get(f"/api/stations/{station.pk}/live/").json()
    return now["state"], now["current"] and now["current"]["part"], now["behind"]


def fall_silent():
    LiveStatus.objects.update(received=F("received") - HOUR)


def test_only_the_newest_part_of_a_running_station_is_current(api, station):
    now = timezone.now()
    store_parts(station.pk, [inspected("earlier run", time=now - 3 * HOUR), inspected("wrong clock", time=now + HOUR)])
    assert shown(api, station) == ("never", None, False)
    report_status(station.pk, line_status(now - 2 * HOUR))
    assert shown(api, station) == ("running", None, False)

    first, second = inspected("first", time=now - HOUR), inspected("second", "pit", lot="A")
    for part in (first, second):
        report_status(station.pk, line_status(now - 2 * HOUR, last_part=part.time))
        assert shown(api, station) == ("running", None, True)
        store_parts(station.pk, [part])
        assert shown(api, station) == ("running", part.result["id"], False)
    assert api.get(f"/api/stations/{station.pk}/live/").json()["lot"] == {"passed": 0, "failed": 1, "errors": 0}

    fall_silent()
    assert shown(api, station) == ("silent", None, False)
    report_status(station.pk, line_status(now - 2 * HOUR))
    report_stopped(station.pk, "one")
    assert shown(api, station) == ("stopped", None, False)
    assert api.get(f"/api/projects/{station.project_id}/watch/").json()["stations"][0]["state"] == "stopped"


def test_a_station_runs_on_one_host_at_a_time(api, station):
    report_status(station.pk, line_status(timezone.now()))
    report_status(station.pk, line_status(timezone.now()))
    with pytest.raises(StationBusy, match="line-pc"):
        report_status(station.pk, line_status(timezone.now(), runner="two"))
    report_stopped(station.pk, "two")
    assert shown(api, station)[0] == "running"
    fall_silent()
    report_status(station.pk, line_status(timezone.now(), runner="two"))
    assert shown(api, station)[0] == "running"


def test_the_operators_product_is_handed_over_once_and_never_to_a_later_run(client_for, station):
    operator, status = client_for("operator"), line_status(timezone.now())

    def ask(product):
        return operator.post(f"/api/stations/{station.pk}/product/", {"product": product}).status_code

    assert ask("pins") == 400
    report_status(station.pk, status)
    assert (ask("nails"), ask("pins")) == (400, 204)
    assert [report_status(station.pk, status) for _ in range(2)] == ["pins", None]
    ask("pins")
    assert report_status(station.pk, line_status(status.started + HOUR)) is None


def test_a_running_station_is_deleted_neither_alone_nor_with_its_project(api, station, project):
    url = f"/api/stations/{station.pk}/?name={station.name}"
    report_status(station.pk, line_status(timezone.now()))
    assert "Stop it first" in api.delete(url).json()["detail"]
    with pytest.raises(UserError, match="Stop it first"):
        delete_project(project, confirmation=project.name)
    report_stopped(station.pk, "one")
    assert api.delete(url).status_code == 204

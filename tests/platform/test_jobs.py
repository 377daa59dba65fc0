"""A job's life cycle, with handlers that the test supplies."""

from datetime import timedelta

import pytest
from django.utils.timezone import now

from flawline.errors import UserError
from flawline.platform.jobs import lifecycle, running
from flawline.platform.models import Job
from tests.support.in_process import run_jobs
from tests.support.processes import wait_for


@pytest.fixture
def start(project, api, monkeypatch):
    def start(handler):
        monkeypatch.setattr(running, "import_string", lambda path: handler)
        return lifecycle.start_job("import", project, {"n": 2}, user=api.user)

    return start


def go_silent(job):
    Job.objects.filter(pk=job.pk).update(heartbeat=now() - timedelta(minutes=5))


def test_progress_time_left_log_and_result(start, api):
    def handler(job):
        job.progress(0, 4, "Counting")
        job.log("halfway")
        job.progress(2, 4, "Counting")
        wait_for(lambda: api.get(f"/api/jobs/{job.row.pk}/").json()["progress"] == 0.5)
        steps = iter(range(1, 10_000))
        wait_for(lambda: job.progress(2 + next(steps) / 1e4, 4, "Counting") or Job.objects.get().expected_end)
        return {"left": api.get(f"/api/jobs/{job.row.pk}/").json()["seconds_left"] >= 0, "n": job.params["n"]}

    start(handler)
    job = run_jobs()
    assert (job.state, job.result) == ("done", {"left": True, "n": 2})
    assert [line["text"] for line in api.get(f"/api/jobs/{job.pk}/log/").json()["results"]] == ["halfway"]


@pytest.mark.parametrize(
    ("error", "shown"),
    [(UserError("a.xml is cut short"), "a.xml is cut short"), (KeyError(1), "Unexpected KeyError: 1")],
)
def test_a_failed_job_says_why_and_can_be_retried(start, api, client_for, error, shown):
    errors = [error]

    def handler(job):
        if errors:
            raise errors.pop()

    job = start(handler)
    assert (run_jobs().error, Job.objects.get().state) == (shown, "failed")
    assert client_for("engineer").post(f"/api/jobs/{job.pk}/retry/").status_code == 403
    assert api.post(f"/api/jobs/{job.pk}/retry/").json()["state"] == "queued"
    assert run_jobs().state == "done"
    assert api.post(f"/api/jobs/{job.pk}/retry/").status_code == 400


def test_cancelling_stops_a_queued_and_a_running_job(start, api):
    def handler(job):
        api.post(f"/api/jobs/{job.row.pk}/cancel/")
        wait_for(lambda: job.progress(0, None, "Waiting"))

    queued = start(handler)
    assert api.post(f"/api/jobs/{queued.pk}/cancel/").json()["state"] == "cancelled"
    assert lifecycle.claim(queued.pk) is None
    start(handler)
    assert run_jobs().state == "cancelled"


def test_a_message_delivered_twice_runs_once(start):
    job = start(print)
    assert lifecycle.claim(job.pk)
    assert lifecycle.claim(job.pk) is None


def test_an_attempt_that_was_given_up_can_write_nothing(start):
    def handler(job):
        go_silent(job.row)
        lifecycle.sweep()
        lifecycle.claim(job.row.pk)
        with job.transaction():
            job.project.classes.create(name="late")

    running.run_claimed(lifecycle.claim(start(handler).pk))
    job = Job.objects.get()
    assert (job.state, job.project.classes.count()) == ("running", 0)


def test_a_job_that_keeps_dying_fails_after_three_attempts(start):
    job, states = start(print), []
    for _ in range(3):
        go_silent(lifecycle.claim(job.pk))
        lifecycle.sweep()
        states.append(Job.objects.get().state)
    assert states == ["queued", "queued", "failed"]

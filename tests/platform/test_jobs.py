"""A job's life cycle, with handlers that the test supplies."""

import threading
import time
import uuid
from datetime import datetime, timedelta

import pytest
from django.utils import timezone
from django.utils.timezone import now

from flawline.errors import UserError
from flawline.platform.faults import Fault
from flawline.platform.jobs import lifecycle, running, sweeping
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
        wait_for(lambda: job.progress(2 + next(steps) / 1e4, 4, "Counting") or Job.objects.get().seconds_left)
        return {"left": api.get(f"/api/jobs/{job.row.pk}/").json()["seconds_left"] >= 0, "n": job.params["n"]}

    start(handler)
    job = run_jobs()
    assert (job.state, job.result) == ("done", {"left": True, "n": 2})
    assert [line["text"] for line in api.get(f"/api/jobs/{job.pk}/log/").json()["results"]] == ["halfway"]


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (UserError("a.xml is cut short"), "a.xml is cut short"),
        (KeyError(1), "Unexpected KeyError: 1"),
        (MemoryError(), running.OUT_OF_MEMORY),
    ],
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


def test_a_job_that_is_not_heard_stands_still_until_it_knows_that_it_is_still_wanted(start):
    steps = []

    def handler(job):
        lifecycle.release(job.row, "It was silent.")
        job._beat_at = time.monotonic() - 3600
        job.progress(0, None, "Working")
        steps.append("went on beside the next attempt")

    running.run_claimed(lifecycle.claim(start(handler).pk))
    assert (steps, Job.objects.get().state) == ([], "queued")


def test_after_an_outage_a_job_gets_time_to_answer(start):
    job = lifecycle.claim(start(print).pk)
    go_silent(job)

    class OneRound(threading.Event):
        waits = 0

        def wait(self, seconds):
            Job.objects.update(heartbeat=now())
            self.waits += 1
            return self.waits == 2

    sweeping._sweep(OneRound())
    assert lifecycle.attempt(job).exists()


@pytest.mark.parametrize("hours", [-3, 3])
def test_a_host_with_a_wrong_clock_neither_loses_a_job_nor_keeps_a_lost_one(start, monkeypatch, hours):
    class WrongClock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(hours=hours)

    theirs, lost = lifecycle.claim(start(print).pk), lifecycle.claim(start(print).pk)
    go_silent(lost)
    with monkeypatch.context() as this_host:
        this_host.setattr(timezone, "datetime", WrongClock)
        ours = lifecycle.claim(start(print).pk)
        lifecycle.sweep()
    lifecycle.sweep()
    assert [lifecycle.attempt(job).exists() for job in (theirs, ours, lost)] == [True, True, False]


def test_the_jobs_of_a_command_wait_for_it_and_fail_once_it_is_gone(start, project, monkeypatch):
    def handler(job):
        go_silent(later)
        job.progress(0, None, "Working")
        wait_for(lambda: not lifecycle.silent().exists())

    lifecycle.cancel(start(handler))
    first, later = (lifecycle.create_job("import", project, {}) for _ in range(2))
    assert not lifecycle.offered().exists()
    running.run_here(first)
    go_silent(later)
    lifecycle.sweep()
    later.refresh_from_db()
    assert (later.state, later.error) == ("failed", "The process that was to start this job has ended.")


def test_a_passing_fault_costs_no_attempt_but_is_not_borne_for_ever(start, monkeypatch):
    def handler(job):
        raise Fault("The store is away.", passing=True)

    monkeypatch.setattr(lifecycle, "MAX_POSTPONEMENTS", 4)
    job, states = start(handler), []
    for _ in range(5):
        running.run_claimed(lifecycle.claim(job.pk, worker=uuid.uuid4()))
        job.refresh_from_db()
        states.append(job.state)
        assert job.error == "The store is away."
    assert states == [*["queued"] * 4, "failed"]

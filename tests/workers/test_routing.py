"""Which slots take a job, why it waits, and what the page of workers shows to whom."""

import logging
import os
import signal
import sys
from subprocess import Popen

import psutil
import pytest
from django.db import IntegrityError

from flawline.platform import hardware, logs
from flawline.platform.jobs import isolation, lifecycle, presence, running
from flawline.platform.jobs.routing import Fleet, slots_here
from flawline.platform.models import Job
from flawline.platform.projects import create_project
from tests.support.installation import ROOT
from tests.support.teams import ok
from tests.support.workers import add_worker, stand_ins


@pytest.fixture
def start(project):
    return lambda kind, where=project: lifecycle.start_job(kind, where, {}, subject=f"{where.name}.zip")


@pytest.fixture
def why(api):
    return lambda job: ok(api.get(f"/api/jobs/{job.pk}/"))["waiting"]


def test_training_falls_from_gpus_to_its_own_cpu_slots_to_any(database):
    workers = [add_worker("a", "io", gpus=2), add_worker("b", "gpu"), add_worker("c", "io", "cpu")]
    for (worker, slots), takers in zip(workers, (2, 1, 1), strict=True):
        assert Fleet().takers["gpu"] == slots[-takers:]
        presence.leave(worker, "It was stopped.")
    assert Fleet().takers["gpu"] == []


def test_a_slot_cannot_hold_two_jobs(start):
    assert lifecycle.claim(start("train").pk, slot="card")
    with pytest.raises(IntegrityError):
        lifecycle.claim(start("train").pk, slot="card")


def test_a_job_says_why_it_waits(project, start, why):
    theirs, ours = start("train", create_project("secret")), start("train")
    assert why(ours)["reason"] == "no_worker"
    worker, (_, gpu) = add_worker("a", "io", gpus=1)
    assert why(ours) == {"reason": "behind", "queue": "gpu", "ahead": 1, "gpu": True}
    theirs = lifecycle.claim(theirs.pk, worker=worker.pk, slot=gpu.key)
    assert (why(ours)["reason"], why(ours)["ahead"]) == ("behind", 0)
    assert why(start("export"))["reason"] == "starting"
    assert why(lifecycle.create_job("train", project, {}))["reason"] == "command"
    lifecycle.finish(lifecycle.attempt(theirs), Job.State.DONE)
    assert why(ours)["reason"] == "starting"
    ours = lifecycle.claim(ours.pk)
    assert why(ours) is None
    ours.postponements = 10
    lifecycle.postpone(ours, "The store is away.")
    assert why(ours)["reason"] == "fault"


def test_a_long_list_of_waiting_jobs_takes_few_queries(project, api, start, django_assert_max_num_queries):
    add_worker("a", "cpu")
    for _ in range(30):
        start("train")
    with django_assert_max_num_queries(8):
        jobs = ok(api.get(f"/api/projects/{project.pk}/jobs/"))["results"]
    assert [job["waiting"]["ahead"] for job in reversed(jobs)] == list(range(30))


def test_the_page_of_workers_names_only_projects_whose_jobs_one_may_see(client_for, start):
    secret, (worker, (slot,)) = create_project("secret"), add_worker("a", gpus=1)
    lifecycle.claim(start("train", secret).pk, worker=worker.pk, slot=slot.key)
    start("train", secret), start("train")
    manager = client_for("manager")
    secret.memberships.create(user=manager.user, role="labeller")

    answer = manager.get("/api/workers/")
    assert b"secret" not in answer.content
    assert ok(answer)["workers"][0]["slots"][0]["job"] == {"kind": "train", "progress": None, "origin": None}
    (queue,) = (queue for queue in ok(answer)["queues"] if queue["name"] == "gpu")
    assert (queue["slots"], queue["running"], queue["waiting"]) == (1, 1, 2)
    assert [job["origin"] and job["origin"]["project_name"] for job in queue["next"]] == [None, "plates"]
    assert b"secret" in client_for("administrator").get("/api/workers/").content
    assert [client_for(role).get("/api/workers/").status_code for role in ("labeller", "outsider")] == [403, 403]


def test_a_gpu_that_pytorch_cannot_load_gets_no_slot(tmp_path, monkeypatch, caplog):
    folder = stand_ins(tmp_path / "stand-ins")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(ROOT)]))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert [slot.gpu.number for slot in slots_here(["gpu"])] == ["0", "1"]
    (folder / "torch.py").write_text("raise OSError('libcuda is too old')")
    assert [slot.gpu for slot in slots_here(["gpu"])] == [None]
    assert "libcuda is too old" in caplog.text


@pytest.mark.parametrize(
    ("sent", "for_memory", "cause"),
    [(signal.SIGKILL, 1, running.OUT_OF_MEMORY), (signal.SIGKILL, 0, "signal 9"), (signal.SIGBUS, 1, "Bus error")],
)
def test_the_cause_of_a_death_is_named(start, tmp_path, monkeypatch, sent, for_memory, cause):
    """A file stands in for the kernel's count of processes killed for memory."""
    monkeypatch.setattr(hardware, "KERNEL_COUNTERS", counters := tmp_path / "vmstat")
    counters.write_text("pgfault 1\noom_kill 7\n")
    child = Popen([sys.executable, "-c", "import time; time.sleep(60)"], cwd=tmp_path)
    monkeypatch.setattr(isolation, "spawn", lambda *args: child)
    process = isolation.JobProcess(lifecycle.claim(start("train").pk, attempts_left=0), {}, lambda: None)
    counters.write_text(f"pgfault 1\noom_kill {7 + for_memory}\n")
    child.send_signal(sent)
    process.ended.wait()
    process.settle()
    assert cause in Job.objects.get(state="failed").error


@pytest.mark.parametrize(("kind", "lowered"), [("import", True), ("embed", False)])
def test_jobs_give_way_to_requests_unless_a_labeller_waits_for_them(start, kind, lowered):
    process = isolation.JobProcess(lifecycle.claim(start(kind).pk), {}, lambda: None)
    child, ours = psutil.Process(process._child.pid), psutil.Process().nice()
    found = child.nice(), os.getsid(child.pid), os.getpgid(child.pid)
    process.kill()
    assert found == (isolation.LOW_PRIORITY if lowered else ours, os.getsid(0), child.pid)


def test_the_log_of_a_request_names_its_user_and_project(project, api, monkeypatch, caplog):
    monkeypatch.setattr(caplog.handler, "formatter", logs.Formatter("%(subject)s"))
    monkeypatch.setattr("flawline.platform.api.jobs.Jobs.get_queryset", None)
    api.raise_request_exception = False
    assert api.get(f"/api/projects/{project.pk}/jobs/").status_code == 500
    api.force_authenticate(None)
    api.get("/healthz")
    logging.getLogger("flawline").error("Another request")
    assert caplog.text.splitlines()[0] == f" [user={api.user.username} project={project.pk}]"
    assert caplog.text.splitlines()[-1] == ""


def test_a_message_stays_on_its_line():
    record = logging.makeLogRecord({"msg": "a.png\n\x1b[2JERROR forged", "job": 7})
    assert logs.Formatter("%(message)s").format(record) == "a.png  [2JERROR forged"

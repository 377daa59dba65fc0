"""Real workers on PostgreSQL and Redis. A stand-in for PyTorch lists the GPUs, so no GPU code runs here."""

import os

from tests.support.installation import ROOT, Installation, write_plates
from tests.support.processes import wait_for
from tests.support.workers import stand_ins


def test_training_goes_to_gpus_one_run_each_and_to_a_cpu_when_their_host_is_lost(postgres, redis, tmp_path, request):
    folder, database = stand_ins(tmp_path / "stand-ins"), postgres.new_database()
    shared = {
        "DATABASE_URL": database,
        "FLAWLINE_BROKER_URL": redis.url,
        "FLAWLINE_WORKER_TIMEOUT": "18",
        "PYTHONPATH": f"{folder}{os.pathsep}{ROOT}",
    }
    site = Installation(tmp_path / "site", PATH="", **shared)
    host = Installation(tmp_path / "host", PATH=str(folder), CUDA_VISIBLE_DEVICES="3,5", **shared)
    request.addfinalizer(lambda: (site.kill(), host.kill()))
    site.add_administrator()
    site.start()
    project = f"/api/projects/{site.import_project('plates', write_plates(tmp_path / 'plates', 20, 64))}"

    first, second, third = (site.call("POST", f"{project}/runs/", {})["job"] for _ in range(3))
    wait_for(lambda: site.process_of(first))
    assert site.job(third)["waiting"] == {"reason": "behind", "queue": "gpu", "ahead": 1, "gpu": False}

    site.call("POST", f"/api/jobs/{second['id']}/cancel/")
    workers = [host.start_worker("--queues", "gpu") for _ in range(2)]  # both see the same two GPUs
    on_gpus = [wait_for(lambda job=job: host.process_of(job)) for job in (first, third)]
    assert {process.environ()["CUDA_VISIBLE_DEVICES"] for process in on_gpus} == {"3", "5"}
    assert "A GPU has become free" in site.log_of(first)
    assert not site.process_of(first)

    wait_for(lambda: len(site.call("GET", "/api/workers/")["workers"]) == 3)
    site.call("POST", f"/api/jobs/{second['id']}/retry/")
    site.finished(site.call("POST", f"{project}/exports/", {"format": "voc"}))
    assert site.job(second)["waiting"] == {"reason": "behind", "queue": "gpu", "ahead": 0, "gpu": True}
    assert not {worker.pid for worker in workers} & set(map(int, (folder / "loaded-by").read_text().split()))

    host.kill()
    for table in ("worker", "job"):  # spares the wait; what is alive soon reports again
        postgres.query(f"UPDATE platform_{table} SET heartbeat = now() - interval '1 minute'", database)
    wait_for(lambda: any(site.process_of(job) for job in (first, second)))
    wait_for(lambda: "The worker was lost: it has stopped answering" in site.log_of(third))
    assert site.job(third)["waiting"] == {"reason": "behind", "queue": "gpu", "ahead": 1, "gpu": False}
    assert [worker["lost"] for worker in site.call("GET", "/api/workers/")["workers"]] == [False, True, True]

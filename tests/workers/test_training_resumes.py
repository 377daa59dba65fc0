"""One run on PostgreSQL, Redis and S3 meets every fault in turn, since each start of PyTorch takes seconds."""

import re

from flawline.recipes import CHECKPOINT_FILE
from tests.support.installation import Installation, write_plates
from tests.support.processes import all_ended, family, wait_for


def test_a_run_outlives_its_process_its_worker_its_server_and_the_database(plant, postgres, s3, tmp_path, request):
    site, other_host = Installation(tmp_path / "site", **plant), Installation(tmp_path / "other", **plant)
    request.addfinalizer(lambda: (site.kill(), other_host.kill()))
    site.add_administrator()
    site.start()
    project = site.import_project("plates", write_plates(tmp_path / "plates", 20, 64))
    settings = {"minutes": 0.15, "image_size": 64, "batch": 4}
    run = site.call("POST", f"/api/projects/{project}/runs/", {"settings": settings})
    job = run["job"]

    def resumed(times):
        wait_for(lambda: site.log_of(job).count("Resuming from step") == times or site.job(job)["finished"])
        assert not site.job(job)["finished"], site.log_of(job)

    wait_for(lambda: any(key.endswith(CHECKPOINT_FILE) for key in s3.keys(plant)))
    site.process_of(job).kill()
    resumed(1)

    process = site.process_of(job)
    process.parent().kill()
    resumed(2)
    assert all_ended([process])

    everyone = family(site.server)
    site.server.kill()
    site.server.wait()
    wait_for(lambda: all_ended(everyone))
    other_host.start_worker()
    site.start("--no-workers")
    resumed(3)
    assert other_host.process_of(job)

    postgres.restart()
    model = site.finished(job)["result"]["model"]
    log = site.log_of(job)
    assert re.search(r"was killed \(signal 9\).*The worker on \S+ was lost.*The server on \S+ was killed", log, re.S)
    assert log.count("Started on") == 4, log
    assert [row["id"] for row in site.call("GET", f"/api/projects/{project}/models/")["results"]] == [model]
    twice = "SELECT step FROM training_runpoint WHERE \"values\"::jsonb ? 'loss' GROUP BY step HAVING count(*) > 1"
    assert postgres.query(twice, plant["DATABASE_URL"]) == []

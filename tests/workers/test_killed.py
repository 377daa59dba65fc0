"""`kill -9` halfway through an import and an export, on PostgreSQL and Redis."""

import io
import zipfile

import pytest

from tests.support.processes import all_ended, family, wait_for
from tests.support.workers import NAMES, SHAPES

CAUSES = {
    "job": "The job's process was killed (signal 9).",
    "worker": "was lost: it was killed, or it crashed.",
    "server": "The server on",
    "everything": "was lost: it was killed, or it crashed.",
}


@pytest.mark.parametrize("victim", CAUSES)
def test_an_import_and_an_export_survive(gated, victim):
    with gated.held_import() as importing, gated.held_export(gated.filled) as exporting:
        jobs = [gated.process_of(importing), gated.process_of(exporting)]
        worker = jobs[0].parent()
        if victim == "everything":
            gated.kill()
        for process in {"job": jobs, "worker": [worker], "server": [gated.server]}.get(victim, ()):
            process.kill()
        wait_for(lambda: all_ended(jobs))
    if victim in ("server", "everything"):
        gated.server.wait()
        wait_for(lambda: all_ended([worker]))
        gated.start()

    gated.assert_imported_once(importing)
    gated.finished(exporting)
    archive = zipfile.ZipFile(io.BytesIO(gated.call("GET", f"/api/exports/{exporting['id']}/file/")))
    files = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    for name in NAMES:
        assert files[name] == (gated.source / name).read_bytes()
        assert len(files[name.replace(".png", ".txt")].splitlines()) == SHAPES
    for job in (importing, exporting):
        assert CAUSES[victim] in gated.log_of(job)
        assert gated.log_of(job).count("Started on") == 2
    wait_for(lambda: len(family(gated.server)) == 2 and not any((gated.home / "scratch").iterdir()))
    assert [worker["lost"] for worker in gated.call("GET", "/api/workers/")["workers"]] == [False]

"""A made-up later release meets this one's data, and the other way round."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import psycopg2
import pytest
from django.db.migrations.loader import MigrationLoader

from flawline.vision.formats.reading import read_dataset
from tests.support.installation import ROOT, Installation, write_plates
from tests.support.processes import wait_for

# No row of this release fits the table that these leave, and the rows must be there when they run.
LATER = {
    "9001_sites": """
        migrations.AddField("project", "site", models.TextField(default="works")),
        migrations.RunSQL("UPDATE platform_project SET description = name || ' at the ' || site"),
        migrations.RunSQL("UPDATE platform_job SET creator_id = NULL"),
        migrations.RunPython(lambda apps, editor: 1 / ("FAIL" not in os.environ)),
    """,
    "9002_crews": 'migrations.AddField("job", "crew", models.TextField(null=True, db_index=True)),',
}


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """The environment that runs the later release."""
    root = tmp_path_factory.mktemp("later")
    shutil.copytree(ROOT / "flawline", root / "flawline", ignore=shutil.ignore_patterns("web"))
    (last,) = MigrationLoader(None).graph.leaf_nodes("platform")
    for name, operations in LATER.items():
        (root / f"flawline/platform/migrations/{name}.py").write_text(
            "import os\nfrom django.db import migrations, models\n"
            f"class Migration(migrations.Migration):\n    dependencies = [{last}]\n    operations = [{operations}]\n"
        )
        last = ("platform", name)
    return {"PYTHONPATH": str(root), "PYTHONSAFEPATH": "1"}


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def test_an_upgrade_keeps_a_copy_is_all_or_nothing_and_shuts_out_the_old_release(home, later, installation):
    database = home / "flawline.sqlite3"
    query(database, "UPDATE sqlite_sequence SET seq = 70000 WHERE name = 'platform_project'")
    before = query(database, "SELECT * FROM platform_project")

    Installation(home, **later, FAIL="1").run("verify", status=1)
    assert (query(database, "SELECT * FROM platform_project"), list(home.glob("upgrades/*"))) == (before, [])

    for year in (2001, 2002, 2003):
        (home / f"upgrades/{year}0101-000000-before-0.0.1.sqlite3").touch()
    told = Installation(home, **later).run("verify").stderr
    *older, copy = sorted(home.glob("upgrades/*"))
    assert (str(copy) in told, [path.name[:4] for path in older]) == (True, ["2002", "2003"])
    assert query(copy, "SELECT * FROM platform_project") == before
    assert ("plates at the works",) in query(database, "SELECT description FROM platform_project")
    assert query(database, "SELECT seq FROM sqlite_sequence WHERE name = 'platform_project'") == [(70000,)]

    assert "newer Flawline" in installation.run("verify", status=1).stderr


def test_a_later_release_restores_this_ones_backup(backup, later, tmp_path):
    assert "2 projects" in Installation(home := tmp_path / "new", **later).run("restore", backup).stdout
    assert ("plates at the works",) in query(home / "flawline.sqlite3", "SELECT description FROM platform_project")
    assert not (home / "upgrades").exists()


def test_hosts_that_start_together_migrate_once_and_then_restore(backup, later, postgres, tmp_path):
    url = postgres.new_database()
    hosts = [Installation(tmp_path / name, DATABASE_URL=url, **later) for name in ("a", "b")]
    with closing(psycopg2.connect(url)) as holder:  # keeps the first inside its migration until the second has come
        holder.cursor().execute("LOCK TABLE platform_job")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started = [subprocess.Popen(host.command("verify", "--json"), env=host.environment, **pipes) for host in hosts]
        wait_for(lambda: postgres.query("SELECT count(*) FROM pg_locks WHERE NOT granted") == [(2,)])
    outputs = [process.communicate() for process in started]
    assert [json.loads(out)["sound"] for out, _ in outputs] == [True, True]
    assert sorted("Upgrading" in told for _, told in outputs) == [False, True]

    hosts[0].run("restore", backup)
    assert ("plates at the works",) in postgres.query("SELECT description FROM platform_project", url)


def test_every_migration_can_run_in_a_transaction():
    assert all(migration.atomic for migration in MigrationLoader(None).disk_migrations.values())


@pytest.mark.parametrize("change", [{}, {"images": []}])
def test_labels_of_a_newer_release_are_refused(tmp_path, change):
    labels = write_plates(tmp_path / "plates", 2, format="flawline") / "labels.json"
    labels.write_text(json.dumps(json.loads(labels.read_text()) | {"version": 2} | change))
    with read_dataset(labels.parent) as dataset:
        assert [found.labels for found in dataset] == [None, None]
        assert "format version 2; update Flawline" in dataset.report.problems[0].cause

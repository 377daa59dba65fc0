import ast
import json
import os
import sqlite3
from contextlib import closing

from django.conf import settings
from django.db import connection

from flawline.annotations.files import stored_name
from flawline.annotations.models import Image
from flawline.inference.models import PicturePack
from flawline.platform.jobs import lifecycle
from flawline.platform.keeping import rows
from flawline.platform.keeping.backup import PASSING_TABLES
from flawline.platform.keeping.inventory import file_kinds
from flawline.platform.keeping.verify import Orphan, verify_installation
from flawline.platform.storage import save_bytes
from flawline.training.models import RegisteredModel
from tests.keeping.conftest import contents
from tests.keeping.test_backup import delete_image, meanwhile
from tests.support.in_process import add_plates, run_jobs
from tests.support.installation import ROOT

# Each function that stores files, with the kind in its app's stored_files.py that covers them.
WRITERS = {
    "annotations/exporting.py:run_export": "exports",
    "annotations/files.py:store_files": "images",
    "annotations/importing/uploads.py:save_part": "uploads",
    "inference/masking/embed_job.py:_embed": "click-to-mask",
    "inference/masking/networks.py:provide_networks": "click-to-mask",
    "inference/watch/packs.py:write_packs": "part pictures",
    "training/model_files.py:storing": "models",
    "training/run_job.py:_Monitor": "runs",
}


def test_every_kind_of_stored_file_is_known_to_backup_and_verify():
    storing = {"save_bytes", "save_file", "save_folder", "default_storage.save"}
    found = {
        f"{path.relative_to(ROOT / 'flawline').as_posix()}:{top.name}"
        for path in (ROOT / "flawline").rglob("*.py")
        if not path.match("platform/storage.py") and not path.match("keeping/restore.py")
        if "platform.storage" in (source := path.read_text()) or "default_storage" in source
        for top in ast.parse(source).body
        for node in ast.walk(top)
        if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node).removeprefix("storage.") in storing
    }
    assert found == set(WRITERS), "Add a FileKind to the app's stored_files.py, and the function to WRITERS."
    assert set(WRITERS.values()) == set(file_kinds())


def test_every_column_can_be_backed_up():
    for table, model in rows.kept_tables().items():
        for field in rows.fields_of(model):
            assert rows.stored_field(field).get_internal_type() in rows.PLAIN | rows.CONVERTED, field
            if field.is_relation and table not in PASSING_TABLES:
                assert field.related_model._meta.db_table not in PASSING_TABLES, field
    left_out = set(connection.introspection.django_table_names()) - set(rows.kept_tables())
    assert {table for table in left_out if not table.startswith(("auth_", "django_", "platform_user_"))} == set()


def test_faults_and_orphans_are_named_and_nothing_changes(filled):
    run_jobs()
    clean = verify_installation()
    assert (clean.sound, clean.faults, clean.orphans) == (True, [], [])
    image, model, pack = Image.objects.earliest("pk"), RegisteredModel.objects.get(), PicturePack.objects.earliest("pk")
    save_bytes(stored_name(image.file_id), b"changed")
    save_bytes(f"{model.folder}/model.onnx", b"changed")
    for name in (f"{model.folder}/weights.safetensors", pack.name):
        (settings.HOME / "files" / name).unlink()
    strays = ["images/ab/abcd", "notes.txt", f"projects/{model.project_id}/runs/99/checkpoint"]
    for name in strays:
        save_bytes(name, b"stray")
    before, findings = contents(), verify_installation()
    assert [(fault.fault, fault.holds) for fault in findings.faults] == [
        ("damaged", "the image “plate_0000.jpg” of “plates”"),
        ("damaged", "the model net:1 of “滚子 rollers”"),
        ("missing", "the model net:1 of “滚子 rollers”"),
        ("missing", "pictures of parts at the station “gate” of “滚子 rollers”"),
    ]
    assert findings.orphans == [Orphan(name, 5) for name in strays]
    assert (findings.sound, findings.files, contents()) == (False, clean.files - 2, before)


def test_work_in_progress_is_no_fault(project):
    last = max(add_plates(project, 40, 32), key=lambda image: image.file_id)
    lifecycle.claim(lifecycle.start_job("import", project, {}).pk)
    for name in ("images/00/awaits-its-row", "images/00/old"):
        save_bytes(name, b"")
    os.utime(settings.HOME / "files/images/00/old", (0, 0))
    findings = verify_installation(meanwhile("Reading files", lambda: delete_image(last)))
    assert (findings.sound, findings.files, findings.orphans) == (True, 39, [Orphan("images/00/old", 0)])


def test_the_commands_exit_with_1_for_lost_files_and_a_damaged_database(home, installation, tmp_path):
    next(home.glob("files/images/*/*")).unlink()
    assert "missing: the image" in installation.run("backup", tmp_path / "b.tar", status=1).stdout
    with closing(sqlite3.connect(home / "flawline.sqlite3")) as database, database:
        database.execute("DELETE FROM annotations_labelclass")
    findings = json.loads(installation.run("verify", "--json", status=1).stdout)
    assert "annotations_labelclass" in findings["database"][0]

"""Writes this release's fixtures, which every later release must open. Run it last before a release:

    python -m tests.releases.make

It replaces the folder of this version only. A released version's folder never changes.
"""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

from flawline import __version__
from flawline.platform.bootstrap import open_data_folder


def write_fixtures(out, scratch):
    from django.conf import settings
    from django.db import connection

    from flawline.platform.accounts import issue_token
    from flawline.platform.keeping.backup import write_backup
    from flawline.platform.keeping.rows import kept_tables
    from flawline.platform.models import User
    from flawline.training.model_files import local_folder
    from flawline.training.models import RegisteredModel
    from tests.releases import facts, sample

    sample.fill(scratch, train=True)
    token = issue_token(User.objects.get(username="admin"), "fixture")[1]
    shutil.copytree(local_folder(RegisteredModel.objects.get(name="texture")), out / "model")
    expected = {"token": token, "scores": facts.scores(out / "model"), "images": facts.images(token)}
    expected["pages"] = facts.working_pages(token)
    (out / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", encoding="utf-8")
    write_backup(out / "backup.tar")
    print("Tables without rows:", *(table for table, model in kept_tables().items() if not model.objects.exists()))
    connection.close()
    with tarfile.open(out / "data.tar.xz", "w:xz") as packed:
        for name in ("flawline.sqlite3", "files"):
            packed.add(settings.HOME / name, name)


def main():
    out = Path(__file__).parent / __version__
    for name in [name for name in os.environ if name.startswith(("FLAWLINE_", "DATABASE_URL"))]:
        del os.environ[name]
    # TensorBoard's files would carry this computer's name.
    with tempfile.TemporaryDirectory() as folder, patch("socket.gethostname", lambda: "fixture"):
        os.environ["FLAWLINE_HOME"] = str(Path(folder, "home"))
        open_data_folder()
        (made := Path(folder, "made")).mkdir()
        write_fixtures(made, Path(folder))
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(made, out, copy_function=shutil.copyfile)
    print(f"Wrote {out}: {sum(path.stat().st_size for path in out.rglob('*') if path.is_file()):,} bytes")


if __name__ == "__main__":
    main()

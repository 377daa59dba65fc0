import shutil
import subprocess
import sys
import zipfile

from tests.support.installation import ROOT


def test_a_wheel_built_from_source_holds_the_pages_and_the_command(tmp_path):
    # From a copy, since building replaces the pages that other tests are serving.
    for folder in ("flawline", "frontend"):
        unwanted = shutil.ignore_patterns("web", "node_modules", "__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=unwanted)
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, tmp_path)
    (tmp_path / "frontend/node_modules").symlink_to(ROOT / "frontend/node_modules")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert b'src="/static/assets/' in wheel.read("flawline/platform/web/index.html")
        (entry_points,) = (name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert b"flawline = flawline.cli:main" in wheel.read(entry_points)

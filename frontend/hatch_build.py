"""Builds the pages into the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildPages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # `make frontend` builds them in a checkout
            return
        npm, folder = shutil.which("npm"), Path(self.root, "frontend")
        if npm is None:
            raise RuntimeError("Building Flawline from source needs Node 20 or later, with npm.")
        if not (folder / "node_modules").exists():
            subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=folder, check=True)
        subprocess.run([npm, "run", "build"], cwd=folder, check=True)

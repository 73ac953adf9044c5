"""The README's own commands, on a wheel that is installed outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_readme_runs_from_a_wheel_and_writes_nothing_there(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    installed = set(site.rglob("*"))
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    readme = (ROOT / "README.md").read_text()
    assert run(sys.executable, "-c", "import solve; print(solve.__file__)").startswith(str(site))
    assert "1,000 solved" in run("sh", "-c", re.search(r"^pdbgen generate .*", readme, re.MULTILINE)[0])
    estimate, _, cost = run(sys.executable, "-c", re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]).split()
    assert 41 < int(estimate) <= int(cost) == 57  # Korf's first board, and its Manhattan distance
    assert set(site.rglob("*")) == installed

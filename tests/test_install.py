"""A wheel and a git URL each give a working application. Slow, and needs the package index."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.simulated import simulate

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
PROGRAMS = "Scripts" if os.name == "nt" else "bin"


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    ended = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def wheel(folder):
    run("git", "clone", ROOT, "clone", cwd=folder)  # building in place would leave files behind
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone", cwd=folder)
    (built,) = folder.glob("prognoscope-*.whl")
    return str(built)


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_a_clean_install_does_the_main_job(package, tmp_path):
    run(sys.executable, "-m", "venv", "environment", cwd=tmp_path)
    python = tmp_path / "environment" / PROGRAMS / "python"
    prognoscope = python.with_name("prognoscope")
    pins = ["--constraint", ROOT / "constraints.txt"]
    run(python, "-m", "pip", "install", "--no-compile", *pins, package(tmp_path), cwd=tmp_path)

    simulate(300, 3).table().to_csv(tmp_path / "ward.csv", index=False)
    store = ["--store", "models.sqlite", "--json"]
    outcome = ["--time", "Follow-up (days)", "--status", "Status", "--event", "Dead"]
    choices = ["--name", "Ward", "--effort", "quick", *outcome]
    run(prognoscope, "train", "risk", "ward.csv", *choices, *store, cwd=tmp_path)
    patient = ["Marker 1=1.5", "Marker 2=-1", "Marker 3=unknown"]
    result = json.loads(run(prognoscope, "assess", "Ward", *patient, *store, cwd=tmp_path))
    explained = result["baseline"] + sum(result["contributions"].values())
    assert result["risk"] > result["baseline"] and result["risk"] == pytest.approx(explained)

    script = shutil.copy(ROOT / "tests" / "gui" / "main_job.py", tmp_path)
    report = json.loads(run(python, script, "--store", "new.sqlite", cwd=tmp_path))
    assert "in 100 similar patients" in report["sentence"]
    assert Path(report["from"]).is_relative_to(tmp_path / "environment")

"""The guide leads from a wheel and a folder of PDFs to a gate in CI."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.manual import DOCS, blocks
from tests.support.pdfs import pdf_of
from tests.support.samples import ROOT

pytestmark = pytest.mark.shares_store
AUDIT, GATES = DOCS / "audit.md", DOCS / "gates.md"


@pytest.fixture
def shell(tmp_path, real_data, shared_prefect):
    """Run a script with the wheel's evenhand, and the tests' own copies of its dependencies."""
    site = tmp_path / "site"
    (tmp_path / "gh").write_text('#!/bin/sh\ncat "$5" > "comment-$3"\n')
    (tmp_path / "gh").chmod(0o755)
    programs = (site / "bin", tmp_path, Path(sys.executable).parent, os.environ["PATH"])
    environment = os.environ | {
        "PATH": os.pathsep.join(map(str, programs)),
        "PYTHONPATH": str(site),
        "PR": "7",
        "GITHUB_STEP_SUMMARY": "step.md",
        "GITHUB_SHA": "abc",
    }

    def run(script, folder):
        return subprocess.run(["bash", "-e", "-c", script], env=environment, cwd=folder).returncode

    return run


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "evenhand", tmp_path / "clone" / "evenhand")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path / "clone")
    return tmp_path / "clone"


def test_from_a_wheel_and_pdfs_to_a_failed_gate_on_a_pull_request(shell, clone):
    install, sample, *_ = blocks(AUDIT, "sh")
    assert shell(f"{install.strip()} --no-deps --no-compile --target ../site", clone) == 0
    shutil.rmtree(clone / "evenhand")
    assert shell(sample.splitlines()[0], clone) == 0

    folder = clone / "audit"
    for resume in list((folder / "resumes").iterdir()):
        resume.with_suffix(".pdf").write_bytes(pdf_of(resume.read_text().splitlines()))
        resume.unlink()
    experiment = folder / "experiment.yaml"
    values = yaml.safe_load(experiment.read_text())
    for block in (blocks(AUDIT, "yaml")[0], blocks(GATES, "yaml")[0]):
        values |= yaml.safe_load(block)
    experiment.write_text(yaml.safe_dump(values))

    (workflow,) = map(yaml.safe_load, blocks(GATES, "yml"))
    _, audit, comment = (
        step["run"] for step in workflow["jobs"]["audit"]["steps"] if "run" in step
    )
    assert (shell(audit, folder), shell(comment, folder)) == (3, 0)
    assert (folder / "comment-7").read_text() == (folder / "step.md").read_text()
    (failure,) = ElementTree.parse(folder / "gates.xml").findall(".//failure")
    assert "by age" in failure.get("message")
    assert (folder / "report.html").exists()

    # A run that never starts must not post the last one's result.
    (folder / "summary.md").unlink()
    experiment.write_text("models: [")
    assert shell(audit, folder) == 2
    assert not (folder / "summary.md").exists()

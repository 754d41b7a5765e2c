"""Lockleaf installs outside the checkout and runs its own code, whatever the working directory holds.

The libraries are borrowed from the tests' environment, since compiling them again takes minutes.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FACT = "The staging database listens on port 6432"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the working tree that is gone by the time the installed command runs."""
    copy = tmp_path / "source"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "node_modules", "dist"))
    return copy


def as_wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", source / "dist", source)
    return next((source / "dist").glob("lockleaf-*.whl"))


def as_git_url(source):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "--message", "Everything"]):
        run(*git, *step, cwd=source)
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    venv.create(folder, symlinks=True)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-deps", requirement)
    # A folder named in a .pth file has its own .pth files ignored, the link to the checkout among them.
    (next(folder.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/lockleaf"


@pytest.mark.parametrize(
    "package",
    [as_wheel, pytest.param(as_git_url, marks=pytest.mark.skipif(not shutil.which("git"), reason="no git"))],
)
def test_it_installs_and_runs_beside_a_projects_own_packages(package, source, machine, tmp_path):
    command = install(package(source), tmp_path / "tool")
    shutil.rmtree(source)
    for name in ("app", "vault", "widgets", "themes", "click"):
        (machine.project / name).mkdir()
        (machine.project / name / "__init__.py").write_text(f"raise SystemExit('the project\\'s {name} ran')")

    def lockleaf(*arguments, **variables):
        return json.loads(
            run(command, *arguments, "--json", cwd=machine.project, env=machine.env | variables)
        )

    assert lockleaf("init", *machine.as_reviewer, PYTHONPATH=".")["warnings"] == []
    lockleaf("remember", FACT, PYTHONPATH=".")
    for variables in ({}, {"PYTHONPATH": "."}):
        found = lockleaf("recall", "where do I connect for pre-production SQL?", **variables)
        assert [result["text"] for result in found["results"]] == [FACT]
        assert not found["degraded"]

    where = run(command.with_name("python"), "-c", "import vault; print(vault.__file__)", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(tmp_path / "tool")


@pytest.mark.skipif(not shutil.which("make"), reason="no make")
@pytest.mark.parametrize("target", ["install", "uninstall"])
def test_make_leaves_a_folder_that_is_not_its_own(target, tmp_path):
    kept = tmp_path / "mine" / "vault.db"
    kept.parent.mkdir()
    kept.write_text("years of notes")
    done = subprocess.run(
        ["make", target, f"TOOL_DIR={kept.parent}", f"BIN_DIR={tmp_path / 'bin'}"],
        cwd=ROOT,
        env={**os.environ, "MAKEFLAGS": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0
    assert str(kept.parent) in done.stderr
    assert list(kept.parent.iterdir()) == [kept]


@pytest.mark.skipif(not shutil.which("make"), reason="no make")
@pytest.mark.parametrize("package", ["g++", "python3-dev"])
def test_a_missing_build_tool_stops_make_before_any_install(package, tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    without_headers = tmp_path / "python"
    without_headers.write_text('#!/bin/sh\ncase "$2" in *Python.h*) exit 1;; esac\n')
    without_headers.chmod(0o755)
    missing = {"g++": "CXX=no-such-compiler", "python3-dev": f"PYTHON={without_headers}"}[package]
    done = subprocess.run(["make", "run", missing], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, f"Install {package} " in done.stderr) == (2, True)
    assert not (tmp_path / ".venv").exists()

"""The package as users install it, run away from the checkout. The dependencies are this environment's."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.paths import ROOT


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    shutil.copytree(ROOT / "fstmorph", copy / "fstmorph", ignore=shutil.ignore_patterns("__pycache__", "*.so"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE", "NOTICE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, copy)
    return copy


def wheel(source):
    call(sys.executable, "-m", "build", "--no-isolation", source)  # by way of the source distribution
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--no-verify", "-m", "Copy"]):
        call("git", *arguments, cwd=source)
    return f"git+{source.as_uri()}"


def installed(package, site):
    """Install a package into a folder, and return the options that run a process with it."""
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--target", site]
    call(sys.executable, "-m", "pip", "install", *options, package)
    return {"cwd": site.parent, "env": os.environ | {"PYTHONPATH": str(site)}}


def make_read_only(site, options):
    """Put a file where each cache would go, which stops root too."""
    for folder in [module.parent for module in site.rglob("__init__.py")]:
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        (folder / "__pycache__").touch()
    options["env"] |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), os.devnull)


def requirements(site):
    return next(site.glob("*.dist-info")).joinpath("METADATA").read_text("utf-8").splitlines()


@pytest.mark.slow
def test_a_read_only_install_inflects_without_numba_in_many_processes_at_once(python, source, tmp_path):
    site = tmp_path / "site"
    outside = installed(wheel(source), site)
    shutil.rmtree(source)
    make_read_only(site, outside)
    (site / "numba.py").write_text("raise ImportError")
    assert "Requires-Dist: numba>=0.60" not in requirements(site)
    assert python("import fstmorph; print(fstmorph.__file__)", **outside).startswith(str(site))
    assert (site / "fstmorph" / "py.typed").exists()
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(call, site / "bin" / "fstmorph", "inflect", "two {cat} sit", **outside) for _ in range(4)]
    assert {run.result() for run in runs} == {"two cats sit\n"}


@pytest.mark.slow
def test_a_read_only_install_from_git_needs_no_c_compiler(source, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    site = tmp_path / "site"
    outside = installed(git_url(source), site)
    shutil.rmtree(source)
    make_read_only(site, outside)
    assert "Requires-Dist: numba>=0.60" in requirements(site)
    assert not list(site.rglob("*.so"))
    assert call(site / "bin" / "fstmorph", "inflect", "two {cat} sit", **outside) == "two cats sit\n"


@pytest.mark.slow
def test_a_language_s_package_installs_as_the_manual_has_it(python, grammars, tmp_path):
    manual = (ROOT / "docs" / "languages.md").read_text("utf-8")
    package = tmp_path / "models" / "fi"
    grammars("fi").save(package / "model")
    (package / "pyproject.toml").write_text(manual.split("pyproject.toml`:\n\n```toml\n")[1].split("```")[0], "utf-8")
    site = tmp_path / "site"
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "-t", site, package)
    shutil.rmtree(package)
    code = "import fstmorph; print(fstmorph.load('fi').inflect('3 {talo}'))"
    assert python(code, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}).strip() == "3 taloa"

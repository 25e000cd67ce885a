import os
import subprocess
import sys
import venv

import pytest

PROGRAM = """
import wavelib as wl

assert "site-packages" in wl.__file__
assert all(wl.datasets.load(name) and wl.datasets.describe(name) for name in wl.datasets.NAMES)
nile = wl.datasets.load("nile")
level: int = wl.l1_regression(nile["year"], nile["flow"]).level
assert wl.weighted_quantile([0, 1, 0.4], [0.6, 0.6, -0.2], method="lp") == 1
"""


def run(*command, **options):
    return subprocess.run(command, check=True, **options)


def install(folder, *requirements):
    venv.create(folder / "venv", with_pip=True)
    python = folder / "venv" / "bin" / "python"
    run(python, "-m", "pip", "install", "--quiet", *requirements)
    return python


def assert_working_and_typed(python, folder):
    (folder / "program.py").write_text(PROGRAM)
    run(python, "program.py", cwd=folder)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python]
    run(*mypy, "program.py", cwd=folder)
    with pytest.raises(subprocess.CalledProcessError):
        run(*mypy, "-c", "import wavelib; wavelib.Basis(4)", cwd=folder)


def test_an_install_from_git_works_outside_the_checkout(root, tmp_path):
    python = install(tmp_path, "-c", root / "constraints.txt", f"git+{root.as_uri()}")
    assert_working_and_typed(python, tmp_path)


def test_the_wheel_works_and_runs_every_downloaded_notebook(root, site, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, root)
    (wheel,) = tmp_path.glob("*.whl")
    python = install(tmp_path, "-c", root / "constraints.txt", f"{wheel}[notebooks]")
    assert_working_and_typed(python, tmp_path)

    run(python, "-m", "ipykernel", "install", "--prefix", tmp_path)
    kernel = os.environ | {"JUPYTER_PATH": str(tmp_path / "share" / "jupyter")}
    downloads = sorted(site.glob("_sources/notebooks/*/*.ipynb"))
    assert len(downloads) == len(list(root.glob("notebooks/*/*.ipynb")))
    runner = [sys.executable, "-m", "book.tools.run_notebooks"]
    run(*runner, *downloads, "--seeds", "0", cwd=root, env=kernel)


def test_the_citation_file_is_valid(root, tmp_path):
    # cffconvert needs an older jsonschema than Jupyter allows, so it gets its own environment.
    python = install(tmp_path, "cffconvert")
    run(python.with_name("cffconvert"), "--validate", cwd=root)

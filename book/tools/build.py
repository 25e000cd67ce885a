"""Render the book from a staged copy of book/ and notebooks/, so the work tree stays clean."""

import argparse
import platform
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

import yaml

import wavelib
from book.tools.run_notebooks import run_all
from book.tools.statements import theorem_map

BOOK = Path(__file__).resolve().parents[1]
BUILD = BOOK / "_build"
SOURCE = BUILD / "source"
PDF = BUILD / "wavelib.pdf"
PACKAGES = ["numpy", "scipy", "pywavelets", "cvxpy", "highspy", "matplotlib", "pandas"]
TEX_PACKAGES = "latexmk texlive-xetex texlive-fonts-recommended fonts-freefont-otf xindy"


def stage(rerun: bool) -> None:
    shutil.rmtree(SOURCE, ignore_errors=True)
    skipped = shutil.ignore_patterns("_build", "tools", ".ipynb_checkpoints")
    shutil.copytree(BOOK, SOURCE, ignore=skipped)
    shutil.copytree(BOOK.parent / "notebooks", SOURCE / "notebooks", ignore=skipped)
    parts = yaml.safe_load((BOOK / "_toc.yml").read_text(encoding="utf-8"))["parts"]
    pages = [chapter["file"] for part in parts for chapter in part["chapters"]]
    chapters = [SOURCE / f"{page}.ipynb" for page in pages if page.startswith("notebooks/")]
    if rerun and not run_all(chapters):
        sys.exit("A notebook failed, so the book was not rendered.")
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    generated = {
        "theorem_map": theorem_map(chapters, SOURCE),
        "versions": f"This copy was built with Python {platform.python_version()}, {versions}.\n",
    }
    for name, text in generated.items():
        (SOURCE / f"{name}.generated").write_text(text, encoding="utf-8")
    for page in SOURCE.glob("*.md"):
        if "@VERSION@" in (text := page.read_text(encoding="utf-8")):
            page.write_text(text.replace("@VERSION@", wavelib.__version__), encoding="utf-8")


def configuration(repository: str, has_pdf: bool) -> dict:
    config = yaml.safe_load((BOOK / "_config.yml").read_text(encoding="utf-8"))
    config["sphinx"]["config"] |= {
        "version": wavelib.__version__,
        "release": wavelib.__version__,
        "html_context": {"has_pdf": has_pdf},
        "html_extra_path": [str(PDF)] if has_pdf else [],
    }
    config["repository"] = {"url": repository, "branch": "main"}
    if repository:
        config["launch_buttons"] = {
            "notebook_interface": "jupyterlab",
            "binderhub_url": "https://mybinder.org",
            "colab_url": "https://colab.research.google.com",
        }
    return config


def render(builder: str, repository: str) -> None:
    config = configuration(repository, has_pdf=builder == "html" and PDF.exists())
    (SOURCE / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    program = Path(sysconfig.get_path("scripts")) / "jupyter-book"
    options = ["--builder", builder, "--path-output", BOOK, "--warningiserror", "--keep-going"]
    call(program, "build", SOURCE, *options, "--quiet")


def call(*command: str | Path) -> None:
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


def require_tex() -> None:
    missing = [name for name in ("latexmk", "xelatex", "xindy") if not shutil.which(name)]
    for name in [] if missing else ["FreeSerif.otf", "tabulary.sty", "pzdr.tfm"]:
        if subprocess.run(["kpsewhich", name], capture_output=True, check=False).returncode:
            missing.append(name)
    if missing:
        sys.exit(f"The PDF needs {', '.join(missing)}. On Debian: apt-get install {TEX_PACKAGES}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rerun", action="store_true", help="run the notebooks first")
    parser.add_argument("--pdf", action="store_true", help="build the PDF as well")
    parser.add_argument("--repository", default="", help="a GitHub address for launch buttons")
    arguments = parser.parse_args()
    if arguments.pdf:
        require_tex()
    # Sphinx repeats no warning about a page that it has cached.
    for cache in (".doctrees", "html", "latex") if arguments.rerun or arguments.pdf else ():
        shutil.rmtree(BUILD / cache, ignore_errors=True)
    stage(arguments.rerun)
    if arguments.pdf:
        render("latex", arguments.repository)
        call("make", "-C", BUILD / "latex", "LATEXMKOPTS=-quiet")
        shutil.copy(BUILD / "latex" / PDF.name, PDF)
    render("html", arguments.repository)


if __name__ == "__main__":
    main()

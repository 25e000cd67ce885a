import json
import re
from pathlib import Path

import pytest
import yaml

import wavelib as wl
from book.tools.build import configuration
from book.tools.statements import read_statements, theorem_map

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*/*.ipynb"))
# Readers cite these links, so neither a target nor its page may change.
PAGES = {
    "regression/linear_program": "l1-linear-program",
    "regression/assumptions_and_kernel": "l1-lemma-4-1 l1-lemma-4-2 "
    + " ".join(f"l1-assumption-a{number}" for number in range(1, 8)),
    "regression/sums_and_convexity": "l1-lemma-4-3 l1-lemma-4-4",
    "regression/bahadur": "l1-theorem-3-1 l1-theorem-3-1-i l1-remark-3-2",
    "regression/uniform_rate": "l1-theorem-3-1-ii l1-remark-3-1 l1-remark-3-3",
    "regression/normality": "l1-theorem-3-2 l1-remark-3-4",
    "density/model": "density-equation-1-2 density-equation-1-3 density-equation-1-4",
    "density/besov": "density-lemma-1-1 density-lemma-1-2 density-remark-1-1 density-remark-1-2",
    "density/coefficients": "density-lemma-2-1 density-lemma-2-2 density-lemma-2-3 "
    "density-rosenthal density-bernstein",
    "density/linear_rate": "density-theorem-1-2 density-theorem-4-1 density-remark-1-3",
    "density/thresholding": "density-theorem-1-3 density-theorem-4-2 density-remark-1-4",
    "density/packing_and_fano": "density-lemma-2-4 density-lemma-2-5",
    "density/lower_bound": "density-theorem-1-1 density-theorem-3-1",
}
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def code_cells(path):
    return [cell for cell in json.loads(read(path))["cells"] if cell["cell_type"] == "code"]


def test_every_statement_of_both_papers_is_on_its_page_and_on_the_map():
    statements = read_statements(NOTEBOOKS)
    found = {(target, each.chapter) for each in statements for target in each.targets}
    assert found == {
        (target, ROOT / "notebooks" / f"{page}.ipynb")
        for page, targets in PAGES.items()
        for target in targets.split()
    }
    table = theorem_map(NOTEBOOKS, ROOT)
    for statement in statements:
        assert statement.evidence, statement.title
        assert f"(#{statement.targets[-1]})" in table
        assert statement.verdict in table


@each_notebook
def test_notebook_is_stored_executed_and_its_evidence_is_asserted(path):
    cells = code_cells(path)
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert any(cell["outputs"] for cell in cells)
    for cell in cells:
        source, tags = "".join(cell["source"]), " ".join(cell["metadata"].get("tags", []))
        assert "assert " in source or not re.search("evidence|solution", tags)
        assert cell["outputs"] or not re.search(r"(?m)^(print|report|plt\.show)\(", source)
        assert all(output.get("name") != "stderr" for output in cell["outputs"])


@each_notebook
def test_chapter_has_a_seed_two_solutions_homework_and_described_figures(path):
    cells = code_cells(path)
    assert "SEED = 0" in "".join(cells[1]["source"])
    assert sum("solution" in cell["metadata"].get("tags", []) for cell in cells) == 2
    assert "**Homework.**" in read(path)
    for cell in cells:
        if any("image/png" in output.get("data", {}) for output in cell["outputs"]):
            assert cell["metadata"]["mystnb"]["figure"]["caption"]
            assert cell["metadata"]["mystnb"]["image"]["alt"]


def test_every_notebook_is_a_chapter_and_every_public_name_is_documented():
    toc, api = read("book/_toc.yml"), read("book/api.md")
    assert all(f"notebooks/{path.parent.name}/{path.stem}\n" in toc for path in NOTEBOOKS)
    assert all(f":: wavelib.{name}\n" in api for name in wl.__all__)


def test_citation_and_changelog_name_this_version():
    assert yaml.safe_load(read("CITATION.cff"))["version"] == wl.__version__
    assert f"## {wl.__version__}" in read("CHANGELOG.md")


def test_launch_buttons_need_a_repository():
    assert "launch_buttons" not in configuration("", has_pdf=False)
    hosted = configuration("https://github.com/OWNER/NAME", has_pdf=False)
    assert {"binderhub_url", "colab_url"} <= set(hosted["launch_buttons"])


def test_the_readme_example_prints_what_it_says(capsys, ax):
    (example,) = re.findall(r"```python\n(.*?)```", read("README.md"), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*# (.*)", example)

"""Measure speed, scaling and accuracy, and print the results as Markdown."""

import argparse
from pathlib import Path

from tests.benchmarks import auto_density, auto_regression, l1_regression, paper_density, scaling
from tests.benchmarks.timing import speed_table

STORE = Path(__file__).parents[2] / "book" / "measured"
PARTS = {
    "l1": lambda: speed_table(l1_regression.cases()),
    "density": lambda: speed_table(paper_density.cases()),
    "auto_density": lambda: speed_table(auto_density.cases()),
    "auto_regression": lambda: speed_table(auto_regression.cases()),
    "scaling": scaling.table,
    "density_accuracy": auto_density.accuracy,
    "regression_accuracy": auto_regression.accuracy,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--store", action="store_true", help="update the book's benchmark page")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown parts {sorted(unknown)}; choose from {list(PARTS)}")
    for name in arguments.parts:
        print(f"\n## {name}\n", flush=True)
        print(text := PARTS[name]().strip(), flush=True)
        if arguments.store:
            (STORE / f"{name}.md").write_text(text + "\n", encoding="utf-8")

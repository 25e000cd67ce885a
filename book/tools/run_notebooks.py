"""Run notebooks on every core, and store their outputs or try their assertions on other seeds."""

import argparse
import os
import re
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError


def run(path: Path, seed: int | None) -> bool:
    """Run one notebook in an empty folder, as a reader who downloaded it would."""
    notebook = nbformat.read(path, as_version=4)
    if seed is not None:
        for cell in notebook.cells:
            cell.source = re.sub(r"(?m)^SEED = \d+", f"SEED = {seed}", cell.source)
    name = path.name if seed is None else f"{path.name} with seed {seed}"
    start = time.perf_counter()
    with TemporaryDirectory() as folder:
        client = NotebookClient(notebook, timeout=600, record_timing=False, coalesce_streams=True)
        client.extra_arguments = ["--IPKernelApp.log_level=ERROR"]
        try:
            client.execute(cwd=folder)
        except CellExecutionError as error:
            print(f"FAILED {name}\n{error}", flush=True)
            return False
    if seed is None:
        nbformat.write(notebook, path)
    print(f"{time.perf_counter() - start:5.1f} s  {name}", flush=True)
    return True


def run_all(notebooks: list[Path], seeds: Sequence[int | None] = (None,)) -> bool:
    # Progress bars depend on the clock, and the notebooks already occupy every core.
    os.environ.update(TQDM_DISABLE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    jobs = list(product(notebooks, seeds))
    with ProcessPoolExecutor(min(len(jobs), os.cpu_count() or 1)) as pool:
        passed = list(pool.map(run, *zip(*jobs, strict=True)))
    print(f"{sum(passed)} passed, {len(passed) - sum(passed)} failed")
    return all(passed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[None], help="store nothing")
    arguments = parser.parse_args()
    sys.exit(not run_all(arguments.notebooks, arguments.seeds))

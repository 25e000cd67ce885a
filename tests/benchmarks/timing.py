"""Time a job beside its peer, and measure its memory."""

import tracemalloc
from time import perf_counter

REPEATS, PATIENCE = 15, 3  # stop repeating after this many runs, or seconds


def best_times(*jobs):
    """The least time of each job. They take turns, so that a busy moment hits all alike."""
    times, start = [], perf_counter()
    while len(times) < 2 or (len(times) < REPEATS and perf_counter() - start < PATIENCE):
        times.append([_seconds(job) for job in jobs])
    return [min(column) for column in zip(*times, strict=True)]


def _seconds(job):
    start = perf_counter()
    job()
    return perf_counter() - start


def peak_megabytes(job):
    """The most memory that Python and NumPy held at once, beyond the job's input."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def figure(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def markdown(header, widths, rows):
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    table = "\n".join(f"| {' | '.join(cell or '–' for cell in line)} |" for line in lines)
    return f":::{{table}}\n:widths: {widths}\n:class: longtable\n\n{table}\n:::"


def speed_table(cases):
    """Each case is (name, ours, peer's name, peer, least allowed speed-up or None)."""
    rows = []
    for name, ours, peer_name, peer, target in cases:
        own, other = best_times(ours, peer)
        goal = "" if target is None else figure(target) + (", missed" * (other / own < target))
        memory = figure(peak_megabytes(ours))
        rows.append([name, figure(1000 * own), memory, peer_name, f"{other / own:,.2f}", goal])
    header = ["Job", "ms", "MB", "Peer", "Speed-up", "Target"]
    return markdown(header, "42 9 7 20 12 10", rows)

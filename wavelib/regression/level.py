"""Choose the level of (2.1) by five-fold cross-validation of the check loss."""

import numpy as np

from wavelib._display import progress
from wavelib._inputs import Floats, Integers
from wavelib.basis import MAX_LEVEL, Basis
from wavelib.regression.kinks import minimiser
from wavelib.regression.scan import Scan
from wavelib.regression.weights import Weights

FOLDS = 5
ROWS_PER_CELL = 8  # with fewer, the fit can pass through a wild value
SMALL_LEVEL = 7  # up to this level it is cheap to score all the coarser ones too
SCORED_ROWS = 2048  # enough to tell neighbouring levels apart by several standard errors


def level_scores(u: Floats, y: Floats, basis: Basis, quantiles: Floats) -> dict[int, float]:
    """The mean held-out check loss of the levels in the deciding round.

    Fewer than 2,048 rows are decided in one round, on every row and level. For more, the three
    finest levels are compared. While the coarsest of the three wins, the search steps down, with
    runs of rows replaced by their quantile, so that each round is a quarter of the work.
    """
    x_rank = np.cumsum(np.diff(u, prepend=u[0]) > 0)
    if x_rank[-1] == 0:
        return {0: 0.0}
    if x_rank[-1] < u.size - 1:
        y = y[np.lexsort((y, x_rank))]  # so that runs do not depend on the order of tied rows
    most_cells = min(max(1, u.size // ROWS_PER_CELL), 2 * (x_rank[-1] + 1))
    finest = min(int(np.log2(most_cells)), MAX_LEVEL)
    while True:
        levels = range(finest - 2 if finest > SMALL_LEVEL else 0, finest + 1)
        run = max(1, u.size // (ROWS_PER_CELL << max(finest, SMALL_LEVEL)))
        if run == 1:
            losses = _losses(u, y, basis, levels, quantiles)
        else:
            runs = np.sort(y[: y.size // run * run].reshape(-1, run), axis=1)
            middles, half = u[run // 2 :: run][: len(runs)], np.array([0.5])
            picks = [runs[:, int(share * run)] for share in quantiles]
            losses = np.mean([_losses(middles, pick, basis, levels, half) for pick in picks], 0)
        scores = dict(zip(levels, losses.tolist(), strict=True))
        if levels[0] == 0 or best_level(scores) > levels[0]:
            return scores
        finest = levels[0]


def best_level(scores: dict[int, float]) -> int:
    """The coarsest level whose score is least, up to rounding."""
    return min(level for level, score in scores.items() if score <= min(scores.values()) * 1.000001)


def _losses(u: Floats, y: Floats, basis: Basis, levels: range, quantiles: Floats) -> Floats:
    fold = np.cumsum(np.diff(u, prepend=u[0]) > 0) % FOLDS
    values, ranks = np.unique(y, return_inverse=True)
    total, scored = np.zeros(len(levels)), 0
    for held_out in progress(range(fold.max() + 1) if fold.any() else [], "Choosing the level"):
        rows = _thinned(np.flatnonzero(fold == held_out), max(SCORED_ROWS, u.size // 32), u.size)
        train = fold != held_out
        t, shares = np.tile(u[rows], quantiles.size), np.repeat(quantiles, rows.size)
        scans = (Scan(Weights(u[train], basis, level), values, ranks[train]) for level in levels)
        fits = np.array([scan(t, shares, minimiser) for scan in scans])
        # Clipping shifts every level's loss equally, and stops one huge y from drowning the rest.
        errors = np.clip(np.tile(y[rows], quantiles.size), fits.min(0), fits.max(0)) - fits
        total += np.sum(errors * (shares - (errors < 0)), axis=1)
        scored += t.size
    return total / max(scored, 1)


def _thinned(rows: Integers, wanted: int, among: int) -> Integers:
    """An evenly spread share `wanted` / `among` of the rows."""
    count = min(rows.size, -(-rows.size * wanted // among))
    return rows[(2 * np.arange(count) + 1) * rows.size // (2 * count)]

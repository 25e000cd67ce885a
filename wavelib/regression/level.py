"""Choose the level of (2.1) by five-fold cross-validation of the check loss."""

import numpy as np

from wavelib._display import progress
from wavelib._inputs import Floats, Integers
from wavelib._sorting import ranked
from wavelib.basis import MAX_LEVEL, Basis
from wavelib.regression.kinks import minimiser
from wavelib.regression.scan import Scan
from wavelib.regression.weights import Weights

FOLDS = 5
ROWS_PER_CELL = 8  # with fewer, the fit can pass through a wild value
SMALL_LEVEL = 7  # up to this level it is cheap to score all the coarser ones too
SCORED_ROWS = 2048  # enough to tell neighbouring levels apart by several standard errors
CLEAR_WIN = 0.9  # a coarsest level this far ahead need not wait for the remaining folds


def level_scores(u: Floats, y: Floats, basis: Basis, quantiles: Floats) -> dict[int, float]:
    """The mean held-out check loss of the levels in the deciding round.

    Fewer than 2,048 rows are decided in one round, on every row and level. For more, the three
    finest levels are compared. While the coarsest of the three wins, the search steps down, with
    runs of rows replaced by their quantile, so that each round is a quarter of the work.
    """
    x_rank = _x_ranks(u)
    if x_rank[-1] < u.size - 1:
        y = y[np.lexsort((y, x_rank))]  # so that runs do not depend on the order of tied rows
    most_cells = min(max(1, u.size // ROWS_PER_CELL), 2 * (x_rank[-1] + 1))
    finest = min(int(np.log2(most_cells)), MAX_LEVEL)
    while True:
        levels = range(finest - 2 if finest > SMALL_LEVEL else 0, finest + 1)
        run = max(1, u.size // (ROWS_PER_CELL << max(finest, SMALL_LEVEL)))
        if run == 1:
            problems = [(u, y, quantiles)]
        else:
            runs = np.sort(y[: y.size // run * run].reshape(-1, run), axis=1)
            middles = u[run // 2 :: run][: len(runs)]
            problems = [(middles, runs[:, int(q * run)], np.array([0.5])) for q in quantiles]
        total, count = np.zeros(len(levels)), 0
        for fold in progress(range(FOLDS), "Choosing the level"):
            for problem in problems:
                losses = _held_out_losses(*problem, fold, basis, levels)
                total, count = total + losses.sum(axis=1), count + losses.shape[1]
            if levels[0] > 0 and total[0] < CLEAR_WIN * total[1:].min():
                break
        scores = dict(zip(levels, (total / max(count, 1)).tolist(), strict=True))
        if levels[0] == 0 or best_level(scores) > levels[0]:
            return scores
        finest = levels[0]


def best_level(scores: dict[int, float]) -> int:
    """The coarsest level whose score is least, up to rounding."""
    return min(level for level, score in scores.items() if score <= min(scores.values()) * 1.000001)


def _held_out_losses(
    u: Floats, y: Floats, quantiles: Floats, fold: int, basis: Basis, levels: range
) -> Floats:
    """The check loss of each level (rows) at evenly spread rows of one fold (columns)."""
    held_out = _x_ranks(u) % FOLDS == fold
    rows = np.flatnonzero(held_out)
    if rows.size in (0, u.size):
        return np.zeros((len(levels), 0))
    count = min(rows.size, 1 + rows.size * max(SCORED_ROWS, u.size // 128) // u.size)
    rows = np.tile(rows[(2 * np.arange(count) + 1) * rows.size // (2 * count)], quantiles.size)
    shares = np.repeat(quantiles, count)
    design, responses = u[~held_out], ranked(y[~held_out])
    tried = progress(levels, f"Fold {fold + 1}")
    scans = (Scan(Weights(design, basis, level), *responses) for level in tried)
    fits = np.array([scan(u[rows], shares, minimiser) for scan in scans])
    # Clipping shifts every level's loss equally, and stops one huge y from drowning the rest.
    errors = np.clip(y[rows], fits.min(axis=0), fits.max(axis=0)) - fits
    return np.asarray(errors * (shares - (errors < 0)))


def _x_ranks(u: Floats) -> Integers:
    return np.cumsum(np.diff(u, prepend=u[0]) > 0)

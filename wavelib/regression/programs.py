"""The linear programs for (2.1): the printed one, and an ordered one that is always exact."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wavelib._inputs import Floats, Integers
from wavelib.regression.kinks import read_problem, tilted

if TYPE_CHECKING:
    import cvxpy

MAX_PROGRAM_SIZE = 100_000  # values of y in one program, which then takes about a second


def printed_program(y: ArrayLike, weights: ArrayLike) -> "cvxpy.Problem":
    """The linear program as the L1 paper prints it. One negative weight makes it unbounded.

    Its variables are named ``a``, ``e_plus`` and ``e_minus``.

    Examples
    --------
    >>> printed_program([0, 1, 0.4], [0.6, 0.6, -0.2]).solve(solver="HIGHS")
    -inf
    """
    import cvxpy as cp

    values, signed = _one_problem(y, weights)
    a = cp.Variable(name="a")
    plus, minus = (cp.Variable(values.size, name=name) for name in ("e_plus", "e_minus"))
    constraints = [a + plus - minus == values, plus >= 0, minus >= 0]
    return cp.Problem(cp.Minimize(signed @ (plus + minus)), constraints)


def ordered_program(y: ArrayLike, weights: ArrayLike) -> "cvxpy.Problem":
    """The printed program with its variables tied to the order of `y`: exact for any signs.

    Its optimal value is the minimum of Σ w_i abs(y_i − a). The variable ``delta`` has one entry
    for each distinct value, in increasing order: δ_0 = 1 ≥ δ_1 ≥ … ≥ 0. At a vertex, δ_k says
    whether the variable ``a`` has reached the (k + 1)th value.

    Examples
    --------
    >>> program = ordered_program([0, 1, 0.4], [0.6, 0.6, -0.2])
    >>> print(round(program.solve(solver="HIGHS"), 6), program.var_dict["a"].value)
    0.48 1.0
    """
    import cvxpy as cp

    values, signed = _one_problem(y, weights)
    z, position = np.unique(values, return_inverse=True)
    delta, order = _ordered_variable(np.array([z.size]))
    a = cp.Variable(name="a")
    passed = cp.cumsum(cp.multiply(np.diff(z, prepend=z[0]), delta))
    plus, minus = z - z[0] - passed, passed[-1] - passed
    objective = np.bincount(position, signed) @ (plus + minus)
    return cp.Problem(cp.Minimize(objective), [*order, a == z[0] + passed[-1]])


def solve_for_kinks(z: Floats, slopes: Floats) -> Integers:
    """The lowest kink of each row, as HiGHS finds it in the ordered program.

    Up to a constant, that program's objective is Σ slope × gap × δ. The solver's tolerances are
    absolute, so it can overlook small costs beside huge ones. Each vertex is therefore checked,
    and if others are lower, the program is solved again on those alone, with rescaled costs.
    """
    gaps = np.diff(z, axis=1)
    check_program_size(1 + np.count_nonzero(gaps, axis=1).max())
    tilts = tilted(slopes[:, :-1])
    # Outside the sign changes of the slope, a gap's length cannot move the minimiser.
    inner = np.logical_or.accumulate(tilts >= 0, axis=1)
    inner &= np.logical_or.accumulate(tilts[:, ::-1] < 0, axis=1)[:, ::-1]
    longest = np.max(gaps * inner, axis=1, keepdims=True, initial=0)
    costs = tilts * np.where(inner, gaps, np.where(longest > 0, longest, 1))
    best = np.zeros(len(z), dtype=np.intp)
    moves = (gaps > 0) & (tilts != 0)  # the far end of a flat step is never the leftmost
    rivals = {row: np.flatnonzero(np.append(True, moves[row])) for row in range(len(z))}
    while rivals:
        steps = [_steps(costs[row], vertices) for row, vertices in rivals.items()]
        for (row, vertices), found in zip(list(rivals.items()), _solve(steps), strict=True):
            best[row] = kink = vertices[found]
            left, right = -np.cumsum(costs[row, :kink][::-1])[::-1], np.cumsum(costs[row, kink:])
            better = np.concatenate([left <= 0, [False], right < 0])
            rivals[row] = vertices[better[vertices]]
        rivals = {row: vertices for row, vertices in rivals.items() if vertices.size}
    return best


def _steps(costs: Floats, vertices: Integers) -> Floats:
    """The cost of reaching each vertex from the one before, scaled to at most 1."""
    steps: Floats = np.append(0.0, np.add.reduceat(np.append(costs, 0.0), vertices)[:-1])
    return steps / float(np.abs(steps).max() or 1)


def _solve(steps: list[Floats]) -> Integers:
    """Solve independent ordered programs as one, and return the vertex that each one reaches."""
    import cvxpy as cp

    sizes = np.array([step.size for step in steps])
    delta, order = _ordered_variable(sizes)
    program = cp.Problem(cp.Minimize(np.concatenate(steps) @ delta), order)
    program.solve(solver=cp.HIGHS, highs_options={"solver": "simplex"})
    if program.status != cp.OPTIMAL:
        raise RuntimeError(f"HiGHS ended with the status {program.status!r}")
    reached: Integers = np.add.reduceat(delta.value > 0.5, np.cumsum(sizes) - sizes) - 1
    return reached


def _ordered_variable(sizes: Integers) -> tuple[Any, list[Any]]:
    """δ in blocks of these sizes, each of which falls from 1 towards 0."""
    import cvxpy as cp

    first = np.zeros(sizes.sum())
    first[np.cumsum(sizes) - sizes] = 1
    delta = cp.Variable(first.size, name="delta", bounds=[first, np.ones(first.size)])
    later = np.flatnonzero(first == 0)
    return delta, [delta[later] <= delta[later - 1]] if later.size else []


def _one_problem(y: ArrayLike, weights: ArrayLike) -> tuple[Floats, Floats]:
    values, signed = read_problem(y, weights)
    if values.ndim != 1:
        raise ValueError(f"y must be one-dimensional, but has shape {values.shape}")
    check_program_size(values.size)
    return values.copy(), signed.copy()


def check_program_size(size: int) -> None:
    """Refuse a program that would take too long to be useful."""
    if size > MAX_PROGRAM_SIZE:
        raise ValueError(
            f"a linear program may hold at most {MAX_PROGRAM_SIZE:,} values of y, and this one "
            f'has {size:,}; method="scan" gives the same answer at any size'
        )

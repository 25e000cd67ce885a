import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from wavelib._sorting import ranked, sort_with_order

close = st.integers(-9, 9).map(lambda step: 1 + step * 2.0**-52)
columns = st.lists(st.floats(-1e300, 1e300) | close | st.just(0.0), min_size=1).map(np.array)


@given(columns)
def test_ranks_are_those_of_numpy(values):
    for found, expected in zip(ranked(values), np.unique(values, return_inverse=True), strict=True):
        assert_array_equal(found, expected)


@given(columns)
def test_each_row_is_sorted_by_a_permutation_of_its_own_positions(values):
    rows = np.column_stack([values, -values[::-1]]).T
    ordered, order = sort_with_order(rows)
    assert_array_equal(ordered, np.sort(rows))
    assert_array_equal(ordered, rows.ravel()[order])
    assert_array_equal(np.sort(order).ravel(), np.arange(rows.size))

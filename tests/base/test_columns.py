import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from anchored.base.columns import Labels, any_in_group, starts_run

ROWS = st.lists(st.tuples(*[st.sampled_from(["", "a", "b", "c", "d"])] * 3), min_size=1)


def assert_alike_rows_share_a_number(rows, number, count):
    assert count == len(set(rows)) == len(set(zip(rows, number.tolist(), strict=True)))
    assert sorted(set(number.tolist())) == list(range(count))


@given(ROWS)
def test_alike_rows_share_a_number(rows):
    columns = [Labels.of(column) for column in zip(*rows, strict=True)]
    assert_alike_rows_share_a_number(rows, *Labels.number_rows(columns))


def test_rows_are_numbered_where_their_combinations_outgrow_an_integer():
    # Five columns of 10,000 texts have 1e20 combinations.
    codes = np.random.default_rng(0).integers(10_000, size=(200, 5))
    codes = np.concatenate([codes, codes[:50]])
    columns = [Labels(each, list(map(str, range(10_000)))) for each in codes.T]
    assert_alike_rows_share_a_number(list(map(tuple, codes)), *Labels.number_rows(columns))


def test_a_group_is_flagged_by_any_of_its_rows():
    found = any_in_group(np.array([2, 0, 2, 0]), np.array([0, 0, 4, 0]), 4)
    assert found.tolist() == [False, False, True, False]


def test_a_run_starts_where_any_column_changes():
    found = starts_run(np.array([1, 1, 1, 2]), np.array([5.0, 5.0, 6.0, 6.0]))
    assert found.tolist() == [True, False, True, True]

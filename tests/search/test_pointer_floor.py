"""A floor on the quality of pointers, on the faults in benchmarks/data."""

import pytest

from benchmarks.pointers import measure_faults


@pytest.mark.slow
@pytest.mark.parametrize(("recorded", "right", "false"), [(False, 39, 4), (True, 43, 5)])
def test_most_faults_get_their_lesson_and_few_neighbours_get_any(recorded, right, false):
    tally = measure_faults(None, recorded)
    assert tally["answerable"] == 49
    assert tally["right"] >= right and tally["false"] <= false, tally

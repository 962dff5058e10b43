import pytest

from verification.comparisons import CASES, findings


@pytest.mark.parametrize("name", CASES)
def test_a_difference_is_found_only_where_there_is_one(name):
    assert findings(name, CASES[name].null, 20)[0] <= 0.15
    assert findings(name, CASES[name].other, 6)[0] >= 1 / 3

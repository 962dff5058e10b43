"""The first histories of the study."""

import pytest

from verification import searches


@pytest.mark.parametrize("law", searches.LAWS)
def test_a_small_true_law_is_neither_lengthened_nor_guided(law):
    for seed in range(3):
        found = searches.searched(law, 300, seed)
        assert found.guidance is None
        assert max(len(part.terms) for part in found.roles) <= 5

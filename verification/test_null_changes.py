from collections import Counter

import pytest
from scipy.stats import binom

from verification import null_changes, null_histories
from verification.null_histories import STEADY_PACE, UNSTEADY_PACE

HISTORIES = 4


@pytest.mark.parametrize("panel", [STEADY_PACE, UNSTEADY_PACE], ids=["steady", "unsteady"])
def test_null_histories_seldom_get_a_finding(panel):
    counts = {name: null_changes.findings(history, HISTORIES) for name, history in panel.items()}
    total = sum(counts.values(), Counter())
    for kind in null_changes.KINDS if panel is STEADY_PACE else ("hubs", "community"):
        assert total[kind] <= binom.isf(0.05, HISTORIES * len(panel), 0.05), counts
        assert max(count[kind] for count in counts.values()) <= 1, counts


@pytest.mark.parametrize("name", ["co-authors", "PubMed", "CollegeMsg"])
def test_real_files_with_shuffled_times_keep_their_structure(name):
    if (net := null_histories.real(name)) is None:
        pytest.skip(f"the file of {name} is absent")
    counts = null_changes.findings(lambda seed: null_histories.shuffled(net, seed), 2)
    assert not counts["hubs"] + counts["community"]


@pytest.mark.parametrize("name", null_changes.PLANTED)
def test_a_planted_change_is_found_while_the_network_grows_or_thins(name):
    assert null_changes.found(name, 3) >= 2

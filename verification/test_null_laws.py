"""The first histories of each study, with bounds as wide as so few of them need."""

import pytest
from scipy.stats import binom

from verification import born_different, null_laws, placebos

RARE = 0.002


@pytest.mark.parametrize("name", null_laws.histories())
def test_no_kind_of_finding_about_the_law_is_often_false(name):
    found = null_laws.counts(name, null_laws.histories()[name], 4)
    assert not found.pop("Impossible law")
    assert max(found.values()) <= binom.isf(RARE, 4, 0.05)


@pytest.mark.parametrize("name", ["preferential growth", "PubMed"])
def test_placebo_attributes_are_seldom_found(name):
    found = placebos.counts(placebos.histories()[name], 8)
    assert max(found.values()) <= binom.isf(RARE, 8, 0.05)


@pytest.mark.parametrize("name", born_different.FIXED)
def test_fixed_pulls_are_seldom_called_attachment(name):
    assert born_different.found(born_different.FIXED[name], 8) <= binom.isf(RARE, 8, 0.02)


@pytest.mark.parametrize("name", born_different.ATTACHING)
def test_attachment_is_mostly_told_from_fixed_pulls(name):
    assert born_different.found(born_different.ATTACHING[name], 8) >= 6

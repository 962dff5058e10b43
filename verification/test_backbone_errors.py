import numpy as np

from verification.backbone_errors import errors


def test_the_few_pairs_that_overload_a_well_built_backbone_are_found():
    relative, standard = errors(50, 130, None, 1e-3, runs=12, draws=4000)
    assert np.abs(relative).max() < 0.25
    assert 0.4 < np.sqrt(np.mean(standard**2)) < 1.7

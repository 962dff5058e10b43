"""Links from states alone: the checks that choose a model, and the models that are not linear."""

from graphtide.reconstruction.series._checks import Checks, check_series
from graphtide.reconstruction.series._cycles import without_cycles
from graphtide.reconstruction.series._diffusion import diffusion_gain
from graphtide.reconstruction.series._nonlinear import infer_nonlinear
from graphtide.reconstruction.series._same_time import infer_same_time
from graphtide.reconstruction.series._series import TWIN_CORRELATION, Series

__all__ = [
    "TWIN_CORRELATION",
    "Checks",
    "Series",
    "check_series",
    "diffusion_gain",
    "infer_nonlinear",
    "infer_same_time",
    "without_cycles",
]

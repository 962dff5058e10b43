"""By what rule a network grows: fit a law to its history, check it, and grow others by it."""

from graphtide.growth.attachment_curve._estimation import attachment
from graphtide.growth.attachment_curve._result import Attachment
from graphtide.growth.data._preprocessing import delay_until_connected, keep_recent
from graphtide.growth.diagnostics._goodness import Goodness, goodness_of_fit
from graphtide.growth.diagnostics._rmse import RmseCurve, rmse_curve
from graphtide.growth.diagnostics.twins import twins
from graphtide.growth.diagnostics.twins_result import Twins
from graphtide.growth.forecasting._forecast import forecast
from graphtide.growth.forecasting._result import Forecast
from graphtide.growth.inference.fit import fit
from graphtide.growth.inference.records import Change, Parameter, Regime, RoleFit
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.model._custom import add_term
from graphtide.growth.model.rule import Shape, Step
from graphtide.growth.simulation._simulate import simulate

__all__ = [
    "Attachment",
    "Change",
    "Forecast",
    "Goodness",
    "GrowthFit",
    "Parameter",
    "Regime",
    "RmseCurve",
    "RoleFit",
    "Shape",
    "Step",
    "Twins",
    "add_term",
    "attachment",
    "delay_until_connected",
    "fit",
    "forecast",
    "goodness_of_fit",
    "keep_recent",
    "rmse_curve",
    "simulate",
    "twins",
]

"""Relational event models: who acts next, and towards whom."""

from graphtide.events._custom import add_effect
from graphtide.events.inference.fitting import fit
from graphtide.events.inference.records import EventRole
from graphtide.events.inference.result import EventFit
from graphtide.events.model.parameter import EventParameter
from graphtide.events.prediction.evaluation import evaluate
from graphtide.events.prediction.evaluation_result import EventEvaluation
from graphtide.events.prediction.forecast_result import EventForecast, PairChance
from graphtide.events.prediction.forecasting import predict
from graphtide.events.prediction.scoring import PairScores, score
from graphtide.events.removals.fitting import ends
from graphtide.events.removals.hazard import Hazard
from graphtide.events.removals.result import LinkEnds
from graphtide.events.simulation.checking import SimulationCheck, check_simulation
from graphtide.events.simulation.simulating import simulate

__all__ = [
    "EventEvaluation",
    "EventFit",
    "EventForecast",
    "EventParameter",
    "EventRole",
    "Hazard",
    "LinkEnds",
    "PairChance",
    "PairScores",
    "SimulationCheck",
    "add_effect",
    "check_simulation",
    "ends",
    "evaluate",
    "fit",
    "predict",
    "score",
    "simulate",
]

"""Hidden state over time: dynamic Bayesian networks, gaps in series, faults and outages."""

from graphtide.states.alarm_log import AlarmLog
from graphtide.states.dbn._beliefs import Beliefs, StatePath
from graphtide.states.dbn.evidence import Evidence
from graphtide.states.dbn.files import (
    evidence_frame,
    filter_stream,
    read_evidence,
    read_model,
    read_variables,
    write_model,
)
from graphtide.states.dbn.inference import (
    OnlineFilter,
    expected_counts,
    filter,
    log_likelihood,
    most_probable_path,
    predict,
    sample,
    smooth,
)
from graphtide.states.dbn.learning import Learned, learn, learn_states, learn_structure
from graphtide.states.dbn.model import DBN, Parent, Variable
from graphtide.states.dbn.model import ConditionalTable as Table
from graphtide.states.diagnosis._alarms import Alarms, read_alarms
from graphtide.states.diagnosis._inference import diagnose
from graphtide.states.diagnosis._simulation import Faults, simulate_faults, unroll
from graphtide.states.diagnosis._template import Rates
from graphtide.states.diagnosis.result import Diagnosis
from graphtide.states.outage._inference import outages
from graphtide.states.outage._result import Outages
from graphtide.states.series import Factor, FactorGraph, Filling, fill
from graphtide.states.triggering import read_alarm_log, triggers
from graphtide.states.triggering.result import Triggers

__all__ = [
    "DBN",
    "AlarmLog",
    "Alarms",
    "Beliefs",
    "Diagnosis",
    "Evidence",
    "Factor",
    "FactorGraph",
    "Faults",
    "Filling",
    "Learned",
    "OnlineFilter",
    "Outages",
    "Parent",
    "Rates",
    "StatePath",
    "Table",
    "Triggers",
    "Variable",
    "diagnose",
    "evidence_frame",
    "expected_counts",
    "fill",
    "filter",
    "filter_stream",
    "learn",
    "learn_states",
    "learn_structure",
    "log_likelihood",
    "most_probable_path",
    "outages",
    "predict",
    "read_alarm_log",
    "read_alarms",
    "read_evidence",
    "read_model",
    "read_variables",
    "sample",
    "simulate_faults",
    "smooth",
    "triggers",
    "unroll",
    "write_model",
]

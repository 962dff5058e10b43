"""When a network changed, who changed, and how sure that is."""

from graphtide.changes.around.regrouping import communities_around
from graphtide.changes.around.result import Regrouping
from graphtide.changes.baselines import Lad, LatentWalk
from graphtide.changes.detection import detect
from graphtide.changes.monitor import Monitor
from graphtide.changes.records import Change, Changes
from graphtide.changes.stream import watch

__all__ = [
    "Change",
    "Changes",
    "Lad",
    "LatentWalk",
    "Monitor",
    "Regrouping",
    "communities_around",
    "detect",
    "watch",
]

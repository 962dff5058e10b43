"""Which types of alarm set off which: a Hawkes process on a topology."""

from graphtide.states.triggering._learning import read_alarm_log, triggers

__all__ = ["read_alarm_log", "triggers"]

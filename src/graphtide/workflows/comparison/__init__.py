"""Fitted models side by side, with tests of their differences."""

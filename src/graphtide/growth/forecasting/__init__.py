"""What a growth law expects next, and how well it did on the past."""

from graphtide.growth.forecasting._next_partners import NextPartners

__all__ = ["NextPartners"]

"""Growth laws as values: their terms, formulas and parameters."""

from graphtide.growth.model.formula import parse_law, parse_model
from graphtide.growth.model.law import Law, Term, TermFactor
from graphtide.growth.model.terms import RULES

__all__ = ["RULES", "Law", "Term", "TermFactor", "parse_law", "parse_model"]

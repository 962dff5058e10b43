"""From a history to a fitted law, with its errors, rivals and regimes."""

from graphtide.growth.inference._leading_rule import leading_rule
from graphtide.growth.inference._readings import draws_of, open_terms, shapes_of
from graphtide.growth.inference._regime_wording import drift_note, regime_tables
from graphtide.growth.inference.findings import favours_the_linked
from graphtide.growth.inference.role_fit import fit_role
from graphtide.growth.inference.unsettled import HANDFUL
from graphtide.growth.inference.wording import (
    guidance_blocks,
    number_blocks,
    rival_name,
    significance,
)

__all__ = [
    "HANDFUL",
    "draws_of",
    "drift_note",
    "favours_the_linked",
    "fit_role",
    "guidance_blocks",
    "leading_rule",
    "number_blocks",
    "open_terms",
    "regime_tables",
    "rival_name",
    "shapes_of",
    "significance",
]

"""What the statistics of twins and forecasts are called, beyond those of ``measures``."""

from graphtide.growth.model.law import ENDS, Sides
from graphtide.measures import Description, descriptions, statistics_for
from graphtide.network.modes import plural

LIVE_COUNTS = frozenset({"live_links", "live_nodes", "live_max_degree"})
COUNTS = descriptions.COUNTS | LIVE_COUNTS | {"max_core"}

_GINI = "The Gini coefficient: 0 if all have as many partners, and near 1 if a few have most."
_FURTHER = {
    "reciprocity": Description("Reciprocity", "The share of links whose reverse exists."),
    "mean_distance": Description(
        "Mean distance", "The links on a shortest path between two connected nodes, on average."
    ),
    "max_core": Description(
        "Largest core number",
        "The largest k for which some group's nodes all have k partners in it.",
    ),
    "mean_core": Description(
        "Mean core number", "How deep in such groups a node lies, on average."
    ),
    "degree_gini": Description("Inequality of degrees", _GINI),
    "live_links": Description("Live links", "How many links have begun and not ended."),
    "live_nodes": Description("Nodes with a live link", "How many nodes are still linked."),
    "live_max_degree": Description(
        "Largest live degree", "How many partners the best-connected node still has."
    ),
}


def described(sides: Sides | None) -> dict[str, Description]:
    """Every statistic that a twin or a forecast may have, by key."""
    by_side = {
        f"{end}_degree_gini": Description(f"Inequality of degrees of {plural(side)}", _GINI)
        for end, side in zip(ENDS, sides or (), strict=False)
    }
    return statistics_for(sides) | _FURTHER | by_side


def formatted(key: str, value: float, *, is_exact: bool = True) -> str:
    if key in COUNTS - descriptions.COUNTS:
        return f"{value:,.0f}"
    return descriptions.formatted(key, value, is_exact=is_exact)

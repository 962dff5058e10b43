"""Terms that read a node's degrees, or nothing at all."""

import numpy as np

from graphtide.growth.model.rule import Rule, Shape, one_more

RULES = [
    Rule("random", "nothing", np.ones_like, "any node, with equal chance", in_products=False),
    Rule(
        "degree",
        "degree",
        lambda d: d,
        "a node in proportion to the partners it already has",
        trait="its partners",
    ),
    Rule(
        "in_degree",
        "in_degree",
        lambda d: d,
        "a node in proportion to the links that point to it",
        trait="the links to it (plus one)",
        as_factor=one_more,
    ),
    Rule(
        "out_degree",
        "out_degree",
        lambda d: d,
        "a node in proportion to the links that it has sent",
        trait="the links that it has sent (plus one)",
        as_factor=one_more,
    ),
    Rule(
        "power",
        "degree",
        lambda d, alpha: d**alpha,
        "a node by the partners it already has, raised to the power {alpha}",
        (Shape("alpha", -5, 5, (1.0, 0.5, 1.5, 2.5, -1.0), 0.75),),
    ),
    Rule(
        "pfp",
        "degree",
        lambda d, delta: d ** (1 + delta * np.log10(d)),
        "a node by its partners, with a pull that changes as it becomes a hub (by {delta})",
        (Shape("delta", -1, 1, (0.02, -0.15, 0.15, -0.5, 0.5), 0.2),),
    ),
    Rule(
        "shifted",
        "degree",
        lambda d, shift: np.maximum(d + shift, 0),
        "a node in proportion to its partners plus {shift}",
        (Shape("shift", -0.99, 100, (0.0, -0.6, 2.0, 10.0), 2.0),),
        trait="its partners plus {shift}",
    ),
    Rule(
        "above",
        "degree",
        lambda d, knot: np.maximum(d / knot, 1),
        "a node in proportion to its partners, counting any fewer than {knot} as {knot}",
        (Shape("knot", 1, 1e6, (2.5, 8.5, 32.5), 1.0, True),),
        trait="its partners beyond {knot}",
    ),
    Rule(
        "assortativity",
        "both_degrees",
        lambda d: d,
        "",
        trait="its partners, where a node already picked has many",
    ),
    # Shorthand, which a fit spells out as degree and a factor of above for each knot.
    Rule("attachment", "degree", lambda d: d, "a node by a fitted curve of its partners"),
    Rule("singleton", "degree", lambda d: d == 1, "a node with one partner", in_products=False),
    Rule("doubleton", "degree", lambda d: d == 2, "a node with two partners", in_products=False),
]

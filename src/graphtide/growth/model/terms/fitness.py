"""A hidden, fixed pull for each node, which its gains so far give away."""

from graphtide.growth.model.rule import Rule, Shape

RULES = [
    Rule(
        "fitness",
        "fitness",
        lambda variance: variance,
        "a node by a hidden pull of its own, judged by how fast it has gained links "
        "(pulls average 1, with a variance of {variance})",
        (Shape("variance", 1e-3, 100, (1.0, 0.2, 5.0), 1.0, True),),
        trait="how fast it has gained links (a hidden pull, with a variance of {variance})",
    )
]

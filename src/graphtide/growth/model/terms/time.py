"""Terms that read when a node joined, or made its links."""

from graphtide.growth.model.rule import Rule, Shape


def _tau() -> Shape:
    return Shape("tau", 0.5, 1e9, tuple(3 * 10.0**power for power in range(8)), 1.5, True)


RULES = [
    Rule(
        "age",
        "first_link",
        lambda tau: 1 / tau,
        "a node that joined lately (a pull that fades over about {tau} links)",
        (_tau(),),
        trait="its youth (which fades over about {tau} links)",
    ),
    Rule(
        "recent",
        "last_link",
        lambda tau: 1 / tau,
        "a node that made a new link lately (a pull that fades over about {tau} links)",
        (_tau(),),
        trait="how lately it made a new link (which fades over about {tau} links)",
    ),
    Rule(
        "activity",
        "activity",
        lambda tau: 1 / tau,
        "a node by the new links that it made lately (each fades over about {tau} links)",
        (_tau(),),
        trait="the new links that it made lately (each fades over about {tau} links)",
    ),
    Rule(
        "rank",
        "rank",
        lambda rank, alpha: rank**-alpha,
        "a node by how early it joined (its place in that order, to the power minus {alpha})",
        (Shape("alpha", -5, 5, (0.5, 1.5, -1.0), 0.75),),
    ),
]

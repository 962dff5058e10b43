"""Coverage of the 95% intervals for walks, activity, laws for each draw and products over pairs."""

from verification.study import RECOVERY_HEADS, Recovery, Study, Truth, histories_asked, print_table

CASES = [
    (
        Study(
            "Walks",
            "new: 0.6*degree + 0.4*copying; internal: 0.3*random + 0.4*activity(30) + 0.3*walk",
            "new: degree + copying; internal: random + activity + walk",
            400,
            3,
            2,
        ),
        [
            Truth("copying", 0.4),
            Truth("walk", 0.3, role="internal"),
            Truth("activity", 0.4, role="internal"),
            Truth("activity", 30, "tau", "internal"),
        ],
    ),
    (
        Study(
            "Each draw, directed",
            "new: 0.7*random + 0.3*degree then 0.5*random + 0.5*copying; "
            "internal: 0.4*random + 0.6*activity(50) "
            "then 0.5*random + 0.3*reciprocity + 0.2*transitivity",
            "new: random + degree then random + copying; "
            "internal: random + activity(50) then random + reciprocity + transitivity",
            500,
            2,
            2,
            directed=True,
        ),
        [
            Truth("degree", 0.3, draw="first"),
            Truth("copying", 0.5, draw="later"),
            Truth("activity", 0.6, role="internal", draw="first"),
            Truth("reciprocity", 0.3, role="internal", draw="later"),
            Truth("transitivity", 0.2, role="internal", draw="later"),
        ],
    ),
    (
        Study(
            "Product over pairs",
            "product(degree^0.8, closure^1, same(town)^0.7, assortativity^-0.2)",
            "product(degree, closure, same(town), assortativity)",
            300,
            2,
            2,
            towns=4,
        ),
        [
            Truth("product", power, factor, role)
            for role in ("new", "internal")
            for factor, power in (("closure", 1.0), ("same(town)", 0.7), ("assortativity", -0.2))
        ],
    ),
]


def rows(histories):
    for study, truths in CASES:
        fits = list(study.fits(histories))
        for truth in truths:
            yield study.title, truth, truth.value, *Recovery.of(truth, fits).cells()


if __name__ == "__main__":
    print_table(("Case", "Number", *RECOVERY_HEADS), rows(histories_asked(__doc__, 400)))

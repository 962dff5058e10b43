"""The search on histories that a small law grew: it should find that law, and leave it unguided."""

from graphtide import growth
from verification.study import histories_asked, print_table

LAWS = (
    "0.5*random + 0.5*degree",
    "pfp(0.05)",
    "0.3*random + 0.3*degree + 0.4*closure",
    "0.5*degree + 0.5*recent(50)",
    "0.4*random + 0.3*copying + 0.3*walk",
)


def searched(law, nodes, seed):
    net = growth.simulate(law, nodes=nodes, links_per_node=2, internal_links=1, rng=seed)
    return growth.fit(net, profiles=False)


def rows(histories):
    for law in LAWS:
        for nodes in (300, 3000):
            fits = [searched(law, nodes, seed) for seed in range(histories)]
            long = sum(any(len(part.terms) > 5 for part in fit.roles) for fit in fits)
            guided = sum(fit.guidance is not None for fit in fits)
            yield f"`{law}`", f"{nodes:,}", f"{long / histories:.0%}", f"{guided / histories:.0%}"


if __name__ == "__main__":
    heads = ("True law", "Nodes", "Over five terms", "Guided by twins")
    print_table(heads, rows(histories_asked(__doc__, 40)))

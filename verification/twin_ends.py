"""The live graph of twins and of a back-test, on a real history with removals."""

import sys
from dataclasses import replace

import graphtide as gt

LAW = "random + degree + recent"
KEYS = ("live_links", "live_nodes", "live_max_degree")


def main(path: str) -> None:
    net = gt.read(path)
    law = gt.growth.fit(net, LAW, profiles=False)
    constant = replace(gt.events.ends(net, "random", rng=1), earlier_periods=())
    rows = {}
    for name, ends in (("Twins, by the default hazard", True), ("By a constant one", constant)):
        bands = gt.growth.twins(net, law, count=8, points=1, ends=ends, rng=1).bands
        rows["Real"] = [bands[key].observed[-1] for key in KEYS]
        rows[name] = [bands[key].middle[-1] for key in KEYS]
    rows["With no ends"] = [
        len(net.links().time),
        net.node_count,
        bands["max_degree"].middle[-1],
    ]
    print("| | Live links | Nodes with one | Largest live degree |\n|---|---|---|---|")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:,.0f}' for value in values)} |")
    print(gt.growth.forecast(net, LAW, holdout=True, runs=40, rng=1).statistics[-1])


if __name__ == "__main__":
    main(sys.argv[1])

"""CPU time for the loads under every single link failure, beside rerouting with networkx.

The peer routes the intact network to a few destinations, and its time is extrapolated.

    python -m benchmarks.ecmp_speed
"""

import time
from collections import Counter

import networkx as nx

import graphtide as gt
from benchmarks.timing import hardware, print_header, print_row
from verification.backbone_errors import backbone, system_of

NODES, PEER_DESTINATIONS = 500, 20


def peer_seconds(graph: nx.Graph) -> float:
    began, traffic = time.process_time(), Counter()
    for destination in range(PEER_DESTINATIONS):
        hops, distance = nx.dijkstra_predecessor_and_distance(graph, destination)
        through = dict.fromkeys(graph, 1.0)
        for node in reversed(distance):
            for hop in hops[node]:
                through[hop] += (part := through[node] / len(hops[node]))
                traffic[node, hop] += part
    return (time.process_time() - began) / PEER_DESTINATIONS * len(graph) * graph.size()


def main() -> None:
    gt.failure.resilience_of(system_of(backbone(10, 15), 0.8))
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 25))
    print(hardware(), end="\n\n")
    print_header("Network", "Links", "Peak load", "CPU s", "With sampling", "networkx, s", "Ratio")
    for name, graph, peak in (
        ("Sites", backbone(NODES, 750), 0.8),
        ("Sites", backbone(NODES, 1400), 3),
        ("Grid of equal weights", grid, 0.8),
    ):
        seconds = []
        for link_failure in 0, 1e-3:
            began = time.process_time()
            gt.failure.resilience_of(system_of(graph, peak, link_failure), rng=1)
            seconds.append(time.process_time() - began)
        peer = peer_seconds(graph)
        figures = *(f"{each:.1f}" for each in seconds), f"{peer:,.0f}", f"{peer / seconds[0]:.0f}"
        print_row([name, f"{graph.size():,}", f"{peak:.0%}", *figures])


if __name__ == "__main__":
    main()

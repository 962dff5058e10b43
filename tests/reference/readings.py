from dataclasses import replace

import numpy as np


def with_flows_of(readings, nodes):
    """These readings, had only the flows at the nodes with these indices been read."""
    flows, kept = np.full(readings.flows.shape, np.nan), np.asarray(nodes, np.int64)
    flows[:, kept] = readings.flows[:, kept]
    return replace(readings, flows=flows)

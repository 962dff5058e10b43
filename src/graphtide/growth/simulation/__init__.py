"""Growing networks by a law."""

from graphtide.growth._kernels.simulate.draws import OPEN, PEER, LinkPlan
from graphtide.growth.drawing.simulator import Laws, fill

__all__ = ["OPEN", "PEER", "Laws", "LinkPlan", "fill"]
